"""Results that are kept between runs. Losing them changes nothing."""

from __future__ import annotations

import sqlite3
import sys
from collections.abc import Callable, Container, Iterable
from contextlib import closing, suppress
from itertools import chain
from pathlib import Path
from typing import NamedTuple
from zlib import crc32

from git_kaizen.git.repository import Repository
from git_kaizen.store.spool import make_folder

# Raise it whenever a cached value would come out differently.
_VERSION = 20
_SALT = f"{_VERSION} {sys.byteorder} {sys.version_info[:2]} "
_KEYS_A_QUERY = 500
_PATIENCE = 3


class CacheEntry(NamedTuple):
    key: str
    value: bytes
    # The id of a commit or a tree. The entry is removed once no ref has that.
    about: str | None = None


class Cache:
    """SQLite notices only damage to its own structure, so each value has a checksum too."""

    def __init__(self, repo: Repository) -> None:
        self._repo = repo
        self._path = Path(repo.state_dir, "cache", "history.sqlite")

    def get(self, kind: str, keys: Iterable[str]) -> dict[str, bytes]:
        wanted, found = [f"{kind} {key}" for key in keys], {}

        def read(database: sqlite3.Connection) -> None:
            for start in range(0, len(wanted), _KEYS_A_QUERY):
                batch = wanted[start : start + _KEYS_A_QUERY]
                places = ",".join("?" * len(batch))
                query = f"SELECT key, checksum, value FROM results WHERE key IN ({places})"
                for key, checksum, value in database.execute(query, batch):
                    if isinstance(value, bytes) and checksum == _checksum(key, value):
                        found[key.partition(" ")[2]] = value

        if wanted and self._path.exists():
            self._using(read)
        return found

    def get_one(self, kind: str, key: str) -> bytes | None:
        return self.get(kind, [key]).get(key)

    def put(self, kind: str, entries: Iterable[CacheEntry]) -> None:
        rows = ((f"{kind} {key}", about, value) for key, value, about in entries)
        if not (first := next(rows, None)):
            return

        def write(database: sqlite3.Connection) -> None:
            database.executescript("PRAGMA synchronous = OFF; PRAGMA auto_vacuum = FULL")
            database.execute(
                "CREATE TABLE IF NOT EXISTS results (key PRIMARY KEY, about, checksum, value)"
            )
            with database:
                database.executemany(
                    "REPLACE INTO results VALUES (?, ?, ?, ?)",
                    ((k, about, _checksum(k, v), v) for k, about, v in chain([first], rows)),
                )

        with suppress(OSError):
            make_folder(self._repo, str(self._path.parent))
            self._using(write)

    def keep_only(self, alive: Container[str]) -> None:
        """Remove the entries that are about any other object. The file shrinks with them."""

        def remove(database: sqlite3.Connection) -> None:
            database.create_function("is_alive", 1, alive.__contains__)
            with database:
                database.execute("DELETE FROM results WHERE about NOTNULL AND NOT is_alive(about)")

        if self._path.exists():
            self._using(remove)

    def _using(self, action: Callable[[sqlite3.Connection], None]) -> None:
        try:
            with closing(sqlite3.connect(self._path, timeout=_PATIENCE)) as database:
                action(database)
        except (sqlite3.Error, ValueError, MemoryError) as error:
            # Busy or read-only is no damage, and another report may be creating the table.
            if not any(word in str(error) for word in ("locked", "readonly", "no such table")):
                with suppress(OSError):
                    self._path.unlink()


def _checksum(key: str, value: bytes) -> int:
    return crc32(value, crc32(f"{_SALT}{key}".encode()))
