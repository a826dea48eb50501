"""Registering a plan, and giving its tasks to every arm until it is decided."""

from __future__ import annotations

from collections import Counter, deque
from collections.abc import Callable, Mapping
from concurrent.futures import FIRST_COMPLETED, Future, wait
from dataclasses import dataclass, replace
from pathlib import Path
from typing import NamedTuple

from git_kaizen.errors import Refused
from git_kaizen.git.repository import Repository
from git_kaizen.history.progress import Progress
from git_kaizen.replay.attempts import UNGRADED, AttemptFolder, graded, missing_program, run_arm
from git_kaizen.replay.budget import Budget
from git_kaizen.replay.decision import complete_rows, stopping_point
from git_kaizen.replay.isolation import Cancelled
from git_kaizen.replay.plan import Arm, ReplayPlan
from git_kaizen.replay.project import local_folder
from git_kaizen.replay.selection import Candidates
from git_kaizen.replay.setups import SetupFailed
from git_kaizen.replay.spending import Meter
from git_kaizen.replay.tasks import Task
from git_kaizen.store.append import append, delay_warnings
from git_kaizen.store.read import read_records
from git_kaizen.store.replays import Attempt, Replay, read_replays, seeded_order

_FIRST_PAUSE, _PAUSE_GROWTH, _LONGEST_PAUSE = 2, 4, 600


class Turn(NamedTuple):
    task: Task
    arm: Arm


@dataclass
class Trial:
    """A plan with its tasks, and what the records hold of it so far."""

    plan: ReplayPlan
    replay: Replay
    tasks: Mapping[str, Task]
    is_registered: bool
    warnings: list[str]

    @property
    def budget(self) -> Budget:
        return Budget(self.plan, self.replay.caps, self.replay.attempts)

    def turns(self) -> list[Turn]:
        """Those that are still to come. No arm is always the first on a task."""
        scored = self.replay.scored()
        is_decided = stopping_point(complete_rows(self.replay), self.replay.margin) is not None
        return [
            Turn(self.tasks[commit], self.plan.arms[arm])
            for commit, done in scored.items()
            for arm in seeded_order(self.plan.arms, commit)
            if arm not in done and commit in self.tasks and (done or not is_decided)
        ]


def replay_folder(repo: Repository, replay: Replay) -> Path:
    return local_folder(repo) / f"{replay.name}-{replay.id[:8]}"


def prepare(
    plan: ReplayPlan, candidates: Candidates, jobs: int, progress: Progress | None
) -> Trial:
    """Tasks are validated in the plan's order, and only as many as it needs."""
    project, finder, changes, warnings = candidates
    stored, faults = read_replays(read_records(project.repo))
    arms = {name: arm.description for name, arm in plan.arms.items()}
    known = next((one for one in stored if one.id == plan.id), None)
    replay = known or Replay(plan.id, plan.name, arms, [], plan.margin, plan.first_caps)
    if not known and any(one.name == plan.name for one in stored):
        faults.append(f"another plan is named {plan.name}; it goes by its id from now on")
    finished = {task for task, row in replay.scored().items() if len(row) == len(arms)}
    by_id = {change.oid: change for change in finder.changes}
    new = seeded_order({change.oid for change in changes}.difference(replay.tasks), plan.seed)
    waiting = [by_id[oid] for oid in [*replay.tasks, *new] if oid in by_id and oid not in finished]
    found = finder.find(waiting, jobs, progress, enough=plan.max_tasks - len(finished))
    tasks = {task.commit: task for task in found if isinstance(task, Task)}
    order = [oid for oid in [*replay.tasks, *new] if oid in finished or oid in tasks]
    if not order:
        raise Refused(
            "no change is a task, so there is nothing to replay",
            hint="`git kaizen replay tasks` gives the reasons; with --all it looks further back",
        )
    is_registered = known is not None and order == known.tasks
    replay = replace(replay, tasks=order, arms=arms, caps=plan.first_caps | replay.caps)
    return Trial(plan, replay, tasks, is_registered, [*warnings, *faults])


def obstacles(trial: Trial, candidates: Candidates) -> list[str]:
    """Why the plan cannot start on this machine."""
    arms, tasks = trial.plan.arms.values(), trial.tasks.values()
    missing = {arm.name: missing_program(candidates.project, arm, tasks) for arm in arms}
    return [f"the arm {arm} cannot find {name}" for arm, name in missing.items() if name]


