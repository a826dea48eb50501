"""`replay tasks`, `run`, `show` and `export`."""

from __future__ import annotations

import gc
import os
import signal
import sys
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

import click

from git_kaizen.cli.output import (
    chosen_format,
    format_options,
    json_option,
    print_document,
    print_json,
    warn,
)
from git_kaizen.cli.selection import filter_options, progress_bar
from git_kaizen.errors import Refused
from git_kaizen.git.repository import Repository
from git_kaizen.history.progress import Progress
from git_kaizen.metrics.window import Query
from git_kaizen.queries import replays as queries
from git_kaizen.replay import harbor
from git_kaizen.replay.plan import read_plan
from git_kaizen.replay.selection import (
    Candidates,
    Selection,
    open_candidates,
    save_selection,
    saved_selection,
)
from git_kaizen.replay.settings import NotConfigured
from git_kaizen.replay.trial import Runner, obstacles, prepare
from git_kaizen.store.lock import Lock
from git_kaizen.store.replays import Attempt
from git_kaizen.views import replay_result, replay_tasks

_CORES = min(8, os.cpu_count() or 1)
_SECONDS_BETWEEN_LINES = 10

_no_sandbox_option = click.option(
    "--no-sandbox",
    is_flag=True,
    help="Let tests and agents read and write anything. Only for a throw-away container.",
)


@click.group()
def replay() -> None:
    """Give past changes to agents, and see which does best."""


@replay.command()
@filter_options
@click.option("--last", type=click.IntRange(1), metavar="N", help="Only the newest N changes.")
@click.option("--full", is_flag=True, help="Print each prompt and each dropped change.")
@click.option(
    "-j",
    "--jobs",
    type=click.IntRange(1),
    metavar="N",
    help="Test N changes at once.  [default: the cores]",
)
@_no_sandbox_option
@json_option
def tasks(
    query: Query, last: int | None, full: bool, jobs: int | None, no_sandbox: bool, as_json: bool
) -> None:
    """Find the changes whose tests fail before them and pass with them.

    It runs the `replay` commands of .kaizen/config.yaml, or prints some to paste. Results are
    kept. `replay run` and `replay export` draw on the changes that were last asked about here.
    """
    repo, selection = Repository(), Selection(query, last)
    with _candidates(repo, selection, no_sandbox, as_json) as candidates:
        found = _task_list(candidates, jobs or _CORES)
        has_older = len(candidates.changes) < len(candidates.finder.changes)
    save_selection(repo, selection)
    warn(found.warnings)
    if as_json:
        print_json(replay_tasks.tasks_json(found))
    else:
        document = replay_tasks.tasks_document(found, has_older=has_older, full=full)
        print_document(document, full=full)


@replay.command()
@click.argument("file", metavar="PLAN", type=click.Path(path_type=Path))
@click.option(
    "-j",
    "--jobs",
    type=click.IntRange(1),
    default=1,
    metavar="N",
    help="Run N attempts at once.  [default: 1]",
)
@click.option(
    "--dry-run", is_flag=True, help="Show the tasks, the commands and the most it can cost."
)
@_no_sandbox_option
@json_option
def run(file: Path, jobs: int, dry_run: bool, no_sandbox: bool, as_json: bool) -> None:
    """Register a plan, and give each task to each of its arms until one is shown to be better.

    After Ctrl-C, a crash or an outage, the same command goes on. It exits 1 if an arm still
    cannot reach its model after the plan's retries.
    """
    plan, repo = read_plan(file), Repository()
    with (
        Lock(repo, 0, f"replay-{plan.id}"),
        _candidates(repo, saved_selection(repo), no_sandbox, as_json) as candidates,
    ):
        trial = prepare(plan, candidates, _CORES, _testing_progress())
        faults = obstacles(trial, candidates)
        if dry_run:
            preview = queries.preview(trial, faults)
            warn(preview.warnings)
            if as_json:
                print_json(replay_tasks.preview_json(preview))
            else:
                print_document(replay_tasks.preview_document(preview))
            return
        if faults:
            cure = (
                "install it on PATH, give its whole path, or name its folder in the arm's `paths`"
            )
            raise Refused("\n".join(faults), cure)
        runner = Runner(trial, candidates, lambda one: _tell(one, trial.replay.tasks))
        try:
            runner.run(jobs)
        except KeyboardInterrupt:
            with suppress(OSError):  # The terminal may be gone.
                click.echo("Finished attempts are kept, and the same command goes on.", err=True)
            raise
    found = queries.show_replay(repo, plan.id, trial.warnings)
    warn(found.warnings)
    if as_json:
        print_json(replay_result.result_json(found))
    else:
        print_document(replay_result.result_document(found, with_tasks=False))
    if runner.failure:
        raise runner.failure


