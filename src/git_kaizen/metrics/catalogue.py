"""The closed list of metrics, the best witnessed first."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass

from git_kaizen.errors import BadInput
from git_kaizen.metrics import history
from git_kaizen.metrics.groups import Slice
from git_kaizen.metrics.measurement import Measurement
from git_kaizen.text import nearest


@dataclass(frozen=True)
class Metric:
    """`measure` takes a slice, and whether to use its matured work only."""

    name: str
    title: str
    ledger: str
    witness: str
    higher_is_better: bool
    # What the denominator counts.
    unit: str
    measure: Callable[[Slice, bool], Measurement]


CATALOGUE = {
    metric.name: metric
    for metric in (
        Metric(
            "revert_rate",
            "Revert rate",
            "history",
            "independent",
            False,
            "commits",
            history.revert_rate,
        ),
        Metric(
            "line_survival",
            "Line survival",
            "history",
            "independent",
            True,
            "lines",
            history.line_survival,
        ),
    )
}


def metric_named(name: str) -> Metric:
    if name not in CATALOGUE:
        raise BadInput(f"no metric named {name!r}", nearest(name, list(CATALOGUE)))
    return CATALOGUE[name]
