"""How comparisons are spelt, the same in every view."""

from __future__ import annotations

from collections.abc import Sequence

from git_kaizen.metrics.catalogue import CATALOGUE
from git_kaizen.statistics.verdicts import Comparison
from git_kaizen.views import figures
from git_kaizen.views.columns import columns

HEADINGS = ["metric", "A", "B", "raw gap", "on like work", "interval", "overlap", "result"]
METHOD = (
    "Gaps are A minus B in points, on matured work. Like work has the same week, kind of file and "
    "size of change, and no commit weighs much. The intervals hold together 95% of the time."
)


def gap(difference: float | None) -> str:
    """In points, with a sign, and with a further digit if it would read as zero."""
    if difference is None:
        return figures.NOTHING
    amount = round(100 * difference, 1) or round(100 * difference, 2)
    return f"{amount:+.{1 if abs(amount) >= 0.05 else 2}f}" if amount else "0.0"


def interval(found: Comparison) -> str:
    return figures.NOTHING if found.low is None else f"{gap(found.low)} to {gap(found.high)}"


def result(found: Comparison) -> str:
    return f"{found.winner} is better" if found.winner else found.status.replace("_", " ")


def cells(found: Comparison) -> list[str]:
    """One for each of the `HEADINGS`."""
    gaps = gap(found.raw_difference), gap(found.difference), interval(found)
    title = CATALOGUE[found.metric].title
    return [title, found.a, found.b, *gaps, f"{found.overlap:.0%}", result(found)]


def gap_table(
    headings: tuple[str, str], rows: Sequence[tuple[Comparison, float | None, float | None]]
) -> list[str]:
    """For one pair: a line a metric, with each side's own rate."""
    table = [["metric", *headings, "raw gap", "like work", "interval", "result"]]
    for found, *rates in rows:
        own = [figures.NOTHING if rate is None else figures.percent(rate) for rate in rates]
        gaps = gap(found.raw_difference), gap(found.difference), interval(found)
        winner = headings[found.winner != found.a]
        outcome = f"{winner} better" if found.winner else result(found)
        table.append([CATALOGUE[found.metric].heading, *own, *gaps, outcome])
    return [line.text for line in columns(table, figures.WIDTH)]
