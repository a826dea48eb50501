"""The processes above this one."""

from __future__ import annotations

import os
from collections.abc import Iterator

_MOST_ANCESTORS = 30


def ancestors() -> Iterator[tuple[int, list[str]]]:
    """The id and command of each, nearest first, as far as they can be seen."""
    pid = os.getppid()
    for _ in range(_MOST_ANCESTORS):
        try:
            parent, command = _parent_and_command(pid)
        except (OSError, ValueError):
            return
        yield pid, command
        pid = parent


def _parent_and_command(pid: int) -> tuple[int, list[str]]:
    if os.path.exists("/proc/self/cmdline"):
        with open(f"/proc/{pid}/stat", "rb") as stat, open(f"/proc/{pid}/cmdline", "rb") as line:
            parent = int(stat.read().rpartition(b")")[2].split()[1])
            return parent, os.fsdecode(line.read()).split("\0")
    import subprocess

    query = ["ps", "-ww", "-o", "ppid=", "-o", "args=", "-p", str(pid)]
    listed, *command = os.fsdecode(subprocess.run(query, capture_output=True).stdout).split()
    return int(listed), command
