"""Reading and writing git objects in batches. On the commit path."""

from __future__ import annotations

import time
import zlib

from git_kaizen.git.hashes import digest
from git_kaizen.git.process import failure

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Iterator

    from git_kaizen.git.repository import Repository

    # Name to mode and id.
    Tree = dict[bytes, tuple[bytes, str]]

FILE, FOLDER, SUBMODULE = b"100644", b"40000", b"160000"
_PACK_TYPES = {b"commit": 1, b"tree": 2, b"blob": 3}
_MAX_LOOSE_OBJECTS = 100
_IDENTITY = b"git kaizen <git-kaizen@localhost>"


class Object:
    """`data` is None if the object is larger than the reader's limit."""

    __slots__ = ("data", "kind", "oid")

    def __init__(self, oid: str, kind: bytes, data: bytes | None) -> None:
        self.oid, self.kind, self.data = oid, kind, data


class ObjectReader:
    """Any number of objects through one `git cat-file`. Use it in a `with` block."""

    def __init__(self, repo: Repository, max_bytes: int = 1 << 30) -> None:
        self._process = repo.start("cat-file", "--batch")
        self._id_bytes = repo.id_length // 2
        self._max_bytes = max_bytes
        self._buffer = bytearray()

    def __enter__(self) -> ObjectReader:
        return self

    def __exit__(self, *_: object) -> None:
        self._process.__exit__()

    def read(self, name: str) -> Object | None:
        """The object that an id, a ref or `REV:path` names; None if there is none."""
        return next(self.read_all([name]))

    def read_all(self, names: Iterable[str]) -> Iterator[Object | None]:
        """One answer for each name, in order. Take them all before asking again."""
        requests = [name.encode(errors="surrogateescape") + b"\n" for name in names]
        self._process.send(b"".join(requests))
        return (self._next() for _ in requests)

    def tree(self, oid: str) -> Tree:
        if (entries := self.parse_tree(self.read(oid))) is None:
            raise failure("cat-file", f"cannot read tree {oid}")
        return entries

    def parse_tree(self, found: Object | None) -> Tree | None:
        """None if it is missing, too large or no tree."""
        if found is None or found.kind != b"tree" or (data := found.data) is None:
            return None
        entries, start = {}, 0
        while (end := data.find(b"\0", start)) >= 0:
            mode, _, name = data[start:end].partition(b" ")
            start = end + 1 + self._id_bytes
            entries[name] = mode.lstrip(b"0"), data[end + 1 : start].hex()
        return entries

    def _next(self) -> Object | None:
        while (end := self._buffer.find(b"\n")) < 0:
            self._fill()
        header = bytes(self._buffer[:end]).split(b" ")
        del self._buffer[: end + 1]
        if not header[-1].isdigit():
            return None
        left = size = int(header[2])
        while len(self._buffer) <= left:
            if size > self._max_bytes:
                left -= len(self._buffer)
                self._buffer.clear()
            self._fill()
        data = bytes(self._buffer[:size]) if size <= self._max_bytes else None
        del self._buffer[: left + 1]
        return Object(header[0].decode(), header[1], data)

    def _fill(self) -> None:
        data = self._process.read()
        if not data:
            self._process.wait()
            raise failure("cat-file", self._process.errors)
        self._buffer += data


class ObjectWriter:
    """Collects new objects, and hands them to git as one pack."""

    def __init__(self, repo: Repository) -> None:
        self._repo = repo
        self._entries: dict[str, bytes] = {}

    def blob(self, data: bytes) -> str:
        return self._add(b"blob", data)

    def tree(self, entries: Tree) -> str:
        order = sorted(entries, key=lambda n: n + b"/" if entries[n][0] == FOLDER else n)
        rows = [b"%s %s\0%s" % (entries[n][0], n, bytes.fromhex(entries[n][1])) for n in order]
        return self._add(b"tree", b"".join(rows))

    def commit(self, tree: str, parents: Iterable[str], message: str) -> str:
        """A commit by git kaizen itself, so the user needs no identity."""
        signature = b"%s %d +0000" % (_IDENTITY, time.time())
        headers = [b"tree " + tree.encode(), *(b"parent " + p.encode() for p in parents)]
        headers += [b"author " + signature, b"committer " + signature]
        return self._add(b"commit", b"\n".join(headers) + b"\n\n" + message.encode() + b"\n")

    def flush(self) -> None:
        count = len(self._entries)
        pack = b"".join([b"PACK\0\0\0\2", count.to_bytes(4), *self._entries.values()])
        pack += digest(self._repo.hash_name, pack)
        loose = count <= _MAX_LOOSE_OBJECTS
        command = ("unpack-objects", "-q") if loose else ("index-pack", "--stdin")
        self._repo.run(*command, stdin=pack)
        self._entries.clear()

    def _add(self, kind: bytes, data: bytes) -> str:
        oid = object_id(self._repo, kind, data)
        size = len(data)
        header = bytearray([_PACK_TYPES[kind] << 4 | size & 0x0F])
        size >>= 4
        while size:
            header[-1] |= 0x80
            header.append(size & 0x7F)
            size >>= 7
        self._entries[oid] = bytes(header) + zlib.compress(data, 1)
        return oid


def object_id(repo: Repository, kind: bytes, data: bytes) -> str:
    return digest(repo.hash_name, b"%s %d\0%s" % (kind, len(data), data)).hex()
