"""Running a program as one session."""

from __future__ import annotations

import math
import os
import signal
import subprocess
import time
import uuid
from collections.abc import Mapping, Sequence
from functools import cache
from typing import Any, NamedTuple

from git_kaizen.agents.usage import Usage
from git_kaizen.capture.catch_up import catch_up, missed_commits
from git_kaizen.capture.continuation import Continuation, continuation, note_latest_session
from git_kaizen.capture.identity import (
    OUTER_SESSION,
    OWN_VARIABLES,
    Identity,
    identify,
    with_copies,
)
from git_kaizen.capture.other_tools import Snapshot
from git_kaizen.capture.relay import output_pipes, relay_output
from git_kaizen.capture.shims import renew_shims
from git_kaizen.capture.watch import Watch, Watched
from git_kaizen.errors import BadInput, KaizenError
from git_kaizen.executions.recording import record_execution
from git_kaizen.git.repository import Repository
from git_kaizen.store import staging
from git_kaizen.store.append import append, delay_warnings, flush
from git_kaizen.store.placement import newest_commit
from git_kaizen.store.read import read_records
from git_kaizen.usage.command import asks_for_json
from git_kaizen.usage.output import OutputReader
from git_kaizen.usage.records import known_sessions, usage_record

_FROM_KEYBOARD = (signal.SIGINT, signal.SIGQUIT)
_FORWARDED = (*_FROM_KEYBOARD, signal.SIGTERM, signal.SIGHUP, signal.SIGUSR1, signal.SIGUSR2)


class NotRunnable(BadInput):
    exit_code = 126


class NotFound(BadInput):
    exit_code = 127


class CommandOutcome(NamedTuple):
    """`status` is as a shell gives it: 128 more than the signal, if one ended the command."""

    status: int
    interrupted: bool
    warnings: list[str]


def new_session_id() -> str:
    """KAIZEN_SESSION if the caller chose it. A run inside a run is a session of its own."""
    given = os.environ.get("KAIZEN_SESSION", "").strip()
    return given if given not in ("", os.environ.get("KAIZEN_RUN")) else str(uuid.uuid4())


def session_variables(
    agent: str, session_id: str, model: str | None, labels: Mapping[str, str]
) -> dict[str, str]:
    return {
        "KAIZEN_AGENT": agent,
        "KAIZEN_SESSION": session_id,
        "KAIZEN_RUN": session_id,
        "KAIZEN_MODEL": model or "",
        "KAIZEN_LABELS": ",".join(f"{key}={value}" for key, value in labels.items()),
    }


def continued_session(repo: Repository, command: Sequence[str]) -> Continuation | None:
    known = cache(lambda: known_sessions(read_records(repo)))
    return continuation(repo, command, lambda word: word in known())


def run_session(
    repo: Repository,
    command: Sequence[str],
    variables: dict[str, str],
    continued: Continuation | None,
    *,
    hooks_fire: bool,
) -> CommandOutcome:
    """A failure to record the session does not change the command's exit status."""
    session_id = variables["KAIZEN_SESSION"]
    is_fresh = session_id != os.environ.get("KAIZEN_SESSION", "").strip()
    earlier = set() if is_fresh else _executions(repo, session_id)
    renew_shims(repo)
    watch = Watch(repo, "run", session_id, os.getpid())
    watch.start(commits_for=math.inf, outer=os.environ.get("KAIZEN_RUN", ""))
    before = Snapshot(repo)
    output, outer = OutputReader(command), _outer_session(repo)
    started = time.monotonic()
    try:
        code = _wait_for(command, os.environ | with_copies(repo, variables | outer), output)
    finally:
        seen = watch.stop()
    status = code if code >= 0 else 128 - code
    result = {
        "success": status == 0,
        "execution_time_s": round(time.monotonic() - started, 3),
        "metadata": {"exit_status": status},
    }
    warnings = []
    try:
        # Not the whole environment: the tool that started `run` is not the one that it ran.
        who = identify(repo, variables)
        if who:
            warnings += _claim_unhooked(repo, who, before, seen, hooks_fire)
        if usage := _usage_records(repo, output.finish(), session_id, continued):
            warnings += delay_warnings(append(repo, usage, newest_commit(repo, session_id)))
        staging.release(repo, session_id)
        if who and _executions(repo, session_id) <= earlier:
            given = {k: v for k, v in who.fields().items() if v and k != "agent_given"}
            warnings += record_execution(repo, _tool_and_model(usage) | given | result).warnings
        else:
            flush(repo)
    except (KaizenError, OSError) as error:
        warnings.append(f"the session's end is not in the notes: {error}")
    return CommandOutcome(status, code == -signal.SIGINT, output.warnings + warnings)


