"""A figure that keeps its counts."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from git_kaizen.statistics.clusters import Cluster, effective_size, effective_units
from git_kaizen.statistics.intervals import poisson, wilson

ENOUGH = 30
_SATURATED_WITHIN = 0.02

# A share lies between 0 and 1; a mean is so much for each unit; a count is a whole number.
Form = Literal["share", "mean", "count"]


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
    form: Form = "share"

    @classmethod
    def proportion(cls, hits: int, trials: int, sample: int, effective_size: float) -> Measurement:
        if not trials:
            return cls("no_denominator")
        low, high = wilson(hits / trials, effective_size)
        rate = hits / trials
        return cls(
            status_for_sample(sample), hits, trials, rate, low, high, 0, sample, effective_size
        )

    @classmethod
    def of_flags(cls, flags: Sequence[bool]) -> Measurement:
        """The share of independent units that are true."""
        return cls.proportion(sum(flags), len(flags), len(flags), len(flags))

    @classmethod
    def of_clusters(cls, clusters: Sequence[Cluster]) -> Measurement:
        """The share of hits, where the trials of one cluster may go alike."""
        held = [cluster for cluster in clusters if cluster[1]]
        hits, trials = sum(hit for hit, _ in held), sum(size for _, size in held)
        return cls.proportion(hits, trials, trials, effective_size(held) if held else 0)

    @classmethod
    def of_counts(cls, counts: Sequence[int]) -> Measurement:
        """The mean of one count for each independent unit."""
        if not counts:
            return cls("no_denominator", form="mean")
        total, units, size = sum(counts), len(counts), effective_units(counts)
        mean = total / units
        low, high = poisson(mean, size)
        return cls(
            status_for_sample(units), total, units, mean, low, high, 0, units, size, form="mean"
        )

    @property
    def is_shown(self) -> bool:
        """Whether a table has anything to say of it."""
        return self.value is not None or self.maturing > 0

    @property
    def is_near_one(self) -> bool:
        """Whether it is so near the top that, were it self-witnessed, it would be saturated."""
        return self.value is not None and round(abs(1 - self.value), 9) <= _SATURATED_WITHIN


def status_for_sample(sample: int) -> str:
    return "ok" if sample >= ENOUGH else "too_few"
