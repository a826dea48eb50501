"""The `replay` part of the config: how to set the project up and test it."""

from __future__ import annotations

import os
import re
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from git_kaizen.config import CONFIG_PATH
from git_kaizen.errors import BadInput
from git_kaizen.replay import fields

_COMMIT = re.compile(r"[0-9a-f]{7,64}")


@dataclass(frozen=True)
class Settings:
    test: str
    setup: str = ""
    # Variables and paths of this machine that the two commands need.
    env: Mapping[str, str | None] = field(default_factory=dict)
    paths: tuple[Path, ...] = ()
    test_minutes: float = 10
    max_lines: int = 400
    # Commits are named by the start of their ids.
    exclude: tuple[str, ...] = ()
    prompts: Mapping[str, str] = field(default_factory=dict)
    image: str = ""

    def excludes(self, commit: str) -> bool:
        return commit.startswith(self.exclude)

    def unmatched(self, changes: Collection[str]) -> list[str]:
        """A warning for each commit that is named here and is none of these."""
        return [
            f"`{key}` in the config names {start}, which is no change of this branch; "
            "a merged branch goes by its merge commit"
            for key, named in (("exclude", self.exclude), ("prompts", self.prompts))
            for start in named
            if not any(change.startswith(start) for change in changes)
        ]

    def prompt_for(self, commit: str) -> str | None:
        return next(
            (text for start, text in self.prompts.items() if commit.startswith(start)), None
        )


class NotConfigured(BadInput):
    """`suggestion` is the text to paste."""

    def __init__(self, suggestion: str) -> None:
        super().__init__(
            f"{CONFIG_PATH} does not say how to run this project's tests",
            hint=f"paste the `replay` block above into {CONFIG_PATH}, and adjust it",
        )
        self.suggestion = suggestion


def parse_settings(given: Mapping[str, Any]) -> Settings:
    return Settings(**fields.read(given, _KEYS, f"{CONFIG_PATH}, `replay`", required=["test"]))


def _test_command(value: Any) -> str:
    if "{junit}" not in (command := fields.text(value)):
        raise ValueError
    return command


def _commit(value: Any) -> str:
    if not _COMMIT.fullmatch(start := fields.text(value).lower()):
        raise ValueError
    return start


def _paths(value: Any) -> tuple[Path, ...]:
    paths = tuple(Path(os.path.expanduser(path)) for path in fields.texts(value))
    if not all(path.is_absolute() for path in paths):
        raise ValueError
    return paths


def _prompts(value: Any) -> dict[str, str]:
    return {_commit(key): fields.text(text) for key, text in fields.mapping(value).items()}


_KEYS: fields.Keys = {
    "test": (_test_command, "a command that writes JUnit XML to {junit}, for the files in {tests}"),
    "setup": (fields.text, "a command that installs the dependencies inside the tree"),
    "env": fields.VARIABLES,
    "paths": (_paths, "a list of files or folders, each from / or from ~"),
    "test_minutes": fields.AMOUNT,
    "max_lines": fields.COUNT,
    "exclude": (
        lambda value: tuple(map(_commit, fields.texts(value))),
        "a list of commit ids, each of at least 7 digits",
    ),
    "prompts": (_prompts, "a mapping from commit ids of at least 7 digits to prompts"),
    "image": (fields.text, "the name of a container image, such as python:3.12"),
}
