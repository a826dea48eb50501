"""Where a record waits until it is in the notes. On the commit path.

A spool file holds the id of the object to annotate on its first line, then record lines.
"""

from __future__ import annotations

import os
import time

from git_kaizen.errors import KaizenError

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable

    from git_kaizen.git.repository import Repository

# In place of an object's id: the lines belong to no commit, and get notes of their own.
UNATTACHED = "-"


class SpoolEntry:
    def __init__(self, path: str, target: str, lines: list[bytes]) -> None:
        self.path, self.target, self.lines = path, target, lines


def folder(repo: Repository) -> str:
    return os.path.join(repo.state_dir, "spool")


def put(repo: Repository, target: str, lines: Iterable[bytes]) -> str:
    """Store all the lines or none. Once this returns, every reader sees them."""
    path = os.path.join(folder(repo), f"{time.time_ns()}-{os.urandom(6).hex()}.jsonl")
    try:
        make_folder(repo, folder(repo))
        write_atomically(path, b"\n".join([target.encode(), *lines, b""]))
    except OSError as error:
        raise KaizenError(
            f"cannot store the record in {folder(repo)}: {error.strerror}",
            hint="free some disk space or make the git directory writable, then repeat",
        ) from None
    return path


def entries(repo: Repository) -> list[SpoolEntry]:
    """The spool's files, oldest first."""
    try:
        names = sorted(n for n in os.listdir(folder(repo)) if n.endswith(".jsonl"))
    except (FileNotFoundError, NotADirectoryError):
        return []
    waiting = []
    for name in names:
        path = os.path.join(folder(repo), name)
        try:
            with open(path, "rb") as file:
                first, *lines = file.read().split(b"\n")
        except FileNotFoundError:
            continue  # A writer has just moved it into the notes.
        is_id = len(first) == repo.id_length and not first.strip(b"0123456789abcdef")
        target = first.decode() if is_id else UNATTACHED
        waiting.append(SpoolEntry(path, target, [line for line in lines if line]))
    return waiting


def make_folder(repo: Repository, path: str) -> None:
    """Create it with the git directory's permissions, so that a shared repository stays so."""
    if os.path.isdir(path):
        return
    make_folder(repo, os.path.dirname(path))
    try:
        os.mkdir(path)
    except FileExistsError:
        return
    os.chmod(path, os.stat(repo.common_dir).st_mode & 0o7777 | 0o700)


def write_atomically(path: str, data: bytes, mode: int = 0o666) -> None:
    """Readers see the old content or the new, never a part."""
    temporary = f"{path}.{os.urandom(4).hex()}.tmp"
    descriptor = os.open(temporary, os.O_WRONLY | os.O_CREAT | os.O_EXCL, mode)
    try:
        with open(descriptor, "wb") as file:
            file.write(data)
        os.replace(temporary, path)
    except BaseException:
        os.unlink(temporary)
        raise
