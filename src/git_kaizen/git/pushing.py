"""The `git push` that runs a pre-push hook. The hook's input does not tell its options."""

from __future__ import annotations

import os
from collections.abc import Sequence
from typing import NamedTuple

from git_kaizen.ancestors import ancestors

# Options whose value may be the next word, before and after `push`.
_GIT_VALUES = {"-C", "-c", "--git-dir", "--work-tree", "--namespace", "--config-env"}
_PUSH_VALUES = ("--push-option", "--repo", "--receive-pack", "--exec", "--recurse-submodules")


class Push(NamedTuple):
    """An alias is expanded in `arguments`. `between` counts the processes from it to this one."""

    pid: int
    arguments: list[str]
    between: int


def running_push() -> Push | None:
    """The nearest above this process."""
    for between, (pid, command) in enumerate(ancestors()):
        if (arguments := _push_arguments(command)) is not None:
            return Push(pid, arguments, between)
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
