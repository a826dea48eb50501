"""Grading a patch: its changes to the product, under the tests and the runner from history."""

from __future__ import annotations

import os
from pathlib import Path, PurePosixPath
from typing import NamedTuple

from git_kaizen.git.checkouts import File
from git_kaizen.replay.edits import Edits
from git_kaizen.replay.project import Project
from git_kaizen.replay.roles import folders_of
from git_kaizen.replay.tasks import Task, TaskFinder
from git_kaizen.replay.traps import trap_files
from git_kaizen.replay.validation import Check, files_of

# Where one test fails by chance, others may, and one of many will be unlucky four times over.
_RECHECKS, _RECHECKS_IF_FLAKY = 4, 16


class Grade(NamedTuple):
    is_solved: bool
    traps_avoided: int = 0


def grade(project: Project, finder: TaskFinder, task: Task, result: str, log: Path) -> Grade:
    """`result` is the tree that an attempt left."""
    original = finder.edits_of(task.commit)
    files = project.trees.files(task.commit)
    undone = {edit.path: edit.old for edit in original.product}
    tree = project.trees.compose(
        task.commit, undone | _product_changes(project, original, result, files)
    )
    if not all(_passes(project, task, check, tree, log) for check in finder.checks_of(task)):
        return Grade(False)
    avoided = 0
    for fix, has_own_files, check in task.traps:
        tests = trap_files(project, files, finder.edits_of(fix), has_own_files)
        _note(log, f"The trap from {fix}:")
        avoided += _passes(project, task, check, project.trees.compose(tree, tests), log)
    return Grade(True, avoided)


def _product_changes(
    project: Project, original: Edits, result: str, files: dict[str, File]
) -> dict[str, File | None]:
    edits = project.trees.edits_between(original.base, result)
    product = project.roles.product(edit.path for edit in edits)
    shadows = project.roles.shadowing_names(files.keys() | original.product_paths)
    # A file or a link in place of a folder would take the tests in it away.
    folders = folders_of(files)

    def is_taken(path: str) -> bool:
        names = {os.path.splitext(path)[0], *map(str, PurePosixPath(path).parents)}
        return path in product and path not in folders and shadows.isdisjoint(names)

    return {edit.path: edit.new for edit in edits if is_taken(edit.path)}


def _passes(project: Project, task: Task, check: Check, tree: str, log: Path) -> bool:
    passed = project.run_tests(tree, task.base, check.files, log, check.seconds).passed
    if missing := [test for test in check.wanted if test not in passed]:
        _note(log, "These must pass, and did not:", *missing)
        return False
    broken = set(check.kept) - passed
    if passed:
        broken = _not_by_chance(project, task, check, tree, log, broken)
    if broken:
        _note(log, "These passed before, and no longer do:", *sorted(broken))
    return not broken


def _not_by_chance(
    project: Project, task: Task, check: Check, tree: str, log: Path, failed: set[str]
) -> set[str]:
    """Of the older tests that failed, those that always do here and never on the original."""
    broken = set(failed)
    for done in range(_RECHECKS_IF_FLAKY):
        if not broken or (done == _RECHECKS and broken == failed):
            break
        files = files_of(sorted(broken), check.files)
        broken -= project.run_tests(tree, task.base, files, log, check.seconds).passed
        if broken:
            again = project.run_tests(
                task.commit, task.base, files, Path(os.devnull), check.seconds
            )
            broken -= again.outcomes.keys() - again.passed
    return broken


def _note(log: Path, *lines: str) -> None:
    with log.open("a", errors="replace") as file:
        print("\ngit kaizen:", "\n    ".join(lines), file=file)
