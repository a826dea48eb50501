"""Records that wait for their session's next commit. On the commit path.

A staged file holds one record line. Its name is the session's digest, then the object that gets
the record if no commit comes.
"""

from __future__ import annotations

import os

from git_kaizen.git.hashes import file_name
from git_kaizen.store import spool

TYPE_CHECKING = False
if TYPE_CHECKING:
    from git_kaizen.git.repository import Repository


def stage(repo: Repository, session_id: str, line: bytes, fallback: str) -> None:
    """Keep a record. Once this returns, every reader sees it."""
    name = f"{_prefix(session_id)}{fallback}.{os.urandom(6).hex()}.jsonl"
    spool.write_file(repo, _folder(repo), name, line + b"\n", "stage")


def entries(repo: Repository, session_id: str | None = None) -> list[spool.SpoolEntry]:
    """What one session, or every session, has staged. Read this before the spool."""
    prefix = "" if session_id is None else _prefix(session_id)
    staged = []
    for path, data in spool.read_files(_folder(repo), prefix):
        fallback = spool.checked_target(repo, os.path.basename(path).split(".")[1])
        staged.append(spool.SpoolEntry(path, fallback, data.splitlines()))
    return staged


def release(repo: Repository, session_id: str | None = None, target: str | None = None) -> None:
    """Move one session's staged records, or all, into the spool.

    They go on `target`, else on the object that was chosen when staging. The caller flushes.
    """
    for entry in entries(repo, session_id):
        spool.put(repo, target or entry.target, entry.lines)
        try:
            os.unlink(entry.path)
        except FileNotFoundError:
            continue  # Released twice, which is harmless: readers count an id once.


def _folder(repo: Repository) -> str:
    return os.path.join(repo.state_dir, "staged")


def _prefix(session_id: str) -> str:
    return file_name(session_id) + "."
