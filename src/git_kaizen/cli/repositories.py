"""The options that name several repositories, and the group key that only they give a meaning."""

from __future__ import annotations

import functools
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import click

from git_kaizen.cli.selection import progress_bar
from git_kaizen.errors import BadInput
from git_kaizen.metrics.groups import group_namer
from git_kaizen.metrics.pool import Pool, analyse_all, read_list
from git_kaizen.metrics.window import Query
from git_kaizen.text import nearest

_KEYS = ["agent", "flavor", "model", "session", "repo", "label:KEY"]
GROUP_KEYS = f"{', '.join(_KEYS[:-1])} or {_KEYS[-1]}"


@dataclass(frozen=True)
class Repositories:
    """Without `paths`, the one that we are in."""

    paths: list[str]
    jobs: int | None

    def read(self, query: Query) -> Pool:
        with progress_bar() as progress:
            return analyse_all(self.paths, query, self.jobs, progress)


def repository_options(command: Callable[..., Any]) -> Callable[..., Any]:
    """Adds the three options, and passes them to the command as `repositories`."""

    @click.option(
        "--repo",
        "paths",
        multiple=True,
        metavar="PATH",
        help="Read this repository instead of the current one; repeatable.",
    )
    @click.option(
        "--repo-list",
        "lists",
        multiple=True,
        type=click.Path(dir_okay=False, path_type=Path),
        help="Read the repositories in this file, one path a line.",
    )
    @click.option(
        "--jobs",
        type=click.IntRange(min=1),
        metavar="N",
        help="Read this many repositories at a time.  [default: one a core]",
    )
    @functools.wraps(command)
    def with_repositories(
        paths: tuple[str, ...], lists: tuple[Path, ...], jobs: int | None, **others: Any
    ) -> Any:
        listed = [path for file in lists for path in read_list(file)]
        return command(repositories=Repositories([*paths, *listed], jobs), **others)

    return with_repositories


def checked_key(context: click.Context, option: click.Parameter, by: str | None) -> str | None:
    """A misspelt key fails before any history is read."""
    if by is not None and by != "repo" and not context.resilient_parsing:
        try:
            group_namer(by)
        except BadInput as error:
            raise BadInput(str(error), nearest(by, _KEYS)) from None
    return by
