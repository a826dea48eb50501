"""A cache of the records that ADR-004's files already hold. Deleting it changes no result."""

from __future__ import annotations

import contextlib
import hashlib
import marshal
import os
import zlib
from collections.abc import Iterable
from dataclasses import astuple, dataclass
from pathlib import Path

from git_kaizen.executions.summary import Totals
from git_kaizen.git.repository import Repository
from git_kaizen.store import spool
from git_kaizen.store.changes import Position

# Raise it when the files' content or this layout changes.
_FORMAT = b"files 2, marshal %d" % marshal.version


@dataclass
class FilesCache:
    """`ids` and `lines` are concatenated digests, which are quicker to load than sets."""

    position: Position
    stamps: dict[str, str]
    totals: dict[str, Totals]
    ids: bytes = b""
    lines: bytes = b""

    def remember(self, ids: Iterable[str], lines: Iterable[bytes]) -> None:
        self.ids += b"".join(map(_id_digest, ids))
        self.lines += b"".join(map(_line_digest, lines))

    def may_have_id(self, name: str) -> bool:
        return _id_digest(name) in self.ids

    def has_line(self, line: bytes) -> bool:
        return _line_digest(line) in self.lines


def load(repo: Repository) -> FilesCache | None:
    try:
        data = _path(repo).read_bytes()
    except OSError:
        return None
    if data[:4] != _checksum(data[4:]):
        return None
    position, stamps, totals, ids, lines = marshal.loads(data[4:])
    agents = {agent: Totals(*sums) for agent, sums in totals.items()}
    return FilesCache(Position(*position), stamps, agents, ids, lines)


def save(repo: Repository, cache: FilesCache) -> None:
    totals = {agent: astuple(sums) for agent, sums in cache.totals.items()}
    data = marshal.dumps((tuple(cache.position), cache.stamps, totals, cache.ids, cache.lines))
    with contextlib.suppress(OSError):
        spool.make_folder(repo, str(_path(repo).parent))
        spool.write_atomically(str(_path(repo)), _checksum(data) + data)


def _path(repo: Repository) -> Path:
    work_tree = hashlib.sha256(os.fsencode(repo.work_tree or "")).hexdigest()[:16]
    return Path(repo.state_dir, "cache", f"execution-files-{work_tree}")


def _checksum(data: bytes) -> bytes:
    return zlib.crc32(data, zlib.crc32(_FORMAT)).to_bytes(4)


def _id_digest(name: str) -> bytes:
    return zlib.crc32(name.encode(errors="backslashreplace")).to_bytes(4)


def _line_digest(line: bytes) -> bytes:
    return hashlib.sha256(line).digest()[:8]
