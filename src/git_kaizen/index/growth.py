"""Bring an index to a new tip, or further back, keeping every fact that still holds."""

from __future__ import annotations

import sqlite3
from collections import defaultdict
from collections.abc import Mapping, Sequence
from contextlib import closing
from functools import cached_property, lru_cache, partial

from git_kaizen.attribution.authorship import Authorship
from git_kaizen.attribution.line_credit import LineCredit
from git_kaizen.config import Config
from git_kaizen.fixes.finder import FixSearch, said_fixes
from git_kaizen.fixes.past import EarlierCommits
from git_kaizen.git.commits import read_commits
from git_kaizen.git.mailmap import MAILMAP_PATH
from git_kaizen.git.repository import Repository
from git_kaizen.git.sandbox import Sandbox
from git_kaizen.history.changes import Changes
from git_kaizen.history.delta import Delta
from git_kaizen.history.deltas import Deltas
from git_kaizen.history.graph import Graph
from git_kaizen.history.ignored_revisions import (
    IGNORED_REVISIONS_PATH,
    as_reformatting,
    listed_revisions,
)
from git_kaizen.history.naming import Namer
from git_kaizen.history.progress import Progress
from git_kaizen.history.reach import Reach
from git_kaizen.index import (
    author_rows,
    commit_rows,
    credit_rows,
    fix_rows,
    line_rows,
    pair_statuses,
    undo_rows,
)
from git_kaizen.index.coverage import Coverage, Need
from git_kaizen.index.files import IndexFile
from git_kaizen.index.path_rows import KnownPaths
from git_kaizen.index.pruning import prune
from git_kaizen.index.schema import (
    COMMIT_TABLES,
    LINE_TABLES,
    PAIR_TABLES,
    forget_from,
    new_database,
    replace_all,
    write_note,
)
from git_kaizen.store.cache import Cache
from git_kaizen.store.read import RecordSet
from git_kaizen.text import DAY
from git_kaizen.undo.finder import Found, UndoSearch
from git_kaizen.workers import Worker

# Commits. With more, the worker's copy of the history would take too much memory.
_LONG_HISTORY = 40_000
_COMMITS_WORTH_A_WORKER = 500
# Reading so little of a history that long, workers would hold more memory than all the rest.
_SMALL_SHARE_OF_HISTORY = 0.1


