"""How figures are spelt, the same in every view."""

from __future__ import annotations

import math
import textwrap
from collections.abc import Sequence
from decimal import Decimal
from typing import TYPE_CHECKING

from git_kaizen.records import timestamp
from git_kaizen.text import DAY
from git_kaizen.views.document import Flag, Span
from git_kaizen.views.plain import plain

if TYPE_CHECKING:
    from git_kaizen.metrics.measurement import Form, Measurement
    from git_kaizen.metrics.value import Review

NOTHING = "-"
WIDTH = 80
_MOST_DIGITS = 6


def percent(rate: float) -> str:
    """More digits near the ends, where a tenth of a point would hide what there is."""
    return f"{rate:.{_digits(100 * min(rate, 1 - rate), 1)}%}"


def _digits(amount: float, least: int) -> int:
    """The decimal places with which a small amount does not read as zero."""
    return min(_MOST_DIGITS, max(least, -Decimal(f"{amount:.0e}").adjusted()))


def number(amount: float, form: Form) -> str:
    if form == "mean":
        return f"{amount:,.{_digits(amount, 2)}f}"
    return percent(amount) if form == "share" else f"{amount:,.0f}"


def value(measurement: Measurement) -> str:
    return NOTHING if measurement.value is None else number(measurement.value, measurement.form)


def flagged(measurement: Measurement) -> list[Span]:
    """The value, flagged unless its status is `ok`."""
    is_flagged = measurement.value is not None and measurement.status != "ok"
    return [value(measurement), Flag(measurement.status)] if is_flagged else [value(measurement)]


def counts(measurement: Measurement) -> str:
    """`15 of 1,510` for a share, `12 in 300` for the other forms."""
    if not measurement.denominator:
        return NOTHING
    joint = "of" if measurement.form == "share" else "in"
    return f"{measurement.numerator:,} {joint} {measurement.denominator:,}"


def interval(measurement: Measurement) -> str:
    """Both ends have the same decimal places, and enough of them to differ."""
    low, high = measurement.low, measurement.high
    if low is None or high is None:
        return NOTHING
    scale, least, sign = (100, 1, "%") if measurement.form == "share" else (1, 2, "")
    digits = _digits(scale * (high - low) / 2, least)
    return f"{scale * low:,.{digits}f}-{scale * high:,.{digits}f}{sign}"


def tokens(count: float | None) -> str:
    if count is None:
        return NOTHING
    for size, sign in ((1e12, "T"), (1e9, "B"), (1e6, "M")):
        if count >= size:
            return f"{count / size:,.1f}{sign}"
    return f"{count:,.1f}" if count < 100 and count % 1 else f"{count:,.0f}"


def dollars(amount: float | None) -> str:
    """With at least two significant digits."""
    if amount is None:
        return NOTHING
    digits = min(8, 1 - math.floor(math.log10(amount))) if 0 < amount < 1 else 2
    return f"${amount:,.{digits}f}"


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


def path_end(path: str, length: int) -> str:
    return path if len(path) <= length else f"...{path[3 - length :]}"


def first_few(names: Sequence[str], most: int, joint: str = ", ") -> str:
    return joint.join(names[:most]) + (f" and {len(names) - most:,} more" if names[most:] else "")


def day(seconds: float) -> str:
    return timestamp(seconds)[:10]


def span(seconds: float) -> str:
    for unit, length in (("day", DAY), ("hour", 3600), ("minute", 60)):
        if seconds >= length:
            return plural(int(seconds // length), unit)
    return "under a minute"


def plural(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"
