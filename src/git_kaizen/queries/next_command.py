"""Which command is most worth running after a report?"""

from __future__ import annotations

import shlex
from collections.abc import Iterator
from dataclasses import replace

from git_kaizen.metrics.scores import Report
from git_kaizen.metrics.window import DEFAULT_SPAN, Query
from git_kaizen.queries.pool import Pool, Repositories


def next_command(report: Report, pool: Pool, repositories: Repositories, query: Query) -> str:
    """It keeps the report's window and filters."""
    places = [word for path in repositories.paths for word in ("--repo", path)]
    by = [] if report.by == "agent" else ["--by", report.by]
    leading = report.leading_comparisons(len(report.comparisons))
    compared = [one for one in leading if one.status != "not_comparable"]
    if report.due:
        words = ["experiment", "evaluate"]
    elif compared:
        pair, options = [compared[0].a, compared[0].b], [*by, *_options(query), *places]
        is_like_option = any(name.startswith("-") for name in pair)
        words = (
            ["compare", *options, "--", *pair] if is_like_option else ["compare", *pair, *options]
        )
    elif not places and any(item.reverted for item in pool.whole.work):
        words = ["reverts", "--status", "counted", *_options(query)]
    elif any(analysis.has_older_work for analysis in pool.analyses):
        words = ["report", *by, *_options(replace(query, since=None)), *places]
    else:
        words = ["audit" if report.totals.sessions else "init"]
    return f"git kaizen {shlex.join(words)}"


def _options(query: Query) -> Iterator[str]:
    if query.since != DEFAULT_SPAN:
        yield from ["--all"] if query.since is None else ["--since", query.since]
    branch = None if query.branch == "HEAD" else query.branch
    named = [("until", query.until), ("as-of", query.as_of), ("branch", branch)]
    for name, value in [*named, *query.filters.options()]:
        if value is not None:
            yield from (f"--{name}", value)
