"""Everything that can keep a record from being made, stored or shared, each with its cure."""

from __future__ import annotations

import os
import subprocess
import time
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from git_kaizen.capture.hook import PROBE_ANSWER
from git_kaizen.capture.shims import shim_folder
from git_kaizen.errors import BadInput, KaizenError
from git_kaizen.git.commits import shallow_commits
from git_kaizen.git.repository import Repository
from git_kaizen.install import agent_settings
from git_kaizen.install.hooks import SWITCHED_OFF, Hooks, Route
from git_kaizen.install.shims import outdated_shims, shim_call
from git_kaizen.store import spool
from git_kaizen.store.append import break_stale_lock, flush
from git_kaizen.store.notes import NOTES_REF
from git_kaizen.store.read import read_records
from git_kaizen.sync import checkup
from git_kaizen.sync.checkup import Problem

_FIX = "run `git kaizen doctor --fix`"
_PROBE_SECONDS = 20
# A lock that is younger gets this long to go away.
_LOCK_WAIT_SECONDS = 1.0


def examine(repo: Repository) -> list[Problem]:
    """A check that cannot run is a finding, and the others still run."""
    findings: list[Problem] = []
    for check in (_hooks, _agents, _locks, _spool, _history, _notes, checkup.problems):
        try:
            findings += check(repo)
        except KaizenError as error:
            name = "config" if isinstance(error, BadInput) else "git"
            findings.append(Problem(name, str(error), error.hint))
    return findings


def repair(repo: Repository) -> tuple[list[Problem], list[Problem]]:
    """Apply the safe cures. Returns the problems that are gone, and those that are left."""
    before = examine(repo)
    failures = []
    for finding in before:
        try:
            if finding.fix:
                finding.fix()
        except (KaizenError, OSError) as error:
            hint = getattr(error, "hint", "check the permissions of the git directory")
            failures.append(Problem(finding.name, f"the cure failed: {error}", hint))
    left = examine(repo) + failures
    causes = {finding.cause for finding in left}
    return [finding for finding in before if finding.fix and finding.cause not in causes], left


def _hooks(repo: Repository) -> Iterator[Problem]:
    if not shim_folder(repo).is_dir():
        yield Problem("hooks", "the hooks are not installed", "run `git kaizen init`")
        return
    hooks = Hooks(repo)
    if hooks.are_switched_off():
        cure = "unset it; `git config --show-origin core.hooksPath` tells where it is set"
        yield Problem("hooks", SWITCHED_OFF, cure)
    if outdated_shims(repo):
        cause = "the hooks were written for another installation, or before the config changed"
        yield Problem("outdated", cause, _FIX, hooks.install)
    for route in hooks.plan():
        if route.via == "missing":
            cause = f"git does not reach our {route.hook} hook: core.hooksPath leads elsewhere"
            cure = f"add at the top of {route.path}: {route.line}"
            yield Problem("hooks", cause, cure)
        elif fault := hooks.obstacle(route) or _probe(repo, route):
            cause = f"the {route.hook} hook would not fire: {fault}"
            if route.via == "line":
                yield Problem("hooks", cause, hooks.manager_cure())
            else:
                yield Problem("hooks", cause, _FIX, hooks.install)
    # A fault of this worktree is most likely the others' too, and has been reported above.
    for path in hooks.unrecorded_worktrees() if hooks.records_commits() else ():
        cause = f"commits in the worktree {path} get no record: git does not reach our hooks there"
        yield Problem("worktree", cause, f"in that worktree, {hooks.manager_cure()}")


def _probe(repo: Repository, route: Route) -> str | None:
    """Run the hook as git would. With KAIZEN_PROBE it records nothing and skips other hooks."""
    command = [str(route.path)] if route.via == "file" else ["sh", "-c", shim_call(route.hook)]
    try:
        done = subprocess.run(
            command,
            cwd=repo.work_tree or repo.git_dir,
            env={**os.environ, "KAIZEN_PROBE": "1"},
            stdin=subprocess.DEVNULL,
            capture_output=True,
            timeout=_PROBE_SECONDS,
        )
    except (OSError, subprocess.TimeoutExpired) as error:
        return str(error)
    return None if PROBE_ANSWER.encode() in done.stdout else "it does not reach git kaizen"


def _agents(repo: Repository) -> Iterator[Problem]:
    for applied in agent_settings.applied_edits(repo):
        path = applied.file(repo)
        if not path.parents[applied.new_folders].exists():
            continue  # Its worktree is gone.
        edit = agent_settings.plan_edit(repo, applied.agent, path)
        if edit.after != edit.before:
            cure = f"run `git kaizen init --agent {edit.agent}`"
            yield Problem("agent", f"{path} has lost our hooks", cure)


def _locks(repo: Repository) -> Iterator[Problem]:
    common = Path(repo.common_dir)
    for lock in [*common.glob(f"{NOTES_REF}.lock"), *common.glob("refs/kaizen/**/*.lock")]:
        if _is_stale(lock):
            ref = str(lock.relative_to(common).with_suffix(""))
            unlock = partial(break_stale_lock, repo, ref, wait=True)
            yield Problem("lock", f"a stale lock: {lock}", _FIX, unlock)
    for lock in (common / "reftable" / "tables.list.lock", common / "packed-refs.lock"):
        if _is_stale(lock):
            cure = "if no git command is running, delete it"
            yield Problem("lock", f"a lock on all refs: {lock}", cure)


def _is_stale(lock: Path) -> bool:
    try:
        time.sleep(
            min(_LOCK_WAIT_SECONDS, max(0, lock.stat().st_mtime + _LOCK_WAIT_SECONDS - time.time()))
        )
    except FileNotFoundError:
        return False
    return lock.exists()


def _spool(repo: Repository) -> Iterator[Problem]:
    if waiting := sum(len(entry.lines) for entry in spool.entries(repo)):
        cause = f"{waiting} record(s) wait in the spool, where only this clone reads them"
        yield Problem("spool", cause, _FIX, partial(flush, repo))
    for folder in (repo.state_dir, spool.folder(repo), os.path.join(repo.common_dir, "objects")):
        if os.path.exists(folder) and not os.access(folder, os.W_OK):
            yield Problem("permissions", f"{folder} is read-only", "make it writable")


def _history(repo: Repository) -> Iterator[Problem]:
    if shallow_commits(repo):
        cause = "the history is shallow, so older commits and their undos are unseen"
        yield Problem("shallow", cause, "run `git fetch --unshallow`")
    if (
        repo.work_tree
        and repo.attempt("config", "--bool", "core.logAllRefUpdates").output == b"false\n"
    ):
        cause = "reflogs are off, so the hooks cannot tell an amend or a reset from new work"
        yield Problem("reflog", cause, "run `git config core.logAllRefUpdates true`")


def _notes(repo: Repository) -> Iterator[Problem]:
    for warning in read_records(repo).warnings:
        yield Problem("notes", warning, "", wrong=False)
