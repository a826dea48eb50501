"""Did the work get better or worse after a date?"""

from __future__ import annotations

from dataclasses import dataclass, replace

from git_kaizen.errors import BadInput
from git_kaizen.git.commits import read_commits, shallow_commits
from git_kaizen.history.progress import Progress
from git_kaizen.metrics.comparison import matured_rows, rules
from git_kaizen.metrics.filters import Filters
from git_kaizen.metrics.finding import change_finding
from git_kaizen.metrics.older_lines import older_losses
from git_kaizen.metrics.recommendation import Recommendation
from git_kaizen.metrics.slices import Slice
from git_kaizen.metrics.window import Query
from git_kaizen.queries.pool import Pool, Repositories, read_pool
from git_kaizen.records import timestamp
from git_kaizen.statistics.before_after import AFTER, BeforeAndAfter, compare_around, span_around
from git_kaizen.statistics.expected import Conditions
from git_kaizen.statistics.rows import Row
from git_kaizen.statistics.verdicts import Comparison, Rule
from git_kaizen.text import DAY, parse_time


@dataclass(frozen=True)
class Around:
    """`days` of work before the `moment` are compared with as many after it."""

    moment: str
    days: int
    as_of: str
    changes: list[BeforeAndAfter]
    recommendation: Recommendation
    warnings: list[str]


def around(
    repositories: Repositories, query: Query, when: str, progress: Progress | None = None
) -> Around:
    """The work that a filter by agent, model or author leaves out is the control."""
    everyone = replace(query, filters=Filters(path=query.filters.path))
    pool = read_pool(repositories, query, progress, detail=query == everyone)
    moment, times = _moment(pool, when), [item.commit.time for item in pool.whole.work]
    if not times or not min(times) < moment <= max(times):
        dates = " to ".join(timestamp(end(times))[:10] for end in (min, max) if times)
        raise BadInput(
            f"there is no work on both sides of {timestamp(moment)}",
            hint=f"the chosen work runs from {dates}" if dates else "widen the window",
        )
    own, others, unfiltered = _rows(pool.whole), {}, pool
    if query != everyone:
        unfiltered = read_pool(repositories, everyone, detail=True)
        chosen, every = {item.commit.oid for item in pool.whole.work}, _rows(unfiltered.whole)
        others = {rule: [row for row in every[rule] if row.id not in chosen] for rule in every}
    span = span_around(next(iter(own.values())), moment)
    changes = compare_around(own, others, _conditions(unfiltered), moment, span)
    controlled = {change.comparison.metric for change in changes if change.controlled}
    predicted = {change.comparison.metric for change in changes if change.expected.total}
    warnings = pool.warnings + [warning for one in pool.analyses for warning in one.warnings]
    comparisons = [change.comparison for change in changes]
    finding = change_finding(comparisons, controlled, predicted, timestamp(moment)[:10])
    return Around(
        timestamp(moment),
        span // DAY,
        timestamp(max(one.window.as_of for one in pool.analyses)),
        changes,
        _recommend(comparisons, finding),
        warnings,
    )


def _recommend(comparisons: list[Comparison], finding: str) -> Recommendation:
    """Anything else may have changed at that date too, so a clear gap is only worth a lean."""
    replay = "git kaizen replay tasks"
    basis = comparisons[0].metric if comparisons else None
    if len({one.winner for one in comparisons} - {None}) == 1:
        shown = next(one for one in comparisons if one.winner)
        advice = "keeping the change" if shown.winner == AFTER else "taking the change back"
        sentences = finding, f"Lean to {advice}. A replay of past tasks can confirm it."
        chance = shown.chance_of(shown.ahead)
        return Recommendation("lean", shown.winner, shown.metric, sentences, chance, replay)
    if comparisons and comparisons[0].status == "same":
        sentences = finding, "Let the price decide."
        return Recommendation("either", None, basis, sentences, next="git kaizen report")
    sentences = finding, "The cheapest test is to replay past tasks with and without the change."
    return Recommendation("test", None, basis, sentences, next=replay)


def _rows(whole: Slice) -> dict[Rule, list[Row]]:
    return {rule: matured_rows(metric, whole) for rule, metric in rules(whole).items()}


def _conditions(pool: Pool) -> dict[Rule, dict[str, Conditions]]:
    found = {}
    for analysis in reversed(pool.analyses):
        losses = older_losses(analysis.work, analysis.config.survival_days)
        is_shallow = bool(shallow_commits(pool.repositories[analysis.name]))
        for commit in (item.commit for item in analysis.work):
            earlier = None if is_shallow else commit.position
            found[commit.oid] = Conditions(losses[commit.oid], earlier)
    return {rule: found for rule, metric in rules(pool.whole).items() if metric.follows_churn}


def _moment(pool: Pool, when: str) -> float:
    """A revision counts from when it reached the branch."""
    for analysis in pool.analyses:
        repo = pool.repositories[analysis.name]
        if oid := repo.find_commit(when):
            landed = (item.commit.landed for item in analysis.work if item.commit.oid == oid)
            return next(landed, None) or read_commits(repo, [oid], "--no-walk")[0].time
    try:
        return parse_time(when)
    except ValueError:
        raise BadInput(
            f"--around {when!r} is neither a revision nor a date",
            hint="give a commit, a tag, or a date such as 2026-03-01",
        ) from None
