"""What the comparisons show, as one sentence."""

from __future__ import annotations

from collections.abc import Container, Mapping, Sequence

from git_kaizen.attribution.author import BOT, UNATTRIBUTED, UNKNOWN
from git_kaizen.metrics.catalogue import CATALOGUE
from git_kaizen.metrics.dimensions import shown_group
from git_kaizen.statistics.verdicts import ENOUGH_ROWS, Comparison

_CAVEAT = "this is not a controlled trial."
# These groups are no one agent, and an unmarked commit need not be a person's.
MIXED = {UNATTRIBUTED: "unattributed work", BOT: "bots' work", UNKNOWN: "work with an {}"}
_MOST_CLAIMS, _MOST_NAMED = 2, 3
_NOTABLE_GAP = 0.05


def finding(comparisons: Sequence[Comparison], matured: Mapping[str, int], by: str) -> str:
    """`matured` counts the matured commits of each group that has any work."""
    ordered = sorted(comparisons, key=lambda one: (one.a in MIXED) + (one.b in MIXED))
    if claims := _claims(ordered, by):
        return f"On like work, {', and '.join(claims)}; {_CAVEAT}"
    if tested := [one for one in ordered if one.status != "not_comparable"]:
        return f"No group is shown to do better on like work: {_no_winner(tested[0], by)}."
    if ordered and sum(count >= ENOUGH_ROWS for count in matured.values()) > 1:
        return (
            f"No fair comparison is possible: {_spoken(ordered[0].a, by)} and "
            f"{_spoken(ordered[0].b, by)} have too little work from the same weeks, kinds of file "
            "and sizes of change."
        )
    if not matured:
        return "No commit in this window can be scored, so there is nothing to compare."
    if len(matured) < 2:
        return "There is only one group to score, so the figures compare nothing."
    one, other = sorted(matured, key=lambda name: (-matured[name], name))[:2]
    short = max(1, sum(max(0, ENOUGH_ROWS - matured[name]) for name in (one, other)))
    return (
        f"There is too little matured work to name a winner: comparing {_spoken(one, by)} with "
        f"{_spoken(other, by)} needs at least {short} more commit{'s' * (short > 1)}."
    )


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
        listed = ", and ".join(changes[:_MOST_CLAIMS])
        return f"After {date}, on like work, {listed}; {_CAVEAT}"
    if first := next((one for one in comparisons if one.status != "not_comparable"), None):
        reach = points(max(-(first.low or 0), first.high or 0))
        return (
            f"No change after {date} stands out from chance and drift, though one of up to {reach} "
            f"in {CATALOGUE[first.metric].title.lower()} could be hidden; {_CAVEAT}"
        )
    return f"There is too little matured like work on both sides of {date} to compare; {_CAVEAT}"


def points(difference: float) -> str:
    """The size of a difference between two rates, such as `12 points` or `0.4 points`."""
    amount = abs(100 * difference)
    text = f"{amount:.0f}" if amount >= 9.95 else f"{amount:.1f}"
    return f"{text} points"


def _moved(difference: float, is_controlled: bool, is_predicted: bool) -> str:
    if is_predicted:
        return f"was {points(difference)} {'higher' if difference > 0 else 'lower'} than expected"
    against = " against everyone else's" * is_controlled
    return f"{'rose' if difference > 0 else 'fell'} by {points(difference)}{against}"


def _spoken(name: str, by: str) -> str:
    return MIXED.get(name, "{}").format(shown_group(name, by))


def _claims(comparisons: Sequence[Comparison], by: str) -> list[str]:
    """For the first metrics, the group that beats the most others. Like claims are said as one."""
    wins: dict[str, dict[str, list[Comparison]]] = {}
    for one in comparisons:
        if one.winner:
            wins.setdefault(one.metric, {}).setdefault(one.winner, []).append(one)
    advantages: dict[tuple[str, str, str], list[str]] = {}
    for metric, by_winner in list(wins.items())[:_MOST_CLAIMS]:
        winner = max(by_winner, key=lambda name: (name not in MIXED, len(by_winner[name])))
        won = by_winner[winner]
        beaten = [_spoken(one.b if one.a == winner else one.a, by) for one in won]
        if len(beaten) > _MOST_NAMED:
            beaten[_MOST_NAMED - 1 :] = [f"{len(beaten) - _MOST_NAMED + 1} others"]
        listed = " and ".join(filter(None, [", ".join(beaten[:-1]), beaten[-1]]))
        size = f" (by {points(won[0].difference or 0)})" if len(won) == 1 else ""
        # A single gap has its size stated, which holds for one metric alone.
        key = winner, listed + size, metric if size else ""
        advantages.setdefault(key, []).append(str(CATALOGUE[metric].advantage))
    return [
        f"{_spoken(winner, by)} {' and '.join(how)} than {others}"
        for (winner, others, _), how in advantages.items()
    ]


def _no_winner(found: Comparison, by: str) -> str:
    a, b, title = _spoken(found.a, by), _spoken(found.b, by), CATALOGUE[found.metric].title.lower()
    fair, raw = found.difference or 0, found.raw_difference
    if found.status == "same":
        reach = max(-(found.low or 0), found.high or 0)
        text = f"{a} and {b} are within {points(reach)} in {title}"
    else:
        unit = CATALOGUE[found.metric].unit.replace("lines", "commits")
        text = f"telling {a} from {b} in {title} would take about {found.more_needed:,} more {unit}"
    if abs(raw) - abs(fair) >= _NOTABLE_GAP:
        text += f"; their raw gap of {points(raw)} shrinks to {points(fair)}"
    return text
