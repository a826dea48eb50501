"""The cheapest step that would tell more than a recommendation can."""

from __future__ import annotations

import shlex
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from git_kaizen.agents.known import HOOK_SETTINGS
from git_kaizen.attribution.author import UNATTRIBUTED, UNKNOWN
from git_kaizen.capture.installed import BUILT_IN_MARKS
from git_kaizen.git.pull_refs import read_heads
from git_kaizen.metrics.comparison import NEVER_CHOSEN, deciding_metric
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
_ANY_TWO = _REPLAY, "A replay of past tasks can compare any two without waiting."
_OLDER_WORK = "Older work may have more to compare."
_PULLS = (
    ["sync", "--pulls", "--no-push"],
    "First see whose pull requests land, which takes only a fetch.",
)


def with_next_step(report: Report, pool: Pool, pair: tuple[str, str] | None) -> Recommendation:
    """The step keeps the report's window and filters, and the `pair` that `compare` was given."""
    found = report.recommendation
    if report.due:
        words, why = ["experiment", "evaluate"], ""
    elif found.action == "record" and pair:
        words, why = _to_compare(pair, report, pool)
    elif found.action == "record":
        words, why = _to_get_a_choice(report, pool)
    elif found.action in ("prefer", "either") and not pair:
        words, why = _comparing(found.groups[:2], pool, report.by), ""
    elif found.action == "either":
        words, why = ["report", *_options(pool, report.by)], ""
    elif _lacks_pulls(pool):
        words, why = _PULLS
    else:
        words, why = _REPLAY, "The cheapest test is to replay past tasks with both."
    needs_reason = why and found.choice is None
    sentences = (*found.sentences, why) if needs_reason else found.sentences
    return found._replace(sentences=sentences, next=f"git kaizen {shlex.join(words)}")


def _to_get_a_choice(report: Report, pool: Pool) -> _Step:
    if not report.is_of_choices:
        return ["report", *_options(pool, "agent")], ""
    if report.by == "agent" and has_two_models(pool):
        return ["report", *_options(pool, "model")], "There are models to compare."
    if deciding_metric(pool.whole).source is PULLS and _lacks_pulls(pool):
        return _PULLS
    if older := _with_older_work(pool):
        return ["report", *_options(older, report.by)], _OLDER_WORK
    commits = {group.name: group.commits for group in report.groups if group.commits}
    named = [n for name, n in commits.items() if name not in NEVER_CHOSEN]
    if len(named) > 1 and report.by != "model" and _lacks_pulls(pool):
        return _PULLS
    lacks_names = len(named) < 2 or commits.get(UNKNOWN, 0) > sum(named)
    return (lacks_names and _to_record(pool, report.by)) or _ANY_TWO


def _to_compare(pair: tuple[str, str], report: Report, pool: Pool) -> _Step:
    if UNATTRIBUTED in pair or not report.is_of_choices:
        return ["report", *_options(pool, report.by if report.is_of_choices else "agent")], ""
    older = _with_older_work(pool)
    return (_comparing(pair, older, report.by), _OLDER_WORK) if older else _ANY_TWO


def _to_record(pool: Pool, by: str) -> _Step | None:
    """None if this clone has the hooks already, or the commits of another have records."""
    repo = pool.repositories[pool.analyses[0].name]
    if by == "model":
        from git_kaizen.install.agent_settings import applied_edits

        authors = (author for item in pool.whole.work for author in item.authors)
        hooked = {edit.agent for edit in applied_edits(repo)}
        for tool, _ in Counter(a.flavor for a in authors if not a.model).most_common():
            if tool in HOOK_SETTINGS and HOOK_SETTINGS[tool].tells_model and tool not in hooked:
                return ["init", "--agent", tool], f"Its hooks would record which model {tool} uses."
    has_records = any(analysis.records.of_kind("commit") for analysis in pool.analyses)
    if has_records or Path(repo.state_dir, BUILT_IN_MARKS).exists():
        return None
    return ["init"], "Hooks would record the agent of each new commit."


def _with_older_work(pool: Pool) -> Pool | None:
    """For the options of a question on all history, if that has more."""
    has_more = any(analysis.has_older_work for analysis in pool.analyses)
    return replace(pool, query=replace(pool.query, since=None)) if has_more else None


def _comparing(pair: Sequence[str], pool: Pool, by: str) -> list[str]:
    if any(name.startswith("-") for name in pair):
        return ["compare", *_options(pool, by), "--", *pair]
    return ["compare", *pair, *_options(pool, by)]


def has_two_models(pool: Pool) -> bool:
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
