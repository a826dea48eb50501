"""A lock that the system releases when its process ends. On the commit path."""

from __future__ import annotations

import fcntl
import os
import time

from git_kaizen.errors import KaizenError
from git_kaizen.store.spool import make_folder

TYPE_CHECKING = False
if TYPE_CHECKING:
    from git_kaizen.git.repository import Repository


class Lock:
    """Held for a `with` block, across all worktrees. It is not re-entrant.

    `patience` is how many seconds to wait for another holder.
    """

    def __init__(self, repo: Repository, patience: float, name: str = "notes") -> None:
        self._repo, self._patience = repo, patience
        self._path = os.path.join(repo.state_dir, f"{name}.flock")

    def __enter__(self) -> None:
        make_folder(self._repo, self._repo.state_dir)
        self._fd = os.open(self._path, os.O_RDONLY | os.O_CREAT, 0o666)
        deadline = time.monotonic() + self._patience
        while True:
            try:
                fcntl.flock(self._fd, fcntl.LOCK_EX | fcntl.LOCK_NB)
            except BlockingIOError:
                if time.monotonic() < deadline:
                    time.sleep(0.005)
                    continue
                os.close(self._fd)
                raise KaizenError(
                    f"another git kaizen process holds {self._path}",
                    hint="repeat the command when it has finished",
                ) from None
            return

    def __exit__(self, *_: object) -> None:
        os.close(self._fd)
