"""The files, commits and weeks that drive the raw gap between two groups."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from typing import Literal, NamedTuple

from git_kaizen.history.kinds import SCORED
from git_kaizen.metrics.comparison import matured_rows
from git_kaizen.metrics.dimensions import week_start
from git_kaizen.metrics.metric import Metric
from git_kaizen.metrics.slices import Slice
from git_kaizen.records import timestamp
from git_kaizen.statistics.drivers import Part, gaps_without
from git_kaizen.statistics.rows import Row

# A `later_commit` undid, fixed or replaced the work that is left out.
DriverKind = Literal["file", "commit", "later_commit", "week"]

_NAMES: dict[DriverKind, Callable[[Row], str | None]] = {
    "commit": lambda row: row.id,
    "later_commit": lambda row: row.cause,
    "week": lambda row: timestamp(week_start(row.time))[:10],
}


class Driver(NamedTuple):
    """Without this part of both groups' work, the raw gap would be `raw_difference_without`."""

    metric: str
    kind: DriverKind
    name: str
    raw_difference_without: float
    # Of a commit, if it is in the window.
    subject: str | None = None


def drivers(metric: Metric, a: Slice, b: Slice) -> Iterator[Driver]:
    """The work must have been read in detail."""
    of_a, of_b = matured_rows(metric, a), matured_rows(metric, b)
    files = gaps_without(of_a, of_b, _by_file(metric, a), _by_file(metric, b))
    yield from (Driver(metric.name, "file", name, gap) for name, gap in files.items())
    subjects = {item.commit.oid: item.commit.subject for one in a.analyses for item in one.work}
    for kind, name_of in _NAMES.items():
        parts = (
            [(name, row.hits, row.trials) for row in rows if (name := name_of(row))]
            for rows in (of_a, of_b)
        )
        for name, gap in gaps_without(of_a, of_b, *parts).items():
            yield Driver(metric.name, kind, name, gap, subjects.get(name))


def _by_file(metric: Metric, part: Slice) -> Iterator[Part]:
    """A file's own lines; or for a rate of commits, each commit that touches the file."""
    rows = {row.id: row for row in matured_rows(metric, part)}
    for item in part.work:
        if not (row := rows.get(item.commit.oid)):
            continue
        if metric.unit == "lines":
            for _, path, lines in item.portions:
                if path and lines.added:
                    yield path, lines.surviving or 0, lines.added
        else:
            yield from ((f.path, row.hits, row.trials) for f in item.files if f.kind in SCORED)
