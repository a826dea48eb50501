"""Give each file one number, whatever its renames."""

from __future__ import annotations

from collections.abc import Iterable

from git_kaizen.history.delta import Delta


def number_files(changes: Iterable[tuple[bytes, bytes]]) -> dict[bytes, int]:
    """By path, from each change's old and new path, oldest first. A missing side is empty.

    A number is that of the file's earliest path, so later commits seldom alter it.
    """
    order: dict[bytes, int] = {}
    names: dict[bytes, set[bytes]] = {}
    for old, new in changes:
        for path in (old, new):
            if path and path not in order:
                order[path], names[path] = len(order), {path}
        if old and new and old not in names[new]:
            names[new] |= names[old]
            names.update(dict.fromkeys(names[old], names[new]))
    return {path: min(map(order.__getitem__, family)) for path, family in names.items()}


def number_files_of(deltas: Iterable[Delta]) -> dict[bytes, int]:
    return number_files((file.old_path, file.new_path) for delta in deltas for file in delta.files)
