"""An experiment's baseline: its metric on the work of a window that is frozen at registration.

The figure is not frozen, because definitions and settings may change before the decision.
"""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import replace

from git_kaizen.experiments.arms import arm_slice, matures, usable
from git_kaizen.experiments.delivery import Delivery, delivery_of
from git_kaizen.experiments.plan import Plan
from git_kaizen.experiments.registry import Experiment
from git_kaizen.metrics.measurement import ENOUGH
from git_kaizen.metrics.metric import Metric
from git_kaizen.metrics.slices import Slice
from git_kaizen.metrics.work import Work
from git_kaizen.text import DAY


def with_baseline(experiment: Experiment, whole: Slice) -> Experiment:
    """`whole` must hold the experiment's window. A decided one keeps the baseline that it used."""
    if experiment.decision:
        return experiment
    metric = experiment.metric
    part = baseline_work(experiment.plan, metric, whole, experiment.since, experiment.registered)
    return replace(experiment, baseline=metric.measure(part, True))


def baseline_delivery(experiment: Experiment, whole: Slice) -> Delivery:
    """Of the window's sessions that had matured by the registration."""
    metric, config = experiment.metric, whole.analyses[0].config
    own = [session for session in whole.sessions if session.ended >= experiment.since]
    return delivery_of([s for s in own if matures(s, metric, config) <= experiment.registered])


def baseline_work(plan: Plan, metric: Metric, whole: Slice, since: float, until: float) -> Slice:
    """The control's, if enough of it had matured by the window's end; else all."""
    waiting = metric.waiting_days(whole.analyses[0].config) if metric.ledger == "history" else 0

    def matured(work: Iterable[Work]) -> list[Work]:
        return [
            w for w in work if w.commit.time >= since and w.commit.landed + waiting * DAY <= until
        ]

    sessions = [
        replace(session, work=tuple(matured(session.work)))
        for session in usable(whole, metric)
        if session.ended >= since and session.began <= until
    ]
    own = [s for s in sessions if plan.arm_of(dict(s.author.labels)) == "control"]
    part = arm_slice(whole, own, plan.treatment)
    if len(own) < ENOUGH or metric.measure(part, True).sample < ENOUGH:
        return Slice(whole.analyses, matured(whole.work), sessions, cut_from=whole)
    return part
