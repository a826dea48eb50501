"""Writing tasks in Harbor's format, which runs them in containers on many machines."""

from __future__ import annotations

import json
import shutil
from collections.abc import Mapping, Sequence
from pathlib import Path

from git_kaizen.errors import BadInput
from git_kaizen.git.checkouts import File
from git_kaizen.history.progress import Progress
from git_kaizen.ledgers.harbor import TASK_PREFIX
from git_kaizen.replay import harbor_grader, junit
from git_kaizen.replay.project import RUNNER_VARIABLES, Project
from git_kaizen.replay.selection import Candidates
from git_kaizen.replay.tasks import Task, TaskFinder
from git_kaizen.replay.traps import trap_files

_IMAGES = {"go.mod": "golang:1", "Cargo.toml": "rust:1", "pyproject.toml": "python:3.12"}
_SETTINGS = """\
schema_version = "1.4"

[task]
name = "{name}"

[metadata]
commit = "{task.commit}"
base = "{task.base}"
tests = {task.tests}
traps = {traps}

[agent]
timeout_sec = 1800.0

[verifier]
timeout_sec = {seconds:.1f}

[environment]
build_timeout_sec = 3600.0
"""
_DOCKERFILE = """\
FROM {image}
RUN command -v python3 && command -v git || (apt-get update && apt-get install -y python3 git)
WORKDIR /app
ADD tree.tar /app/
RUN git init -q -b main && git add -Af && git -c user.name=Developer -c user.email=dev@localhost commit -qm Start
"""  # noqa: E501
_TEST = """\
#!/bin/sh
logs=${LOGS:-/logs}/verifier
mkdir -p "$logs"
echo 0 >"$logs/reward.txt"
python3 -B "$(dirname "$0")/grade.py" "$logs"
"""
_SOLVE = """\
#!/bin/sh
exec git apply --whitespace=nowarn "$(dirname "$0")/changes.patch"
"""


def check_target(folder: Path) -> None:
    if folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
        raise BadInput(f"{folder} is not an empty folder", hint="name a new or an empty one")


def export(
    candidates: Candidates, tasks: Sequence[Task], folder: Path, jobs: int, progress: Progress
) -> list[Path]:
    """A folder for each task. No folder is written until all of their tests have run."""
    project, finder = candidates.project, candidates.finder
    with project.workers(jobs) as pool:
        for done, _ in enumerate(pool.map(lambda task: list(finder.checks_of(task)), tasks), 1):
            progress(done, len(tasks))
    folder.mkdir(parents=True, exist_ok=True)
    return [_write_task(project, finder, task, folder / task.commit[:12]) for task in tasks]


def _write_task(project: Project, finder: TaskFinder, task: Task, folder: Path) -> Path:
    trees, original = project.trees, finder.edits_of(task.commit)
    solved = trees.compose(task.base, {edit.path: edit.new for edit in original.product})
    checks = [*finder.checks_of(task), *(trap.check for trap in task.traps)]
    settings = _SETTINGS.format(
        name=TASK_PREFIX + task.commit,
        task=task,
        traps=len(task.traps),
        seconds=600 + harbor_grader.TRIES_IF_FLAKY * sum(check.seconds for check in checks),
    )
    for name, content in {
        "task.toml": settings.encode(),
        "instruction.md": task.prompt.encode(errors="replace"),
        "environment/Dockerfile": _dockerfile(project, trees.files(task.base)).encode(),
        "solution/solve.sh": _SOLVE.encode(),
        "solution/changes.patch": trees.patch(task.base, solved),
        "tests/test.sh": _TEST.encode(),
        "tests/grade.py": Path(harbor_grader.__file__).read_bytes(),
        "tests/git_kaizen/__init__.py": b"",
        "tests/git_kaizen/replay/__init__.py": b"",
    }.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content)
        (folder / name).chmod(0o755 if name.endswith(".sh") else 0o644)
    shutil.copyfile(junit.__file__, folder / "tests/git_kaizen/replay/junit.py")
    trees.archive(task.base, folder / "environment/tree.tar")
    _write_tests(project, finder, task, folder / "tests")
    return folder


def _dockerfile(project: Project, files: Mapping[str, File]) -> str:
    settings = project.settings
    fallback = "node:22" if "package.json" in files else _IMAGES["pyproject.toml"]
    image = settings.image or next((_IMAGES[name] for name in _IMAGES if name in files), fallback)
    lines = [f"ENV {name}={json.dumps(held)}" for name, held in settings.env.items() if held]
    lines += [f"RUN {json.dumps(['sh', '-c', settings.setup])}"] if settings.setup else []
    return _DOCKERFILE.format(image=image) + "".join(f"{line}\n" for line in lines)


def _write_tests(project: Project, finder: TaskFinder, task: Task, folder: Path) -> None:
    trees, roles = project.trees, project.roles
    before, files = trees.files(task.base), trees.files(task.commit)
    product = roles.product({*before, *files})

    def archive(chosen: Mapping[str, File | None], name: str) -> None:
        trees.archive(trees.compose(task.commit, dict.fromkeys(files) | {**chosen}), folder / name)

    archive({path: file for path, file in files.items() if path not in product}, "history.tar")
    for number, trap in enumerate(task.traps):
        tests = trap_files(project, files, finder.edits_of(trap.fix), trap.has_own_files)
        archive(tests, f"trap-{number}.tar")
    stated = {name: value for name, value in project.settings.env.items() if value is not None}
    described = {
        "test": project.settings.test,
        "env": RUNNER_VARIABLES | stated,
        "checks": [check._asdict() for check in finder.checks_of(task)],
        "traps": [trap.check._asdict() for trap in task.traps],
        "known": sorted({*before, *files}),
        "removed": sorted(before.keys() - files.keys() - product),
        "runner_pattern": roles.runner_pattern.pattern,
        "shadows": sorted(roles.shadowing_names({*before, *files})),
    }
    (folder / "task.json").write_text(json.dumps(described, indent=1))
