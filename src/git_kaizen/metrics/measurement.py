"""A figure that keeps its counts."""

from __future__ import annotations

from dataclasses import dataclass

from git_kaizen.metrics.statistics import wilson

ENOUGH = 30


@dataclass(frozen=True)
class Measurement:
    """`value`, `low` and `high` are None without a source or a denominator.

    `sample` counts the commits, sessions, stalls or checks behind it, and `effective_size` the
    independent trials that they amount to. `maturing` is in the denominator's unit.
    """

    status: str
    numerator: int = 0
    denominator: int = 0
    value: float | None = None
    low: float | None = None
    high: float | None = None
    maturing: int = 0
    sample: int = 0
    effective_size: float = 0.0
    # A commit that holds so many of the lines that the value is largely its own.
    dominant_commit: str | None = None

    @classmethod
    def proportion(cls, hits: int, trials: int, sample: int, effective_size: float) -> Measurement:
        status = "ok" if sample >= ENOUGH else "too_few"
        low, high = wilson(hits / trials, effective_size)
        return cls(status, hits, trials, hits / trials, low, high, 0, sample, effective_size)
