"""Closing a session: storing one execution."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from git_kaizen.errors import BadInput
from git_kaizen.git.objects import object_id
from git_kaizen.git.repository import Repository
from git_kaizen.interop import views
from git_kaizen.interop.checks import Invalid, check_execution
from git_kaizen.interop.secrets import find_secrets, secret_warning
from git_kaizen.records import new_record, timestamp
from git_kaizen.store import staging
from git_kaizen.store.append import NOTES_REF
from git_kaizen.store.executions import Execution, as_record, spell
from git_kaizen.store.read import collect

_COMMITS_SEARCHED = 200


@dataclass(frozen=True)
class Recorded:
    """`id` is what a retraction names."""

    id: str
    warnings: list[str]


def record_execution(
    repo: Repository,
    fields: Mapping[str, Any],
    *,
    commit: str | None = None,
    stage: bool = False,
    place: str = "",
) -> Recorded:
    """Check and store ADR-004's fields, dated now unless they say, and refresh the files.

    The record claims the revision `commit`. Without one it goes on its session's newest commit,
    else on HEAD. `place` says where the fields were read, for errors.
    """
    given = {"timestamp": timestamp(), **fields}
    try:
        moment, line = check_execution(given)
    except Invalid as error:
        cause = f"{place}: {error}" if place else str(error)
        raise BadInput(cause, hint="nothing was stored; correct the field and repeat") from None
    session = given.get("session_id")
    session = session if isinstance(session, str) else ""
    if stage and commit is not None:
        raise BadInput("a staged record cannot claim a commit", "drop --stage or --commit")
    if stage and not session:
        raise BadInput(
            "a staged record needs a session id", hint="give --session-id, or set KAIZEN_SESSION"
        )
    claim = {} if commit is None else {"commit": repo.commit(commit)}
    record = as_record(Execution(moment, line, new_record("execution")["id"], given), **claim)
    target = claim.get("commit") or _newest_commit(repo, session)
    warnings = [secret_warning("the record", what) for what in find_secrets([line]).values()]
    if stage:
        staging.stage(repo, session, spell(record), target)
        return Recorded(record["id"], warnings + views.refresh(repo))
    return Recorded(record["id"], warnings + views.store_records(repo, [record], target))


def _newest_commit(repo: Repository, session: str) -> str:
    """The session's, if it is among the latest commits of the local branches; else HEAD."""
    if session:
        notes = ("--no-notes", f"--notes={NOTES_REF}", "--format=%H%n%N", "--no-show-signature")
        latest = (f"--max-count={_COMMITS_SEARCHED}", "--ignore-missing", "HEAD", "--branches")
        mark = b'"session_id":' + spell(session)
        for entry in repo.attempt("log", "-z", *notes, *latest, "--").output.split(b"\0"):
            oid, *lines = entry.split(b"\n")
            records = collect([("", [line for line in lines if mark in line])])
            claims = (r.claims_authorship and r.text("session_id") == session for r in records)
            if any(claims) and (commit := repo.find_commit(oid.decode(errors="replace"))):
                return commit
    return repo.find_commit("HEAD") or object_id(repo, b"tree", b"")
