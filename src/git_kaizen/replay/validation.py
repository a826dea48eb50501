"""Finding the tests that fail before a change and pass with it, twice over."""

from __future__ import annotations

import re
from collections.abc import Sequence
from pathlib import Path, PurePosixPath
from typing import NamedTuple

from git_kaizen.errors import Refused
from git_kaizen.replay.edits import Edits
from git_kaizen.replay.project import Project, TestRun

# A fault may be an endless loop, so a run may take only so much longer than with the original.
_PATIENCE_FACTOR, _PATIENCE_SECONDS = 10, 30


class Dropped(Exception):
    """A change is no task. `reason` is one of `tasks.REASONS`."""

    def __init__(self, reason: str, detail: str = "") -> None:
        self.reason, self.detail = reason, detail


class Check(NamedTuple):
    """One run of the runner. `wanted` tests fail before the change; `kept` ones do not."""

    files: Sequence[str]
    wanted: Sequence[str]
    kept: Sequence[str]
    seconds: float


def own_check(project: Project, edits: Edits, log: Path) -> Check:
    """Of the test files that the change touched. Raises Dropped."""
    files, base = own_files(project, edits, edits.commit), edits.base
    before = project.trees.compose(edits.commit, {edit.path: edit.old for edit in edits.product})
    return contrast(project, edits, files, (before, edits.commit), base, log)


def contrast(
    project: Project,
    edits: Edits,
    files: Sequence[str],
    trees: tuple[str, str],
    base: str,
    log: Path,
) -> Check:
    """The tests that fail on the first tree and pass on the second. Raises Dropped."""
    with_change = [project.run_tests(trees[1], base, files, log)]
    if not with_change[0].outcomes:
        raise Dropped("no_report")
    if not with_change[0].passed:
        raise Dropped("fails_with_change")
    seconds = _patience(with_change[0])
    without = [project.run_tests(trees[0], base, files, log, seconds)]
    if with_change[0].passed <= without[0].passed:
        failing = with_change[0].outcomes.keys() - with_change[0].passed
        raise Dropped("fails_with_change" if edits.new_among(failing) else "passes_before")
    with_change.append(project.run_tests(trees[1], base, files, log))
    without.append(project.run_tests(trees[0], base, files, log, seconds))
    passing = with_change[0].passed & with_change[1].passed
    wanted = passing - without[0].passed - without[1].passed
    if unstable := _unstable(*with_change) | _unstable(*without):
        # An older test that fails by chance may have done so twice.
        wanted = set() if edits.new_among(unstable) else edits.new_among(wanted)
    if not wanted:
        raise Dropped("flaky")
    return Check(files, sorted(wanted), sorted(passing - wanted), seconds)


def other_check(project: Project, edits: Edits, own: Check, log: Path) -> Check | None:
    """Of the remaining test files in the same language, if the runner takes files."""
    suffixes = {PurePosixPath(path).suffix for path in own.files}
    runnable = project.roles.runnable(project.trees.files(edits.commit))
    files = [p for p in runnable if PurePosixPath(p).suffix in suffixes and p not in own.files]
    if not files or "{tests}" not in project.settings.test:
        return None
    run = project.run_tests(edits.commit, edits.base, files, log)
    if not run.outcomes and run.seconds > project.settings.test_minutes * 60:
        raise Refused(
            f"the tests of {edits.commit[:8]} did not end in time, so nothing can be graded there",
            hint="raise `test_minutes` in the config, or `exclude` the task",
        )
    kept = run.passed.difference(own.wanted)
    return Check(files, [], sorted(kept), _patience(run)) if kept else None


def own_files(project: Project, edits: Edits, tree: str) -> list[str]:
    """If a change touched only fixtures, any test may read them."""
    runnable = project.roles.runnable(project.trees.files(tree))
    changed = {edit.path for edit in edits.tests}
    return [path for path in runnable if path in changed] or runnable


def files_of(tests: Sequence[str], files: Sequence[str]) -> Sequence[str]:
    """The files that hold these tests, if their names tell. Else all."""
    found: set[str] = set()
    for test in tests:
        words = set(re.findall(r"[\w-]+", test.partition("::")[0]))
        holders = [path for path in files if PurePosixPath(path).name.split(".")[0] in words]
        found.update(holders or files)
    return sorted(found)


def _unstable(one: TestRun, other: TestRun) -> set[str]:
    """A name that only one run has, perhaps because it holds an address, shows nothing."""
    return (one.passed ^ other.passed) & one.outcomes.keys() & other.outcomes.keys()


def _patience(run: TestRun) -> float:
    return round(_PATIENCE_SECONDS + _PATIENCE_FACTOR * run.seconds)
