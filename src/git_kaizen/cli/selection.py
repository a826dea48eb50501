"""The options that choose a window of history, and progress while it is read."""

from __future__ import annotations

import functools
import sys
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from typing import Any

import click

from git_kaizen.errors import BadInput
from git_kaizen.history.progress import Progress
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


def query_options(command: Callable[..., Any]) -> Callable[..., Any]:
    """Adds the four options, and passes them to the command as one `query`."""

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
