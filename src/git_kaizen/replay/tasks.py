"""Finding the tasks among a branch's changes. What running their tests showed is kept."""

from __future__ import annotations

import math
from collections.abc import Collection, Iterator, Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import NamedTuple

from git_kaizen.agents.usage import digest
from git_kaizen.errors import BadInput
from git_kaizen.fixes.message import says_fix
from git_kaizen.history.message import parse_message
from git_kaizen.history.progress import Progress
from git_kaizen.replay.changes import LandedChange, landed_changes
from git_kaizen.replay.edits import Edits
from git_kaizen.replay.interface import needed_interface
from git_kaizen.replay.kept import NOT_KEPT, Kept
from git_kaizen.replay.project import Project
from git_kaizen.replay.prompts import check_interface, describe, write_prompt
from git_kaizen.replay.setups import SetupFailed
from git_kaizen.replay.traps import Trap, find_trap, touches_lines_of
from git_kaizen.replay.validation import Check, Dropped, other_check, own_check

REASONS = {
    "excluded": "the config excludes it",
    "no_base": "it starts the history",
    "revert": "it reverts another change",
    "no_code": "it leaves the product's code as it is",
    "no_tests": "it changes no test",
    "too_large": "it is too large",
    "vague": "its message says too little",
    "internals": "its tests use private names that another solution would not have",
    "wording": "its tests need more exact wording than a prompt can give",
    "setup_failed": "`setup` failed",
    "no_report": "`test` left no JUnit report with tests in it",
    "fails_with_change": "its tests do not pass with it",
    "passes_before": "its tests pass without it",
    "flaky": "its tests gave different results on the same tree",
}
_TOLD_BY_LOG = "no_report", "fails_with_change", "flaky"
_MOST_FAILURES_AT_START = 5
_MOST_FILES = 15
# The later changes that are tried as traps, and how many are searched for them.
_MOST_TRIED, _MOST_SEARCHED = 8, 300
_LOG_TAIL_LINES = 6
_HAS_RUN = "a test has run"


class Task(NamedTuple):
    commit: str
    base: str
    subject: str
    prompt: str
    check: Check
    traps: Sequence[Trap]

    @property
    def tests(self) -> int:
        return len(self.check.wanted)


class Drop(NamedTuple):
    commit: str
    subject: str
    reason: str
    detail: str = ""