class Runner:
    def __init__(
        self, trial: Trial, candidates: Candidates, tell: Callable[[Attempt], None]
    ) -> None:
        self._trial, self._tell = trial, tell
        self._project, self._finder = candidates.project, candidates.finder
        self._waiting = deque(trial.turns())
        self._running: dict[Future[Attempt], Turn] = {}
        self._outages: Counter[tuple[str, str]] = Counter()
        self._begun = {task for task, row in trial.replay.scored().items() if row}
        self._undecided_at = 0
        self.failure: Refused | None = None

    def run(self, jobs: int) -> None:
        """Afterwards `failure` is set if an outage outlasted its retries."""
        trial = self._trial
        if not trial.is_registered:
            trial.warnings += delay_warnings(append(self._project.repo, [trial.replay.record()]))
        self._recover()
        with self._project.workers(jobs) as pool:
            while True:
                while len(self._running) < jobs and (turn := self._next_turn()):
                    self._running[pool.submit(self._take, turn)] = turn
                if not self._running:
                    break
                for done in wait(self._running, return_when=FIRST_COMPLETED).done:
                    self._finish(self._running.pop(done), done.result())
        if self._waiting and not self.failure:
            trial.warnings.append(
                f"the budget has no room for {len(self._waiting):,} more attempt(s); "
                "raise it, and the same command goes on"
            )

    def _recover(self) -> None:
        """An attempt that was cut short has cost money. One that had ended is graded later."""
        stored = {attempt.id for attempt in self._trial.replay.attempts}
        for turn in self._waiting:
            folder = self._folder(turn)
            if (left := folder.unrecorded()) and left.outcome != UNGRADED and left.id not in stored:
                spent = Meter(turn.arm, folder.output, None).read()
                self._store(
                    turn,
                    left._replace(usd=left.usd or spent.usd, tokens=left.tokens or spent.tokens),
                )

    def _next_turn(self) -> Turn | None:
        """A task is begun only if the budget has room for all of its arms."""
        if self.failure or not self._waiting:
            return None
        turn, plan = self._waiting[0], self._trial.plan
        arms = [turn.arm] if turn.task.commit in self._begun else list(plan.arms.values())
        if not self._trial.budget.allows(arms, [other.arm for other in self._running.values()]):
            return None
        self._begun.add(turn.task.commit)
        return self._waiting.popleft()

    def _take(self, turn: Turn) -> Attempt:
        (task, arm), folder, project = turn, self._folder(turn), self._project
        if outages := self._outages[task.commit, arm.name]:
            pause = min(_LONGEST_PAUSE, _FIRST_PAUSE * _PAUSE_GROWTH ** (outages - 1))
            if project.isolation.cancelled.wait(pause):
                raise Cancelled
        try:
            attempt = folder.unrecorded()
            if not attempt or attempt.outcome != UNGRADED:
                caps, minutes = self._trial.budget.caps_of(arm), self._trial.plan.attempt_minutes
                attempt = run_arm(project, task, arm, caps, minutes * 60, folder)
            if attempt.outcome != UNGRADED:
                return attempt
            return graded(project, self._finder, task, attempt, folder)
        except SetupFailed as failure:
            raise Refused(
                "`setup` failed", f"see {failure.log}; the same command goes on"
            ) from None

    def _finish(self, turn: Turn, attempt: Attempt) -> None:
        self._store(turn, attempt)
        replay, key = self._trial.replay, (attempt.task, attempt.arm)
        if attempt.outcome == "outage":
            self._waiting.appendleft(turn)
            self._outages[key] += 1
            if self._outages[key] > self._trial.plan.retries:
                self.failure = self._outage_error(turn)
            return
        rows = complete_rows(replay)
        if stopping_point(rows, replay.margin, self._undecided_at) is None:
            self._undecided_at = len(rows)
        else:
            self._waiting = deque(one for one in self._waiting if one.task.commit in self._begun)

    def _store(self, turn: Turn, attempt: Attempt) -> None:
        trial = self._trial
        trial.warnings += delay_warnings(
            append(self._project.repo, [attempt.record(trial.replay.id)])
        )
        self._folder(turn).state.unlink(missing_ok=True)
        trial.replay.attempts.append(attempt)
        self._tell(attempt)

    def _folder(self, turn: Turn) -> AttemptFolder:
        folder = replay_folder(self._project.repo, self._trial.replay)
        return AttemptFolder(folder, turn.task.commit, turn.arm.name)

    def _outage_error(self, turn: Turn) -> Refused:
        folder, headless = self._folder(turn), turn.arm.headless
        login = f"it logs in with {' or '.join(headless.credentials[:2])}; " if headless else ""
        return Refused(
            f"the arm {turn.arm.name} could not reach its model, and nothing was scored for that",
            f"{login}see the logs in {folder.path}; then the same command goes on",
        )
