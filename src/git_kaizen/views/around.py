"""`compare --around` as a document and as JSON."""

from __future__ import annotations

from git_kaizen.metrics.catalogue import CATALOGUE
from git_kaizen.metrics.finding import points
from git_kaizen.queries.around import Around
from git_kaizen.statistics.before_after import AFTER, BEFORE, BeforeAndAfter
from git_kaizen.views import comparisons
from git_kaizen.views.document import (
    Block,
    Document,
    Paragraph,
    Section,
)
from git_kaizen.views.json_view import Json, comparison_json, rounded
from git_kaizen.views.recommendation import recommendation_blocks, recommendation_json


def around_json(found: Around) -> Json:
    return {
        "warnings": found.warnings,
        "around": found.moment,
        "days": found.days,
        "as_of": found.as_of,
        "finding": found.recommendation.sentences[0],
        "recommendation": recommendation_json(found.recommendation),
        "comparisons": [_change_json(change) for change in found.changes],
    }


def _change_json(change: BeforeAndAfter) -> Json:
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


def around_document(found: Around) -> Document:
    blocks: list[Block] = [Section(recommendation_blocks(found.recommendation))]
    if found.changes:
        rows = [(one.comparison, one.after.rate, one.before.rate) for one in found.changes]
        first = found.changes[0]
        title = CATALOGUE[first.comparison.metric].title.lower()
        blocks.append(comparisons.gap_table((AFTER, BEFORE), rows))
        blocks += [Paragraph(_subtracted(first, title)), Paragraph(_method(found, first, title))]
    return Document(blocks)


def _subtracted(first: BeforeAndAfter, title: str) -> str:
    if first.controlled:
        return "The change in everyone else's work of the same weeks is subtracted."
    no_control = "No other work is the control; --agent, --model or --author would leave some."
    if not first.expected.total:
        return no_control
    total, older, age = map(comparisons.gap, (first.expected.total, *first.expected))
    return (
        f"A change of {total} in {title} was expected anyway, and is subtracted on like work: "
        f"{older} from how fast older lines were removed, and {age} from the project's age. "
        + no_control
    )


def _method(found: Around, first: BeforeAndAfter, title: str) -> str:
    source = "other dates and projects" if first.other_dates else "other projects alone"
    return (
        f"Gaps are after minus before in points, on the matured work of {found.days} days each "
        f"way: {first.after.rows:,} and {first.before.rows:,} commits for {title}. The intervals "
        f"allow for a drift of {points(first.drift)} in it, judged by {source}."
    )
