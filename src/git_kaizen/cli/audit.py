"""`audit`."""

from __future__ import annotations

import time
from pathlib import Path

import click

from git_kaizen.cli.ledgers import encoding_option, map_option
from git_kaizen.cli.output import json_option, print_document, print_json, warn
from git_kaizen.cli.selection import progress_bar, query_options
from git_kaizen.errors import BadInput, Refused
from git_kaizen.git.repository import Repository
from git_kaizen.ledgers.columns import Columns
from git_kaizen.metrics.outside import audit_ledger
from git_kaizen.metrics.window import Query
from git_kaizen.queries.audit import audit as audit_metrics
from git_kaizen.views import audit_view


@click.command()
@click.argument("file", required=False, type=click.Path(allow_dash=True))
@click.option(
    "--strict", is_flag=True, help="Exit 1 if a status is not `ok` or an experiment is due."
)
@map_option
@encoding_option
@query_options
@json_option
def audit(
    file: str | None,
    strict: bool,
    mapped: dict[str, str],
    encoding: str,
    query: Query,
    as_json: bool,
) -> None:
    """Ask whether each metric has a source worth believing.

    Shows each one's source, writer, rows, last write, denominator, headroom, status and cure.
    With FILE, asks the same of another tool's ledger: JSON or CSV; - is standard input.
    """
    if file is not None:
        if query != Query():
            raise BadInput("an outside ledger is audited whole", "leave out the window's options")
        path = None if file == "-" else Path(file)
        ledger = audit_ledger(path, Columns(mapped), time.time(), encoding)
        fields, document = audit_view.ledger_json(ledger), audit_view.ledger_document(ledger)
        sound = ledger.status == "ok"
    elif mapped:
        raise BadInput("--map is for an outside ledger", hint="name its FILE")
    else:
        with progress_bar() as progress:
            found = audit_metrics(Repository(), query, progress)
        warn(found.warnings)
        fields, document = audit_view.audit_json(found), audit_view.audit_document(found)
        sound = found.sound
    if as_json:
        print_json(fields)
    else:
        print_document(document)
    if strict and not sound:
        raise Refused("the audit is not clean", hint="apply its cures, or leave out --strict")
