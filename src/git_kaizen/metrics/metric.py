"""What a metric's declaration says. All other code learns of metrics from these."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, replace
from operator import attrgetter

from git_kaizen.config import Config
from git_kaizen.metrics.measurement import Form, Measurement
from git_kaizen.metrics.slices import Slice
from git_kaizen.metrics.sources import Source


@dataclass(frozen=True, kw_only=True)
class Metric:
    name: str
    title: str
    # A word or two, for a table with a column for each metric. By default the title's first.
    word: str | None = None
    source: Source
    # What the denominator counts.
    unit: str
    # Takes the slice, and whether to leave young work out.
    compute: Callable[[Slice, bool], Measurement]
    # What the numerator is made of. Metrics that read the same field do not confirm one another.
    reads: tuple[str, ...] = ()
    higher_is_better: bool = True
    form: Form = "share"
    # How a finding says that a group is better, as in "A keeps more of its lines than B".
    # Groups are compared on each metric that has one, and whose `compute` is a `Rate`.
    advantage: str | None = None
    # A difference between groups that is smaller than this is not worth acting on.
    margin: float = 0.02
    # A chart's title, in which `{days}` stands for `waiting_days`. By default the title.
    caption: str | None = None
    # Whether groups are listed in its order.
    ranks: bool = False
    # The report folds such a metric away, but for this sentence on a group that calls for action.
    alert: Callable[[Measurement], str] | None = None
    # Whether it falls when older lines go faster, and rises as a project ages.
    follows_churn: bool = False
    # Work has matured so many days after it reached the branch.
    waiting_days: Callable[[Config], int] = attrgetter("revert_horizon_days")
    # False if the value is no count over another, so that only the denominator is shown.
    has_numerator: bool = True
    # A sentence on what the figure misses, or nothing. Every view that shows the figure has it.
    caveat: Callable[[Slice], str] = lambda _: ""

    @property
    def heading(self) -> str:
        return self.word or self.title.split()[0].lower()

    @property
    def ledger(self) -> str:
        return self.source.ledger

    @property
    def witness(self) -> str:
        return self.source.witness

    @property
    def is_share(self) -> bool:
        return self.form == "share"

    def measure(self, part: Slice, matured_only: bool) -> Measurement:
        """With the first status that fits."""
        health = part.sources.health(self.source)
        if not health.rows:
            return Measurement("no_source", form=self.form)
        found = self.compute(part, matured_only)
        can_saturate = self.witness == "self" and self.form != "count"
        if found.status == "ok" and can_saturate and found.is_near_one:
            return replace(found, status="saturated")
        return replace(found, status="stale") if found.status == "ok" and health.stale else found

    def headroom(self, found: Measurement) -> float | None:
        """How far the value is from the best that it could be."""
        if found.value is None:
            return None
        return 1 - found.value if self.higher_is_better else found.value