class Growth:
    def __init__(
        self,
        repo: Repository,
        sandbox: Sandbox,
        config: Config,
        shallow: set[str],
        texts: Mapping[str, str],
        progress: Progress | None,
    ) -> None:
        """`texts` are the files that the repository keeps for git, by path."""
        self._formatting = listed_revisions(texts[IGNORED_REVISIONS_PATH])
        self._mailmap = texts[MAILMAP_PATH]
        self._repo, self._sandbox, self._config = repo, sandbox, config
        self._shallow, self._progress = shallow, progress
        self._cache = Cache(repo)
        self._deltas = Deltas(sandbox, self._cache, shallow)

    def grow(
        self, files: Sequence[IndexFile], tip: str, need: Need, records: RecordSet, as_of: float
    ) -> tuple[sqlite3.Connection, list[IndexFile]]:
        """The new index, in memory, and the files that it makes needless."""
        self._graph = graph = Graph(read_commits(self._repo, [tip]))
        self._reach = Reach(graph, self._config)
        self._records = records.as_of(as_of)
        self._database = database = new_database()
        self._coverage = Coverage.for_need(need, graph, self._reach)
        kept, needless = self._copy_best(files)
        first_read = self._coverage.first_read
        kept = min(kept, commit_rows.first_with_new_objects(database, self._sandbox, kept))
        forget_from(database, COMMIT_TABLES, kept)
        new = commit_rows.with_own_change(graph, max(kept, first_read))
        read_messages = partial(self._read_messages, max(kept, first_read))
        length = len(graph.commits)
        if length >= _LONG_HISTORY and len(new) < _SMALL_SHARE_OF_HISTORY * length:
            self._deltas.load(new, self._progress, most_workers=1)
            read_messages()
        else:
            self._deltas.load(new, self._progress, meanwhile=read_messages)
        with self._deltas.saving(self._is_worth_a_worker(len(new))):
            self._write_facts(kept)
        self._coverage.write(database)
        write_note(database, "named_commits", self._namer.objects)
        write_note(database, "same_records_between", records.unchanged_between(as_of))
        prune(self._repo, graph, files)
        return database, needless

    def _is_worth_a_worker(self, commits: int) -> bool:
        return len(self._graph.commits) < _LONG_HISTORY and commits >= _COMMITS_WORTH_A_WORKER

    def _write_facts(self, kept: int) -> None:
        """Of the commits after the `kept` ones, whose patches have been read."""
        database, graph, first_read = self._database, self._graph, self._coverage.first_read
        deltas, shallow = self._deltas.by_id, self._shallow
        commit_rows.write(database, graph, kept, first_read, deltas, shallow, self._sandbox)
        paths = KnownPaths(database, self._sandbox, graph, self._config)
        unchanged = min(kept, paths.first_treated_otherwise(), self._first_with_other_facts())
        paths.write()
        self._run_finders(line_rows.resume_position(database, unchanged, first_read), paths)
        credit = LineCredit(self._authorship, partial(paths.is_left_out, self._reach))
        credit_rows.write(database, graph, first_read, credit, self._deltas)
        pair_statuses.write(database, graph, self._config, self._hands.are_same)

    def _copy_best(self, files: Sequence[IndexFile]) -> tuple[int, list[IndexFile]]:
        """Start from the file that shares most commits with the branch; also give how many.

        One that does not go back far enough is of no use, but its patches are in the cache.
        """
        most, source, coverages = 0, None, {}
        for file in files:
            if database := file.open():
                coverages[file] = coverage = Coverage.of(database)
                shared = commit_rows.shared_commits(database, self._graph)
                if shared > max(most, coverage.start) and coverage.includes(self._coverage):
                    most, source, database = shared, database, source
                if database:
                    database.close()
        if source:
            with closing(source):
                source.backup(self._database)
            self._coverage = Coverage.of(self._database)
        earlier = (file for file in coverages if file.tip in self._graph.by_id)
        return most, [file for file in earlier if self._coverage.includes(coverages[file])]

    def _read_messages(self, start: int) -> None:
        """All that needs no patch, which is done while git makes the patches."""
        self._namer.namings(start)
        self._said_fixes = said_fixes(self._graph, start), start
        self._authorship = Authorship(
            self._repo, self._sandbox, self._config, self._records, self._graph.by_id
        )
        self._hands = author_rows.Hands(self._authorship, self._graph, self._sandbox, self._mailmap)
        self._hands.write(self._database)

    @cached_property
    def _namer(self) -> Namer:
        rewrites = defaultdict(list)
        for link in self._records.of_kind("link"):
            for source in link.fields["sources"]:
                rewrites[source].append(link.fields["commit"])
        return Namer(self._sandbox, self._graph, rewrites, self._coverage.first_read)

    def _first_with_other_facts(self) -> int:
        """The first commit of which the clone or the records now say something else."""
        now = {self._graph.position[oid]: text for oid, text in self._namer.outside_facts().items()}
        for oid in self._formatting & self._graph.by_id.keys():
            now[self._graph.position[oid]] = now.get(self._graph.position[oid], "") + "formatting"
        before = dict(self._database.execute("SELECT * FROM outside_facts"))
        replace_all(self._database, "outside_facts", now.items())
        changed = (position for position, _ in now.items() ^ before.items())
        return min(changed, default=len(self._graph.commits))

    def _run_finders(self, start: int, paths: KnownPaths) -> None:
        database, graph, first_read = self._database, self._graph, self._coverage.first_read
        if start == len(graph.commits):
            return
        newest, read_from = self._said_fixes
        fixes = [n for n in (*said_fixes(graph, start, read_from), *newest) if n >= start]
        # A fix on a merged branch needs the files as they were when that branch began.
        forks = [graph.fork_of(fix) + 1 for fix in fixes]
        lines_start = line_rows.resume_position(database, min([start, *forks]), first_read)
        forget_from(database, PAIR_TABLES, start)
        forget_from(database, LINE_TABLES, lines_start)
        earlier, namings = undo_rows.read_pairs(database, graph), self._namer.namings(start)
        horizon = self._config.revert_horizon_days * DAY
        undos = UndoSearch(graph, self._reach, range(first_read, start), earlier, namings, horizon)
        deltas = self._deltas
        deltas.load([*commit_rows.with_own_change(graph, lines_start), *undos.commits_needed()])
        known = {oid: self._as_listed(oid, delta) for oid, delta in deltas.by_id.items()}
        changes = Changes(graph, known, paths.edits, paths.covering(known.values()))

        def find_undos() -> list[Found]:
            return [undos.run(changes, self._sandbox, self._cache)]

        apart = self._is_worth_a_worker(len(graph.commits) - start)
        with Worker(find_undos, apart) as worker:
            search = self._fix_search(changes)
            asked = fix_rows.write_fixes(database, search, fixes)
            # Only then are all patches at hand, so that no worker has to read any.
            is_first = lines_start == first_read
            with fix_rows.writing_causes(database, search, len(asked), apart and is_first) as trace:
                lines = line_rows.follow_lines(
                    database, lines_start, changes, self._config, asked, trace
                )
                (found,) = worker.results()
                undo_rows.write_found(database, graph, found)
                line_rows.write(database, lines_start, changes, lines)

    def _fix_search(self, changes: Changes) -> FixSearch:
        graph = self._graph
        readable = commit_rows.with_own_change(graph, self._coverage.first_read)
        forms = lru_cache(maxsize=2048)(partial(line_rows.earlier_forms, self._database))

        def delta(position: int) -> Delta | None:
            commit = graph.commits[position]
            if commit.oid in changes.deltas or position < self._coverage.first_read:
                return changes.deltas.get(commit.oid)
            found = self._deltas.one_of(readable, commit)
            return found and self._as_listed(commit.oid, found)

        past = EarlierCommits(changes, delta, lambda position: forms(graph.step_of(position)))
        is_shallow = not self._shallow.isdisjoint(graph.by_id)
        return FixSearch(past, self._namer, self._reach, is_shallow, self._coverage.unsure_causes)

    def _as_listed(self, oid: str, delta: Delta) -> Delta:
        return as_reformatting(delta) if oid in self._formatting else delta
