"""The metrics that later commits witness."""

from __future__ import annotations

from collections.abc import Callable
from functools import lru_cache
from operator import attrgetter

from git_kaizen.history.kinds import SCORED
from git_kaizen.metrics.rates import Rate, Rows
from git_kaizen.metrics.slices import Slice
from git_kaizen.metrics.work import Work
from git_kaizen.statistics.rows import Row, kind_of_change


def share_of_commits(
    has_trait: Callable[[Work], bool],
    cause: Callable[[Work], str] | None = None,
    has_matured: Callable[[Work], bool] = attrgetter("matured"),
) -> Rate:
    """The share of readable commits of which something is true.

    `cause` names the later commit that made it true, where one can do that to many.
    """

    def read(part: Slice) -> Rows:
        matured, young = list[Row](), list[Row]()
        for item in part.work:
            if item.readable:
                row = item.row or _row(item)
                if has_trait(item):
                    row = row._replace(hits=1, cause=cause(item) if cause else None)
                (matured if has_matured(item) else young).append(row)
        return Rows(matured, young, len(young))

    return Rate(read)


def undoing_commit(item: Work) -> str:
    return next(undo.undone_by.oid for undo in item.undos if undo.status == "counted")


def surviving_lines(part: Slice) -> Rows:
    """Young lines have no share yet, so they have no row."""
    rows, maturing = [], 0
    for item in part.work:
        lines = item.lines
        if lines.surviving is None:
            maturing += lines.added
        elif lines.added:
            remover = lines.removed_by[0][0].oid if lines.removed_by else None
            oid, _, _, time, kind, size, session, _, place = item.row or _row(item)
            hits, trials = lines.surviving, lines.added
            rows.append(Row(oid, hits, trials, time, kind, size, session, remover, place))
    return Rows(rows, [], maturing)


def _row(item: Work) -> Row:
    """The commit as one trial without a hit. Most rates and groups share it, so it is kept."""
    commit, session = item.commit, item.authors[0].session_id
    kind, size = kind_and_size(item.changed_lines)
    item.row = Row(commit.oid, 0, 1, commit.time, kind, size, session, None, item.place)
    return item.row


@lru_cache(maxsize=1 << 16)
def kind_and_size(changed_lines: tuple[int, ...]) -> tuple[str, int]:
    by_kind: dict[str, int] = {k: n for k, n in zip(SCORED, changed_lines, strict=True) if n}
    return kind_of_change(by_kind), sum(changed_lines)
