"""A later fix's tests that the original change fails, and passes once that fix is applied to it."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from git_kaizen.git.checkouts import File
from git_kaizen.replay.edits import Edits, TextEdit, title_of
from git_kaizen.replay.interface import needed_interface
from git_kaizen.replay.project import Project
from git_kaizen.replay.source import source_of
from git_kaizen.replay.transplant import Hunk, line_map, transplant
from git_kaizen.replay.validation import Check, Dropped, contrast, own_files

# A fix of more lines may mend several faults, so only its parts near the original's lines count.
_MOST_LINES_OF_ONE_FIX, _NEAR = 40, 10

Files = dict[str, File | None]


class Trap(NamedTuple):
    """One for each fix. Its tests are in the fix's own files, or else added to the task's."""

    fix: str
    has_own_files: bool
    check: Check


def touches_lines_of(original: Edits, later: Edits) -> bool:
    """Whether the later change replaces a line that the original added, or adds among such."""
    return any(_hunks_near(original, edit, 0) for edit in later.product)


def find_trap(
    project: Project, original: Edits, fix: Edits, log: Path, *, is_fix: bool
) -> Trap | None:
    """A later change that is no fix counts only for tests that passed before the original."""
    files = project.trees.files(original.commit)
    mended = dict(_mended_files(project, original, fix, files))
    for has_own_files in (True, False) if mended else ():
        tests = trap_files(project, files, fix, has_own_files)
        unmended = project.trees.compose(original.commit, tests)
        run = own_files(project, fix, unmended)
        with suppress(Dropped):
            trees = unmended, project.trees.compose(unmended, mended)
            check = contrast(project, fix, run, trees, original.base, log)
            wanted = _fair_tests(fix, fix.new_among(check.wanted) or set(check.wanted))
            if wanted and not is_fix:
                older = project.trees.compose(unmended, {e.path: e.old for e in original.product})
                wanted &= project.run_tests(older, original.base, run, log, check.seconds).passed
            check = check._replace(wanted=sorted(wanted), kept=[])
            return Trap(fix.commit, has_own_files, check) if wanted else None
        if all(edit.old == files.get(edit.path) for edit in fix.tests):
            break
    return None


def trap_files(
    project: Project, files: Mapping[str, File], fix: Edits, has_own_files: bool
) -> Files:
    """What to put into a task's tree, whose files these are, to run a trap."""
    return {
        edit.path: edit.new if has_own_files else _applied(project, edit, edit.hunks, files)
        for edit in fix.tests
    }


def _mended_files(
    project: Project, original: Edits, fix: Edits, files: Mapping[str, File]
) -> Iterator[tuple[str, File | None]]:
    if sum(edit.size for edit in fix.product) <= _MOST_LINES_OF_ONE_FIX:
        yield from ((e.path, _applied(project, e, e.hunks, files)) for e in fix.product)
        return
    near = {edit.path: _hunks_near(original, edit, _NEAR) for edit in fix.product}
    for edit in fix.product if any(near.values()) else ():
        # The near parts may need an import or a function that the fix adds elsewhere.
        lines = edit.after.split("\n")
        hunks = [
            (removed, added)
            for removed, added in edit.hunks
            if (removed, added) in near[edit.path] or _is_top_level(lines[added.start : added.stop])
        ]
        yield edit.path, _applied(project, edit, hunks, files)


def _hunks_near(original: Edits, later: TextEdit, distance: int) -> list[Hunk]:
    """Those of the later edit within so many lines of one that the original added."""
    if not (own := next((edit for edit in original.product if edit.path == later.path), None)):
        return []
    places, lines = line_map(own.raw[1], later.raw[0]), own.after.split("\n")
    written = {places.get(n) for n in own.added_numbers if any(map(str.isalnum, lines[n]))}
    return [
        (removed, added)
        for removed, added in later.hunks
        if not written.isdisjoint(
            range(removed.start - distance, max(removed.stop, removed.start + 1) + distance)
        )
    ]


def _is_top_level(lines: list[str]) -> bool:
    return next((not line[0].isspace() for line in lines if line.strip()), False)


def _applied(
    project: Project, edit: TextEdit, hunks: list[Hunk], files: Mapping[str, File]
) -> File | None:
    [target] = project.trees.contents([files.get(edit.path)])
    if target and edit.is_text and edit.old and edit.new:
        return project.trees.store(transplant(edit, hunks, target), edit.new.mode)
    return edit.new


def _fair_tests(fix: Edits, tests: set[str]) -> set[str]:
    """No attempt could pass a test that needs a name or a wording from the future."""
    if not (needs := needed_interface(fix).spellings):
        return tests
    sources = [source_of(edit.path, edit.after) for edit in fix.tests]
    if any(source.imports_any(needs) for source in sources):
        return set()
    texts = {test: "".join(s.text_around(title_of(test)) for s in sources) for test in tests}
    return {test for test, text in texts.items() if text and not any(map(text.__contains__, needs))}