def _usage_records(
    repo: Repository, found: list[Usage], session_id: str, continued: Continuation | None
) -> list[dict[str, Any]]:
    parent = continued.session_id if continued and continued.may_fork else None
    records = []
    for usage in found:
        forked_from = None if usage.session_id == parent else parent
        records.append(usage_record(usage, session_id, forked_from=forked_from))
        if usage.session_id:
            note_latest_session(repo, usage.session_id)
    return records


def _tool_and_model(usage: list[dict[str, Any]]) -> dict[str, str]:
    """What the usage says of the session, if its records agree."""
    named = {key: {record[key] for record in usage if key in record} for key in ("flavor", "model")}
    return {key: values.pop() for key, values in named.items() if len(values) == 1}


def _outer_session(repo: Repository) -> dict[str, str]:
    """If an agent started this run, its session's cost must not be taken for the run's."""
    outer = identify(repo, {k: v for k, v in os.environ.items() if k not in OWN_VARIABLES})
    return {OUTER_SESSION: outer.session_id} if outer and outer.session_id else {}


def _claim_unhooked(
    repo: Repository, who: Identity, before: Snapshot, seen: Watched, hooks_fire: bool
) -> list[str]:
    """Credit the session with the commits that ran no hook. Returns the warnings."""
    missed = missed_commits(repo, before.moves_since(), seen.hooked if hooks_fire else (), before)
    if missed and seen.had_rival:
        return [
            f"{len(missed)} commit(s) ran no hook and are credited to nobody, because another "
            "`run` was using this worktree; give each session a worktree of its own"
        ]
    catch_up(repo, missed, who)
    if missed and not hooks_fire:
        return [
            "no hook of ours fires here, so every commit made in this worktree during the run "
            "counts as the session's; `git kaizen doctor` says why"
        ]
    return []


def _executions(repo: Repository, session_id: str) -> set[str]:
    stored = read_records(repo).stored
    return {r.id for r in stored if r.kind == "execution" and r.text("session_id") == session_id}


def _wait_for(command: Sequence[str], env: dict[str, str], output: OutputReader) -> int:
    """The handlers stay in place, so that a second Ctrl-C does not cost the record."""
    child: subprocess.Popen[bytes] | None = None
    early: list[int] = []

    def forward(number: int, _frame: object) -> None:
        if child is None:
            early.append(number)
        elif not (number in _FROM_KEYBOARD and _in_foreground()):
            child.send_signal(number)

    for number in _FORWARDED:
        if signal.getsignal(number) != signal.SIG_IGN:
            signal.signal(number, forward)
    stdout, stderr = output_pipes(also_on_terminal=asks_for_json(command))
    try:
        child = subprocess.Popen(command, env=env, close_fds=False, stdout=stdout, stderr=stderr)
    except OSError as error:
        kind = NotFound if isinstance(error, FileNotFoundError) else NotRunnable
        raise kind(
            f"cannot run {command[0]!r}: {error.strerror}", hint="name a program after `--`"
        ) from None
    for missed in early:
        child.send_signal(missed)
    try:
        relay_output(child, output.feed)
    except BrokenPipeError:
        # Its write to our pipe worked, where the bare command's would have failed.
        return child.wait() or -signal.SIGPIPE
    except OSError as error:
        output.warnings.append(f"cannot pass the command's output on: {error.strerror}")
        code = child.wait()
        return 1 if code in (0, -signal.SIGPIPE) else code
    return child.wait()


def _in_foreground() -> bool:
    """If so, the terminal has sent the key's signal to the command too."""
    try:
        with open("/dev/tty", "rb", buffering=0) as terminal:
            return os.tcgetpgrp(terminal.fileno()) == os.getpgrp()
    except OSError:
        return False