@replay.command()
@click.argument("name")
@format_options()
@json_option
def show(name: str, form: str | None, output: str, as_json: bool) -> None:
    """Show a replay's decision, and each task by arm.

    NAME is its name or its id.
    """
    form, found = chosen_format(form, as_json, output), queries.show_replay(Repository(), name)
    warn(found.warnings)
    if form == "json":
        print_json(replay_result.result_json(found), output)
    elif form == "csv":
        print_document(replay_result.spreadsheet_document(found), form, output)
    else:
        print_document(replay_result.result_document(found, with_tasks=True), form, output)


@replay.command()
@click.argument("folder", metavar="DIR", type=click.Path(path_type=Path))
@_no_sandbox_option
@json_option
def export(folder: Path, no_sandbox: bool, as_json: bool) -> None:
    """Write the tasks in Harbor's format.

    DIR must be new or empty. `git kaizen metrics import` reads Harbor's results back.
    """
    repo = Repository()
    harbor.check_target(folder)
    with _candidates(repo, saved_selection(repo), no_sandbox, as_json) as candidates:
        found = _task_list(candidates, _CORES)
        progress = _testing_progress("Ran all tests on {:,} of {:,} tasks")
        written = harbor.export(candidates, found.tasks, folder, _CORES, progress)
    warn(found.warnings)
    if as_json:
        rows = [
            {"commit": t.commit, "path": str(p)} for t, p in zip(found.tasks, written, strict=True)
        ]
        print_json({"warnings": found.warnings, "tasks": rows})
    else:
        print_document(replay_tasks.export_document(found, folder))


@contextmanager
def _candidates(
    repo: Repository, selection: Selection, no_sandbox: bool, as_json: bool
) -> Iterator[Candidates]:
    # Unlike other commands this one runs for hours, and has processes to end when it is stopped.
    gc.enable()
    for number in (signal.SIGTERM, signal.SIGHUP):
        if signal.getsignal(number) != signal.SIG_IGN:
            signal.signal(number, signal.default_int_handler)
    with ExitStack() as stack:
        try:
            with progress_bar() as progress:
                opened = open_candidates(repo, selection, progress, sealed=not no_sandbox)
                candidates = stack.enter_context(opened)
        except NotConfigured as error:
            click.echo(f"{error.suggestion}\n", err=as_json)
            raise
        yield candidates


def _task_list(candidates: Candidates, jobs: int) -> queries.TaskList:
    found = candidates.finder.find(candidates.changes, jobs, _testing_progress())
    return queries.task_list(found, candidates.warnings)


def _testing_progress(line: str = "Tested {:,} of {:,} changes") -> Progress:
    """Plain lines, which suit a log as well as a terminal."""
    due = time.monotonic() + (1 if sys.stderr.isatty() else _SECONDS_BETWEEN_LINES)

    def advance(done: int, total: int) -> None:
        nonlocal due
        if time.monotonic() > due and done < total:
            click.echo(line.format(done, total), err=True)
            due = time.monotonic() + _SECONDS_BETWEEN_LINES

    return advance


def _tell(attempt: Attempt, order: list[str]) -> None:
    place = f"{order.index(attempt.task) + 1}/{len(order)} {attempt.task[:12]}"
    cost = "" if attempt.usd is None else f", ${attempt.usd:,.2f}"
    click.echo(f"{place} {attempt.arm}: {replay_result.outcome_text(attempt)}{cost}", err=True)
