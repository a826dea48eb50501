"""Compute ADR-004's `summary.json`: an agent's averages and trends."""

from __future__ import annotations

import math
import statistics
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any, Literal, NamedTuple, TypedDict

from git_kaizen.store.executions import Execution

TREND_WINDOW = 100
FEWEST_FOR_TREND = 6
SMALLEST_CHANGE = 0.05
_MILLION = 10**6

Direction = Literal["up", "down", "stable"]


class Trend(TypedDict):
    success_rate: Direction | None
    quality_score: Direction | None


class Summary(TypedDict):
    """A figure is None where no execution gives it."""

    agent: str
    execution_count: int
    success_rate: float | None
    avg_quality_score: float | None
    avg_execution_time_s: float | None
    last_execution: str | None
    trend: Trend


class Shift(NamedTuple):
    """The means of an older and a newer half, each of `size` values."""

    before: float
    after: float
    size: int
    is_clear: bool


@dataclass
class Totals:
    """Sums are in whole millionths, so the order in which executions arrive cannot matter."""

    count: int = 0
    successes: int = 0
    qualities: int = 0
    quality_sum: int = 0
    times: int = 0
    time_sum: int = 0

    def add(self, executions: Iterable[Execution]) -> Totals:
        for *_, fields in executions:
            self.count += 1
            self.successes += fields["success"]
            if (quality := fields.get("quality_score")) is not None:
                self.qualities += 1
                self.quality_sum += round(quality * _MILLION)
            if (seconds := fields.get("execution_time_s")) is not None:
                self.times += 1
                self.time_sum += round(seconds * _MILLION)
        return self


def summarise(agent: str, executions: Sequence[Execution]) -> Summary:
    newest = [execution.fields for execution in executions[-TREND_WINDOW:]]
    return summary_of(agent, Totals().add(executions), newest)


def summary_of(agent: str, totals: Totals, newest: Sequence[dict[str, Any]]) -> Summary:
    """`newest` holds the fields of the last `TREND_WINDOW` executions, oldest first."""
    return {
        "agent": agent,
        "execution_count": totals.count,
        "success_rate": _mean(totals.successes, totals.count),
        "avg_quality_score": _mean(totals.quality_sum, totals.qualities * _MILLION),
        "avg_execution_time_s": _mean(totals.time_sum, totals.times * _MILLION),
        "last_execution": newest[-1]["timestamp"] if newest else None,
        "trend": {
            "success_rate": direction(shift(values_of(newest, "success"))),
            "quality_score": direction(shift(values_of(newest, "quality_score"))),
        },
    }


def values_of(executions: Sequence[dict[str, Any]], name: str) -> list[float]:
    return [float(fields[name]) for fields in executions if fields.get(name) is not None]


def shift(values: Sequence[float]) -> Shift | None:
    """Compare the older and the newer half. Over two standard errors apart, the shift is clear."""
    if len(values) < FEWEST_FOR_TREND:
        return None
    size = len(values) // 2
    older, newer = values[:size], values[-size:]
    before, after = statistics.fmean(older), statistics.fmean(newer)
    error = math.hypot(statistics.stdev(older), statistics.stdev(newer)) / math.sqrt(size)
    return Shift(before, after, size, abs(after - before) > 2 * error)


def direction(change: Shift | None) -> Direction | None:
    if change is None:
        return None
    if not change.is_clear or round(abs(change.after - change.before), 9) < SMALLEST_CHANGE:
        return "stable"
    return "up" if change.after > change.before else "down"


def _mean(total: int, count: int) -> float | None:
    return round(total / count, 3) if count else None
