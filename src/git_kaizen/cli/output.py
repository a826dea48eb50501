"""Results go to stdout; warnings and errors go to stderr."""

from __future__ import annotations

import io
import json
import os
import sys
from collections.abc import Iterable, Mapping
from typing import Any

import click

from git_kaizen.views.plain import plain

OUTCOME_CODES = {"pass": 0, "fail": 1, "inconclusive": 3}

json_option = click.option("--json", "as_json", is_flag=True, help="Print the result as JSON.")


class _Output(io.FileIO):
    """Discards what is written after a failure. A reader that has left is no error."""

    _has_failed = False

    def write(self, data: Any, /) -> int:
        try:
            return len(data) if self._has_failed else super().write(data)
        except OSError as error:
            self._has_failed = True
            if isinstance(error, BrokenPipeError):
                return len(data)
            raise


def survive_closed_output() -> None:
    """Let a command finish, and exit with its own status, although nobody reads its output."""
    for number, name in enumerate(("stdin", "stdout", "stderr")):
        stream = getattr(sys, name)
        if stream is None:
            # The lowest free number is the closed one, which a later file or pipe would take.
            null = os.open(os.devnull, os.O_RDWR)
            os.set_inheritable(null, True)
            setattr(sys, name, open(null, "w" if number else "r", errors="replace"))  # noqa: SIM115
        elif number:
            buffer = io.BufferedWriter(_Output(number, "w", closefd=False))
            by_line = stream.line_buffering or stream.write_through
            text = io.TextIOWrapper(buffer, stream.encoding, stream.errors, line_buffering=by_line)
            setattr(sys, name, text)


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
