"""Comparing our notes tree with another, which is untrusted."""

from __future__ import annotations

import re
import stat
from dataclasses import dataclass

from dulwich.errors import ObjectFormatException
from dulwich.objects import parse_tree

from git_kaizen.git.objects import Object, ObjectReader
from git_kaizen.git.process import failure

_HEX = re.compile(b"[0-9a-f]+")
_USUAL_MODES = (stat.S_IFREG | 0o644, stat.S_IFDIR)


@dataclass
class Difference:
    """The (annotated object, note blob) pairs that only one side has.

    `regular` says that their tree holds notes only, each in one place, so it is safe to extend.
    """

    ours: set[tuple[str, str]]
    theirs: set[tuple[str, str]]
    regular: bool = True


def compare_notes(
    reader: ObjectReader, ours: str | None, theirs: str, id_length: int
) -> Difference:
    """Open only the subtrees that differ, and each once, however often a tree names it."""
    found = Difference(set(), set())
    level: dict[str, tuple[str | None, str | None]] = {
        "": (ours and f"{ours}^{{tree}}", f"{theirs}^{{tree}}")
    }
    opened: tuple[set[str], set[str]] = (set(), set())
    while level:
        names = list({name for pair in level.values() for name in pair if name})
        trees = dict(zip(names, reader.read_all(names), strict=True))
        below = {}
        for prefix, pair in level.items():
            folders: list[dict[str, str]] = []
            for name, notes, seen in zip(pair, (found.ours, found.theirs), opened, strict=True):
                files: dict[str, str] = {}
                inner: dict[str, str] = {}
                regular = name not in seen
                if name and name not in seen:
                    seen.add(name)
                    files, inner, regular = _notes_and_folders(trees[name], id_length - len(prefix))
                notes.update((prefix + rest, blob) for rest, blob in files.items())
                folders.append(inner)
                found.regular &= regular or notes is found.ours
            mine, other = folders
            for digits in sorted(mine.keys() | other.keys()):
                if mine.get(digits) != other.get(digits):
                    below[prefix + digits] = mine.get(digits), other.get(digits)
                else:
                    opened[1].add(other[digits])
        level = below
    return Difference(found.ours - found.theirs, found.theirs - found.ours, found.regular)


def _notes_and_folders(
    tree: Object | None, length: int
) -> tuple[dict[str, str], dict[str, str], bool]:
    """A tree's notes, its folders, and whether it is regular."""
    if tree is None or tree.kind != b"tree" or tree.data is None:
        raise failure("cat-file", "a notes tree is missing from this clone, or over 64 MiB")
    try:
        rows = parse_tree(tree.data, len(tree.oid) // 2)
        entries = {name: (mode, oid.decode()) for name, mode, oid in rows}
    except ObjectFormatException as error:
        raise failure("cat-file", f"the notes tree {tree.oid} is malformed: {error}") from None
    files, folders = {}, {}
    for name, (mode, oid) in entries.items():
        if _HEX.fullmatch(name):
            if len(name) == length and stat.S_ISREG(mode):
                files[name.decode()] = oid
            elif len(name) == 2 < length and mode == stat.S_IFDIR:
                folders[name.decode()] = oid
    usable = sum(mode in _USUAL_MODES for mode, _ in entries.values())
    regular = len(files) + len(folders) == len(entries) == usable
    return files, folders, regular and not any(name[:2] in folders for name in files)
