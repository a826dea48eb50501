"""What an agent's command line asks for. Only whole words count: a prompt's text is no option."""

from __future__ import annotations

import os
import re
import shlex
from collections.abc import Sequence
from itertools import pairwise
from pathlib import Path

from git_kaizen.agents.known import AGENTS
from git_kaizen.usage.formats import FILE_OPTIONS

_SHELLS = ("sh", "bash", "dash", "zsh", "ksh", "fish")
_SCRIPT_OPTION = re.compile(r"-[a-z]*c")
_FORMAT_OPTIONS = ("--output-format", "--format", "-o")


def words_of(command: Sequence[str]) -> list[str]:
    """With a shell's script split into its words, and `--option=value` into two."""
    words: list[str] = []
    in_shell_options = False
    for before, word in pairwise(["", *command]):
        if in_shell_options and _SCRIPT_OPTION.fullmatch(before):
            words[-1:] = words_of(_split_script(word))
        elif word.startswith("-") and not any(map(str.isspace, word.partition("=")[0])):
            words += word.split("=", 1)
        else:
            words.append(word)
        is_shell = os.path.basename(word) in _SHELLS
        in_shell_options = is_shell or (in_shell_options and word.startswith("-"))
    return words


def asks_for_json(command: Sequence[str]) -> bool:
    return any(
        word == "--json" or (before in _FORMAT_OPTIONS and word in ("json", "stream-json"))
        for before, word in pairwise(words_of(command))
    )


def usage_file(command: Sequence[str]) -> Path | None:
    """Where the tool is told to write its usage."""
    pairs = pairwise(words_of(command))
    named = (word for before, word in pairs if before in FILE_OPTIONS.values())
    return next(map(Path, named), None)


def forks_named(command: Sequence[str]) -> dict[str, str]:
    """The agents in it that print as another does, each under that other's name."""
    programs = set(map(os.path.basename, words_of(command))).intersection(AGENTS)
    return {origin: name for name in programs for origin in AGENTS[name].signs.fork_of}


def _split_script(script: str) -> list[str]:
    lexer = shlex.shlex(script, posix=True, punctuation_chars=True)
    lexer.whitespace_split = True
    try:
        return list(lexer)
    except ValueError:  # An open quote, as in a here-document.
        return []
