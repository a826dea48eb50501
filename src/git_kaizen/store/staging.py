"""Records that wait for their session's next commit. On the commit path.

A staged file holds one record line. Its name is the session's digest, then the object that gets
the record if no commit comes.
"""

from __future__ import annotations

import os

from git_kaizen.errors import KaizenError
from git_kaizen.git.hashes import file_name
from git_kaizen.store import spool

TYPE_CHECKING = False
if TYPE_CHECKING:
    from git_kaizen.git.repository import Repository


def stage(repo: Repository, session_id: str, line: bytes, fallback: str) -> None:
    """Keep a record. Once this returns, every reader sees it."""
    name = f"{_prefix(session_id)}{fallback}.{os.urandom(6).hex()}.jsonl"
    try:
        spool.make_folder(repo, _folder(repo))
        spool.write_atomically(os.path.join(_folder(repo), name), line + b"\n")
    except OSError as error:
        raise KaizenError(
            f"cannot stage the record in {_folder(repo)}: {error.strerror}",
            hint="free some disk space or make the git directory writable, then repeat",
        ) from None


def entries(repo: Repository, session_id: str | None = None) -> list[spool.SpoolEntry]:
    """What one session, or every session, has staged. Read this before the spool."""
    try:
        names = sorted(os.listdir(_folder(repo)))
    except (FileNotFoundError, NotADirectoryError):
        return []
    prefix = "" if session_id is None else _prefix(session_id)
    staged = []
    for name in names:
        if name.startswith(prefix) and name.endswith(".jsonl"):
            path = os.path.join(_folder(repo), name)
            try:
                with open(path, "rb") as file:
                    lines = file.read().splitlines()
            except FileNotFoundError:
                continue  # Another process has just released it.
            fallback = name.split(".")[1]
            is_id = len(fallback) == repo.id_length and not fallback.strip("0123456789abcdef")
            staged.append(spool.SpoolEntry(path, fallback if is_id else spool.UNATTACHED, lines))
    return staged


def release(repo: Repository, session_id: str | None = None, target: str | None = None) -> int:
    """Move one session's staged records, or all, into the spool, and count them.

    They go on `target`, else on the object that was chosen when staging. The caller flushes.
    """
    staged = entries(repo, session_id)
    for entry in staged:
        spool.put(repo, target or entry.target, entry.lines)
        try:
            os.unlink(entry.path)
        except FileNotFoundError:
            continue  # Released twice, which is harmless: readers count an id once.
    return len(staged)


def _folder(repo: Repository) -> str:
    return os.path.join(repo.state_dir, "staged")


def _prefix(session_id: str) -> str:
    return file_name(session_id) + "."
