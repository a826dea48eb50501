"""Experiments and their decisions as records. All clones that hold the same ones agree."""

from __future__ import annotations

from dataclasses import asdict, dataclass, field, replace
from typing import Any

from git_kaizen.errors import BadInput
from git_kaizen.experiments.delivery import Delivery
from git_kaizen.experiments.plan import Plan, parse_plan
from git_kaizen.metrics.catalogue import CATALOGUE
from git_kaizen.metrics.measurement import Measurement
from git_kaizen.metrics.metric import Metric
from git_kaizen.records import new_record, timestamp
from git_kaizen.store.parse import Record
from git_kaizen.store.read import RecordSet
from git_kaizen.text import DAY, nearest, parse_time

OUTCOMES = ("adopt", "reject", "inconclusive", "expired")

_STATUSES = ("no_source", "no_denominator", "too_few", "saturated", "stale", "ok")
_COUNTS, _AMOUNTS = ("numerator", "denominator"), ("value", "low", "high")
_SHORTEST_ID = 6
_LARGEST = 1e18
# For the records of earlier releases, which do not say where the baseline's window starts.
_DEFAULT_WINDOW = 90 * DAY


@dataclass(frozen=True)
class Decision:
    """`improvement`, `low` and `high` are in the metric's good direction."""

    outcome: str
    reason: str
    time: float
    tip: str
    # By arm. An experiment without a control arm has the first alone.
    sessions: dict[str, int]
    arms: dict[str, Measurement]
    improvement: float | None = None
    low: float | None = None
    high: float | None = None
    # Whether delivery decided, and not the metric.
    by_delivery: bool = False
    # By arm, or `baseline`. Empty in the records of earlier releases.
    delivery: dict[str, Delivery] = field(default_factory=dict)


@dataclass(frozen=True)
class Experiment:
    """`baseline` is as last recorded. While it is open, `with_baseline` gives today's."""

    plan: Plan
    registered: float
    baseline: Measurement
    record_id: str
    decision: Decision | None = None
    # The baseline's window is from then to the registration.
    since: float = 0.0

    @property
    def metric(self) -> Metric:
        return CATALOGUE[self.plan.metric]


@dataclass(frozen=True)
class Registry:
    """`experiments` are oldest first."""

    experiments: list[Experiment]
    warnings: list[str]

    def find(self, name: str) -> Experiment:
        """By id; or by name, the newest plan that has it."""
        by_name = [one for one in self.experiments if one.plan.name == name]
        by_id = [one for one in self.experiments if one.plan.id.startswith(name)]
        if by_name or (len(by_id) == 1 and len(name) >= _SHORTEST_ID):
            return (by_name or by_id)[-1]
        names = [one.plan.name for one in self.experiments]
        cure = nearest(name, names) if names else "`git kaizen experiment register FILE` makes one"
        raise BadInput(f"no experiment named {name!r}", cure)

    def handle(self, experiment: Experiment) -> str:
        """What finds it: its name, unless a newer plan has taken that."""
        plan = experiment.plan
        return plan.name if self.find(plan.name).plan == plan else plan.id


def read_registry(records: RecordSet) -> Registry:
    """Of equal plans the earliest stands, and so does the earliest decision on each."""
    found: dict[str, Experiment] = {}
    skipped, warnings = 0, []
    for record in records.of_kind("experiment"):
        try:
            experiment = _experiment(record)
            found.setdefault(experiment.plan.id, experiment)
        except (BadInput, ValueError):
            skipped += 1
    for record in records.of_kind("decision"):
        known = found.get(record.text("experiment") or "")
        if known is None or record.time < known.registered:
            continue
        try:
            decision, used = _decision(record, known), record.fields.get("baseline")
            baseline = known.baseline if used is None else _measurement(used, known.metric)
        except ValueError:
            skipped += 1
            continue
        if known.decision is None:
            found[known.plan.id] = replace(known, decision=decision, baseline=baseline)
        elif known.decision.outcome != decision.outcome:
            warnings.append(
                f"another clone later decided {known.plan.name} as {decision.outcome}; "
                f"the earliest decision, {known.decision.outcome}, stands"
            )
    if skipped:
        warnings.append(f"{skipped:,} malformed experiment or decision record(s) kept and skipped")
    return Registry(list(found.values()), warnings)


