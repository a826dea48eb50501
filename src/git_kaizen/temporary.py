"""Temporary folders that do not outlast a killed command for long.

Each is locked while its process lives, so the next command can tell which are abandoned.
"""

from __future__ import annotations

import fcntl
import os
import shutil
import tempfile
from contextlib import suppress
from functools import cache
from pathlib import Path

# Each folder in use, and the process that made it: a forked worker must leave it alone.
_in_use: dict[Path, int] = {}


class TemporaryFolder:
    """Use it in a `with` block. It is in the system's temporary folder, or hidden in `parent`."""

    def __init__(self, parent: Path | None = None) -> None:
        prefix = ".git-kaizen-tmp-" if parent else "git-kaizen-tmp-"
        parent = (parent or Path(tempfile.gettempdir())).absolute()
        _remove_abandoned(parent, prefix)
        while not self._make(parent, prefix):
            pass  # Another command took it for abandoned before it was locked.
        _in_use[self.path] = os.getpid()

    def __enter__(self) -> Path:
        return self.path

    def __exit__(self, *_: object) -> None:
        shutil.rmtree(self.path, ignore_errors=True)
        del _in_use[self.path]
        os.close(self._lock)

    def _make(self, parent: Path, prefix: str) -> bool:
        self.path = Path(tempfile.mkdtemp(prefix=prefix, dir=parent))
        try:
            self._lock = os.open(self.path, os.O_RDONLY)
        except FileNotFoundError:
            return False
        with suppress(OSError):  # Where folders cannot be locked, none is taken for abandoned.
            fcntl.flock(self._lock, fcntl.LOCK_EX)
        if not self.path.exists():
            os.close(self._lock)
            return False
        return True


def remove_folders_in_use() -> None:
    """For a process that is about to die of a signal."""
    for path, pid in list(_in_use.items()):
        if pid == os.getpid():
            shutil.rmtree(path, ignore_errors=True)


@cache
def _remove_abandoned(parent: Path, prefix: str) -> None:
    for path in parent.glob(f"{prefix}*"):
        with suppress(OSError):  # It is in use, gone, or another user's.
            lock = os.open(path, os.O_RDONLY | os.O_DIRECTORY | os.O_NOFOLLOW)
            try:
                if os.fstat(lock).st_uid == os.getuid():
                    fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
                    shutil.rmtree(path)
            finally:
                os.close(lock)
