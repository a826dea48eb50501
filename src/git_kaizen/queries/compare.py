"""Does one group do better than another on like work, and what drives their raw gap?"""

from __future__ import annotations

from collections.abc import Collection
from dataclasses import dataclass

from git_kaizen.agents.models import normal_model
from git_kaizen.errors import BadInput
from git_kaizen.history.progress import Progress
from git_kaizen.metrics.catalogue import CATALOGUE
from git_kaizen.metrics.comparison import NEVER_COMPARED, rows_by_group
from git_kaizen.metrics.dimensions import split
from git_kaizen.metrics.drivers import Driver, drivers
from git_kaizen.metrics.scores import Report, report_of
from git_kaizen.metrics.slices import Slice
from git_kaizen.metrics.window import Query
from git_kaizen.queries.pool import Repositories, read_pool
from git_kaizen.queries.report import concluded
from git_kaizen.statistics.verdicts import ENOUGH_ROWS, compare_pair
from git_kaizen.text import nearest

_TRIED_KEYS = ("agent", "model")
_MOST_CHOICES = 20


@dataclass(frozen=True)
class PairReport:
    """`report` has these two groups alone."""

    a: str
    b: str
    report: Report
    drivers: list[Driver]


def compare(
    repositories: Repositories,
    query: Query,
    by: str | None,
    names: tuple[str, str],
    progress: Progress | None = None,
) -> PairReport:
    """Without `by`, the names are those of two agents, or else of two models."""
    pool = read_pool(repositories, query, progress, detail=True)
    by, every, (a, b) = _groups(pool.whole, by, names)
    parts = {name: every[name] for name in (a, b)}
    for name in parts.keys() & NEVER_COMPARED:
        raise BadInput(
            f"{name} is a mix of whatever could not be told apart, so it is never compared",
            hint=f"name another {by}; `git kaizen report --by {by}` lists them",
        )
    found = compare_pair(rows_by_group(pool.whole, every), a, b, ENOUGH_ROWS)
    report = report_of(pool.whole, by, parts, found, is_pair=True)
    return PairReport(
        a,
        b,
        concluded(report, pool, (a, b)),
        [d for one in found for d in drivers(CATALOGUE[one.metric], parts[a], parts[b])],
    )


def _groups(
    whole: Slice, by: str | None, names: tuple[str, str]
) -> tuple[str, dict[str, Slice], tuple[str, str]]:
    """The dimension, all of its groups, and the two that are named."""
    splits = {key: split(whole, key) for key in ([by] if by else _TRIED_KEYS)}
    found = {key: [_group_named(name, splits[key]) for name in names] for key in splits}
    key = min(splits, key=lambda one: found[one].count(None))
    a, b = found[key]
    if a is None or b is None:
        missing = names[0] if a is None else names[1]
        groups = splits[key] if a or b else {n: p for s in splits.values() for n, p in s.items()}
        known = sorted(groups, key=lambda name: (-len(groups[name].work), name))
        cure = nearest(missing, known)
        raise BadInput(
            f"no {key if a or b else ' or '.join(splits)} named {missing!r} in this window",
            cure if cure.endswith("?") else nearest(missing, known[:_MOST_CHOICES]),
        )
    if a == b:
        raise BadInput(f"both names stand for the {key} {a}", hint="name two different groups")
    return key, splits[key], (a, b)


def _group_named(wanted: str, names: Collection[str]) -> str | None:
    """In any letter case, and a model in any of its spellings."""
    if wanted in names:
        return wanted
    spellings = wanted.casefold(), normal_model(wanted).casefold()
    return next((name for name in names if name.casefold() in spellings), None)
