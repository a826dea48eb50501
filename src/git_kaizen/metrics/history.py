"""The metrics that later commits witness."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from dataclasses import replace

from git_kaizen.metrics.measurement import Measurement
from git_kaizen.metrics.slices import Slice
from git_kaizen.metrics.statistics import Cluster, effective_size, kish_size
from git_kaizen.metrics.work import Work

_DOMINANT_SHARE = 0.3
# Among fewer commits or lines than these, one is bound to stand out.
_DOMINANT_AMONG, _DOMINANT_LINES = 5, 200


def share_of_commits(has_trait: Callable[[Work], bool]) -> Callable[[Slice, bool], Measurement]:
    """The computation for the share of readable commits of which something is true."""

    def compute(part: Slice, matured_only: bool) -> Measurement:
        readable = [item for item in part.work if item.readable]
        work = [item for item in readable if item.matured] if matured_only else readable
        maturing = sum([not item.matured for item in readable])
        if not work:
            return Measurement("no_denominator", maturing=maturing)
        rows = [(item, has_trait(item), 1) for item in work]
        hits, size = sum([row[1] for row in rows]), effective_size(_by_session(rows))
        return replace(Measurement.proportion(hits, len(work), len(work), size), maturing=maturing)

    return compute


def line_survival(part: Slice, matured_only: bool) -> Measurement:
    """Young lines have no share yet, so they are never in it."""
    maturing = sum(item.lines.added for item in part.work if item.lines.surviving is None)
    rows = [
        (item, item.lines.surviving, item.lines.added)
        for item in part.work
        if item.lines.added and item.lines.surviving is not None
    ]
    if not rows:
        return Measurement("no_denominator", maturing=maturing)
    surviving, added = sum(row[1] for row in rows), sum(row[2] for row in rows)
    size = min(kish_size([row[2] for row in rows]), effective_size(_by_session(rows)))
    largest, _, lines = max(rows, key=lambda row: row[2])
    dominant = len(rows) >= _DOMINANT_AMONG and lines >= max(
        _DOMINANT_LINES, _DOMINANT_SHARE * added
    )
    return replace(
        Measurement.proportion(surviving, added, len(rows), size),
        maturing=maturing,
        dominant_commit=largest.commit.oid if dominant else None,
    )


def _by_session(rows: Iterable[tuple[Work, int, int]]) -> list[Cluster]:
    clusters: dict[str, Cluster] = {}
    for item, hits, trials in rows:
        key = item.authors[0].session_id or item.commit.oid
        before = clusters.get(key, (0, 0))
        clusters[key] = before[0] + hits, before[1] + trials
    return list(clusters.values())
