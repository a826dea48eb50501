"""Would the advice of earlier dates have pointed at the work that went on to have trouble?"""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from git_kaizen.attribution.author import BOT, UNATTRIBUTED
from git_kaizen.git.commits import read_commits
from git_kaizen.git.repository import Repository
from git_kaizen.git.settings import load_config
from git_kaizen.history.progress import Progress
from git_kaizen.metrics.analysis import analyse
from git_kaizen.metrics.window import Query, open_window
from git_kaizen.metrics.work import Work
from git_kaizen.optimizer.lesson import Lesson
from git_kaizen.optimizer.past import PastCommit, read_past, scored_paths
from git_kaizen.optimizer.undone_paths import advise
from git_kaizen.records import timestamp
from git_kaizen.statistics.ratios import Counts, Ratio, pooled_ratio
from git_kaizen.text import DAY

STEP_DAYS, LEAST_HISTORY_DAYS = 14, 30
ALL_ADVICE, PATH_ADVICE, BUSIEST_FILES = "all advice", "advice on paths", "busiest files"

# A commit may reach the branch long after its own date, and a window goes by that date.
_LOOK_BACK = 90 * DAY


@dataclass(frozen=True)
class Score:
    """`troubled` of the `commits` that it pointed at had trouble; `rest_` counts the others.

    `lift` compares an agent's commits after one cut; `like_work_lift`, those of one kind and size.
    """

    name: str
    troubled: int
    commits: int
    rest_troubled: int
    rest_commits: int
    lift: Ratio | None
    like_work_lift: Ratio | None


@dataclass(frozen=True)
class Backtest:
    """`rules` has each rule that gave advice. `days_needed` is the history that one cut takes."""

    cuts: list[str]
    days_needed: int
    scores: list[Score]
    rules: list[Score]
    warnings: list[str]


class _Later(NamedTuple):
    """An agent's commit after a cut, and the names of all that pointed at it."""

    cut: float
    agent: str
    change: PastCommit
    pointers: set[str]


def backtest(
    repo: Repository, query: Query, most_cuts: int, progress: Progress | None = None
) -> Backtest:
    """The advice of a cut is made as `--as-of` makes it, so it knows nothing later."""
    config, tip = load_config(repo), open_window(repo, query).tip
    waiting = max(config.revert_horizon_days, config.fix_horizon_days) + STEP_DAYS
    days_needed = waiting + LEAST_HISTORY_DAYS
    began = min(commit.time for commit in read_commits(repo, [tip.oid], "--first-parent"))
    cuts = [tip.time - (waiting + n * STEP_DAYS) * DAY for n in reversed(range(most_cuts))]
    cuts = [cut for cut in cuts if cut - began >= LEAST_HISTORY_DAYS * DAY]
    if not cuts:
        return Backtest([], days_needed, [], [], [])
    pasts = {}
    for cut in cuts:
        then = analyse(
            repo, Query(tip.oid, as_of=timestamp(cut)), progress, detail=True, pulls=False
        )
        pasts[cut] = read_past(repo, [then])
    # Last, so that the cache keeps the tip's index.
    since = timestamp(max(0, cuts[0] - _LOOK_BACK))
    now = analyse(repo, Query(tip.oid, since, query.as_of), progress, detail=True, pulls=False)
    later: list[_Later] = []
    rules: set[str] = set()
    for cut, past in pasts.items():
        for agent, changes in _work_after(cut, now.work).items():
            lessons = advise(past, agent)
            rules.update(lesson.rule for lesson in lessons)
            busiest = _busiest_files(past.changes_of(agent), lessons)
            later += [_Later(cut, agent, c, set(_pointers(c, lessons, busiest))) for c in changes]
    scores = [_score(name, later) for name in (ALL_ADVICE, PATH_ADVICE, BUSIEST_FILES)]
    by_rule = [_score(rule, later) for rule in sorted(rules)]
    return Backtest(list(map(timestamp, cuts)), days_needed, scores, by_rule, now.warnings)


def _work_after(cut: float, work: Sequence[Work]) -> dict[str, list[PastCommit]]:
    """By agent, under the names that the files had at the cut."""
    changes, old_names = defaultdict(list), dict[str, str]()
    for item in work:
        if item.readable and cut < item.commit.landed <= cut + STEP_DAYS * DAY:
            for file in item.files:
                if file.old_path:
                    old_names[file.path] = old_names.get(file.old_path, file.old_path)
            change = PastCommit.of(item, (old_names.get(path, path) for path in scored_paths(item)))
            for agent in sorted({author.agent for author in item.authors} - {BOT, UNATTRIBUTED}):
                changes[agent].append(change)
    return changes


def _busiest_files(own: Sequence[PastCommit], lessons: Sequence[Lesson]) -> set[str]:
    """As many as the advice names paths."""
    named = {path for lesson in lessons for path in lesson.paths}
    commits = Counter(path for change in own for path in sorted(change.paths))
    return {path for path, _ in commits.most_common(len(named))}


def _pointers(change: PastCommit, lessons: Sequence[Lesson], busiest: set[str]) -> Iterator[str]:
    for lesson in lessons:
        if change.paths.intersection(lesson.paths):
            yield from (lesson.rule, ALL_ADVICE, PATH_ADVICE)
    if busiest & change.paths:
        yield BUSIEST_FILES


def _score(name: str, later: Sequence[_Later]) -> Score:
    by_cut, by_likeness = defaultdict(list), defaultdict(list)
    for one in later:
        by_cut[one.cut, one.agent].append(one)
        by_likeness[one.cut, one.agent, one.change.likeness].append(one)

    def table(part: Sequence[_Later]) -> Counts:
        pointed = [one.change.had_trouble for one in part if name in one.pointers]
        rest = [one.change.had_trouble for one in part if name not in one.pointers]
        return Counts(sum(pointed), len(pointed), sum(rest), len(rest))

    lift = pooled_ratio(map(table, by_cut.values()))
    return Score(name, *table(later), lift, pooled_ratio(map(table, by_likeness.values())))
