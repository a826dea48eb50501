"""Read facts from an open index. Each method costs in proportion to what it gives."""

from __future__ import annotations

import json
import math
import os
import sqlite3
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable
from typing import Any

from git_kaizen.attribution.author import Author, authors_from_json
from git_kaizen.git.mailmap import Person
from git_kaizen.history.delta import unpack
from git_kaizen.history.path_names import Kind
from git_kaizen.history.subject import parse_subject
from git_kaizen.index.facts import (
    READ,
    SHALLOW_EDGE,
    AddedLines,
    ChangedFile,
    Credit,
    Fix,
    IndexedCommit,
    LeftOutFile,
    LineRemoval,
    Place,
    Undo,
)
from git_kaizen.index.schema import read_fields
from git_kaizen.lines.owners import first_id
from git_kaizen.store.parse import Record, parse_line

_COMMITS = """
    SELECT position, oid, time, landed, subject, person, author_set
    FROM commits JOIN commit_authors USING (position)
"""
_CHANGES_WITH_KINDS = (
    "file_changes CROSS JOIN paths ON path = iif(new_path = x'', old_path, new_path) "
    "CROSS JOIN commits USING (position)"
)
_KIND_THEN = "iif(reached > until, later_kind, kind)"
_IN_LIST = "IN (SELECT value FROM json_each(?))"
# A commit, whether its change is known, whether it touches code, whether some of its lines could
# not be read, how many lines of its own it added, and its changed lines by kind of file.
WorkRow = tuple[IndexedCommit, bool, bool, bool, int, tuple[int, ...]]


