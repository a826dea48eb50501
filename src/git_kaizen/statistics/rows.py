"""One piece of work as the statistics see it, and what makes two pieces alike."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from operator import attrgetter
from typing import Any, NamedTuple

from git_kaizen.index.facts import NOWHERE, Place
from git_kaizen.text import DAY

# The lines of one commit mostly last or go together. It weighs their cube root, up to this.
MOST_WEIGHT = 5
# 1 January 1970 was a Thursday, and weeks begin on Monday.
WEEK_OFFSET = 3 * DAY
WEEK = 7 * DAY

_KINDS = ("code", "test", "config", "docs", "data")


class Row(NamedTuple):
    """`hits` of the `trials` of one commit or pull request. `size` is the lines that it changed.

    `cause` names what decided its outcome and may have decided others', such as an undoing commit.
    """

    id: str
    hits: int
    trials: int
    time: float
    kind: str = ""
    size: int = 0
    session: str | None = None
    cause: str | None = None
    place: Place = NOWHERE


def kind_of_change(lines: Mapping[str, int]) -> str:
    """A change's kind, from its changed lines in each kind of file.

    A release that raises a version number in one source file is not like other work on code.
    """
    first = next((kind for kind in _KINDS if kind in lines), "")
    code = lines.get("code", 0) + lines.get("test", 0)
    return f"some {first}" if code and 2 * code <= sum(lines.values()) else first


def column(rows: Sequence[Row], field: str) -> list[Any]:
    return list(map(attrgetter(field), rows))


def raw_rate(rows: Sequence[Row]) -> float:
    return sum(column(rows, "hits")) / sum(column(rows, "trials"))
