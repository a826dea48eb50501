"""`dump`."""

from __future__ import annotations

import importlib.util
import shlex
import sys
from pathlib import Path

import click

from git_kaizen.cli.output import json_option, print_json, say, warn
from git_kaizen.cli.repositories import repository_options
from git_kaizen.cli.selection import as_of_option, branch_option, progress_bar, window_start
from git_kaizen.errors import BadInput
from git_kaizen.metrics.window import Query
from git_kaizen.queries import dump as queries
from git_kaizen.queries.pool import Repositories
from git_kaizen.views.figures import plural

_COUNTED = ("commit", "session", "undo", "record")


@click.command()
@click.argument("folder", metavar="DIR", type=click.Path(file_okay=False, path_type=Path))
@click.option(
    "--name",
    metavar="NAME",
    help="The repository's name in the tables.  [default: its remote's owner/name, or its folder]",
)
@click.option("--since", metavar="DATE|SPAN", help="Leave out older work, as `report` does.")
@click.option("--all", "everything", is_flag=True, help="Dump all history, which is the default.")
@as_of_option
@branch_option
@repository_options
@json_option
def dump(
    folder: Path,
    name: str | None,
    since: str | None,
    everything: bool,
    as_of: str | None,
    branch: str,
    repositories: Repositories,
    as_json: bool,
) -> None:
    """Write commits, sessions, undos and records as Parquet tables.

    Each repository gets its own partition, `DIR/TABLE/repo=NAME/`, which replaces its last one
    and leaves the others alone. Needs DuckDB, which the `dump` extra installs.
    """
    query = Query(branch, window_start(since, everything, None), as_of)
    if name is not None and (not name.strip() or len(repositories.paths) > 1):
        raise BadInput("--name takes one name for one repository", "dump each with its own --name")
    if not importlib.util.find_spec("duckdb"):
        raise BadInput(
            "`dump` needs DuckDB, which is not installed",
            f"run `{shlex.quote(sys.executable)} -m pip install duckdb`, "
            "or `pipx inject git-kaizen duckdb`",
        )
    from git_kaizen.views.parquet import partition_name, write_tables

    with progress_bar() as progress:
        dumped, origins, warnings = queries.dump(repositories, query, name, progress)
    written = {}
    for key, tables in dumped.items():
        if (chosen := name or partition_name(folder, key, origins[key])) != key:
            warnings.append(f"{folder} has another repository named {key}, so this is {chosen}")
        written[chosen] = write_tables(folder, chosen, origins[key], tables)
    warn(warnings)
    if as_json:
        listed = [{"name": key, "rows": rows} for key, rows in written.items()]
        print_json({"warnings": warnings, "directory": str(folder), "repositories": listed})
    else:
        for key, rows in written.items():
            counts = [plural(rows[f"{noun}s"], noun) for noun in _COUNTED]
            say(f"Wrote {key} to {folder}: {', '.join(counts)}.")
