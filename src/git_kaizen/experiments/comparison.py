"""The rule that decides an experiment, and the sample that the rule needs."""

from __future__ import annotations

import math
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from git_kaizen.experiments.delivery import Delivery
from git_kaizen.metrics.measurement import ENOUGH, Measurement
from git_kaizen.metrics.metric import Metric
from git_kaizen.statistics.intervals import newcombe, size_to_detect
from git_kaizen.statistics.rows import Row

# 0.35 - 0.30 must reach 0.05.
ROUNDING = 1e-12


class ArmDifference(NamedTuple):
    """`improvement` and its interval are in the metric's good direction."""

    outcome: str
    reason: str
    improvement: float | None = None
    low: float | None = None
    high: float | None = None
    by_delivery: bool = False


def compare(
    metric: Metric, treatment: Measurement, control: Measurement, wanted: float
) -> ArmDifference:
    arms = {"treatment": treatment, "control": control}
    estimates = []
    for arm, found in arms.items():
        if found.value is None or found.low is None or found.high is None:
            return ArmDifference(
                "inconclusive", f"the {arm} arm has no value: it is {found.status}"
            )
        estimates.append((found.value, (found.low, found.high)))
    better, worse = estimates if metric.higher_is_better else estimates[::-1]
    return _by_rule(better[0] - worse[0], *newcombe(*better, *worse), wanted)


def compare_like_work(
    metric: Metric, treatment: Sequence[Row], control: Sequence[Row], wanted: float
) -> ArmDifference:
    """As a report compares two groups, but this is the only comparison that is made."""
    from git_kaizen.statistics.like_work import LikeWork

    arms = {"treatment": treatment, "control": control}
    better, worse = arms if metric.higher_is_better else reversed(arms)
    estimate = LikeWork(arms).estimate(better, worse)
    if not estimate.has_like_work:
        alike = "the same weeks and kinds of file"
        return ArmDifference("inconclusive", f"the arms have too little work from {alike}")
    return _by_rule(estimate.difference, *estimate.interval(), wanted)


def after_delivery(result: ArmDifference, delivery: Mapping[str, Delivery]) -> ArmDifference:
    """An arm that is shown to deliver less often is rejected, whatever the metric says.

    A baseline's sessions had other tasks, so doing better than they did adopts nothing.
    """
    for outcome, worse, better in (
        ("reject", "treatment", "control"),
        ("reject", "treatment", "baseline"),
        ("adopt", "control", "treatment"),
    ):
        low, high = delivery.get(worse), delivery.get(better)
        if low and high and low.is_shown_below(high):
            reason = (
                f"the {worse} delivers less often: in {low.delivered:,} of {low.sessions:,} "
                f"sessions, and the {better} in {high.delivered:,} of {high.sessions:,}"
            )
            return result._replace(outcome=outcome, reason=reason, by_delivery=True)
    return result


def _by_rule(gain: float, low: float, high: float, wanted: float) -> ArmDifference:
    seen, registered = f"the improvement of {gain:+.4f}", f"the registered {wanted:g}"
    interval = f"its interval ({low:+.4f} to {high:+.4f})"
    reaches = gain >= wanted - ROUNDING
    if reaches and low > 0:
        outcome, reason = "adopt", f"{seen} reaches {registered}, and {interval} excludes zero"
    elif reaches:
        outcome, reason = "inconclusive", f"{seen} reaches {registered}, but {interval} holds zero"
    elif high < wanted:
        outcome, reason = "reject", f"{seen} and all of {interval} are below {registered}"
    else:
        outcome, reason = "inconclusive", f"{seen} is below {registered}, but {interval} holds it"
    return ArmDifference(outcome, reason, gain, low, high)


def advised_sample(
    metric: Metric, baseline: Measurement, sessions: int, wanted: float, *, controlled: bool
) -> int | None:
    """The sessions an arm with which a true improvement of `wanted` excludes zero 4 times in 5.

    `sessions` are those behind the baseline. None if the baseline is the control, and is itself
    too uncertain for any sample to be enough.
    """
    before = baseline.value or 0.0
    after = max(0.0, before + wanted if metric.higher_is_better else before - wanted)
    old, new = (rate * max(0, 1 - rate) if metric.is_share else rate for rate in (before, after))
    if controlled:
        size = size_to_detect(wanted, old + new)
    else:
        size = size_to_detect(wanted, max(old, new), old / baseline.effective_size)
    if size is None:
        return None
    return max(ENOUGH, math.ceil(size * sessions / baseline.effective_size))
