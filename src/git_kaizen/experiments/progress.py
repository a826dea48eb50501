"""Where an experiment stands: collecting, due, or decided once and for all."""

from __future__ import annotations

from dataclasses import dataclass, field, replace

from git_kaizen.experiments.arms import arm_slice, enrolled, matures
from git_kaizen.experiments.baseline import baseline_delivery, with_baseline
from git_kaizen.experiments.comparison import (
    ArmDifference,
    after_delivery,
    compare,
    compare_like_work,
)
from git_kaizen.experiments.delivery import Delivery, delivery_of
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
    is_due: bool = False
    # What `evaluate` would record now. Nothing else may show it, or people would peek.
    pending: Decision | None = None
    # By arm. Until it is decided, of all sessions so far, whose work may yet land.
    delivery: dict[str, Delivery] = field(default_factory=dict)

    @property
    def status(self) -> str:
        """`collecting`, `due`, or the recorded outcome."""
        if decision := self.experiment.decision:
            return decision.outcome
        return "due" if self.is_due else "collecting"


def covering(experiments: list[Experiment], branch: str, as_of: str | None) -> Query:
    """A window that holds these experiments' sessions and baselines."""
    return Query(branch, timestamp(max(0, min(map(_start, experiments)))), as_of)


def standings(repo: Repository, analysis: Analysis) -> list[Standing]:
    experiments = read_registry(analysis.records).experiments
    if not (starts := [_start(one) for one in experiments if not one.decision]):
        return [decided(experiment) for experiment in experiments]
    whole = _reaching_back(repo, analysis, min(starts))
    return [standing(with_baseline(one, whole), whole) for one in experiments]


def due(repo: Repository, analysis: Analysis) -> list[str]:
    """The names of the experiments that could be decided, but were never evaluated."""
    registry = read_registry(analysis.records)
    if not (waiting := [one for one in registry.experiments if not one.decision]):
        return []
    whole = _reaching_back(repo, analysis, min(one.registered for one in waiting) - _LOOK_BACK)
    return [registry.handle(one) for one in waiting if _sample(one, whole)[0].is_due]


def _start(experiment: Experiment) -> float:
    return min(experiment.since, experiment.registered - _LOOK_BACK)


def _reaching_back(repo: Repository, analysis: Analysis, start: float) -> Slice:
    """History is read again only if the analysis begins later."""
    window = analysis.window
    if not window.holds(start):
        query = Query(window.tip.oid, timestamp(max(0, start)), timestamp(window.as_of))
        analysis = analyse(repo, query)
    return Slice.whole([analysis])


def decided(experiment: Experiment) -> Standing:
    decision = experiment.decision
    assert decision
    maturing = dict.fromkeys(decision.sessions, 0)
    return Standing(experiment, decision.sessions, maturing, delivery=decision.delivery)


def standing(experiment: Experiment, whole: Slice) -> Standing:
    """With the pending decision, if it is due."""
    if experiment.decision:
        return decided(experiment)
    found, ripe = _sample(experiment, whole)
    if not found.is_due:
        return found
    plan, window, counts = experiment.plan, whole.analyses[0].window, found.matured
    arms: dict[str, Measurement] = {}
    delivery = {arm: delivery_of(sessions) for arm, sessions in ripe.items()}
    if not plan.control:
        delivery["baseline"] = baseline_delivery(experiment, whole)
    if min(counts.values()) == plan.min_sample:
        result, arms = _judge(experiment, whole, ripe)
        result = after_delivery(result, delivery)
    else:
        had = " and ".join(f"{count:,} in {arm}" for arm, count in counts.items())
        reason = f"by the deadline {had} had matured, of {plan.min_sample:,} sessions an arm"
        result = ArmDifference("expired", reason)
    decision = Decision(
        result.outcome, result.reason, window.as_of, window.tip.oid, counts, arms, *result[2:]
    )
    return replace(found, pending=replace(decision, delivery=delivery))


def _sample(experiment: Experiment, whole: Slice) -> tuple[Standing, dict[str, list[Session]]]:
    """Sessions count in the order in which they ended, so a later look adds none to a sample."""
    plan, analysis = experiment.plan, whole.analyses[0]
    now = analysis.window.known_until
    ripe, young, delivery = {}, {}, {}
    for arm, sessions in enrolled(experiment, whole).items():
        times = {s: matures(s, experiment.metric, analysis.config) for s in sessions}
        in_time = [session for session in sessions if times[session] <= plan.ends]
        ripe[arm] = [session for session in in_time[: plan.min_sample] if times[session] <= now]
        young[arm] = sum(now < times[session] for session in in_time)
        delivery[arm] = delivery_of(sessions)
    counts = {arm: len(sessions) for arm, sessions in ripe.items()}
    is_due = min(counts.values()) == plan.min_sample or now > plan.ends
    return Standing(experiment, counts, young, is_due, delivery=delivery), ripe


def _judge(
    experiment: Experiment, whole: Slice, samples: dict[str, list[Session]]
) -> tuple[ArmDifference, dict[str, Measurement]]:
    plan, metric = experiment.plan, experiment.metric
    rivals = {"treatment": plan.control, "control": plan.treatment}
    parts = {arm: arm_slice(whole, sessions, rivals[arm]) for arm, sessions in samples.items()}
    arms = {arm: metric.measure(part, True) for arm, part in parts.items()}
    for arm, sessions in samples.items():
        reviewed = (session.id in whole.sources.opinions for session in sessions)
        if metric.ledger == "verdicts" and not any(reviewed):
            return ArmDifference("inconclusive", f"no session of the {arm} arm was reviewed"), arms
    rows = {arm: matured_rows(metric, part) for arm, part in parts.items()}
    if plan.control and all(rows.values()):
        wanted = plan.min_improvement
        return compare_like_work(metric, rows["treatment"], rows["control"], wanted), arms
    control = arms.get("control", experiment.baseline)
    return compare(metric, arms["treatment"], control, plan.min_improvement), arms
