"""What an agent's own hooks report: sessions, denials, and the commits that git's hooks miss."""

from __future__ import annotations

import json
import time
from contextlib import suppress
from pathlib import Path
from typing import Any

from git_kaizen.agents.known import HOOK_SETTINGS
from git_kaizen.capture import briefs, hook_state
from git_kaizen.capture.catch_up import catch_up, missed_commits
from git_kaizen.capture.continuation import note_latest_session, parent_of_fork
from git_kaizen.capture.identity import (
    OWN_VARIABLES,
    Identity,
    environment,
    identify,
    saved_labels,
    session_file,
)
from git_kaizen.capture.payloads import Payload, parse_payload
from git_kaizen.capture.watch import Watch
from git_kaizen.git.reflog import count_moves
from git_kaizen.git.repository import Repository
from git_kaizen.records import encode, new_record
from git_kaizen.store import spool, staging
from git_kaizen.store.append import flush
from git_kaizen.store.lock import Lock
from git_kaizen.store.placement import newest_commit
from git_kaizen.text import DAY

# Well inside the three seconds that the agent allows. After it, records wait in the spool.
_LOCK_WAIT_SECONDS = 0.5
# A shell command that was cancelled reports no end, so its commits are expected for this long.
_SHELL_SECONDS = 300
_FORGET_AFTER = 30 * DAY


# No dataclass: its import would be a tenth of the hook's time.
class _SessionState:
    """What earlier calls have reported, so that a repeated call counts once."""

    def __init__(self, saved: dict[str, Any]) -> None:
        self.phase: str | None = saved.get("phase")
        self.started: float = saved.get("started", 0.0)
        self.duration_s: float = saved.get("duration_s", 0.0)
        self.watched: bool = saved.get("watched", False)
        self.denials: list[str] = saved.get("denials", [])
        # The length of HEAD's reflog at the last call, and whether that call announced a command.
        self.moves: int = saved.get("moves", 0)
        self.in_shell: bool = saved.get("in_shell", False)


def handle(repo: Repository, installed_for: str, event: str, data: bytes) -> None:
    payload = parse_payload(data, installed_for)
    who = payload and _identity(repo, payload)
    if not (payload and who and who.session_id):
        return
    path = Path(session_file(repo, who.session_id, "json"))
    spool.make_folder(repo, str(path.parent))
    if payload.model:
        model = payload.model.encode(errors="replace")
        spool.write_atomically(session_file(repo, who.session_id, "model"), model)
    parent = parent_of_fork(repo) if payload.is_fork and event == "start" else None
    tools_own = payload.session_id or who.session_id
    note_latest_session(repo, tools_own)
    if event == "model" or (event == "tool-failure" and not payload.is_denial):
        return
    quote = briefs.brief_settings(repo).get(payload.flavor) if event == "start" else None
    brief = quote and briefs.saved_brief(repo, who.persona or payload.flavor, quote)
    # Such a session still has the brief in its context, or is still without it.
    continues = payload.is_resumed or payload.is_fork
    with Lock(repo, 2, "sessions"):
        session = _load(path)
        if event == "start" and session.phase is None:
            if continues:
                _keep_arm(repo, who, parent or tools_own)
            elif brief:
                _join_trial(repo, who, who.session_id)
            _save_arm(repo, who, {who.session_id, tools_own})
        if event.endswith("-shell"):
            _follow_shell(repo, event, payload, who, session)
        elif records := _records(event, payload, who, session, installed_for):
            if parent and parent != tools_own == who.session_id:
                records[0]["forked_from"] = parent
            spool.put(repo, newest_commit(repo, who.session_id), map(encode, records))
        session.moves, session.in_shell = count_moves(repo), event == "before-shell"
        spool.write_atomically(str(path), json.dumps(vars(session)).encode())
    is_owed = not continues and who.labels.get(briefs.LABEL) != briefs.WITHHELD
    # A tool that runs another's hooks too would get the brief twice, or in the wrong form.
    if brief and is_owed and payload.flavor == installed_for:
        print(json.dumps(HOOK_SETTINGS[installed_for].context(brief, payload.fields)), flush=True)
    if event == "end":
        staging.release(repo, who.session_id)
        _forget_old(path.parent)
    if quote:
        with suppress(OSError):
            briefs.refresh_in_background(repo)
    flush(repo, _LOCK_WAIT_SECONDS)


