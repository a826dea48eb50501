"""A later fix's tests that the original change fails, and passes once that fix is applied to it."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from git_kaizen.git.checkouts import File
from git_kaizen.replay.edits import Edits, TextEdit
from git_kaizen.replay.interface import needed_interface
from git_kaizen.replay.project import Project
from git_kaizen.replay.transplant import line_map, transplant
from git_kaizen.replay.validation import Check, Dropped, contrast, own_files


class Trap(NamedTuple):
    """One for each fix. Its tests are those of `fix`, or else added to the task's own files."""

    fix: str
    has_own_files: bool
    check: Check


def touches_lines_of(original: Edits, later: Edits) -> bool:
    """Whether the later change replaces a line that the original added, or adds among such."""
    ours = {edit.path: edit for edit in original.product}
    for edit in later.product:
        if own := ours.get(edit.path):
            places, lines = line_map(edit.raw[0], own.raw[1]), own.after.split("\n")
            written = {n for n in own.added_numbers if any(map(str.isalnum, lines[n]))}
            for removed, _ in edit.hunks:
                if not written.isdisjoint(map(places.get, removed or [removed.start])):
                    return True
    return False


def find_trap(
    project: Project, original: Edits, fix: Edits, log: Path, *, is_fix: bool
) -> Trap | None:
    """A later change that is no fix counts only for tests that passed before the original."""
    # No attempt could pass a test that needs a name or a wording from the future.
    needs = needed_interface(fix)
    if needs.signatures or needs.options or needs.wordings or needs.internals:
        return None
    files = project.trees.files(original.commit)
    mended = dict(_transplanted(project, fix.product, files))
    for has_own_files in (True, False):
        tests = trap_files(project, files, fix, has_own_files)
        unmended = project.trees.compose(original.commit, tests)
        trees, run = (
            (unmended, project.trees.compose(unmended, mended)),
            own_files(project, fix, unmended),
        )
        with suppress(Dropped):
            check = contrast(project, fix, run, trees, original.base, log)
            wanted = fix.new_among(check.wanted) or set(check.wanted)
            if not is_fix:
                older = project.trees.compose(unmended, {e.path: e.old for e in original.product})
                wanted &= project.run_tests(older, original.base, run, log, check.seconds).passed
            check = check._replace(wanted=sorted(wanted), kept=[])
            return Trap(fix.commit, has_own_files, check) if wanted else None
        if all(edit.old == files.get(edit.path) for edit in fix.tests):
            break
    return None


def trap_files(
    project: Project, files: Mapping[str, File], fix: Edits, has_own_files: bool
) -> dict[str, File | None]:
    """What to put into a task's tree, whose files these are, to run a trap."""
    if has_own_files:
        return {edit.path: edit.new for edit in fix.tests}
    return dict(_transplanted(project, fix.tests, files))


def _transplanted(
    project: Project, edits: list[TextEdit], files: Mapping[str, File]
) -> Iterator[tuple[str, File | None]]:
    targets = project.trees.contents(files.get(edit.path) for edit in edits)
    for edit, target in zip(edits, targets, strict=True):
        if target and edit.is_text and edit.old and edit.new:
            yield edit.path, project.trees.store(transplant(edit, target), edit.new.mode)
        else:
            yield edit.path, edit.new
