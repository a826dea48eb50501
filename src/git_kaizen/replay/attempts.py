"""One arm on one task: a sealed run, then its grade. Its prompt, patch and logs stay local."""

from __future__ import annotations

import json
import os
import shlex
import shutil
import time
from collections.abc import Callable, Collection, Mapping
from contextlib import suppress
from pathlib import Path

from git_kaizen.replay import programs
from git_kaizen.replay.copying import is_copied
from git_kaizen.replay.grading import grade
from git_kaizen.replay.isolation import Job, Workspace, new_place, remove
from git_kaizen.replay.plan import IN_HOME, Arm
from git_kaizen.replay.project import Project
from git_kaizen.replay.setups import SetupFailed
from git_kaizen.replay.spending import Meter, is_outage
from git_kaizen.replay.tasks import Task, TaskFinder
from git_kaizen.store.replays import Attempt
from git_kaizen.store.spool import write_atomically
from git_kaizen.text import read_bytes

UNGRADED = "ungraded"

_SECONDS_BETWEEN_READINGS = 1


class AttemptFolder:
    """`state` is there from the start of an attempt until its record is stored."""

    def __init__(self, replay_folder: Path, task: str, arm: str) -> None:
        self.path = replay_folder / task[:12] / arm
        self.prompt, self.patch = self.path / "prompt.md", self.path / "changes.patch"
        self.output, self.errors = self.path / "output.log", self.path / "errors.log"
        self.tests, self.state = self.path / "tests.log", self.path / "state.json"

    def save(self, attempt: Attempt) -> Attempt:
        write_atomically(str(self.state), json.dumps(attempt).encode())
        return attempt

    def unrecorded(self) -> Attempt | None:
        with suppress(OSError, ValueError, TypeError):
            return Attempt(*json.loads(self.state.read_bytes()))
        return None


def run_arm(
    project: Project,
    task: Task,
    arm: Arm,
    caps: Mapping[str, float],
    seconds: float,
    folder: AttemptFolder,
) -> Attempt:
    """The result is an outage, or is yet to be graded."""
    trees, setup = project.trees, project.setups.for_base(task.base)
    remove(folder.path)
    folder.path.mkdir(parents=True)
    folder.prompt.write_bytes(task.prompt.encode(errors="replace"))
    given = {
        path: trees.store(read_bytes(file), "100755" if os.access(file, os.X_OK) else "100644")
        for path, file in arm.files.items()
        if not path.startswith(IN_HOME)
    }
    start = trees.compose(task.base, given) if given else task.base
    with new_place() as place:
        trees.check_out(start, place.tree, commit=True)
        index = Path(shutil.copy2(place.tree / ".git/index", place.root))
        _fill_home(place, arm)
        meter = Meter(arm, folder.output, place.home)
        job = Job(
            arm.command_line(caps),
            folder.output,
            seconds,
            network=True,
            env=_variables(project, arm, caps),
            paths=[*arm.paths, *project.settings.paths],
            stdin=folder.prompt,
            errors=folder.errors,
            layers=setup.install(place, project.isolation),
            must_stop=_watcher(meter, caps),
        )
        attempt = folder.save(Attempt(os.urandom(16).hex(), arm.name, task.commit, "interrupted"))
        ending = project.isolation.run(job, place)
        spent, left = meter.read(), trees.capture(start, place.tree, index)
    ours = {*given, *setup.paths}
    changes = {
        edit.path: edit.new
        for edit in trees.edits_between(start, left)
        if ours.isdisjoint([edit.path, *map(str, Path(edit.path).parents)])
        or (edit.old and edit.path not in given)
    }
    folder.patch.write_bytes(trees.patch(task.base, trees.compose(task.base, changes)))
    did_work = bool(changes or spent.tokens)
    is_out = is_outage(arm, ending.status, folder.output, folder.errors, did_work=did_work)
    return folder.save(
        attempt._replace(
            outcome="outage" if is_out else UNGRADED,
            seconds=round(ending.seconds, 1),
            limit="cost" if spent.reaches(caps) else "time" if ending.status is None else None,
            exit_status=ending.status,
            usd=spent.usd,
            tokens=spent.tokens,
        )
    )


def graded(
    project: Project, finder: TaskFinder, task: Task, attempt: Attempt, folder: AttemptFolder
) -> Attempt:
    result = project.trees.apply(task.base, folder.patch.read_bytes())
    if is_copied(project.trees, finder.edits_of(task.commit), task.prompt, result):
        return attempt._replace(outcome="copied")
    found = grade(project, finder, task, result, folder.tests)
    if not found.is_solved:
        return attempt._replace(outcome="unsolved")
    traps = len(task.traps)
    return attempt._replace(outcome="solved", traps=traps, traps_avoided=found.traps_avoided)


def missing_program(project: Project, arm: Arm, tasks: Collection[Task]) -> str | None:
    """The program that the arm starts with, if no attempt at these tasks would find it."""
    line = arm.command_line({})
    name = programs.first_program(line)
    if not name or not set(name).isdisjoint("$`{<>~*?["):
        return None
    if "/" in name and name[0] != "/":
        is_found = not tasks or any(_is_in_tree(project, arm, task, Path(name)) for task in tasks)
        return None if is_found else f"{name} in the task's tree, where it runs"
    with new_place() as place:
        place.tree.mkdir()
        paths = [*arm.paths, *project.settings.paths, *programs.started_by(line)[0]]
        job = Job(
            f"command -v {shlex.quote(name)}", place.root / "log", 60, env=arm.env, paths=paths
        )
        return name if project.isolation.run(job, place).status else None


def _is_in_tree(project: Project, arm: Arm, task: Task, program: Path) -> bool:
    """A folder above it may be a link, or one that `setup` left."""
    paths = {*arm.files, *project.trees.files(task.base)}
    with suppress(SetupFailed):
        paths.update(project.setups.for_base(task.base).paths)
    return ".." in program.parts or not paths.isdisjoint(map(str, [program, *program.parents]))


def _fill_home(place: Workspace, arm: Arm) -> None:
    own = arm.headless.files if arm.headless else {}
    files = {path: text.encode() for path, text in own.items()}
    for path, file in arm.files.items():
        if path.startswith(IN_HOME):
            files[path.removeprefix(IN_HOME)] = read_bytes(file)
    for path, content in files.items():
        (place.home / path).parent.mkdir(parents=True, exist_ok=True)
        (place.home / path).write_bytes(content)


def _variables(project: Project, arm: Arm, caps: Mapping[str, float]) -> dict[str, str | None]:
    env = {name: value for name, value in project.settings.env.items() if value is not None}
    env |= {f"KAIZEN_MAX_{unit.upper()}": f"{cap:.10g}" for unit, cap in caps.items()}
    if not (headless := arm.headless):
        return {**env, **arm.env}
    return {
        **env,
        **dict.fromkeys([*headless.credentials, *headless.endpoints]),
        **headless.env,
        **arm.env,
    }


def _watcher(meter: Meter, caps: Mapping[str, float]) -> Callable[[], bool]:
    due = time.monotonic()

    def has_reached_a_cap() -> bool:
        nonlocal due
        if not caps or time.monotonic() < due:
            return False
        due = time.monotonic() + _SECONDS_BETWEEN_READINGS
        return meter.read().reaches(caps)

    return has_reached_a_cap