def _join_trial(repo: Repository, who: Identity, session_id: str) -> None:
    if briefs.LABEL not in who.labels and briefs.trial_is_open(repo):
        who.labels |= briefs.TRIAL_ARMS[briefs.arm_of_session(session_id)]


def _keep_arm(repo: Repository, who: Identity, earlier_session: str) -> None:
    who.labels = saved_labels(repo, earlier_session) | who.labels


def _save_arm(repo: Repository, who: Identity, session_ids: set[str]) -> None:
    """For the session's later records, and for a session that continues it."""
    if arm := who.labels.get(briefs.LABEL):
        for session_id in session_ids:
            label = f"{briefs.LABEL}={arm}".encode(errors="replace")
            spool.write_atomically(session_file(repo, session_id, "labels"), label)


def _identity(repo: Repository, payload: Payload) -> Identity | None:
    """KAIZEN_* wins, as it does for commits; other variables may be an outer agent's."""
    reported = {"KAIZEN_SESSION": payload.session_id or "", "KAIZEN_MODEL": payload.model or ""}
    own = {
        name: value for name, value in environment(repo).items() if name in OWN_VARIABLES and value
    }
    if who := identify(repo, reported | own):
        who.flavor = payload.flavor
    return who


def _records(
    event: str, payload: Payload, who: Identity, session: _SessionState, installed_for: str
) -> list[dict[str, Any]]:
    records = []
    if event in ("start", "end") and event != session.phase:
        duration = None
        if event == "start":
            session.started = time.time()
        elif payload.duration_s is not None or session.phase:
            elapsed = max(0.0, time.time() - session.started)
            duration = session.duration_s = round(
                session.duration_s + elapsed if payload.duration_s is None else payload.duration_s,
                3,
            )
        session.phase = event
        records.append(new_record("session", phase=event, duration_s=duration, **who.fields()))
    types = []
    is_denial = event in ("denial", "tool-failure")
    own_hooks = HOOK_SETTINGS.get(installed_for) if installed_for == payload.flavor else None
    sees_denials = own_hooks and own_hooks.reports_denials
    if (is_denial or sees_denials) and not session.watched:
        session.watched = True
        types.append("watch")
    if is_denial and payload.call not in session.denials:
        session.denials.append(payload.call)
        types.append("denial")
    return records + [new_record("event", type=t, session_id=who.session_id) for t in types]


def _follow_shell(
    repo: Repository, event: str, payload: Payload, who: Identity, session: _SessionState
) -> None:
    """The commits of an agent that switches git's hooks off are read from the reflog."""
    watch = Watch(repo, "shell", who.session_id or "")
    if event == "before-shell":
        hook_state.write(repo, hook_state.SHELL, [payload.flavor, who.session_id or ""])
        watch.start(commits_for=_SHELL_SECONDS if payload.commits else 0)
        return
    hook_state.take(repo, hook_state.SHELL)
    moves = count_moves(repo) - session.moves
    # Unannounced, the moves may be a person's: take only as many as the command names.
    count = moves if session.in_shell else min(moves, payload.commits)
    seen = watch.stop()
    if not seen.had_rival:
        catch_up(repo, missed_commits(repo, count, seen.hooked), who)


def _load(path: Path) -> _SessionState:
    try:
        return _SessionState(dict(json.loads(path.read_bytes())))
    except (OSError, ValueError, TypeError):
        return _SessionState({})


def _forget_old(folder: Path) -> None:
    for path in folder.iterdir():
        with suppress(OSError):
            if path.stat().st_mtime < time.time() - _FORGET_AFTER:
                path.unlink()
