"""The options that name several repositories, and the key to group by."""

from __future__ import annotations

import functools
from collections.abc import Callable
from pathlib import Path
from typing import Any

import click

from git_kaizen.metrics.dimensions import dimension_named, dimension_usages
from git_kaizen.queries.pool import Repositories, read_list

*_KEYS, _LAST_KEY = dimension_usages()
GROUP_KEYS = f"{', '.join(_KEYS)} or {_LAST_KEY}"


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
    if by is not None and not context.resilient_parsing:
        dimension_named(by)
    return by
