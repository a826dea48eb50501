"""The index on disk: one SQLite file for each of the last few tips.

A file is never changed. A newer index is built in memory, written beside it and renamed into
place, so readers need no lock and a kill leaves nothing half done. SQLite notices only damage to
its own structure, so each file's name ends in a checksum of its content.
"""

from __future__ import annotations

import mmap
import os
import sqlite3
import time
from collections.abc import Iterable, Iterator
from contextlib import closing, suppress
from pathlib import Path
from typing import NamedTuple
from zlib import crc32

from git_kaizen.git.repository import Repository
from git_kaizen.store.spool import make_folder

_MOST_FILES = 4
_ABANDONED_SECONDS = 3600


class IndexFile(NamedTuple):
    path: Path
    tip: str

    def open(self) -> sqlite3.Connection | None:
        """For reading. None if it is damaged or gone."""
        with suppress(OSError, ValueError, sqlite3.Error):
            if self.path.stem.endswith(f"-{_checksum(self.path)}"):
                return sqlite3.connect(f"{self.path.as_uri()}?immutable=1", uri=True)
        self.remove()
        return None

    def remove(self) -> None:
        with suppress(OSError):
            self.path.unlink()


class IndexFolder:
    """`settings` is a digest of all that would make every fact come out differently."""

    def __init__(self, repo: Repository, settings: str) -> None:
        self._repo, self._settings = repo, settings
        self._folder = Path(repo.state_dir, "cache", "index")

    def files(self) -> list[IndexFile]:
        """Those made with these settings, newest first."""
        paths = self._newest_first(f"{self._settings}-*-*.sqlite")
        return [IndexFile(path, path.name.split("-")[1]) for path, _ in paths]

    def save(self, database: sqlite3.Connection, tip: str, needless: Iterable[IndexFile]) -> None:
        """A read-only clone or a full disk does without."""
        draft = self._folder / f"{os.urandom(8).hex()}.draft"
        with suppress(OSError, sqlite3.Error):
            try:
                make_folder(self._repo, str(self._folder))
                with closing(sqlite3.connect(draft)) as copy:
                    copy.executescript("PRAGMA journal_mode = OFF; PRAGMA synchronous = OFF")
                    database.backup(copy)
                path = self._folder / f"{self._settings}-{tip}-{_checksum(draft)}.sqlite"
                draft.replace(path)
            finally:
                draft.unlink(missing_ok=True)
            for file in needless:
                if file.path != path:
                    file.remove()
            self._remove_old()

    def _remove_old(self) -> None:
        for path, _ in self._newest_first("*.sqlite")[_MOST_FILES:]:
            path.unlink(missing_ok=True)
        for path, written in self._newest_first("*.draft"):
            if written < time.time() - _ABANDONED_SECONDS:
                path.unlink(missing_ok=True)

    def _newest_first(self, pattern: str) -> list[tuple[Path, float]]:
        return sorted(self._dated(pattern), key=lambda pair: -pair[1])

    def _dated(self, pattern: str) -> Iterator[tuple[Path, float]]:
        with suppress(OSError):
            for path in self._folder.glob(pattern):
                with suppress(FileNotFoundError):
                    yield path, path.stat().st_mtime


def _checksum(path: Path) -> str:
    with path.open("rb") as file, mmap.mmap(file.fileno(), 0, prot=mmap.PROT_READ) as content:
        return f"{crc32(content):08x}"
