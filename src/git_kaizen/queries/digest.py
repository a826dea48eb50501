"""What should a lead know of the last week?"""

from __future__ import annotations

from collections import defaultdict
from dataclasses import dataclass, replace

from git_kaizen.git.commits import read_commits
from git_kaizen.git.repository import Repository
from git_kaizen.history.message import parse_message
from git_kaizen.history.progress import Progress
from git_kaizen.metrics.analysis import Analysis, analyse
from git_kaizen.metrics.comparison import NEVER_CHOSEN
from git_kaizen.metrics.dimensions import split
from git_kaizen.metrics.incidents import Incident, ranked_incidents
from git_kaizen.metrics.periods import LandedPull, Move, Period, moves, period
from git_kaizen.metrics.scores import Report
from git_kaizen.metrics.slices import Slice
from git_kaizen.metrics.window import DEFAULT_SPAN, Query, open_window
from git_kaizen.queries.next_command import has_two_models
from git_kaizen.queries.pool import Repositories, read_pool, repository_name
from git_kaizen.queries.report import report_on
from git_kaizen.records import timestamp
from git_kaizen.sync.website import commit_pages_of
from git_kaizen.text import DAY

DEFAULT_PERIOD = "7d"
_MOST_INCIDENTS = 5


@dataclass(frozen=True)
class Digest:
    """`report` is the default one: a week holds no matured work to recommend anything by."""

    repository: str
    report: Report
    now: Period
    before: Period
    moves: list[Move]
    survival_days: int
    incidents: list[Incident]
    # A commit's page on its host is this and then its id.
    commit_pages: str | None


def digest(query: Query, by: str, progress: Progress | None = None) -> Digest:
    repo = Repository()
    window = open_window(repo, query)
    pool = read_pool(Repositories(), replace(query, since=DEFAULT_SPAN), progress, detail=True)
    analysis, start = pool.analyses[0], window.since or 0
    end = max(window.tip.time, start) + 1
    earlier = max(0, start - (end - 1 - start))
    # Work may have waited on its branch, and lines come of age long after they land.
    reach = earlier - (analysis.config.survival_days + analysis.config.abandon_days) * DAY
    if analysis.has_older_work and not analysis.window.holds(reach):
        longer = replace(query, since=timestamp(max(0, reach)))
        analysis = analyse(repo, longer, progress, detail=True)
    whole = Slice.whole([analysis])
    parts = {k: v for k, v in split(whole, by).items() if k not in NEVER_CHOSEN}
    facts = whole, parts, ranked_incidents(analysis), _landed_pulls(repo, analysis, earlier)
    now, before = period(*facts, start, end), period(*facts, earlier, start)
    report = report_on(pool, by)
    if report.recommendation.action == "record" and by == "agent" and has_two_models(pool):
        report = replace(report, recommendation=report_on(pool, "model").recommendation)
    return Digest(
        repository_name(repo),
        report,
        now,
        before,
        list(moves(now, before)),
        analysis.config.survival_days,
        now.incidents[:_MOST_INCIDENTS],
        commit_pages_of(repo),
    )


def _landed_pulls(repo: Repository, analysis: Analysis, since: float) -> list[LandedPull]:
    """By their heads where those are fetched, and else by what the host wrote in a message."""
    by_arrival = defaultdict(list)
    for item in analysis.work:
        by_arrival[item.commit.landed].append(item)
    found, tip = {}, analysis.window.tip.oid
    for commit in read_commits(repo, [tip], "--first-parent", f"--max-age={int(since)}"):
        if number := parse_message(commit.message).pull_request:
            arrived = by_arrival[commit.time]
            own = [item for item in arrived if commit.parents[1:] or item.commit.oid == commit.oid]
            found[number] = LandedPull(commit.time, own)
    for pull in analysis.pulls:
        if pull.landed_at and pull.work:
            found[pull.number] = LandedPull(pull.landed_at, [item for item, _ in pull.work])
    return list(found.values())
