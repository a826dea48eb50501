"""Where a record waits until it is in the notes. On the commit path.

A spool file holds the id of the object to annotate on its first line, then record lines.
"""

from __future__ import annotations

import os
import time

from git_kaizen.errors import KaizenError

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Iterator

    from git_kaizen.git.repository import Repository

# In place of an object's id: the lines belong to no commit, and get notes of their own.
UNATTACHED = "-"


class SpoolEntry:
    def __init__(self, path: str, target: str, lines: list[bytes]) -> None:
        self.path, self.target, self.lines = path, target, lines


def folder(repo: Repository) -> str:
    return os.path.join(repo.state_dir, "spool")


def put(repo: Repository, target: str, lines: Iterable[bytes]) -> None:
    """Store all the lines or none. Once this returns, every reader sees them."""
    name = f"{time.time_ns()}-{os.urandom(6).hex()}.jsonl"
    write_file(repo, folder(repo), name, b"\n".join([target.encode(), *lines, b""]), "store")


def entries(repo: Repository) -> list[SpoolEntry]:
    """The spool's files, oldest first."""
    waiting = []
    for path, data in read_files(folder(repo)):
        first, *lines = data.split(b"\n")
        target = checked_target(repo, first.decode(errors="replace"))
        waiting.append(SpoolEntry(path, target, [line for line in lines if line]))
    return waiting


def write_file(repo: Repository, parent: str, name: str, data: bytes, verb: str) -> None:
    """`verb` says in an error what could not be done with the record."""
    try:
        make_folder(repo, parent)
        write_atomically(os.path.join(parent, name), data)
    except OSError as error:
        raise KaizenError(
            f"cannot {verb} the record in {parent}: {error.strerror}",
            hint="free some disk space or make the git directory writable, then repeat",
        ) from None


def read_files(parent: str, prefix: str = "") -> Iterator[tuple[str, bytes]]:
    """The path and content of each file of records whose name begins so, by name."""
    try:
        names = sorted(os.listdir(parent))
    except (FileNotFoundError, NotADirectoryError):
        return
    for name in names:
        if name.startswith(prefix) and name.endswith(".jsonl"):
            path = os.path.join(parent, name)
            try:
                with open(path, "rb") as file:
                    yield path, file.read()
            except FileNotFoundError:
                continue  # Another process has just moved its records on.


def checked_target(repo: Repository, name: str) -> str:
    is_id = len(name) == repo.id_length and not name.strip("0123456789abcdef")
    return name if is_id else UNATTACHED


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
