"""Recommendations from what an agent's executions say of themselves."""

from __future__ import annotations

import statistics
from collections.abc import Iterator, Sequence
from typing import Any

from git_kaizen.executions.summary import TREND_WINDOW, Shift, direction, shift, values_of
from git_kaizen.optimizer.values import Recommendation

FEWEST_EXECUTIONS = 10
_RECENT = 20
_FEWEST_VALUES = 3
_LOW_SUCCESS = 0.6
_SLOWER = 1.2
_HIGH_OVERHEAD = 0.3

Executions = Sequence[dict[str, Any]]


def recommend(executions: Executions) -> Iterator[Recommendation]:
    """`executions` are the fields of one agent's, oldest first."""
    if len(executions) >= FEWEST_EXECUTIONS:
        yield from _success(executions[-TREND_WINDOW:])
        yield from _quality(executions[-TREND_WINDOW:])
        yield from _time(executions[-TREND_WINDOW:])
        yield from _target(executions[-_RECENT:])
        yield from _overhead(executions[-_RECENT:])


def _success(executions: Executions) -> Iterator[Recommendation]:
    change = shift(values_of(executions, "success"))
    recent = executions[-_RECENT:]
    failed = [fields for fields in recent if not fields["success"]]
    cited = {"failed": [_citation(fields) for fields in failed[-5:]]}
    if change and direction(change) == "down":
        yield Recommendation(
            "success_falling",
            "self",
            f"Success fell from {change.before:.0%} to {change.after:.0%}{_halves(change)}.",
            "Read the latest failures, and look for a change of prompt, model or task before them.",
            _figures(change) | cited,
        )
    elif len(recent) - len(failed) < _LOW_SUCCESS * len(recent):
        yield Recommendation(
            "success_low",
            "self",
            f"{len(failed)} of the last {len(recent)} executions failed.",
            "Give the agent smaller tasks, and put what the failures share into its memory.",
            {"failures": len(failed), "executions": len(recent)} | cited,
        )


def _quality(executions: Executions) -> Iterator[Recommendation]:
    change = shift(values_of(executions, "quality_score"))
    if change and direction(change) == "down":
        yield Recommendation(
            "quality_falling",
            "self",
            f"Quality fell from {change.before:.2f} to {change.after:.2f}{_halves(change)}.",
            "Compare a recent session with an early one, and undo the change that separates them.",
            _figures(change),
        )


def _time(executions: Executions) -> Iterator[Recommendation]:
    change = shift(values_of(executions, "execution_time_s"))
    if change and change.is_clear and change.after >= _SLOWER * change.before:
        yield Recommendation(
            "time_rising",
            "self",
            f"Time rose from {change.before:.1f} s to {change.after:.1f} s{_halves(change)}.",
            "Look for a grown prompt or memory, slower tests, or retries.",
            _figures(change),
        )


def _target(executions: Executions) -> Iterator[Recommendation]:
    by_name: dict[str, list[dict[str, Any]]] = {}
    for fields in executions:
        metric = fields.get("primary_metric")
        if isinstance(metric, dict) and all(_is_number(metric.get(n)) for n in ("value", "target")):
            by_name.setdefault(str(metric.get("name", "primary_metric"))[:100], []).append(metric)
    for name, readings in by_name.items():
        missed = sum(map(_misses, readings))
        if len(readings) >= _FEWEST_VALUES and 2 * missed >= len(readings):
            mean = round(statistics.fmean(reading["value"] for reading in readings), 3)
            target = readings[-1]["target"]
            yield Recommendation(
                "target_missed",
                "self",
                f"The primary metric {name} missed its target in {missed} of its last "
                f"{len(readings)} readings: it averages {mean:g} against {target:g}.",
                "Have the agent check the metric before it closes, or set a target it can reach.",
                {"name": name, "missed": missed, "readings": len(readings)}
                | {"mean": mean, "target": target},
            )


def _misses(reading: dict[str, Any]) -> bool:
    gap = reading["target"] - reading["value"]
    return bool(gap < 0 if reading.get("lower_is_better") is True else gap > 0)


def _overhead(executions: Executions) -> Iterator[Recommendation]:
    shares = [share for share in map(_overhead_share, executions) if _is_number(share)]
    mean = round(statistics.fmean(shares), 3) if len(shares) >= _FEWEST_VALUES else 0
    if mean >= _HIGH_OVERHEAD:
        yield Recommendation(
            "overhead_high",
            "self",
            f"Infrastructure overhead averages {mean:.0%} in {len(shares)} recent executions.",
            "Prepare the environment before the session, and drop tools that it does not use.",
            {"mean": mean, "executions": len(shares), "limit": _HIGH_OVERHEAD},
        )


def _overhead_share(fields: dict[str, Any]) -> Any:
    """ADR-004 shows it both at the top and in the metadata."""
    share, metadata = fields.get("infra_overhead_share"), fields.get("metadata")
    in_metadata = metadata.get("infra_overhead_share") if isinstance(metadata, dict) else None
    return in_metadata if share is None else share


def _is_number(value: Any) -> bool:
    return type(value) in (int, float) and abs(value) < 1e300


def _citation(fields: dict[str, Any]) -> dict[str, Any]:
    session = fields.get("session_id")
    return {"timestamp": fields["timestamp"], "session_id": session and str(session)[:256]}


def _halves(change: Shift) -> str:
    return f" (the last {change.size} executions against the {change.size} before)"


def _figures(change: Shift) -> dict[str, Any]:
    means = {"before": round(change.before, 3), "after": round(change.after, 3)}
    return means | {"executions_in_each": change.size}
