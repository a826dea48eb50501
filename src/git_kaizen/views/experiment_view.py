"""Experiments as documents and as JSON."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import asdict

from git_kaizen.experiments.delivery import Delivery
from git_kaizen.experiments.progress import Standing
from git_kaizen.experiments.registration import Forecast
from git_kaizen.experiments.registry import Decision, Experiment
from git_kaizen.metrics.measurement import Measurement
from git_kaizen.records import timestamp
from git_kaizen.views import figures
from git_kaizen.views.document import (
    Document,
    Entry,
    Facts,
    Paragraph,
    Status,
    Table,
    Text,
    with_code,
)
from git_kaizen.views.json_view import Json, figure_json, rounded

_HALF = "A true effect just equal to the registered one is adopted at most half the time."
NONE_REGISTERED = Paragraph(
    with_code("No experiment is registered; `git kaizen experiment register FILE` makes one.")
)


def experiment_json(experiment: Experiment) -> Json:
    return {
        "id": experiment.plan.id,
        "name": experiment.plan.name,
        "registered": timestamp(experiment.registered),
        "record": experiment.record_id,
        "plan": asdict(experiment.plan),
        "baseline": figure_json(experiment.baseline),
    }


def standing_json(standing: Standing) -> Json:
    decision = standing.experiment.decision
    return experiment_json(standing.experiment) | {
        "status": standing.status,
        "matured": standing.matured,
        "maturing": standing.maturing,
        "delivery": {arm: _delivery_json(found) for arm, found in standing.delivery.items()},
        "decision": decision and _decision_json(decision),
    }


def _delivery_json(found: Delivery) -> Json:
    amounts = ("rate", "usd_per_delivered", "tokens_per_delivered")
    return found._asdict() | {name: rounded(getattr(found, name)) for name in amounts}


def _decision_json(decision: Decision) -> Json:
    return {
        "outcome": decision.outcome,
        "reason": decision.reason,
        "by_delivery": decision.by_delivery,
        "decided": timestamp(decision.time),
        "tip": decision.tip,
        **{name: rounded(getattr(decision, name)) for name in ("improvement", "low", "high")},
        "arms": {arm: figure_json(found) for arm, found in decision.arms.items()},
    }


def forecast_json(forecast: Forecast) -> Json:
    return {
        "headroom": rounded(forecast.headroom),
        "advised_sample": forecast.advised_sample,
        "advised_days": forecast.advised_days,
        "days": forecast.days,
        "sessions_a_day": rounded(forecast.sessions_a_day),
        "note": _HALF,
    }


def forecast_document(experiment: Experiment, forecast: Forecast) -> Document:
    room = forecast.headroom
    headroom = "" if room is None else figures.number(room, experiment.metric.form)
    facts = Facts([*_plan(experiment), ("headroom", headroom)])
    advised, wanted = forecast.advised_sample, experiment.plan.min_sample
    text = f"This improvement needs {advised:,} matured sessions an arm. " if advised else ""
    if forecast.days is None:
        text += "No session has run lately, so there is no pace to tell the time by. "
    else:
        text += f"At the current pace of {forecast.sessions_a_day:,.1f} sessions a day, "
        text += f"that takes {forecast.advised_days:,} days and " if advised else ""
        text += f"the planned {wanted:,} take {forecast.days:,} days, maturing included. "
    return Document(
        [Entry(f"Registered {experiment.plan.name}.", [facts]), Paragraph(text + _HALF)]
    )


def list_document(standings: Sequence[Standing]) -> Document:
    rows: list[list[Text]] = []
    for one in standings:
        plan = one.experiment.plan
        progress = f"{min(one.matured.values()):,} of {plan.min_sample:,}"
        rows.append([plan.name, plan.id[:8], progress, plan.deadline[:10], _status(one)])
    headings = ["name", "id", "matured", "deadline", "status"]
    table = Table(headings, rows, word_columns=[4], is_wide=True)
    return Document([table if rows else NONE_REGISTERED])


def standings_document(standings: Sequence[Standing], *, with_plan: bool) -> Document:
    entries = [standing_entry(one, with_plan=with_plan) for one in standings]
    return Document(entries or [NONE_REGISTERED])


def standing_entry(standing: Standing, *, with_plan: bool) -> Entry:
    title: Text = [f"{standing.experiment.plan.name}: ", _status(standing)]
    return Entry(title, [Facts(list(_progress(standing, with_plan)))])


def _status(standing: Standing) -> Status:
    return Status(standing.status, is_good=standing.status in ("adopt", "collecting"))


def _progress(standing: Standing, with_plan: bool) -> Iterator[tuple[str, str]]:
    experiment, decision = standing.experiment, standing.experiment.decision
    if with_plan:
        yield from _plan(experiment)
    for arm, count in standing.matured.items():
        text = f"{count:,} of {experiment.plan.min_sample:,} matured sessions"
        if decision and arm in decision.arms:
            text = f"{_figure(decision.arms[arm])} in {figures.plural(count, 'session')}"
        elif standing.maturing[arm]:
            text += f", {standing.maturing[arm]:,} maturing"
        yield arm, text
        yield "", _delivery(standing.delivery.get(arm), is_final=decision is not None)
    if decision:
        if not with_plan and not experiment.plan.control:
            yield "baseline", _figure(experiment.baseline)
        if found := standing.delivery.get("baseline"):
            yield "before", _delivery(found, is_final=True)
        yield "reason", decision.reason
        yield "decided", figures.day(decision.time)


def _delivery(found: Delivery | None, *, is_final: bool) -> str:
    if not (found and found.sessions):
        return ""
    text = f"{found.delivered:,} of {found.sessions:,} delivered" + " so far" * (not is_final)
    if found.usd_per_delivered is not None:
        return f"{text}, at {figures.dollars(found.usd_per_delivered)} a delivered task"
    if found.tokens_per_delivered is not None:
        return f"{text}, at {figures.tokens(found.tokens_per_delivered)} tokens a delivered task"
    return text


def _plan(experiment: Experiment) -> list[tuple[str, str]]:
    plan, metric = experiment.plan, experiment.metric
    arms = [",".join(map("=".join, labels.items())) for labels in plan.arms.values()]
    direction = "higher" if metric.higher_is_better else "lower"
    rows = {
        "id": f"{plan.id}, registered {figures.day(experiment.registered)}",
        "hypothesis": plan.hypothesis,
        "arms": " against ".join([*arms, "the baseline"][:2]),
        "adopt if": f"{plan.metric} is {direction} by {plan.min_improvement:g} or more",
        "sample": f"{plan.min_sample:,} matured sessions an arm, by {plan.deadline[:10]}",
        "baseline": _figure(experiment.baseline),
    }
    return list(rows.items())


def _figure(found: Measurement) -> str:
    if found.value is None:
        return "nothing to measure"
    return f"{figures.value(found)} ({figures.counts(found)}; {figures.interval(found)})"
