"""Results go to stdout; warnings and errors go to stderr."""

from __future__ import annotations

import io
import json
import os
import sys
from collections.abc import Callable, Iterable, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from git_kaizen.errors import BadInput
from git_kaizen.views.plain import plain

if TYPE_CHECKING:
    from git_kaizen.views.document import Document

OUTCOME_CODES = {"pass": 0, "fail": 1, "inconclusive": 3}
_FORMATS = ("terminal", "json", "markdown", "csv", "html")
_SUFFIXES = {".json": "json", ".md": "markdown", ".csv": "csv", ".html": "html", ".htm": "html"}

json_option = click.option("--json", "as_json", is_flag=True, help="Print the result as JSON.")
every_pair_option = click.option(
    "--full",
    is_flag=True,
    help="List every pair, with its evidence and the command that checks it.",
)
_output_option = click.option(
    "-o",
    "--output",
    type=click.Path(dir_okay=False, readable=False, allow_dash=True),
    default="-",
    help="Write to this file instead of printing.",
)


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


def format_options(
    formats: Sequence[str] = _FORMATS,
) -> Callable[[Callable[..., Any]], Callable[..., Any]]:
    option = click.option(
        "--format",
        "form",
        type=click.Choice(formats, case_sensitive=False),
        help="What to write.  [default: by the ending of --output, else terminal]",
    )
    return lambda command: option(_output_option(command))


def chosen_format(
    form: str | None, as_json: bool, output: str = "-", formats: Sequence[str] = _FORMATS
) -> str:
    """By --json or --format, else by the ending of --output."""
    if as_json and form not in (None, "json"):
        raise BadInput(f"--json and --format {form} contradict each other", "give one of them")
    form = "json" if as_json else form or _SUFFIXES.get(Path(output).suffix.lower(), "terminal")
    if form not in formats:
        raise BadInput(f"this command writes no {form}", f"give --format {' or '.join(formats)}")
    return form


def print_json(fields: Mapping[str, Any], output: str = "-") -> None:
    _write(json.dumps({"schema": 1, **fields}, indent=2, allow_nan=False) + "\n", output)


def print_document(
    document: Document, form: str = "terminal", output: str = "-", *, full: bool = False
) -> None:
    """Only the renderer that is wanted is loaded, because a command starts faster so."""
    if form == "html":
        from git_kaizen.views.render import html

        _write(html.render(document, full=full), output)
    elif form == "markdown":
        from git_kaizen.views.render import markdown

        _write(markdown.render(document, full=full), output)
    elif form == "csv":
        from git_kaizen.views.render import csv

        _write(csv.render(document), output)
    else:
        from git_kaizen.views.render import terminal

        colour = output == "-" and _wants_colour()
        text = terminal.render(document, line_width(output), full=full, colour=colour)
        if output == "-":
            click.echo(text, nl=False, color=colour)
        else:
            _write(text, output)


def line_width(output: str) -> int:
    from shutil import get_terminal_size

    from git_kaizen.views.figures import WIDTH

    return min(WIDTH, get_terminal_size().columns) if output == "-" else WIDTH


def _wants_colour() -> bool:
    if os.environ.get("NO_COLOR"):
        return False
    if forced := os.environ.get("FORCE_COLOR"):
        return forced.lower() not in ("0", "false")
    return sys.stdout.isatty() and os.environ.get("TERM") != "dumb"


def _write(text: str, output: str) -> None:
    """In UTF-8, whatever the locale."""
    if output == "-":
        click.echo(text.encode(), nl=False)
        return
    path = Path(output)
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(text.encode())
    except OSError as error:
        raise BadInput(
            f"cannot write {path}: {error.strerror}", "give another --output, or free some space"
        ) from None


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
