"""Whether the `git push` that runs a pre-push hook is a dry run. The hook's input does not tell."""

from __future__ import annotations

import os
from collections.abc import Sequence

_MOST_ANCESTORS = 30
# Options whose value may be the next word, before and after `push`.
_GIT_VALUES = {"-C", "-c", "--git-dir", "--work-tree", "--namespace", "--config-env"}
_PUSH_VALUES = ("--push-option", "--repo", "--receive-pack", "--exec", "--recurse-submodules")


def running_push() -> list[str] | None:
    """The arguments of the nearest `git push` above this process. An alias is expanded in them."""
    pid = os.getppid()
    for _ in range(_MOST_ANCESTORS):
        try:
            pid, command = _parent_and_command(pid)
        except (OSError, ValueError):
            return None
        if (arguments := _push_arguments(command)) is not None:
            return arguments
    return None


def is_dry_run(arguments: Sequence[str]) -> bool:
    """Git takes bundled short options, and long ones cut to any unique prefix."""
    dry = False
    words = iter(arguments)
    for word in words:
        if word in ("--", "--end-of-options"):
            break
        if word.startswith("--dr"):
            dry = True
        elif word.startswith("--no-dr"):
            dry = False
        elif word.startswith("--"):
            if any(option.startswith(word) for option in _PUSH_VALUES):
                next(words, None)
        elif word.startswith("-"):
            flags, option, value = word.partition("o")
            dry |= "n" in flags
            if option and not value:
                next(words, None)
    return dry


def _push_arguments(command: list[str]) -> list[str] | None:
    words = iter(command)
    program = os.path.basename(next(words, ""))
    if program == "git-push":
        return list(words)
    if program == "git":
        for word in words:
            if word in _GIT_VALUES:
                next(words, None)
            elif not word.startswith("-"):
                return list(words) if word == "push" else None
    return None


def _parent_and_command(pid: int) -> tuple[int, list[str]]:
    if os.path.exists("/proc/self/cmdline"):
        with open(f"/proc/{pid}/stat", "rb") as stat, open(f"/proc/{pid}/cmdline", "rb") as line:
            parent = int(stat.read().rpartition(b")")[2].split()[1])
            return parent, os.fsdecode(line.read()).split("\0")
    import subprocess

    query = ["ps", "-ww", "-o", "ppid=", "-o", "args=", "-p", str(pid)]
    listed, *command = os.fsdecode(subprocess.run(query, capture_output=True).stdout).split()
    return int(listed), command
