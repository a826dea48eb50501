"""Which changes are tasks, what would a plan do, and what has a replay shown?"""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from git_kaizen.git.commits import read_commits
from git_kaizen.git.repository import Repository
from git_kaizen.replay.decision import ReplayDecision, decide, per_solved
from git_kaizen.replay.plan import UNITS
from git_kaizen.replay.tasks import Drop, Task
from git_kaizen.replay.trial import Trial, replay_folder
from git_kaizen.store.read import read_records
from git_kaizen.store.replays import SCORED, Attempt, Replay, read_replays


class TaskList(NamedTuple):
    """Both are newest first."""

    tasks: list[Task]
    dropped: list[Drop]
    warnings: list[str]


class Preview(NamedTuple):
    """`most` is what the remaining attempts can cost, in each unit that something limits."""

    replay: Replay
    tasks: list[Task]
    attempts: int
    commands: dict[str, str]
    most: dict[str, float]
    minutes: float
    warnings: list[str]


class ArmResult(NamedTuple):
    """`attempts` are those that were scored. `usd` and `tokens` include what outages cost."""

    name: str
    agent: str | None
    model: str | None
    attempts: int
    solved: int
    copied: int
    outages: int
    traps: int
    traps_avoided: int
    usd: float | None
    tokens: int | None
    usd_per_solved: float | None
    seconds_per_solved: float | None


class ReplayResult(NamedTuple):
    """`folder` has the patches and logs, if the replay ran in this clone."""

    replay: Replay
    arms: list[ArmResult]
    # By task and arm, for the tasks that any arm has tried.
    rows: Mapping[str, Mapping[str, Attempt]]
    subjects: Mapping[str, str]
    decision: ReplayDecision
    folder: Path | None
    warnings: list[str]


def task_list(found: Sequence[Task | Drop], warnings: list[str]) -> TaskList:
    tasks = [one for one in found if isinstance(one, Task)]
    return TaskList(tasks, [one for one in found if isinstance(one, Drop)], warnings)


def preview(trial: Trial, obstacles: list[str]) -> Preview:
    turns, budget, plan = trial.turns(), trial.budget, trial.plan
    commands = {name: arm.command_line(budget.caps_of(arm)) for name, arm in plan.arms.items()}
    limits = {unit: budget.most([turn.arm for turn in turns], unit) for unit in UNITS}
    most = {u: n for u, n in limits.items() if n is not None and u in {*plan.budgets, *plan.caps}}
    tasks = list({turn.task.commit: turn.task for turn in turns}.values())
    warnings = [*trial.warnings, *obstacles]
    return Preview(trial.replay, tasks, len(turns), commands, most, plan.attempt_minutes, warnings)


def show_replay(repo: Repository, name: str, warnings: Sequence[str] = ()) -> ReplayResult:
    replays = read_replays(read_records(repo))
    replay = replays.find(name)
    rows = {task: row for task, row in replay.scored().items() if row}
    commits = read_commits(repo, list(repo.sizes(rows)), "--no-walk")
    folder = replay_folder(repo, replay)
    return ReplayResult(
        replay,
        [_arm_result(replay, arm, rows) for arm in replay.arms],
        rows,
        {commit.oid: commit.subject for commit in commits},
        decide(replay),
        folder if folder.is_dir() else None,
        list(dict.fromkeys([*warnings, *replays.warnings, *_failing_arms(replay, rows)])),
    )


def _failing_arms(replay: Replay, rows: Mapping[str, Mapping[str, Attempt]]) -> Iterator[str]:
    for arm in replay.arms:
        own = [row[arm] for row in rows.values() if arm in row]
        if own and all(attempt.exit_status and not attempt.is_solved for attempt in own):
            yield f"{arm} exited with an error on every task; see its errors.log"


def _arm_result(replay: Replay, arm: str, rows: Mapping[str, Mapping[str, Attempt]]) -> ArmResult:
    scored = [row[arm] for row in rows.values() if arm in row]
    every = [attempt for attempt in replay.attempts if attempt.arm == arm]
    usd = [attempt.usd for attempt in every if attempt.usd is not None]
    return ArmResult(
        arm,
        replay.arms[arm].get("agent"),
        replay.arms[arm].get("model"),
        attempts=len(scored),
        solved=sum(attempt.is_solved for attempt in scored),
        copied=sum(attempt.outcome == "copied" for attempt in scored),
        outages=sum(attempt.outcome not in SCORED for attempt in every),
        traps=sum(attempt.traps for attempt in scored),
        traps_avoided=sum(attempt.traps_avoided for attempt in scored),
        usd=round(sum(usd), 6) if usd else None,
        tokens=sum(attempt.tokens or 0 for attempt in every) or None,
        usd_per_solved=per_solved(scored, "usd"),
        seconds_per_solved=per_solved(scored, "seconds"),
    )
