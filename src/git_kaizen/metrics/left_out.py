"""The files whose lines are in no score, kind by kind."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from git_kaizen.history.kinds import BY_NAME, LEFT_OUT
from git_kaizen.index.facts import LeftOutFile

_NAMED_A_KIND = 20


class LeftOut(NamedTuple):
    """`named` are some of the files: those whose names do not tell, then the largest."""

    kind: str
    files: int
    lines: int
    named: Sequence[LeftOutFile]


def by_kind(files: Iterable[LeftOutFile]) -> list[LeftOut]:
    ranked = sorted(files, key=lambda file: (file.reason == BY_NAME, -file.lines, file.path))
    kinds = {kind: [file for file in ranked if file.kind == kind] for kind in LEFT_OUT}
    return [
        LeftOut(kind, len(own), sum([file.lines for file in own]), own[:_NAMED_A_KIND])
        for kind, own in kinds.items()
        if own
    ]
