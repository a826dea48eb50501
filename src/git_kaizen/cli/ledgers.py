"""`metrics import`."""

from __future__ import annotations

import sys
from collections.abc import Callable
from dataclasses import asdict
from pathlib import Path
from typing import Any

import click

from git_kaizen.cli.output import json_option, print_json, say, warn
from git_kaizen.errors import BadInput
from git_kaizen.executions.folder import METRICS_PATH
from git_kaizen.executions.importing import import_ledgers
from git_kaizen.git.repository import Repository
from git_kaizen.ledgers.columns import Columns, parse_pairs
from git_kaizen.ledgers.harbor import DEFAULT_NAME
from git_kaizen.queries.sessions import sessions_in_history

_Command = Callable[..., Any]


def _pairs_option(flag: str, name: str, form: str, text: str) -> Callable[[_Command], _Command]:
    def parse(_: click.Context, __: click.Parameter, given: tuple[str, ...]) -> dict[str, str]:
        return parse_pairs(given, flag, form)

    return click.option(flag, name, multiple=True, metavar=form, callback=parse, help=text)


map_option = _pairs_option(
    "--map",
    "mapped",
    "FIELD=COLUMN",
    "Read a field of events or verdicts from this column; repeatable.",
)

encoding_option = click.option(
    "--encoding",
    default="utf-8",
    show_default=True,
    metavar="NAME",
    help="The encoding of input that has no byte-order mark, such as cp1252.",
)


@click.command("import")
@click.argument("paths", metavar="[PATH]...", nargs=-1)
@click.option("--agent", metavar="NAME", help="The agent of rows that name none.")
@map_option
@_pairs_option(
    "--set",
    "defaults",
    "FIELD=VALUE",
    "The value for events, verdicts or usage that lack a field; repeatable.",
)
@click.option("--skip-invalid", is_flag=True, help="Store the valid rows and name the others.")
@click.option(
    "--known-sessions", is_flag=True, help="Store usage only of sessions that a record here names."
)
@click.option(
    "--replay",
    default=DEFAULT_NAME,
    show_default=True,
    metavar="NAME",
    help="The replay that Harbor's results belong to.",
)
@encoding_option
@json_option
def import_(
    paths: tuple[str, ...],
    agent: str | None,
    mapped: dict[str, str],
    defaults: dict[str, str],
    skip_invalid: bool,
    known_sessions: bool,
    replay: str,
    encoding: str,
    as_json: bool,
) -> None:
    """Bring in executions, Helix Forge digests, events, verdicts, usage and Harbor's results.

    PATH is a file, a .kaizen/metrics folder, or - for standard input, which is the default.
    Events and verdicts may also be CSV. Usage is an agent's headless JSON, or ccusage's.
    For Harbor, name the folder of a job or of all jobs.
    One invalid row refuses all. Rows that are already stored add nothing.
    """
    repo = Repository()
    if not paths and sys.stdin.isatty():
        raise BadInput("nothing to import", f"name a file or {METRICS_PATH}, or pipe rows in")
    sources = [None if path == "-" else Path(path) for path in paths or ["-"]]
    columns = Columns(mapped, defaults)
    result = import_ledgers(
        repo,
        sources,
        agent=agent,
        skip_invalid=skip_invalid,
        columns=columns,
        known_sessions_only=known_sessions,
        encoding=encoding,
        replay=replay,
        in_history=sessions_in_history,
    )
    warn(result.warnings)
    if as_json:
        print_json(asdict(result))
    else:
        skipped = f", {result.invalid:,} invalid" if result.invalid else ""
        say(f"Imported {result.imported:,} record(s); {result.known:,} already known{skipped}.")
