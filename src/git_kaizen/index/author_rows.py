"""Write who made each commit. A new record can speak of any commit, so all rows are replaced."""

from __future__ import annotations

import json
import sqlite3
from typing import NamedTuple

from git_kaizen.attribution.author import Author, session_ids
from git_kaizen.attribution.authorship import Authorship
from git_kaizen.attribution.hands import same_hand
from git_kaizen.git.mailmap import Person, people
from git_kaizen.git.sandbox import Sandbox
from git_kaizen.history.graph import Graph
from git_kaizen.index.schema import replace_all, write_note


class Hand(NamedTuple):
    time: int
    person: Person
    authors: tuple[Author, ...]


class Hands:
    def __init__(
        self, authorship: Authorship, graph: Graph, sandbox: Sandbox, mailmap: str
    ) -> None:
        self._graph, self._records = graph, authorship.records
        self._warnings = [*self._records.warnings, *authorship.warnings]
        written = [(commit.author_name, commit.author_email) for commit in graph.commits]
        known = people(sandbox, mailmap, dict.fromkeys(written))
        self._hands = [
            Hand(commit.time, known[identity], authorship.of(commit))
            for commit, identity in zip(graph.commits, written, strict=True)
        ]

    def are_same(self, one: str, other: str) -> bool:
        return same_hand(*(self._hands[self._graph.position[oid]] for oid in (one, other)))

    def write(self, database: sqlite3.Connection) -> None:
        sets: dict[tuple[Author, ...], int] = {}
        persons: dict[Person, int] = {}
        rows = [
            (
                position,
                persons.setdefault(hand.person, len(persons)),
                sets.setdefault(hand.authors, len(sets)),
            )
            for position, hand in enumerate(self._hands)
        ]
        replace_all(database, "commit_authors", rows)
        replace_all(database, "people", [(n, *person) for person, n in persons.items()])
        replace_all(database, "author_sets", [(n, json.dumps(s)) for s, n in sets.items()])
        replace_all(database, "sessions", self._sessions())
        lines = (
            (position, record.line)
            for position, commit in enumerate(self._graph.commits)
            for record in self._records.on(commit.oid)
        )
        replace_all(database, "commit_records", lines)
        write_note(database, "warnings", self._warnings)

    def _sessions(self) -> list[tuple[str, int, int]]:
        """Each session that made a commit: the first one's position, and the latest date."""
        spans: dict[str, tuple[int, int]] = {}
        for position, hand in enumerate(self._hands):
            for session in session_ids(hand.authors):
                first, last_time = spans.get(session, (position, hand.time))
                spans[session] = first, max(last_time, hand.time)
        # As JSON, because an id may hold a lone surrogate, which SQLite refuses.
        return [(json.dumps(session), *span) for session, span in sorted(spans.items())]
