"""Finding the tasks among a branch's changes. What running their tests showed is kept."""

from __future__ import annotations

import json
import math
import threading
from collections import defaultdict
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NamedTuple

from git_kaizen.agents.usage import digest
from git_kaizen.errors import BadInput
from git_kaizen.fixes.message import says_fix
from git_kaizen.history.cache import Cache
from git_kaizen.history.message import parse_message
from git_kaizen.history.progress import Progress
from git_kaizen.replay import prompts
from git_kaizen.replay.changes import Change, landed_changes
from git_kaizen.replay.edits import Edits
from git_kaizen.replay.interface import needed_interface
from git_kaizen.replay.project import Project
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
# These may be the machine's fault or the config's, so they are tried again each time.
_NOT_KEPT = "setup_failed", "no_report"
_MOST_FAILURES_AT_START = 5
_MOST_FILES = 15
# The later changes that are tried as traps, and how many are searched for them.
_MOST_TRIED, _MOST_SEARCHED = 8, 300
_LOG_TAIL_LINES = 6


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
        self._number = {change.oid: number for number, change in enumerate(self.changes)}
        self._edits: dict[str, Edits] = {}
        self._locks: defaultdict[str, threading.Lock] = defaultdict(threading.Lock)
        self._cache = Cache(project.repo)
        settings, config = project.settings, project.config
        kinds = {name: value for name, value in vars(config).items() if name.endswith("_paths")}
        commands = (
            settings.test,
            settings.setup,
            settings.env,
            list(map(str, settings.paths)),
            settings.test_minutes,
        )
        self._salt = digest([commands, kinds, project.isolation.is_sealed])

    def find(
        self,
        changes: Sequence[Change],
        jobs: int,
        progress: Progress | None,
        enough: float = math.inf,
    ) -> list[Task | Drop]:
        """In the order of the changes, until there are `enough` tasks."""
        self._list_files(changes)
        found: list[Task | Drop] = []
        with workers(self._project, jobs) as pool:
            results = pool.map(self._examine, changes if enough > 0 else [])
            while enough > 0 and (result := next(results, None)):
                found.append(result)
                enough -= isinstance(result, Task)
                if isinstance(result, Drop) and result.reason in _NOT_KEPT:
                    _refuse_if_nothing_runs(found, _MOST_FAILURES_AT_START)
                if progress:
                    progress(len(found), len(changes))
        _refuse_if_nothing_runs(found, 1)
        return found

    def checks_of(self, task: Task) -> Iterator[Check]:
        """Its own, then that of all other tests, which is slow to make and so waits for need."""
        yield task.check
        edits, log = self.edits_of(task.commit), self._log(task.commit)
        with self._locks[task.commit]:
            others = self._kept(
                f"{task.commit} others", lambda: other_check(self._project, edits, task.check, log)
            )
        if others:
            yield Check(*others)

    def edits_of(self, commit: str) -> Edits:
        if commit not in self._edits:
            self._list_files([self.changes[self._number[commit]]])
        return self._edits[commit]

    def _list_files(self, changes: Sequence[Change]) -> None:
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

    def _examine(self, change: Change) -> Task | Drop:
        log = self._log(change.oid)
        try:
            return self._task(change, log)
        except SetupFailed as failure:
            return Drop(change.oid, change.head.subject, "setup_failed", str(failure.log))
        except Dropped as dropped:
            detail = str(log) if dropped.reason == "no_report" else dropped.detail
            return Drop(change.oid, change.head.subject, dropped.reason, detail)

    def _task(self, change: Change, log: Path) -> Task:
        project = self._project
        edits, reworded = self._candidate(change), project.settings.prompt_for(change.oid)

        description, interface = (
            reworded or prompts.describe(change, edits),
            needed_interface(edits),
        )
        if not reworded:
            prompts.check_interface(interface, description)

        def validate() -> Check:
            log.unlink(missing_ok=True)
            return own_check(project, edits, log)

        check = Check(*self._kept(change.oid, validate))
        prompt = prompts.write_prompt(description, interface, edits, check.wanted)
        traps = list(self._traps(change, edits, log))
        return Task(change.oid, edits.base, change.head.subject, prompt, check, traps)

    def _candidate(self, change: Change) -> Edits:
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

    def _traps(self, change: Change, edits: Edits, log: Path) -> Iterator[Trap]:
        taken: set[str] = set()
        for later, is_fix in self._possible_traps(change, edits)[:_MOST_TRIED]:
            found = self._kept(
                f"{change.oid} {later.commit} {is_fix}",
                lambda: find_trap(self._project, edits, later, log, is_fix=is_fix),  # noqa: B023
            )
            if found and not taken.issuperset((check := Check(*found[2])).wanted):
                taken.update(check.wanted)
                yield Trap(found[0], found[1], check)

    def _possible_traps(self, change: Change, edits: Edits) -> list[tuple[Edits, bool]]:
        """Later changes with tests that were traced to this one, or that edit its lines.

        Each comes with whether it says that it is a fix. Those that do are first.
        """
        traced = {fix for commit in change.commits for fix in self._fixes.get(commit.oid, ())}
        number, found = self._number[change.oid], []
        for later in reversed(self.changes[max(0, number - _MOST_SEARCHED) : number]):
            if not later.base or not self._project.graph.descends(later.oid, change.oid):
                continue
            theirs = self.edits_of(later.oid)
            is_traced = any(commit.oid in traced for commit in [later.head, *later.commits])
            is_near = is_traced or theirs.product_paths & edits.product_paths
            if not (theirs.test_paths and is_near) or self._is_too_large(theirs):
                continue
            if is_traced or touches_lines_of(edits, theirs):
                messages = (commit.message for commit in [later.head, *later.commits[:1]])
                found.append((theirs, is_traced or any(map(says_fix, messages))))
        return sorted(found, key=lambda pair: not pair[1])

    def _kept(self, name: str, compute: Callable[[], Any]) -> Any:
        """The result as JSON would give it back. A drop is kept too, and raised again."""
        key = f"{name} {self._salt}"
        stored = self._cache.get("replay", [key]).get(key)
        if stored is None:
            try:
                stored = json.dumps({"value": compute()}).encode()
            except Dropped as dropped:
                if dropped.reason in _NOT_KEPT:
                    raise
                stored = json.dumps({"dropped": [dropped.reason, dropped.detail]}).encode()
            self._cache.put("replay", [(key, stored)])
        if "dropped" in (found := json.loads(stored)):
            raise Dropped(*found["dropped"])
        return found["value"]


@contextmanager
def workers(project: Project, jobs: int) -> Iterator[ThreadPoolExecutor]:
    """After an error or Ctrl-C, the commands that still run are ended."""
    pool = ThreadPoolExecutor(jobs)
    try:
        yield pool
    except BaseException:
        project.isolation.cancelled.set()
        raise
    finally:
        pool.shutdown(cancel_futures=True)


def _refuse_if_nothing_runs(found: Sequence[Task | Drop], fewest: int) -> None:
    """If no test has run yet, the config is more likely to be wrong than the history."""
    reasons = list(REASONS)
    tried = [
        one
        for one in found
        if isinstance(one, Task) or reasons.index(one.reason) >= reasons.index(_NOT_KEPT[0])
    ]
    failed = [one for one in tried if isinstance(one, Drop) and one.reason in _NOT_KEPT]
    if len(failed) == len(tried) >= fewest:
        log = Path(failed[0].detail)
        tail = log.read_text(errors="replace").strip().split("\n")[-_LOG_TAIL_LINES:]
        raise BadInput(
            "\n".join([f"{REASONS[failed[0].reason]} on every change that was tried:", *tail]),
            f"correct the command under `replay` in the config; its output is in {log}",
        )