class Index:
    """Without `unsure_causes` it gives no such fix, also if the database happens to have them."""

    def __init__(self, database: sqlite3.Connection, unsure_causes: bool) -> None:
        self.database, self._unsure_causes = database, unsure_causes
        self._commits: dict[int, IndexedCommit] = {}
        self._people: dict[int, Person] = {}
        self._authors: dict[int, tuple[Author, ...]] = {}

    def rows(self, query: str, *values: Any) -> list[Any]:
        return self.database.execute(query, values).fetchall()

    def find(self, oid: str) -> IndexedCommit | None:
        return next(iter(self._load("oid = ?", oid)), None)

    def commits(self, positions: Iterable[int]) -> dict[int, IndexedCommit]:
        """By position: at least these."""
        if missing := set(positions).difference(self._commits):
            self._load(f"position {_IN_LIST}", json.dumps(sorted(missing)))
        return self._commits

    def merges_among(self, oids: Collection[str]) -> set[str]:
        query = f"SELECT oid FROM commits WHERE is_merge AND oid {_IN_LIST}"
        rows = self.rows(query, json.dumps(list(oids)))
        return {oid for (oid,) in rows}

    def shallow_edge(self) -> float | None:
        """In a shallow clone, the time up to which commits are missing or cannot be read."""
        ((edge,),) = self.rows(
            "SELECT max(time) FROM commits WHERE state > 1 AND state = ?", SHALLOW_EDGE
        )
        if edge is None:
            return None
        beyond = self.rows("SELECT 1 FROM commits WHERE state != ? LIMIT 1", SHALLOW_EDGE)
        return edge if beyond else math.inf

    def names_pulls(self) -> bool:
        """Whether a good part of the latest first-parent commits have a pull request's number."""
        query = "SELECT subject FROM commits WHERE is_first_parent ORDER BY position DESC LIMIT 50"
        numbers = [parse_subject(subject).pull_request for (subject,) in self.rows(query)]
        return 5 * sum(map(bool, numbers)) >= len(numbers)

    def path_kinds(self) -> dict[bytes, Kind]:
        return dict(self.rows("SELECT path, kind FROM paths"))

    def first_position(self, oids: Collection[str]) -> int | None:
        query = f"SELECT min(position) FROM commits WHERE oid {_IN_LIST}"
        first: int | None = self.rows(query, json.dumps(list(oids)))[0][0]
        return first

    def since(self, time: float | None) -> range:
        """Positions that hold every commit of that date or later, and perhaps some older ones."""
        ((end,),) = self.rows("SELECT max(position) + 1 FROM commits")
        if time is None:
            return range(end)
        first = self.rows("SELECT position FROM commits WHERE time >= ? ORDER BY 1 LIMIT 1", time)
        return range(first[0][0] if first else end, end)

    def sessions(self) -> dict[str, tuple[int, int]]:
        """For each session with a commit: its first commit's position, and its latest date."""
        return {json.loads(row[0]): row[1:] for row in self.rows("SELECT * FROM sessions")}

    def work(self, span: range) -> list[WorkRow]:
        """The non-merge commits at these positions."""
        self._load("position >= ? AND position < ? AND NOT is_merge", span.start, span.stop)
        rows = self.rows(
            "SELECT work.*, state "
            "FROM work JOIN commits USING (position) WHERE position >= ? AND position < ?",
            *(span.start, span.stop),
        )
        commits = self._commits
        return [
            (commits[row[0]], row[-1] == READ, row[1] > 0, row[2] > 0, row[3], row[4:-1])
            for row in rows
        ]

    def places(self, span: range) -> dict[int, Place]:
        """By position, for the commits that added a line to a scored file."""
        query = "SELECT * FROM places WHERE position >= ? AND position < ?"
        return {
            position: Place(os.fsdecode(file), changes, reworks, young)
            for position, file, changes, reworks, young in self.rows(query, span.start, span.stop)
        }

    def line_removals(self, span: range, oldest_age: float) -> dict[int, list[LineRemoval]]:
        """By the position of the commit that added the lines, in the order in which they went."""
        rows = self.rows(
            "SELECT added_by, age, remover, sum(lines) FROM line_removals "
            "WHERE added_by >= ? AND added_by < ? AND age <= ? "
            "GROUP BY 1, 2, 3 HAVING sum(lines) ORDER BY min(rowid)",
            *(span.start, span.stop, oldest_age),
        )
        commits = self.commits(row[2] for row in rows if row[2] is not None)
        found = defaultdict(list)
        for added_by, age, remover, lines in rows:
            found[added_by].append(LineRemoval(age, commits.get(remover), lines))
        return dict(found)

    def changed_files(self, span: range) -> dict[int, list[ChangedFile]]:
        """By position, without the paths that the config ignores."""
        rows = self.rows(
            f"SELECT position, old_path, path, removed, added, {_KIND_THEN} "
            f"FROM {_CHANGES_WITH_KINDS} WHERE position >= ? AND position < ? "
            "ORDER BY position, file_changes.rowid",
            *(span.start, span.stop),
        )
        found = defaultdict(list)
        offsets: Counter[int] = Counter()
        for position, old, path, removed, added, kind in rows:
            if kind != "ignored":
                names = os.fsdecode(path), os.fsdecode(old) if old and old != path else None
                found[position].append(ChangedFile(*names, removed, added, kind, offsets[position]))
            offsets[position] += added
        return dict(found)

    def added_lines(self, positions: Collection[int], oldest_age: float) -> dict[int, AddedLines]:
        wanted = json.dumps(sorted(positions))
        masks = dict(self.rows(f"SELECT * FROM added_lines WHERE position {_IN_LIST}", wanted))
        found = {position: AddedLines(masks.get(position, b""), []) for position in positions}
        rows = self.rows(
            "SELECT added_by, age, remover, lines, offsets FROM line_removals "
            f"WHERE added_by {_IN_LIST} AND age <= ? ORDER BY rowid",
            *(wanted, oldest_age),
        )
        commits = self.commits(row[2] for row in rows if row[2] is not None)
        for added_by, age, remover, lines, offsets in rows:
            removal = LineRemoval(age, commits.get(remover), lines)
            found[added_by].removals.append((removal, sorted(unpack(offsets))))
        return found

    def line_credit(self, span: range) -> dict[int, list[Credit]]:
        """By position, for the commits of which it is known who wrote each line."""
        query = "SELECT position, json FROM line_credit WHERE position >= ? AND position < ?"
        return {
            position: [
                Credit(authors_from_json(authors), path, tuple(map(tuple, runs)), replaced)
                for authors, path, runs, replaced in json.loads(text)
            ]
            for position, text in self.rows(query, span.start, span.stop)
        }

    def left_out_files(self, since: float | None) -> list[LeftOutFile]:
        """Those that gained lines since that date, but for the ones that the config ignores."""
        rows = self.rows(
            f"SELECT path, kind, why_left_out, sum(added) FROM {_CHANGES_WITH_KINDS} "
            f"WHERE position >= ? AND time >= ? AND kind = {_KIND_THEN} "
            "AND NOT is_merge AND added AND why_left_out IS NOT NULL AND kind != 'ignored' "
            "GROUP BY path",
            *(self.since(since).start, since or 0),
        )
        return [LeftOutFile(os.fsdecode(path), *rest) for path, *rest in rows]

    def lines_removed_by(
        self, positions: Collection[int], oldest_age: float
    ) -> list[tuple[int, list[int], bool]]:
        """Each remover, the ids of some lines, and whether this says that they came back."""
        rows = self.rows(
            "SELECT remover, added_by, offsets, lines FROM line_removals "
            f"WHERE remover {_IN_LIST} AND age <= ? ORDER BY rowid",
            *(json.dumps(sorted(positions)), oldest_age),
        )
        return [
            (remover, [first_id(added_by) + offset for offset in unpack(offsets)], lines < 0)
            for remover, added_by, offsets, lines in rows
        ]

    def paths_changed_by(self, oids: Collection[str]) -> set[str]:
        rows = self.rows(
            "SELECT old_path, new_path FROM commits JOIN file_changes USING (position) "
            f"WHERE oid {_IN_LIST}",
            json.dumps(list(oids)),
        )
        return {os.fsdecode(path) for row in rows for path in row if path}

    def relanded_pairs(self) -> set[tuple[str, str]]:
        """Each undone commit that was put back, by any hand, with the commit that undid it."""
        return set(self.rows("SELECT target, undone_by FROM relands"))

    def left_out_kinds(self) -> dict[str, str]:
        """The kind of each path that is in no score."""
        rows = self.rows("SELECT path, kind FROM paths WHERE why_left_out IS NOT NULL")
        return {os.fsdecode(path): kind for path, kind in rows}

    def undos(self, span: range) -> list[Undo]:
        """Those made by the commits at these positions, oldest first."""
        return self._undos("position >= ? AND position < ?", span.start, span.stop)

    def undos_of(self, commit: IndexedCommit) -> list[Undo]:
        """Those against a commit, or against what a merge brought in."""
        return self._undos("target = ? OR merge = ?", commit.position, commit.oid)

    def fixes(self, span: range) -> list[Fix]:
        """Those made by the commits at these positions, oldest first."""
        return self._fixes("position >= ? AND position < ?", span.start, span.stop)

    def fixes_of(self, commit: IndexedCommit) -> list[Fix]:
        """Those whose cause it is."""
        return self._fixes("target = ?", commit.position)

    def fixed_by(self, span: range) -> dict[int, IndexedCommit]:
        """By the position of a cause, the first fix that counts against it."""
        rows = self.rows(
            "SELECT target, min(position) FROM fixes "
            "WHERE target >= ? AND target < ? AND status = 'counted' GROUP BY 1",
            *(span.start, span.stop),
        )
        commits = self.commits(fix for _, fix in rows)
        return {target: commits[fix] for target, fix in rows}

    def fix_commits(self, since: float | None) -> dict[str, bool]:
        """By id, each fix of that date or later: whether it has no sure cause."""
        query = (
            "SELECT oid, NOT EXISTS (SELECT 1 FROM fixes WHERE position = f.position AND is_sure) "
            "FROM fix_commits AS f CROSS JOIN commits USING (position) WHERE time >= ?"
        )
        return dict(self.rows(query, since or 0))

    def records_on(self, commit: IndexedCommit) -> list[Record]:
        query = "SELECT line FROM commit_records WHERE position = ? ORDER BY rowid"
        return [parse_line(line) for (line,) in self.rows(query, commit.position)]

    def _undos(self, condition: str, *values: Any) -> list[Undo]:
        query = f"SELECT target, position, json FROM undos WHERE {condition} ORDER BY rowid"
        rows = self.rows(query, *values)
        commits = self.commits(position for row in rows for position in row[:2])
        return [
            Undo(commits[target], commits[by], **read_fields(text)) for target, by, text in rows
        ]

    def _fixes(self, condition: str, *values: Any) -> list[Fix]:
        rows = self.rows(
            f"SELECT position, target, status, json FROM fixes WHERE {condition} "
            "AND (is_sure OR ?) ORDER BY rowid",
            *(*values, self._unsure_causes),
        )
        commits = self.commits(position for row in rows for position in row[:2])
        return [
            Fix(commits[target], commits[by], status, **read_fields(text))
            for by, target, status, text in rows
        ]

    def _load(self, condition: str, *values: Any) -> list[IndexedCommit]:
        rows, authors = self.rows(f"{_COMMITS} WHERE {condition}", *values), self._authors
        wanted = json.dumps(list({row[-1] for row in rows}.difference(authors)))
        for number, text in self.rows(
            f"SELECT * FROM author_sets WHERE author_set {_IN_LIST}", wanted
        ):
            authors[number] = authors_from_json(json.loads(text))
        persons, wanted = self._people, json.dumps(list({row[-2] for row in rows}))
        for number, *fields in self.rows(f"SELECT * FROM people WHERE person {_IN_LIST}", wanted):
            persons[number] = Person(*fields)
        make = IndexedCommit._make
        commits = [make((*row[:-2], persons[row[-2]], authors[row[-1]])) for row in rows]
        self._commits.update({commit.position: commit for commit in commits})
        return commits
