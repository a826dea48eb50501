"""Store one execution, as a session does when it closes."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from git_kaizen.errors import BadInput
from git_kaizen.executions import files
from git_kaizen.executions.checks import InvalidFields, check_execution
from git_kaizen.git.repository import Repository
from git_kaizen.ledgers.secrets import find_secrets, secret_warning
from git_kaizen.records import encode, new_record, timestamp
from git_kaizen.store import staging
from git_kaizen.store.executions import Execution, as_record
from git_kaizen.store.placement import newest_commit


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
    given = dict(fields)
    if given.get("timestamp") is None:
        given["timestamp"] = timestamp()
    try:
        moment, line = check_execution(given)
    except InvalidFields as error:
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
    target = claim.get("commit") or newest_commit(repo, session or None)
    warnings = [secret_warning("the record", what) for what in find_secrets([line]).values()]
    if stage:
        staging.stage(repo, session, encode(record), target)
        return Recorded(record["id"], warnings + files.refresh(repo))
    return Recorded(record["id"], warnings + files.store_records(repo, [record], target))
