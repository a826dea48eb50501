"""What some commits add and remove, as sets of lines."""

from __future__ import annotations

from collections.abc import Iterable
from typing import NamedTuple

from git_kaizen.git.repository import Repository

# A file's diff header, and the text of a line. For a file without lines, its blob id.
Line = tuple[bytes, bytes]
_MAX_PATCH_BYTES = 16 << 20
_DIFF = ("diff-tree", "--stdin", "--root", "--always", "-r", "-p", "-U0", "--full-index")


class ChangedLines(NamedTuple):
    added: set[Line]
    removed: set[Line]


def changed_lines(repo: Repository, commits: Iterable[str]) -> dict[str, ChangedLines] | None:
    """By full id, in one process. Blank lines and indentation are left out; merges are empty.

    None if a file's content is missing from this clone, or if there is too much for a hook.
    """
    changes = {oid: ChangedLines(set(), set()) for oid in commits}
    patches = bytearray()
    with repo.start(*_DIFF) as process:
        process.send("".join(f"{oid}\n" for oid in changes).encode(), last=True)
        for chunk in process.chunks():
            patches += chunk
            if len(patches) > _MAX_PATCH_BYTES:
                return None
        if process.wait():
            return None
    starts = {oid.encode(): change for oid, change in changes.items()}
    change, path, in_header = ChangedLines(set(), set()), b"", False
    content: set[Line] = set()
    for line in bytes(patches).split(b"\n"):
        if line in starts or line.startswith(b"diff --git "):
            change.added.update(content)
            change, path, in_header, content = starts.get(line, change), line, True, set()
        elif line.startswith(b"@@"):
            in_header, content = False, set()
        elif in_header:
            if line.startswith(b"index "):
                content = {(path, line.partition(b"..")[2])}
        elif line[:1] in b"+-" and (text := line[1:].strip()):
            (change.added if line[:1] == b"+" else change.removed).add((path, text))
    change.added.update(content)
    return changes
