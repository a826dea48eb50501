"""The index's tables.

A commit's `position` is its place in the order in which commits reached the branch. Positions
stay the same as the branch grows, so going back to an earlier commit is deleting later rows.
"""

from __future__ import annotations

import json
import sqlite3
from collections.abc import Iterable, Sequence
from itertools import chain
from typing import Any

# Raise it whenever a table changes, or a fact would come out differently.
VERSION = 39

_TABLES = """
CREATE TABLE notes (name TEXT PRIMARY KEY, json TEXT);

-- What git says of each commit.
CREATE TABLE commits (
    position INTEGER PRIMARY KEY, oid TEXT UNIQUE, time INTEGER, landed INTEGER, reached INTEGER,
    subject TEXT, is_merge INTEGER, is_first_parent INTEGER,
    state INTEGER  -- one of the states in facts.py
);
CREATE INDEX unread_commits ON commits (time) WHERE state > 1;
CREATE TABLE file_changes (
    position INTEGER, old_path BLOB, new_path BLOB, removed INTEGER, added INTEGER,
    extent INTEGER,  -- the old lines up to the end of its last hunk
    state INTEGER  -- one of the states in history/delta.py
);
CREATE INDEX file_changes_by_commit ON file_changes (position);
CREATE INDEX unread_files ON file_changes (position) WHERE state > 1;
CREATE TABLE absent_objects (position INTEGER, name TEXT);

-- What the finders make of the commits.
CREATE TABLE paths (
    path BLOB PRIMARY KEY, kind TEXT,
    why_left_out TEXT,  -- NULL if the path is scored
    until INTEGER, later_kind TEXT,  -- NULL unless its kind ends
    is_code INTEGER
) WITHOUT ROWID;
CREATE TABLE outside_facts (position INTEGER PRIMARY KEY, facts TEXT);
CREATE TABLE work (
    position INTEGER PRIMARY KEY, touches_code INTEGER, has_unread_lines INTEGER, lines INTEGER,
    -- The lines that it really added or removed, by kind of file.
    code INTEGER, test INTEGER, config INTEGER, docs INTEGER, data INTEGER
);
CREATE TABLE places (  -- the columns of facts.Place
    position INTEGER PRIMARY KEY, file BLOB, changes REAL, reworks REAL, young REAL
);
CREATE TABLE added_lines (position INTEGER PRIMARY KEY, counted BLOB);
CREATE TABLE restored_lines (position INTEGER PRIMARY KEY, offsets BLOB);
CREATE TABLE line_removals (
    position INTEGER,  -- of the first-parent commit at which the lines left the branch
    added_by INTEGER, age INTEGER, remover INTEGER,
    lines INTEGER,  -- negative if they came back in time
    offsets BLOB
);
CREATE INDEX line_removals_by_commit ON line_removals (added_by, age);
CREATE TABLE pairs (position INTEGER, target INTEGER, json TEXT);
CREATE TABLE relands (position INTEGER, target TEXT, undone_by TEXT);
CREATE TABLE fix_commits (position INTEGER PRIMARY KEY);
CREATE TABLE causes (position INTEGER, target INTEGER, is_sure INTEGER, json TEXT);
CREATE TABLE checkpoints (position INTEGER PRIMARY KEY, memory BLOB);
CREATE TABLE line_owners (path BLOB, position INTEGER, version BLOB, PRIMARY KEY (path, position));
CREATE TABLE earlier_forms (position INTEGER PRIMARY KEY, owners BLOB);

-- What depends on records too.
CREATE TABLE commit_authors (position INTEGER PRIMARY KEY, person INTEGER, author_set INTEGER);
CREATE TABLE people (person INTEGER PRIMARY KEY, key TEXT, name TEXT, email TEXT);
CREATE TABLE author_sets (author_set INTEGER PRIMARY KEY, json TEXT);
CREATE TABLE line_credit (position INTEGER PRIMARY KEY, evidence TEXT, json TEXT);
CREATE TABLE sessions (json_id TEXT PRIMARY KEY, first_commit INTEGER, last_time INTEGER);
CREATE TABLE commit_records (position INTEGER, line BLOB);
CREATE INDEX commit_records_by_commit ON commit_records (position);
CREATE TABLE undos (position INTEGER, target INTEGER, merge TEXT, json TEXT);
CREATE INDEX undos_by_target ON undos (target);
CREATE TABLE fixes (position INTEGER, target INTEGER, status TEXT, is_sure INTEGER, json TEXT);
CREATE INDEX fixes_by_fix ON fixes (position);
CREATE INDEX fixes_by_target ON fixes (target);
"""
COMMIT_TABLES = ("commits", "file_changes", "absent_objects", "line_credit")
PAIR_TABLES = ("pairs", "relands", "restored_lines", "fix_commits", "causes")
LINE_TABLES = (
    "work",
    "places",
    "added_lines",
    "line_removals",
    "earlier_forms",
    "checkpoints",
    "line_owners",
)


def new_database() -> sqlite3.Connection:
    database = sqlite3.connect(":memory:")
    database.executescript(_TABLES)
    return database


def insert(database: sqlite3.Connection, table: str, rows: Iterable[Sequence[Any]]) -> None:
    remaining = iter(rows)
    if first := next(remaining, None):
        statement = f"INSERT INTO {table} VALUES ({', '.join('?' * len(first))})"
        database.executemany(statement, chain([first], remaining))


def replace_all(database: sqlite3.Connection, table: str, rows: Iterable[Sequence[Any]]) -> None:
    database.execute(f"DELETE FROM {table}")
    insert(database, table, rows)


def forget_from(database: sqlite3.Connection, tables: Iterable[str], position: int) -> None:
    for table in tables:
        database.execute(f"DELETE FROM {table} WHERE position >= ?", [position])


def read_note(database: sqlite3.Connection, name: str) -> Any:
    """A value about the index as a whole; None if it was never written."""
    row = database.execute("SELECT json FROM notes WHERE name = ?", [name]).fetchone()
    return row and json.loads(row[0])


def write_note(database: sqlite3.Connection, name: str, value: Any) -> None:
    database.execute("REPLACE INTO notes VALUES (?, ?)", [name, json.dumps(value)])


def read_fields(text: str) -> dict[str, Any]:
    """A `json` column as the fields of a frozen value, so with tuples for lists."""
    return {name: _frozen(value) for name, value in json.loads(text).items()}


def _frozen(value: Any) -> Any:
    return tuple(map(_frozen, value)) if isinstance(value, list) else value