class TaskFinder:
    """`fixes` has, for a commit, those that may have fixed it."""

    def __init__(self, project: Project, fixes: Mapping[str, Collection[str]]) -> None:
        self._project, self._fixes = project, fixes
        self.changes = landed_changes(project.graph)
        # For each commit, the place of the change that it is a part of.
        self._number = {
            commit.oid: number
            for number, change in enumerate(self.changes)
            for commit in [change.head, *change.commits]
        }
        self._edits: dict[str, Edits] = {}
        self._kept = Kept(project)

    def find(
        self,
        changes: Sequence[LandedChange],
        jobs: int,
        progress: Progress | None,
        enough: float = math.inf,
    ) -> list[Task | Drop]:
        """In the order of the changes, until there are `enough` tasks."""
        self._list_files(changes)
        found: list[Task | Drop] = []
        with self._project.workers(jobs) as pool:
            results = pool.map(self._examine, changes if enough > 0 else [])
            while enough > 0 and (result := next(results, None)):
                found.append(result)
                enough -= isinstance(result, Task)
                if isinstance(result, Drop) and result.reason in NOT_KEPT:
                    self._refuse_if_nothing_runs(found, _MOST_FAILURES_AT_START)
                if progress:
                    progress(len(found), len(changes))
        self._refuse_if_nothing_runs(found, 1)
        return found

    def checks_of(self, task: Task) -> Iterator[Check]:
        """Its own, then that of all other tests, which is slow to make and so waits for need."""
        edits, log, own = self.edits_of(task.commit), self._log(task.commit), task.check
        # A file that cannot load without the change fails its older tests too. Those may be flaky.
        new = edits.new_among(own.wanted) or set(own.wanted)
        yield own._replace(wanted=sorted(new), kept=sorted({*own.kept, *own.wanted} - new))
        others = self._kept.result(
            f"{task.commit} others", lambda: other_check(self._project, edits, task.check, log)
        )
        if others:
            yield Check(*others)

    def edits_of(self, commit: str) -> Edits:
        if commit not in self._edits:
            self._list_files([self.changes[self._number[commit]]])
        return self._edits[commit]

    def _list_files(self, changes: Sequence[LandedChange]) -> None:
        """Of these and of the later ones that may be their traps, with one git process."""
        numbers = [self._number[change.oid] for change in changes]
        near = self.changes[
            max(0, min(numbers, default=0) - _MOST_SEARCHED) : max(numbers, default=-1) + 1
        ]
        bases = {c.oid: c.base for c in near if c.base and c.oid not in self._edits}
        trees, roles = self._project.trees, self._project.roles
        listed = trees.edits(list(bases.items()))
        roles.kinds(edit.path for files in listed.values() for edit in files)
        self._edits |= {oid: Edits(trees, roles, bases[oid], oid, listed[oid]) for oid in bases}

    def _log(self, commit: str) -> Path:
        return self._project.folder / "tasks" / f"{commit}.log"

    def _examine(self, change: LandedChange) -> Task | Drop:
        log = self._log(change.oid)
        try:
            return self._task(change, log)
        except SetupFailed as failure:
            return Drop(change.oid, change.head.subject, "setup_failed", str(failure.log))
        except Dropped as dropped:
            detail = str(log) if dropped.reason in _TOLD_BY_LOG else dropped.detail
            return Drop(change.oid, change.head.subject, dropped.reason, detail)

    def _task(self, change: LandedChange, log: Path) -> Task:
        edits, reworded = self._candidate(change), self._project.settings.prompt_for(change.oid)

        def prompt() -> str:
            """The wording is judged first, which is quicker than running the tests."""
            description, interface = reworded or describe(change, edits), needed_interface(edits)
            if not reworded:
                check_interface(interface, description)
            return write_prompt(description, interface, edits, self._own_check(edits, log).wanted)

        text = self._kept.result(f"{change.oid} prompt {digest(reworded)}", prompt)
        check, traps = self._own_check(edits, log), list(self._traps(change, edits, log))
        return Task(change.oid, edits.base, change.head.subject, text, check, traps)

    def _own_check(self, edits: Edits, log: Path) -> Check:
        def validate() -> Check:
            log.unlink(missing_ok=True)
            return own_check(self._project, edits, log)

        try:
            return Check(*self._kept.result(edits.commit, validate))
        finally:
            if self._kept.has(edits.commit):
                self._kept.result(_HAS_RUN, lambda: True)

    def _candidate(self, change: LandedChange) -> Edits:
        """Raises Dropped for what shows without running a test."""
        settings = self._project.settings
        if settings.excludes(change.oid):
            raise Dropped("excluded")
        if not change.base:
            raise Dropped("no_base")
        edits = self.edits_of(change.oid)
        if not edits.product_paths:
            raise Dropped("no_code")
        if not edits.test_paths:
            raise Dropped("no_tests")
        if all(parse_message(commit.message).is_revert for commit in change.commits):
            raise Dropped("revert")
        if self._is_too_large(edits):
            raise Dropped("too_large")
        return edits

    def _is_too_large(self, edits: Edits) -> bool:
        return (
            len(edits.product_paths) > _MOST_FILES
            or not all(edit.is_text for edit in edits.product)
            or sum(edit.size for edit in edits.product) > self._project.settings.max_lines
        )

    def _traps(self, change: LandedChange, edits: Edits, log: Path) -> Iterator[Trap]:
        taken: set[str] = set()
        for later, is_fix in self._possible_traps(change, edits)[:_MOST_TRIED]:
            found = self._kept.result(
                f"{change.oid} {later.commit} {is_fix}",
                partial(find_trap, self._project, edits, later, log, is_fix=is_fix),
            )
            if found and not taken.issuperset((check := Check(*found[2])).wanted):
                taken.update(check.wanted)
                yield Trap(found[0], found[1], check)

    def _possible_traps(self, change: LandedChange, edits: Edits) -> list[tuple[Edits, bool]]:
        """Later changes with tests that were traced to this one, or that edit its lines.

        Each comes with whether it says that it is a fix. Those that do are first.
        """
        fixes = (fix for commit in change.commits for fix in self._fixes.get(commit.oid, ()))
        traced = {self._number[fix] for fix in fixes if fix in self._number}
        number, found = self._number[change.oid], []
        for place in sorted(
            {*traced, *range(max(0, number - _MOST_SEARCHED), number)}, reverse=True
        ):
            later, is_traced = self.changes[place], place in traced
            if not later.base or not self._project.graph.descends(later.oid, change.oid):
                continue
            theirs = self.edits_of(later.oid)
            is_near = is_traced or theirs.product_paths & edits.product_paths
            if not (theirs.test_paths and is_near) or self._is_too_large(theirs):
                continue
            if is_traced or touches_lines_of(edits, theirs):
                messages = (commit.message for commit in [later.head, *later.commits[:1]])
                found.append((theirs, is_traced or any(map(says_fix, messages))))
        return sorted(found, key=lambda pair: not pair[1])

    def _refuse_if_nothing_runs(self, found: Sequence[Task | Drop], fewest: int) -> None:
        """If no test has ever run, the config is more likely to be wrong than the history."""
        failed = [one for one in found if isinstance(one, Drop) and one.reason in NOT_KEPT]
        if len(failed) >= fewest and not self._kept.has(_HAS_RUN):
            log = Path(failed[0].detail)
            tail = log.read_text(errors="replace").strip().split("\n")[-_LOG_TAIL_LINES:]
            raise BadInput(
                "\n".join([f"{REASONS[failed[0].reason]} on every change that was tried:", *tail]),
                f"correct the command under `replay` in the config; its output is in {log}",
            )
