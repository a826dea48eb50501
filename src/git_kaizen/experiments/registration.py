"""Admitting a plan only if it could ever be decided, and saying what that will take."""

from __future__ import annotations

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace

from git_kaizen.errors import Refused
from git_kaizen.experiments.arms import matures, usable
from git_kaizen.experiments.baseline import baseline_work
from git_kaizen.experiments.comparison import ROUNDING, advised_sample
from git_kaizen.experiments.plan import Plan
from git_kaizen.metrics.analysis import Analysis
from git_kaizen.metrics.audit import cure
from git_kaizen.metrics.catalogue import CATALOGUE
from git_kaizen.metrics.comparison import matured_rows
from git_kaizen.metrics.measurement import Measurement
from git_kaizen.metrics.metric import Metric
from git_kaizen.metrics.slices import Slice
from git_kaizen.statistics.clusters import effective_trials
from git_kaizen.statistics.rows import MOST_WEIGHT, Row
from git_kaizen.text import DAY, nearest

_PACE_DAYS = 30


class PlanRefused(Refused):
    def __init__(self, reasons: list[str]) -> None:
        super().__init__("\n".join(reasons), "nothing was registered; correct the plan")
        self.reasons = reasons


@dataclass(frozen=True)
class Forecast:
    """Samples are sessions an arm. Days include maturing, and are None without any sessions."""

    baseline: Measurement
    headroom: float | None
    advised_sample: int | None
    sessions_a_day: float
    days: int | None
    advised_days: int | None
    warnings: list[str]


def admit(plan: Plan, analysis: Analysis, *, allow_self_witnessed: bool) -> Forecast:
    """Raises PlanRefused with every reason there is."""
    reasons = list(_faults_of_plan(plan, analysis.window.as_of))
    metric = CATALOGUE.get(plan.metric)
    if metric is None:
        cures = nearest(plan.metric, list(CATALOGUE))
        raise PlanRefused(
            [f"the metric {plan.metric!r} is not in the catalogue; {cures}", *reasons]
        )
    whole = Slice.whole([analysis])
    part = baseline_work(plan, metric, whole, analysis.window.since or 0, analysis.window.as_of)
    baseline = metric.measure(part, True)
    reasons += _faults_of_metric(plan, metric, baseline, allow_self_witnessed)
    if reasons:
        raise PlanRefused(reasons)
    controlled = plan.control is not None
    sessions, evidence = _sessions_behind(baseline, metric, part), baseline
    if controlled and (rows := matured_rows(metric, part)):
        evidence = replace(baseline, effective_size=effective_trials(_as_compared(rows)))
    advised = None
    if baseline.value is not None:
        wanted = plan.min_improvement
        advised = advised_sample(metric, evidence, sessions, wanted, controlled=controlled)
    pace = _pace(whole, metric)

    def days(sample: int | None) -> int | None:
        if not (pace and sample):
            return None
        return math.ceil(sample * len(plan.arms) / pace) + metric.waiting_days(analysis.config)

    needed = days(plan.min_sample)
    warnings = list(_doubts(plan, baseline, advised, needed, analysis.window.as_of))
    headroom = metric.headroom(baseline)
    return Forecast(baseline, headroom, advised, pace, needed, days(advised), warnings)


def _as_compared(rows: list[Row]) -> list[Row]:
    """With the weights that a comparison gives them, and without the drift that it removes."""
    weights = [min(row.trials, MOST_WEIGHT) for row in rows]
    return [
        row._replace(hits=round(weight * row.hits / row.trials), trials=weight, time=0)
        for row, weight in zip(rows, weights, strict=True)
    ]


def _sessions_behind(found: Measurement, metric: Metric, part: Slice) -> int:
    analysis = part.analyses[0]
    if metric.ledger != "history":
        return max(1, len(part.sessions))
    ripe = [
        s
        for s in part.sessions
        if matures(s, metric, analysis.config) <= analysis.window.known_until
    ]
    theirs = len({item.commit.oid for session in ripe for item in session.work})
    # Commits that belong to no session count as so many sessions of the usual size.
    return max(1, round(found.sample * len(ripe) / theirs) if theirs else found.sample)


def _faults_of_plan(plan: Plan, now: float) -> Iterator[str]:
    if any(plan.arm_of(labels) is None for labels in plan.arms.values()):
        yield "one arm's labels include all of the other's, so its sessions would be in both"
    if plan.ends <= now:
        yield f"the deadline, {plan.deadline[:10]}, has passed"


def _faults_of_metric(
    plan: Plan, metric: Metric, baseline: Measurement, allow_self_witnessed: bool
) -> Iterator[str]:
    name, headroom = metric.name, metric.headroom(baseline)
    if plan.ledger != metric.ledger:
        yield f"{name} reads the ledger `{metric.ledger}`, not {plan.ledger!r}"
    if plan.control and metric.ledger == "history" and baseline.status != "ok":
        # The control arm is the rival, and so little work says nothing of what is possible.
        if plan.min_improvement > 1:
            yield f"an improvement of {plan.min_improvement:g} is more than a share can make"
    elif headroom is None:
        counts = f"{baseline.numerator:,} over {baseline.denominator:,}"
        yield f"{name} is {baseline.status} ({counts}): {cure(metric, baseline)}"
    elif plan.min_improvement > headroom + ROUNDING:
        yield (
            f"an improvement of {plan.min_improvement:g} is beyond the headroom of {headroom:.4f}: "
            f"the baseline is {baseline.value:.4f} ({baseline.numerator:,} over "
            f"{baseline.denominator:,}), and the best value is {int(metric.higher_is_better)}"
        )
    if metric.ledger == "pulls":
        yield f"{name} counts work off the branch, but an arm holds only the branch's sessions"
    if metric.form == "count":
        yield f"{name} has no interval, so nothing could be adopted; choose a rate"
    if metric.witness == "self" and not allow_self_witnessed:
        yield (
            f"{name} is self-witnessed: the graded sessions write its source; "
            "--allow-self-witnessed accepts that"
        )


def _pace(whole: Slice, metric: Metric) -> float:
    """Sessions a day, over the month before the tip or as much of it as there has been."""
    tip = whole.analyses[0].window.tip.time
    starts = [session.began for session in usable(whole, metric)]
    recent = sum(start >= tip - _PACE_DAYS * DAY for start in starts)
    return recent / min(_PACE_DAYS, max(1, (tip - min(starts)) / DAY)) if recent else 0.0


def _doubts(
    plan: Plan, baseline: Measurement, advised: int | None, days: int | None, now: float
) -> Iterator[str]:
    if baseline.status != "ok" and baseline.value is not None:
        yield f"the baseline is {baseline.status}, so the forecast is rough"
    if baseline.value is None:
        yield "no work has matured yet, so nothing tells whether min_sample is enough"
    elif advised is None:
        yield "the baseline is too uncertain for any sample to be enough; add a `control` arm"
    elif plan.min_sample < advised:
        yield (
            f"min_sample {plan.min_sample:,} is below the {advised:,} that this improvement "
            "needs, so the decision may well be `inconclusive`"
        )
    if days and now + days * DAY > plan.ends:
        yield f"at the current pace it expires: it takes {days:,} days, and the deadline is nearer"
