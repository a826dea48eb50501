"""Registering and evaluating: the two steps that write a record."""

from __future__ import annotations

import time
from dataclasses import replace
from typing import NamedTuple

from git_kaizen.errors import BadInput
from git_kaizen.experiments.brief_trial import hook_warnings, tell_hooks
from git_kaizen.experiments.plan import Plan
from git_kaizen.experiments.progress import Standing, decided
from git_kaizen.experiments.registration import Forecast, admit
from git_kaizen.experiments.registry import (
    Experiment,
    decision_record,
    experiment_record,
    read_registry,
)
from git_kaizen.git.repository import Repository
from git_kaizen.metrics.analysis import Analysis
from git_kaizen.store.append import append, delay_warnings
from git_kaizen.store.lock import Lock
from git_kaizen.store.read import read_records

_PATIENCE = 60


class Registered(NamedTuple):
    experiment: Experiment
    forecast: Forecast
    warnings: list[str]


def register(
    repo: Repository, plan: Plan, analysis: Analysis, *, allow_self_witnessed: bool
) -> Registered:
    forecast = admit(plan, analysis, allow_self_witnessed=allow_self_witnessed)
    warnings = list(forecast.warnings)
    if any(one.plan.name == plan.name for one in read_registry(analysis.records).experiments):
        warnings.append(
            f"another plan is named {plan.name}; it stays as it was, and goes by its id from now on"
        )
    since, moment = analysis.window.since or 0, time.time()
    record = experiment_record(plan, forecast.baseline, since, moment)
    warnings += delay_warnings(append(repo, [record]))
    tell_hooks(repo)
    warnings += hook_warnings(repo, plan)
    made = Experiment(plan, moment, forecast.baseline, record["id"], since=since)
    return Registered(made, forecast, warnings)


def evaluate(
    repo: Repository, standing: Standing, analysis: Analysis, *, as_of_given: bool
) -> tuple[Standing, list[str]]:
    """Record the pending decision, where this clone and this time can be trusted to make it."""
    experiment, decision = standing.experiment, standing.pending
    if decision is None:
        return standing, []
    if not all(item.readable for item in analysis.work):
        raise BadInput(
            f"this clone lacks part of the history that decides {experiment.plan.name}",
            hint="run `git fetch --unshallow`, or evaluate it in a full clone",
        )
    # Whoever may pick the time may pick the answer. But a history ahead of the clock needs one.
    if as_of_given and analysis.window.tip.time <= time.time():
        warning = f"with --as-of, the decision on {experiment.plan.name} is not recorded"
        return decided(replace(experiment, decision=decision)), [warning]
    # The window ends on a whole second, and which of two clones was first may hang on less.
    if decision.time <= (now := time.time()) + 1:
        decision = replace(decision, time=now)
    with Lock(repo, _PATIENCE, "experiments"):
        stored = read_registry(read_records(repo)).find(experiment.plan.id).decision
        delay = None if stored else append(repo, [decision_record(experiment, decision)])
    tell_hooks(repo)
    return decided(replace(experiment, decision=stored or decision)), delay_warnings(delay)
