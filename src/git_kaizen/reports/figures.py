"""How figures are spelt, the same in every view."""

from __future__ import annotations

from git_kaizen.metrics.measurement import Measurement
from git_kaizen.records import timestamp
from git_kaizen.text import DAY

NOTHING = "-"


def percent(rate: float) -> str:
    """More digits near the ends, where a tenth of a point would hide what there is."""
    return f"{rate:.2%}" if 0 < min(rate, 1 - rate) < 0.001 else f"{rate:.1%}"


def value(measurement: Measurement) -> str:
    return NOTHING if measurement.value is None else percent(measurement.value)


def counts(measurement: Measurement) -> str:
    if not measurement.denominator:
        return NOTHING
    return f"{measurement.numerator:,} of {measurement.denominator:,}"


def interval(measurement: Measurement) -> str:
    if measurement.low is None or measurement.high is None:
        return NOTHING
    return f"{percent(measurement.low)[:-1]}-{percent(measurement.high)}"


def day(seconds: float) -> str:
    return timestamp(seconds)[:10]


def span(seconds: float) -> str:
    for unit, length in (("day", DAY), ("hour", 3600), ("minute", 60)):
        if seconds >= length:
            return plural(int(seconds // length), unit)
    return "under a minute"


def plural(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"
