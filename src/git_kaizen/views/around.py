"""`compare --around` as text and as JSON."""

from __future__ import annotations

from collections.abc import Iterator

from git_kaizen.metrics.catalogue import CATALOGUE
from git_kaizen.metrics.finding import points
from git_kaizen.queries.around import Around
from git_kaizen.statistics.before_after import AFTER, BEFORE, ERROR_RATE, Change
from git_kaizen.views import comparisons, figures
from git_kaizen.views.json_view import Json, comparison_json, rounded


def around_json(found: Around) -> Json:
    return {
        "warnings": found.warnings,
        "around": found.moment,
        "days": found.days,
        "as_of": found.as_of,
        "finding": found.finding,
        "comparisons": [_change_json(change) for change in found.changes],
    }


def _change_json(change: Change) -> Json:
    sides = {
        name: {"value": rounded(side.rate), "sample": side.rows}
        for name, side in ((BEFORE, change.before), (AFTER, change.after))
    }
    own = {
        "controlled": change.controlled,
        "drift": rounded(change.drift),
        "other_dates": change.other_dates,
        "expected": {why: rounded(part) for why, part in change.expected._asdict().items()},
    }
    return comparison_json(change.comparison) | sides | own


def around_lines(found: Around) -> Iterator[str]:
    yield from figures.wrapped("", found.finding)
    if not found.changes:
        return
    rows = [(one.comparison, one.after.rate, one.before.rate) for one in found.changes]
    yield from ("", *comparisons.gap_table((AFTER, BEFORE), rows), "")
    yield from figures.wrapped("", " ".join(_method(found, found.changes[0])))


def _method(found: Around, first: Change) -> Iterator[str]:
    title = CATALOGUE[first.comparison.metric].title.lower()
    yield (
        f"Gaps are after minus before in points, on the matured work of {found.days} days each "
        f"way: {first.after.rows:,} and {first.before.rows:,} commits for {title}. Like work has "
        "the same kind of file and size of change, and counts more the nearer it is to the date."
    )
    if first.controlled:
        yield "The change in everyone else's work of the same weeks is subtracted."
    else:
        yield "No other work is the control; --agent, --model or --author would leave some."
    if first.expected.total:
        total, older, age = map(comparisons.gap, (first.expected.total, *first.expected))
        yield (
            f"A change of {total} in {title} was expected anyway, and is subtracted: {older} from "
            f"how fast older lines were removed, and {age} from the project's age."
        )
    seen = "By other dates here and in" if first.other_dates else "With no other dates here, by"
    yield (
        f"{seen} other projects, {title} drifts by about {points(first.drift)}. The intervals "
        f"allow for that, and hold together {1 - ERROR_RATE:.0%} of the time."
    )
