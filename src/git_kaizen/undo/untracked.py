"""Tell when a commit only takes files out of git: it deletes them, and has git ignore them."""

from __future__ import annotations

import os
from collections.abc import Iterator, Sequence
from zlib import crc32

from git_kaizen.history.delta import FileChange, unpack


def are_untracked(paths: Sequence[bytes], later: Sequence[FileChange]) -> bool:
    """`later` are the files of the commit that may do so."""
    deleted = {file.old_path for file in later if not file.new_path}
    lists = {
        file.path.removesuffix(b".gitignore"): set(unpack(file.gained))
        for file in later
        if os.path.basename(file.path) == b".gitignore"
    }

    def is_ignored(path: bytes) -> bool:
        return any(
            not added.isdisjoint(map(crc32, _patterns(path.removeprefix(folder))))
            for folder, added in lists.items()
            if path.startswith(folder)
        )

    return bool(paths and lists) and deleted.issuperset(paths) and all(map(is_ignored, paths))


def _patterns(path: bytes) -> Iterator[bytes]:
    """The usual ways to ignore it. Only the hashes of a list's lines are at hand to match."""
    names = path.split(b"/")
    for depth, name in enumerate(names, 1):
        whole = b"/".join(names[:depth])
        for start in (name, b"**/" + name, whole, b"/" + whole):
            yield from (start + end for end in (b"", b"/", b"/*", b"/**"))
    endings = names[-1].split(b".")
    yield from (b"*." + b".".join(endings[n:]) for n in range(1, len(endings)))
