"""Results go to stdout; warnings and errors go to stderr."""

from __future__ import annotations

import json
from collections.abc import Iterable, Mapping
from typing import Any

import click

from git_kaizen.views.plain import plain

json_option = click.option("--json", "as_json", is_flag=True, help="Print the result as JSON.")


def json_text(fields: Mapping[str, Any]) -> str:
    return json.dumps({"schema": 1, **fields}, indent=2, allow_nan=False)


def print_json(fields: Mapping[str, Any]) -> None:
    click.echo(json_text(fields))


def say(line: str = "") -> None:
    """Print one line of a result, which may hold text from commits or records."""
    click.echo(plain(line))


def warn(warnings: Iterable[str]) -> None:
    for warning in warnings:
        click.echo(f"warning: {plain(warning)}", err=True)


def print_error(cause: str, hint: str) -> None:
    """A cause that lists several faults has one line for each."""
    for line in cause.split("\n"):
        click.echo(f"error: {plain(line)}", err=True)
    if hint:
        click.echo(f"hint: {plain(hint)}", err=True)
