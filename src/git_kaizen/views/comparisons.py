"""How comparisons are spelt, the same in every view."""

from __future__ import annotations

from collections.abc import Sequence

from git_kaizen.metrics.catalogue import CATALOGUE
from git_kaizen.statistics.verdicts import Comparison
from git_kaizen.views import figures
from git_kaizen.views.document import (
    Table,
)

METHOD = (
    "Gaps are A minus B in points, on matured work. Each commit is held against what was expected "
    "of its week, kind, size and place. The intervals hold together 95% of the time."
)


def gap(difference: float | None) -> str:
    """In points, with a sign, and with a further digit if it would read as zero."""
    if difference is None:
        return figures.NOTHING
    amount = round(100 * difference, 1) or round(100 * difference, 2)
    return f"{amount:+.{1 if abs(amount) >= 0.05 else 2}f}" if amount else "0.0"


def gaps(found: Comparison) -> list[str]:
    """The raw gap, the one on like work, and its interval."""
    interval = figures.NOTHING if found.low is None else f"{gap(found.low)} to {gap(found.high)}"
    return [gap(found.raw_difference), gap(found.difference), interval]


def status(found: Comparison) -> str:
    return found.status.replace("_", " ")


def gap_table(
    headings: tuple[str, str], rows: Sequence[tuple[Comparison, float | None, float | None]]
) -> Table:
    """For one pair: a row a metric, with each side's own rate."""
    table = []
    for found, *rates in rows:
        own = [figures.NOTHING if rate is None else figures.percent(rate) for rate in rates]
        winner = headings[found.winner != found.a]
        outcome = f"{winner} better" if found.winner else status(found)
        table.append([CATALOGUE[found.metric].heading, *own, *gaps(found), outcome])
    return Table(["metric", *headings, "raw gap", "like work", "interval", "result"], table)
