"""The cheapest step that would tell more than a recommendation can."""

from __future__ import annotations

import shlex
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace

from git_kaizen.attribution.author import UNATTRIBUTED, UNKNOWN
from git_kaizen.git.pull_refs import read_heads
from git_kaizen.metrics.comparison import NEVER_COMPARED, deciding_metric
from git_kaizen.metrics.filters import model_name
from git_kaizen.metrics.recommendation import Recommendation
from git_kaizen.metrics.scores import Report
from git_kaizen.metrics.sources import PULLS
from git_kaizen.metrics.window import DEFAULT_SPAN, Query
from git_kaizen.queries.pool import Pool
from git_kaizen.statistics.verdicts import ENOUGH_ROWS
from git_kaizen.sync.remotes import choose_remote

# The words after `git kaizen`, and the reason to run them.
_Step = tuple[list[str], str]
_REPLAY = ["replay", "tasks"]
_PULLS = ["sync", "--pulls"], "First see whose pull requests land, which takes only a fetch."


def with_next_step(report: Report, pool: Pool, *, is_of_pair: bool = False) -> Recommendation:
    """The step keeps the report's window and filters. `is_of_pair` is for `compare`."""
    found = report.recommendation
    if report.due:
        words, why = ["experiment", "evaluate"], ""
    elif found.action == "record":
        words, why = _to_get_a_choice(report, pool)
    elif found.action in ("prefer", "either") and not is_of_pair:
        words, why = _to_see_the_evidence(report, pool), ""
    elif found.action == "either":
        words, why = ["report", *_options(pool, report.by)], ""
    elif _lacks_pulls(pool):
        words, why = _PULLS
    else:
        words, why = _REPLAY, "The cheapest test is a replay, which gives both the same past tasks."
    needs_reason = why and found.choice is None
    sentences = (*found.sentences, why) if needs_reason else found.sentences
    return found._replace(sentences=sentences, next=f"git kaizen {shlex.join(words)}")


def _to_get_a_choice(report: Report, pool: Pool) -> _Step:
    if not report.is_of_choices:
        return ["report", *_options(pool, "agent")], ""
    if report.by == "agent" and _has_two_models(pool):
        return ["report", *_options(pool, "model")], "There are models to compare."
    if deciding_metric(pool.whole).source is PULLS and _lacks_pulls(pool):
        return _PULLS
    if any(analysis.has_older_work for analysis in pool.analyses):
        older = replace(pool, query=replace(pool.query, since=None))
        return ["report", *_options(older, report.by)], "Older work may have more to compare."
    commits = {group.name: group.commits for group in report.groups if group.commits}
    named = [n for name, n in commits.items() if name not in (*NEVER_COMPARED, UNATTRIBUTED)]
    if len(named) > 1 and report.by != "model" and _lacks_pulls(pool):
        return _PULLS
    lacks_names = len(named) < 2 or commits.get(UNKNOWN, 0) > sum(named)
    if lacks_names and not any(analysis.records.of_kind("commit") for analysis in pool.analyses):
        return ["init"], "Hooks would record the agent and model of each new commit."
    return _REPLAY, "A replay of past tasks can compare any two without waiting."


def _to_see_the_evidence(report: Report, pool: Pool) -> list[str]:
    pair, options = report.recommendation.groups[:2], _options(pool, report.by)
    if any(name.startswith("-") for name in pair):
        return ["compare", *options, "--", *pair]
    return ["compare", *pair, *options]


def _has_two_models(pool: Pool) -> bool:
    commits = Counter(
        model
        for item in pool.whole.work
        if item.lines.added and item.lines.surviving is not None
        for model in {model_name(author) for author in item.authors if author.model}
    )
    return sum(n >= ENOUGH_ROWS for model, n in commits.items() if model != UNKNOWN) > 1


def _lacks_pulls(pool: Pool) -> bool:
    """Whether the work came in pull requests that this one clone could fetch, and has not."""
    if pool.paths or not pool.analyses[0].names_pulls:
        return False
    repo = pool.repositories[pool.analyses[0].name]
    return not read_heads(repo).tips and choose_remote(repo, None) is not None


def _options(pool: Pool, by: str) -> list[str]:
    places = [word for path in pool.paths for word in ("--repo", path)]
    return [*([] if by == "agent" else ["--by", by]), *_window(pool.query), *places]


def _window(query: Query) -> Iterator[str]:
    if query.since != DEFAULT_SPAN:
        yield from ["--all"] if query.since is None else ["--since", query.since]
    branch = None if query.branch == "HEAD" else query.branch
    named = [("until", query.until), ("as-of", query.as_of), ("branch", branch)]
    for name, value in [*named, *query.filters.options()]:
        if value is not None:
            yield from (f"--{name}", value)
