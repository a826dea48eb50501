"""A cache of the records that ADR-004's files already hold. Deleting it changes no result."""

from __future__ import annotations

import hashlib
import marshal
import os
import zlib
from collections.abc import Iterable
from dataclasses import astuple, dataclass

from git_kaizen.executions.summary import Totals
from git_kaizen.git.repository import Repository
from git_kaizen.store.cache import Cache, CacheEntry
from git_kaizen.store.changes import Position

_KIND = "execution-files"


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
    if not (data := Cache(repo).get_one(_KIND, _key(repo))):
        return None
    position, stamps, totals, ids, lines = marshal.loads(data)
    agents = {agent: Totals(*sums) for agent, sums in totals.items()}
    return FilesCache(Position(*position), stamps, agents, ids, lines)


def save(repo: Repository, cache: FilesCache) -> None:
    totals = {agent: astuple(sums) for agent, sums in cache.totals.items()}
    data = marshal.dumps((tuple(cache.position), cache.stamps, totals, cache.ids, cache.lines))
    Cache(repo).put(_KIND, [CacheEntry(_key(repo), data)])


def _key(repo: Repository) -> str:
    """Each work tree has files of its own."""
    return os.fsencode(repo.work_tree or "").hex()


def _id_digest(name: str) -> bytes:
    return zlib.crc32(name.encode(errors="backslashreplace")).to_bytes(4)


def _line_digest(line: bytes) -> bytes:
    return hashlib.sha256(line).digest()[:8]
