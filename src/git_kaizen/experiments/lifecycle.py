"""Registering and evaluating: the two steps that write a record."""

from __future__ import annotations

import time
from dataclasses import replace
from typing import NamedTuple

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
from git_kaizen.store.append import append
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
    moment = time.time()
    record = experiment_record(plan, forecast.baseline, moment)
    if delay := append(repo, [record]):
        warnings.append(f"stored, but waiting in the spool: {delay}")
    return Registered(Experiment(plan, moment, forecast.baseline, record["id"]), forecast, warnings)


def decide(repo: Repository, standing: Standing) -> tuple[Standing, list[str]]:
    """Record the pending decision, unless another process just has. Also gives warnings."""
    experiment, decision = standing.experiment, standing.pending
    if decision is None:
        return standing, []
    with Lock(repo, _PATIENCE, "experiments"):
        stored = read_registry(read_records(repo)).find(experiment.plan.id).decision
        delay = None if stored else append(repo, [decision_record(experiment, decision)])
    warnings = [f"stored, but waiting in the spool: {delay}"] if delay else []
    return settled(replace(standing, pending=stored or decision)), warnings


def settled(standing: Standing) -> Standing:
    """As it will be once its pending decision is recorded."""
    if standing.pending is None:
        return standing
    return decided(replace(standing.experiment, decision=standing.pending))
