"""The lines that an undo only puts back. They are not the work of the commit that undoes."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterable

from git_kaizen.history.changes import Changes
from git_kaizen.history.delta import unpack
from git_kaizen.undo.pairs import UndoPair


def restored_lines(pairs: Iterable[UndoPair], changes: Changes) -> dict[str, list[int]]:
    """By the id of the later commit, their offsets among all the lines that it adds."""
    removed: defaultdict[str, Counter[int]] = defaultdict(Counter)
    for pair in pairs:
        if pair.share and (delta := changes.deltas.get(pair.target.oid)):
            removed[pair.undone_by.oid].update(filter(None, unpack(delta.removed)))
    found = defaultdict(list)
    for oid, wanted in removed.items():
        for offset, line in enumerate(unpack(changes.deltas[oid].added)):
            if wanted.get(line):
                wanted[line] -= 1
                found[oid].append(offset)
    return dict(found)
