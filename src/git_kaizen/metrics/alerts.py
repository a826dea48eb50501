"""When a figure that the report folds away calls for action. Each gives a sentence, or nothing."""

from __future__ import annotations

from git_kaizen.metrics.measurement import Measurement

_LONG_STREAK, _USUAL_SUCCESS = 10, 0.8


def any_overwrite(found: Measurement) -> str:
    commits = f"{found.numerator:,} commit{'s' * (found.numerator > 1)}"
    return f"{commits} overwrote others' work; see `git kaizen reverts`." * bool(found.numerator)


def long_streak(found: Measurement) -> str:
    length = found.value or 0
    return f"{length:,.0f} sessions in a row committed no code." * (length >= _LONG_STREAK)


def many_failures(found: Measurement) -> str:
    if found.high is None or found.high >= _USUAL_SUCCESS:
        return ""
    failed = found.denominator - found.numerator
    return f"{failed:,} of {found.denominator:,} executions failed, by their own account."
