"""A rate that is made of one row for each piece of work, so that groups can be compared on it."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import NamedTuple

from git_kaizen.metrics.measurement import Measurement
from git_kaizen.metrics.slices import Slice
from git_kaizen.statistics.clusters import effective_trials
from git_kaizen.statistics.rows import Row, column

_DOMINANT_SHARE = 0.3
# Among fewer rows or trials than these, one is bound to stand out.
_DOMINANT_AMONG, _DOMINANT_TRIALS = 5, 200


class Rows(NamedTuple):
    """`young` rows have not had their time. `maturing` counts trials, with or without a row."""

    matured: list[Row]
    young: list[Row]
    maturing: int


@dataclass(frozen=True, eq=False)
class Rate:
    """Use it as a metric's `compute`."""

    read: Callable[[Slice], Rows]

    def rows(self, part: Slice) -> Rows:
        if self not in part.cache:
            part.cache[self] = self.read(part)
        found: Rows = part.cache[self]
        return found

    def __call__(self, part: Slice, matured_only: bool) -> Measurement:
        matured, young, maturing = self.rows(part)
        rows = matured if matured_only else matured + young
        if not rows:
            return Measurement("no_denominator", maturing=maturing)
        sizes = column(rows, "trials")
        hits, trials, largest = sum(column(rows, "hits")), sum(sizes), max(sizes)
        dominant = len(rows) >= _DOMINANT_AMONG and largest >= max(
            _DOMINANT_TRIALS, _DOMINANT_SHARE * trials
        )
        return replace(
            Measurement.proportion(hits, trials, len(rows), effective_trials(rows)),
            maturing=maturing,
            dominant_commit=rows[sizes.index(largest)].id if dominant else None,
        )
