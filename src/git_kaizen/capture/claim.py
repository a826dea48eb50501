"""Recording that a session made a commit. On the commit path."""

from __future__ import annotations

from git_kaizen.capture import hook_state
from git_kaizen.records import encode_texts, new_record
from git_kaizen.store import spool, staging
from git_kaizen.store.append import try_flush

TYPE_CHECKING = False
if TYPE_CHECKING:
    from git_kaizen.capture.identity import Identity
    from git_kaizen.errors import KaizenError
    from git_kaizen.git.repository import Repository

# How long a hook waits for another writer before it leaves its records in the spool.
LOCK_WAIT_SECONDS = 2.0


def claim_commit(repo: Repository, commit: str, who: Identity) -> KaizenError | None:
    """The result says why the record still waits in the spool, if it does."""
    record = new_record("commit", commit=commit, **who.fields())
    # A hook manager may call the hook once more for the same commit.
    claim = [commit, *encode_texts(who.session_id or "").split()]
    if hook_state.read(repo, hook_state.RECORDED) == claim:
        return None
    spool.put(repo, commit, [encode_texts(record).encode()])
    hook_state.write(repo, hook_state.RECORDED, claim)
    if who.session_id:
        staging.release(repo, who.session_id, commit)
    return try_flush(repo, LOCK_WAIT_SECONDS)
