"""How a comparison is put in a sentence."""

from __future__ import annotations

from collections.abc import Container, Sequence

from git_kaizen.attribution.author import UNATTRIBUTED
from git_kaizen.metrics.catalogue import CATALOGUE
from git_kaizen.statistics.verdicts import Comparison

CAVEAT = "this is not a controlled trial."
_MOST_CLAIMS = 2


def spoken(name: str) -> str:
    """An unmarked commit need not be a person's."""
    return "unattributed work" if name == UNATTRIBUTED else name


def listed(names: Sequence[str]) -> str:
    names = [*names[:2], f"{len(names) - 2} others"] if len(names) > 3 else names
    return " and ".join(filter(None, [", ".join(names[:-1]), names[-1]]))


def points(difference: float) -> str:
    """The size of a difference between two rates, such as `12 points` or `0.4 points`."""
    return f"{_amount(abs(difference))} points"


def margin_of(found: Comparison, name: str) -> str:
    """How far a group is ahead, such as `3.1 points (-0.4 to 6.6)`."""
    sign = 1 if (name == found.a) == CATALOGUE[found.metric].higher_is_better else -1
    low, high = sorted(sign * (end or 0) for end in (found.low, found.high))
    return f"{points(found.difference or 0)} ({_amount(low)} to {_amount(high)})"


def percent(chance: float) -> str:
    """Rounded down, so that a chance short of a limit never reads as the limit."""
    return "over 99%" if chance > 0.99 else f"{int(100 * chance + 1e-9)}%"


def like_work(found: Comparison) -> str:
    return "judged by the work beside each" if found.linked else "on like work"


def statement(found: Comparison) -> str:
    """What a comparison with an interval shows, as a clause."""
    metric, ahead = CATALOGUE[found.metric], found.ahead
    one, other, title = spoken(ahead), spoken(found.other(ahead)), metric.title.lower()
    if found.winner:
        return f"{one} {metric.advantage} than {other}, by {margin_of(found, ahead)}"
    if found.status == "same":
        return f"{one} and {other} are within {points(found.reach)} in {title}"
    return f"{one} is ahead of {other} in {title} by {margin_of(found, ahead)}, which may be chance"


def change_finding(
    comparisons: Sequence[Comparison],
    controlled: Container[str],
    predicted: Container[str],
    date: str,
) -> str:
    """For the work after a date against that before it.

    The `controlled` metrics had a control, and the `predicted` ones an expected change.
    """
    changes = [
        f"{CATALOGUE[one.metric].title.lower()} "
        + _moved(one.difference, one.metric in controlled, one.metric in predicted)
        for one in comparisons
        if one.winner and one.difference
    ]
    if changes:
        return f"After {date}, on like work, {', and '.join(changes[:_MOST_CLAIMS])}; {CAVEAT}"
    if first := next((one for one in comparisons if one.status != "not_comparable"), None):
        return (
            f"No change after {date} stands out from chance and drift, though one of up to "
            f"{points(first.reach)} in {CATALOGUE[first.metric].title.lower()} could be hidden; "
            + CAVEAT
        )
    return f"There is too little matured like work on both sides of {date} to compare; {CAVEAT}"


def _amount(difference: float) -> str:
    amount = 100 * difference
    return f"{amount:.{0 if abs(amount) >= 9.95 else 1 if abs(amount) >= 0.05 else 2}f}"


def _moved(difference: float, is_controlled: bool, is_predicted: bool) -> str:
    if is_predicted:
        return f"was {points(difference)} {'higher' if difference > 0 else 'lower'} than expected"
    against = " against everyone else's" * is_controlled
    return f"{'rose' if difference > 0 else 'fell'} by {points(difference)}{against}"
