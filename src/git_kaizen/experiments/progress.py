"""Where an experiment stands: collecting, due, or decided once and for all."""

from __future__ import annotations

import math
from dataclasses import dataclass

from git_kaizen.experiments.arms import arm_slice, enrolled, matures
from git_kaizen.experiments.comparison import Result, compare, compare_like_work
from git_kaizen.experiments.registration import recomputed
from git_kaizen.experiments.registry import Decision, Experiment, read_registry
from git_kaizen.git.repository import Repository
from git_kaizen.metrics.analysis import Analysis, analyse
from git_kaizen.metrics.comparison import matured_rows
from git_kaizen.metrics.measurement import Measurement
from git_kaizen.metrics.sessions import Session
from git_kaizen.metrics.slices import Slice
from git_kaizen.metrics.window import Query
from git_kaizen.records import timestamp
from git_kaizen.text import DAY

# A session's earlier commits must be in view, to show that it began before the registration.
_LOOK_BACK = 7 * DAY


@dataclass(frozen=True)
class Standing:
    """By arm: the sessions that count so far, and those that are still too young."""

    experiment: Experiment
    matured: dict[str, int]
    maturing: dict[str, int]
    # What `evaluate` would record now. Nothing else may show it, or people would peek.
    pending: Decision | None = None

    @property
    def status(self) -> str:
        """`collecting`, `due`, or the recorded outcome."""
        if decision := self.experiment.decision:
            return decision.outcome
        return "due" if self.pending else "collecting"


def covering(experiments: list[Experiment], branch: str, as_of: str | None) -> Query:
    """A window that holds these experiments' sessions, and the work of outdated baselines."""
    if any(experiment.is_outdated for experiment in experiments):
        return Query(branch, None, as_of)
    earliest = min(experiment.registered for experiment in experiments)
    return Query(branch, timestamp(max(0, earliest - _LOOK_BACK)), as_of)


def standings(repo: Repository, analysis: Analysis) -> list[Standing]:
    """Every experiment. History is read again only if an open one began before the window."""
    experiments, window = read_registry(analysis.records).experiments, analysis.window
    waiting = [experiment for experiment in experiments if not experiment.decision]
    if not waiting:
        return [decided(experiment) for experiment in experiments]
    starts = (-math.inf if one.is_outdated else one.registered - _LOOK_BACK for one in waiting)
    if not all(map(window.holds, starts)):
        analysis = analyse(repo, covering(waiting, window.tip.oid, timestamp(window.as_of)))
    whole = Slice.whole([analysis])
    return [standing(experiment, whole) for experiment in experiments]


def due(repo: Repository, analysis: Analysis) -> list[str]:
    """The names of the experiments that could be decided, but were never evaluated."""
    registry = read_registry(analysis.records)
    return [registry.handle(one.experiment) for one in standings(repo, analysis) if one.pending]


def decided(experiment: Experiment) -> Standing:
    sessions = experiment.decision.sessions if experiment.decision else {}
    return Standing(experiment, sessions, dict.fromkeys(sessions, 0))


def standing(experiment: Experiment, whole: Slice) -> Standing:
    """Sessions count in the order in which they matured, so the sample is the same at any look."""
    if experiment.decision:
        return decided(experiment)
    if experiment.is_outdated:
        experiment = recomputed(experiment, whole)
    plan, analysis = experiment.plan, whole.analyses[0]
    now = analysis.window.as_of
    ripe, young = {}, {}
    for arm, sessions in enrolled(experiment, whole).items():
        times = [matures(session, experiment.metric, analysis.config) for session in sessions]
        ripe[arm] = sessions[: min(plan.min_sample, sum(t <= min(now, plan.ends) for t in times))]
        young[arm] = sum(now < time <= plan.ends for time in times)
    counts = {arm: len(sessions) for arm, sessions in ripe.items()}
    arms: dict[str, Measurement] = {}
    if min(counts.values()) == plan.min_sample:
        result, arms = _judge(experiment, whole, ripe)
    elif now > plan.ends:
        had = " and ".join(f"{count:,} in {arm}" for arm, count in counts.items())
        reason = f"by the deadline {had} had matured, of {plan.min_sample:,} sessions an arm"
        result = Result("expired", reason)
    else:
        return Standing(experiment, counts, young)
    tip = analysis.window.tip.oid
    decision = Decision(result.outcome, result.reason, now, tip, counts, arms, *result[2:])
    return Standing(experiment, counts, young, decision)


def _judge(
    experiment: Experiment, whole: Slice, samples: dict[str, list[Session]]
) -> tuple[Result, dict[str, Measurement]]:
    plan, metric = experiment.plan, experiment.metric
    rivals = {"treatment": plan.control, "control": plan.treatment}
    parts = {arm: arm_slice(whole, sessions, rivals[arm]) for arm, sessions in samples.items()}
    arms = {arm: metric.measure(part, True) for arm, part in parts.items()}
    for arm, sessions in samples.items():
        reviewed = (session.id in whole.sources.opinions for session in sessions)
        if metric.ledger == "verdicts" and not any(reviewed):
            return Result("inconclusive", f"no session of the {arm} arm was reviewed"), arms
    rows = {arm: matured_rows(metric, part) for arm, part in parts.items()}
    if plan.control and all(rows.values()):
        wanted = plan.min_improvement
        return compare_like_work(metric, rows["treatment"], rows["control"], wanted), arms
    control = arms.get("control", experiment.baseline)
    return compare(metric, arms["treatment"], control, plan.min_improvement), arms
