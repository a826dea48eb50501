"""The closed list of metrics, the best witnessed first."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, replace

from git_kaizen.errors import BadInput
from git_kaizen.metrics import events, history, value
from git_kaizen.metrics.groups import Slice
from git_kaizen.metrics.measurement import Form, Measurement
from git_kaizen.metrics.sources import Health
from git_kaizen.text import nearest

# Each source's ledger and witness.
_SOURCES = {
    "history": ("history", "independent"),
    "verdicts": ("verdicts", "independent"),
    "guard": ("events", "observer"),
    "watchdog": ("events", "observer"),
    "acceptance": ("events", "observer"),
    "sessions": ("sessions", "self"),
}


@dataclass(frozen=True)
class Metric:
    title: str
    source: str
    # What the denominator counts.
    unit: str
    compute: Callable[[Slice, bool], Measurement]
    higher_is_better: bool = True
    form: Form = "share"

    @property
    def name(self) -> str:
        return self.compute.__name__

    @property
    def ledger(self) -> str:
        return _SOURCES[self.source][0]

    @property
    def witness(self) -> str:
        return _SOURCES[self.source][1]

    @property
    def is_share(self) -> bool:
        return self.form == "share"

    def measure(self, part: Slice, matured_only: bool) -> Measurement:
        """Only the history metrics wait for work to mature."""
        can_saturate = self.witness == "self" and self.is_share
        found = self.compute(part, matured_only)
        return with_status(found, part.sources.health(self.source), can_saturate=can_saturate)

    def headroom(self, found: Measurement) -> float | None:
        """How far the value is from the best that it could be."""
        if found.value is None:
            return None
        return 1 - found.value if self.higher_is_better else found.value


CATALOGUE = {
    metric.name: metric
    for metric in (
        Metric("Revert rate", "history", "commits", history.revert_rate, False),
        Metric("Line survival", "history", "lines", history.line_survival),
        Metric("Reviewed value", "verdicts", "sessions", value.reviewed_value_rate),
        Metric("Denials", "guard", "sessions", events.denials_per_session, False, "mean"),
        Metric("Stalls resumed", "watchdog", "stalls", events.stall_resume_rate),
        Metric("Acceptance", "acceptance", "checks", events.acceptance_completion_rate),
        Metric("Real value", "sessions", "sessions", value.real_value_rate),
        Metric("Noop streak", "sessions", "sessions", value.noop_streak, False, "count"),
    )
}


def metric_named(name: str) -> Metric:
    if name not in CATALOGUE:
        raise BadInput(f"no metric named {name!r}", nearest(name, list(CATALOGUE)))
    return CATALOGUE[name]


def with_status(found: Measurement, health: Health, *, can_saturate: bool) -> Measurement:
    """The first status that fits, given one that the counts alone decided."""
    if not health.rows:
        return Measurement("no_source", form=found.form)
    if found.status == "ok" and can_saturate and found.is_near_one:
        return replace(found, status="saturated")
    return replace(found, status="stale") if found.status == "ok" and health.stale else found
