"""Has a replay or an experiment decided what a comparison of history could only suggest?"""

from __future__ import annotations

import shlex
from collections.abc import Iterator, Mapping, Sequence
from itertools import permutations
from statistics import NormalDist
from typing import NamedTuple

from git_kaizen.agents.models import normal_model
from git_kaizen.experiments.arms import enrolled, matures
from git_kaizen.experiments.delivery import Delivery, delivery_of
from git_kaizen.experiments.plan import Plan
from git_kaizen.experiments.registry import Experiment, Registry, read_registry
from git_kaizen.metrics.analysis import Analysis
from git_kaizen.metrics.finding import CAVEAT, percent, points
from git_kaizen.metrics.recommendation import Recommendation
from git_kaizen.metrics.slices import Slice
from git_kaizen.replay.decision import decide
from git_kaizen.statistics.intervals import Z
from git_kaizen.store.replays import read_replays


class _Trial(NamedTuple):
    """`arms` give each arm's group under those values of `--by` for which it has one."""

    time: float
    arms: Sequence[Mapping[str, str]]
    recommendation: Recommendation


def newest_trial(
    analyses: Sequence[Analysis], by: str, pair: tuple[str, str] | None = None
) -> Recommendation | None:
    """Of those decided in the window. Any leads the report by agent; else it must be on topic."""

    def is_on_topic(trial: _Trial) -> bool:
        groups = {arm[by] for arm in trial.arms if by in arm}
        return groups == set(pair) if pair else by == "agent" or len(groups) > 1

    trials = [
        trial
        for analysis in analyses
        for trial in (*_replays(analysis), *_experiments(analysis))
        if analysis.window.holds(trial.time) and is_on_topic(trial)
    ]
    return max(trials, key=lambda trial: trial.time).recommendation if trials else None


def within_experiment(found: Recommendation, analysis: Analysis, by: str) -> Recommendation:
    """A comparison of labels that only an experiment's sessions have is no mere observation."""
    if not (key := by.partition(":")[2]):
        return found
    whole, registry = Slice.whole([analysis]), read_registry(analysis.records)
    labelled = {session.id for session in whole.sessions if key in dict(session.author.labels)}
    for one in reversed(registry.experiments):
        if not (labelled and key in (one.plan.control or ())):
            continue
        arms = enrolled(one, whole)
        if labelled <= {session.id for sessions in arms.values() for session in sessions}:
            now, config = analysis.window.known_until, analysis.config
            delivery = {
                arm: delivery_of([s for s in sessions if matures(s, one.metric, config) <= now])
                for arm, sessions in arms.items()
            }
            source = f"the sessions are those of the experiment {one.plan.name}."
            sentences = tuple(sentence.replace(CAVEAT, source) for sentence in found.sentences)
            found = _of_delivery(one.plan, delivery) or found._replace(sentences=sentences)
            return found._replace(next=_show(registry, one))
    return found


def _show(registry: Registry, experiment: Experiment) -> str:
    return f"git kaizen experiment show {shlex.quote(registry.handle(experiment))}"


def _replays(analysis: Analysis) -> Iterator[_Trial]:
    for replay in read_replays(analysis.records).replays:
        if (found := decide(replay).recommendation).action not in ("prefer", "either"):
            continue
        arms = [
            {"agent": arm.get("agent", name), "flavor": arm.get("agent", name)}
            | ({"model": normal_model(arm["model"])} if arm.get("model") else {})
            for name, arm in replay.arms.items()
        ]
        sentences = *found.sentences, f"That is from the replay {replay.name}."
        step = f"git kaizen replay show {shlex.quote(replay.name)}"
        yield _Trial(replay.time, arms, found._replace(sentences=sentences, next=step))


def _experiments(analysis: Analysis) -> Iterator[_Trial]:
    registry = read_registry(analysis.records)
    for one in registry.experiments:
        if one.decision and (found := _of_experiment(one)):
            arms = [{f"label:{k}": v for k, v in arm.items()} for arm in one.plan.arms.values()]
            yield _Trial(one.decision.time, arms, found._replace(next=_show(registry, one)))


def _of_experiment(experiment: Experiment) -> Recommendation | None:
    """Only one with a control arm chooses between two things."""
    plan, decision, metric = experiment.plan, experiment.decision, experiment.metric
    if not (decision and plan.control and decision.outcome in ("adopt", "reject")):
        return None
    if by_delivery := _of_delivery(plan, decision.delivery):
        return by_delivery
    new, old = map(_arm_name, plan.arms.values())
    gain, low, high = decision.improvement or 0, decision.low or 0, decision.high or 0
    title, source = metric.title.lower(), f"the experiment {plan.name}"
    cost = _cost(plan, decision.delivery)
    if decision.outcome == "reject" and high >= 0:
        said = f"Keep {old}: in {source}, {new} did not improve {title} enough to matter."
        return Recommendation("either", None, metric.name, (said, *cost))
    best, other = (new, old) if gain > 0 else (old, new)
    size, chance = points(gain) if metric.is_share else f"{abs(gain):.2f}", _chance(gain, low, high)
    said = f"Prefer {best} to {other}: in {source} it did better in {title}, by {size}."
    sure = f"The chance that it is better is {percent(chance)}."
    return Recommendation("prefer", best, metric.name, (said, sure, *cost), chance)


def _of_delivery(plan: Plan, delivery: Mapping[str, Delivery]) -> Recommendation | None:
    """None unless one arm is shown to deliver less often."""
    for better, worse in permutations(plan.arms.keys() & delivery.keys(), 2):
        high, low = delivery[better], delivery[worse]
        if low.is_shown_below(high):
            best, other = _arm_name(plan.arms[better]), _arm_name(plan.arms[worse])
            said = (
                f"Prefer {best} to {other}: in the experiment {plan.name} it delivered in "
                f"{high.delivered:,} of {high.sessions:,} sessions, and {other} in "
                f"{low.delivered:,} of {low.sessions:,}."
            )
            chance = _chance(*high.gap(low))
            sure = f"The chance that it delivers more often is {percent(chance)}."
            sentences = said, sure, *_cost(plan, delivery)
            return Recommendation("prefer", best, "delivery", sentences, chance)
    return None


def _cost(plan: Plan, delivery: Mapping[str, Delivery]) -> list[str]:
    """A sentence, if both arms have a price."""
    prices = [
        f"${usd:,.2f} with {_arm_name(labels)}"
        for arm, labels in plan.arms.items()
        if arm in delivery and (usd := delivery[arm].usd_per_delivered) is not None
    ]
    return [f"A delivered task costs {' and '.join(prices)}."] if prices[1:] else []


def _arm_name(labels: Mapping[str, str]) -> str:
    return ",".join(map("=".join, labels.items()))


def _chance(gain: float, low: float, high: float) -> float:
    return NormalDist().cdf(abs(gain) * 2 * Z / (high - low)) if high > low else 1.0
