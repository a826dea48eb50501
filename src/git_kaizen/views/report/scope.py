"""What each section of the report is given, and what several of them need."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from typing import TYPE_CHECKING, NamedTuple

from git_kaizen.metrics.dimensions import shown_group
from git_kaizen.metrics.measurement import Measurement
from git_kaizen.metrics.scores import Group, Report
from git_kaizen.views import figures
from git_kaizen.views.document import PlottedValue, Text

if TYPE_CHECKING:
    from git_kaizen.queries.page import Page

_COLOURS = 6


class Room(NamedTuple):
    """How many rows each table may have. With none, the funnel shows only its total."""

    groups: int = 20
    session_groups: int = 20
    funnel_groups: int = 20
    comparisons: int = 6
    # For the tables that are folded away.
    details: int = 20


class Scope(NamedTuple):
    report: Report
    room: Room
    # The evidence behind the report. It takes longer to read, so only the HTML page asks for it.
    page: Page | None = None

    def rows(
        self, listed: tuple[list[Group], int], cells: Callable[[Group], Iterable[Text]]
    ) -> list[list[Text]]:
        """A row for each listed group, then the total's, which says how many more there are."""
        groups, unlisted = listed
        total = f"total (+{unlisted:,} more)" if groups and unlisted else "total"
        named = [
            *((self.shown(group.name), group) for group in groups),
            (total, self.report.totals),
        ]
        return [[name, *cells(group)] for name, group in named]

    def shown(self, name: str) -> str:
        return shown_group(name, self.report.by)

    def colours(self) -> dict[str, int]:
        """The largest groups each keep one colour in all charts."""
        largest = sorted(self.report.groups, key=lambda group: (-group.commits, group.name))
        return {group.name: number for number, group in enumerate(largest[:_COLOURS])}


def without_empty_columns(rows: Sequence[Sequence[Text]]) -> list[list[Text]]:
    """The first row holds the headings."""
    columns = zip(*rows, strict=True)
    kept = (column for column in columns if any(cell != figures.NOTHING for cell in column[1:]))
    return [list(row) for row in zip(*kept, strict=True)]


def estimate(found: Measurement) -> PlottedValue:
    return PlottedValue(found.value, found.low, found.high, is_sure=found.status != "too_few")