def experiment_record(
    plan: Plan, baseline: Measurement, since: float, moment: float
) -> dict[str, Any]:
    fields = {"plan": asdict(plan), "baseline": _stored(baseline), "since": timestamp(since)}
    return new_record("experiment", timestamp=timestamp(moment), **fields)


def decision_record(experiment: Experiment, decision: Decision) -> dict[str, Any]:
    fields = asdict(decision) | {"arms": {arm: _stored(m) for arm, m in decision.arms.items()}}
    del fields["time"]
    fields["delivery"] = {arm: found._asdict() for arm, found in decision.delivery.items()}
    fields["baseline"] = _stored(experiment.baseline)
    stamp = timestamp(decision.time)
    return new_record("decision", timestamp=stamp, experiment=experiment.plan.id, **fields)


def _stored(found: Measurement) -> dict[str, Any]:
    return {name: getattr(found, name) for name in ("status", *_COUNTS, *_AMOUNTS)}


def _experiment(record: Record) -> Experiment:
    plan = parse_plan(record.fields.get("plan"), "a record")
    if plan.metric not in CATALOGUE:
        raise ValueError
    baseline = _measurement(record.fields.get("baseline"), CATALOGUE[plan.metric])
    if baseline.low is None and not plan.control:
        raise ValueError
    given = record.text("since")
    since = parse_time(given) if given else record.time - _DEFAULT_WINDOW
    return Experiment(plan, record.time, baseline, record.id, since=since)


def _decision(record: Record, experiment: Experiment) -> Decision:
    fields, arms = record.fields, experiment.plan.arms
    sessions, measured = _mapping(fields.get("sessions")), _mapping(fields.get("arms"))
    if fields.get("outcome") not in OUTCOMES:
        raise ValueError
    delivery = _mapping(fields.get("delivery", {}))
    improvement, low, high = _amounts(fields, ("improvement", "low", "high"))
    return Decision(
        fields["outcome"],
        record.text("reason") or "",
        record.time,
        record.text("tip") or "",
        {arm: _count(sessions.get(arm)) for arm in arms},
        {arm: _measurement(measured[arm], experiment.metric) for arm in arms if arm in measured},
        improvement,
        low,
        high,
        fields.get("by_delivery") is True,
        {arm: _delivery(delivery[arm]) for arm in (*arms, "baseline") if arm in delivery},
    )


def _delivery(value: Any) -> Delivery:
    sessions, delivered, *costs = map(_mapping(value).get, Delivery._fields)
    if _count(delivered) > _count(sessions):
        raise ValueError
    if not all(c is None or (type(c) in (int, float) and 0 <= c < _LARGEST) for c in costs):
        raise ValueError
    return Delivery(_count(sessions), _count(delivered), *costs)


def _measurement(value: Any, metric: Metric) -> Measurement:
    fields = _mapping(value)
    if fields.get("status") not in _STATUSES:
        raise ValueError
    hits, trials = (_count(fields.get(name)) for name in _COUNTS)
    rate, low, high = _amounts(fields, _AMOUNTS)
    return Measurement(fields["status"], hits, trials, rate, low, high, form=metric.form)


def _mapping(value: Any) -> dict[str, Any]:
    if not isinstance(value, dict):
        raise ValueError
    return value


def _count(value: Any) -> int:
    if type(value) is not int or not 0 <= value < _LARGEST:
        raise ValueError
    return value


def _amounts(fields: dict[str, Any], names: tuple[str, ...]) -> list[float | None]:
    """A value within its interval, or none of the three."""
    value, low, high = found = [fields.get(name) for name in names]
    if found == [None] * len(names):
        return found
    if not all(type(one) in (int, float) and abs(one or 0) < _LARGEST for one in found):
        raise ValueError
    if not (low or 0) <= (value or 0) <= (high or 0):
        raise ValueError
    return found
