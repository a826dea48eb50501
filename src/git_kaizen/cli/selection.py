"""The options that choose a window of history, and progress while it is read."""

from __future__ import annotations

import functools
import sys
import threading
import time
from collections.abc import Callable, Collection, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from typing import Any

import click

from git_kaizen.errors import BadInput
from git_kaizen.history.progress import Progress
from git_kaizen.metrics.filters import Filters
from git_kaizen.metrics.window import DEFAULT_SPAN, Query

_QUIET_SECONDS = 0.7

branch_option = click.option(
    "--branch", default="HEAD", metavar="REV", help="The branch to read.  [default: HEAD]"
)
as_of_option = click.option(
    "--as-of",
    metavar="DATE",
    help="Hide all that came later; a date alone is its start, in UTC.  [default: now]",
)


def status_option(statuses: Collection[str]) -> Callable[[Callable[..., Any]], Callable[..., Any]]:
    return click.option(
        "--status",
        "statuses",
        multiple=True,
        type=click.Choice(list(statuses)),
        metavar="STATUS",
        help=f"List only these; repeatable. One of {', '.join(statuses)}.",
    )


def query_options(command: Callable[..., Any]) -> Callable[..., Any]:
    """Adds the window's options, and passes them to the command as one `query`."""

    @click.option(
        "--since",
        metavar="DATE|SPAN",
        help=f"A date, or a span back from the tip, such as 12w.  [default: {DEFAULT_SPAN}]",
    )
    @click.option("--all", "everything", is_flag=True, help="Read all of the branch's history.")
    @as_of_option
    @branch_option
    @functools.wraps(command)
    def with_query(
        since: str | None, everything: bool, as_of: str | None, branch: str, **others: Any
    ) -> Any:
        start = window_start(since, everything, DEFAULT_SPAN)
        return command(query=Query(branch, start, as_of), **others)

    return with_query


def filter_options(command: Callable[..., Any]) -> Callable[..., Any]:
    """Adds the window's options, `--until` and the filters, all passed as one `query`."""

    def option(name: str, metavar: str, text: str) -> Callable[[Callable[..., Any]], Any]:
        text = f"Only work {text}; repeatable."
        return click.option(f"--{name}", f"only_{name}", multiple=True, metavar=metavar, help=text)

    @query_options
    @click.option("--until", metavar="DATE", help="Score only earlier work; its later fate counts.")
    @option("agent", "NAME", "of this agent")
    @option("model", "NAME", "of this model, in any spelling")
    @option("author", "TEXT", "whose git author's name or address holds this")
    @option("path", "PATH", "in this file, folder or pattern, from the repository's top")
    @functools.wraps(command)
    def with_filters(query: Query, until: str | None, **others: Any) -> Any:
        filters = Filters(**{name: others.pop(f"only_{name}") for name in vars(Filters())})
        return command(query=replace(query, until=until, filters=filters), **others)

    return with_filters


def window_start(since: str | None, everything: bool, default: str | None) -> str | None:
    if everything and since is not None:
        raise BadInput("--all and --since contradict each other", hint="give one of them")
    return None if everything else default if since is None else since


@contextmanager
def progress_bar() -> Iterator[Progress | None]:
    """Shows on a terminal only, and only once the run has proved long."""
    if not sys.stderr.isatty():
        yield None
        return
    from rich.console import Console
    from rich.progress import Progress as Bar

    bar = Bar(console=Console(stderr=True), transient=True, refresh_per_second=5)
    task, began, lock = bar.add_task("Reading commits"), time.monotonic(), threading.Lock()

    def advance(done: int, total: int) -> None:
        with lock:
            if not bar.live.is_started and time.monotonic() - began > _QUIET_SECONDS:
                stack.enter_context(bar)
            stage = "Reading commits" if done < total else "Looking for undos"
            bar.update(task, completed=done, total=total + 1, description=stage)

    with ExitStack() as stack:
        yield advance
