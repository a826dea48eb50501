"""How figures are spelt, the same in every view."""

from __future__ import annotations

import textwrap

from git_kaizen.metrics.measurement import Form, Measurement
from git_kaizen.metrics.value import Review
from git_kaizen.records import timestamp
from git_kaizen.reports.plain import plain
from git_kaizen.text import DAY

NOTHING = "-"
WIDTH = 80


def percent(rate: float) -> str:
    """More digits near the ends, where a tenth of a point would hide what there is."""
    return f"{rate:.2%}" if 0 < min(rate, 1 - rate) < 0.001 else f"{rate:.1%}"


def number(amount: float, form: Form) -> str:
    if form == "mean":
        return f"{amount:.2g}" if 0 < abs(amount) < 0.01 else f"{amount:,.2f}"
    return percent(amount) if form == "share" else f"{amount:,.0f}"


def value(measurement: Measurement) -> str:
    return NOTHING if measurement.value is None else number(measurement.value, measurement.form)


def counts(measurement: Measurement) -> str:
    """`15 of 1,510` for a share, `12 in 300` for the other forms."""
    if not measurement.denominator:
        return NOTHING
    joint = "of" if measurement.form == "share" else "in"
    return f"{measurement.numerator:,} {joint} {measurement.denominator:,}"


def interval(measurement: Measurement) -> str:
    if measurement.low is None or measurement.high is None:
        return NOTHING
    low, high = (number(end, measurement.form) for end in (measurement.low, measurement.high))
    return f"{low.removesuffix('%')}-{high}"


def review_text(review: Review) -> str:
    """What a reader of `reviewed_value_rate` must know; empty if nothing was reviewed."""
    if not review.coverage.numerator:
        return ""
    tally = ", ".join(f"{count:,} {verdict}" for verdict, count in review.verdicts.items())
    text = (
        f"Reviewed {counts(review.coverage)} sessions ({value(review.coverage)}): {tally}. "
        f"On the reviewed slice the rate is {value(review.reviewed_slice)}. The verdict "
        f"disagrees with real value on {counts(review.disagreement)}"
    )
    if review.disputed:
        text += f", and reviewers with each other on {review.disputed:,}"
    if review.only_passed:
        text += ". Only sessions that had already passed were reviewed"
    return text + "."


def due_text(name: str) -> str:
    return f"Experiment {name} is due: run `git kaizen experiment evaluate`."


def wrapped(label: str, text: str, width: int = WIDTH) -> list[str]:
    """The label, and beside it the text in as many lines as it needs; none if it is empty."""
    lines = textwrap.wrap(plain(text), max(1, width - len(label)), break_on_hyphens=False)
    return [(" " * len(label) if index else label) + line for index, line in enumerate(lines)]


def day(seconds: float) -> str:
    return timestamp(seconds)[:10]


def span(seconds: float) -> str:
    for unit, length in (("day", DAY), ("hour", 3600), ("minute", 60)):
        if seconds >= length:
            return plural(int(seconds // length), unit)
    return "under a minute"


def plural(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"
