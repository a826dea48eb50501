"""`report`."""

from __future__ import annotations

import io
import os
import shutil
from importlib import import_module
from pathlib import Path

import click

from git_kaizen.cli.output import json_option, json_text, warn
from git_kaizen.cli.repositories import GROUP_KEYS, checked_key, repository_options
from git_kaizen.cli.selection import filter_options, progress_bar
from git_kaizen.errors import BadInput
from git_kaizen.history.progress import Progress
from git_kaizen.metrics.scores import Report
from git_kaizen.metrics.window import Query
from git_kaizen.queries import report as queries
from git_kaizen.queries.pool import Repositories
from git_kaizen.views.figures import WIDTH
from git_kaizen.views.screen import screen

_FORMATS = ("terminal", "json", "markdown", "csv", "html")
_SUFFIXES = {".json": "json", ".md": "markdown", ".csv": "csv", ".html": "html", ".htm": "html"}

_COMMITS_WORTH_LOADING = 500


@click.command()
@click.option(
    "--by",
    default="agent",
    show_default=True,
    metavar="KEY",
    callback=checked_key,
    help=f"Group by {GROUP_KEYS}.",
)
@filter_options
@repository_options
@click.option(
    "--format",
    "form",
    type=click.Choice(_FORMATS, case_sensitive=False),
    help="What to write.  [default: by the ending of --output, else terminal]",
)
@click.option(
    "-o",
    "--output",
    type=click.Path(dir_okay=False, readable=False, allow_dash=True),
    default="-",
    help="Write to this file instead of printing.",
)
@click.option("--full", is_flag=True, help="In the terminal, show a table for each metric.")
@json_option
def report(
    query: Query,
    repositories: Repositories,
    by: str,
    form: str | None,
    output: str,
    full: bool,
    as_json: bool,
) -> None:
    """Show whose work lasts.

    One screen has the finding, each group's figures and the like-for-like comparisons. --full and
    the other formats give every count and 95% interval. The HTML page adds charts and evidence.
    """
    if as_json and form not in (None, "json"):
        raise BadInput(f"--json and --format {form} contradict each other", "give one of them")
    form = "json" if as_json else form or _SUFFIXES.get(Path(output).suffix.lower(), "terminal")
    if form == "html":
        _deliver(_page(repositories, query, by), output)
        return
    # Our arrays are small, and the idle threads of numpy's BLAS would only take up a core.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    with progress_bar() as progress:
        scores = queries.report(repositories, query, by, _loading_numpy(progress))
    warn(scores.warnings)
    if form != "terminal" or output != "-":
        _deliver(_render(form, scores, full), output)
    elif full:
        from git_kaizen.views.terminal import console, print_in_full

        print_in_full(scores, console())
    else:
        _print_screen(scores)


def _print_screen(scores: Report) -> None:
    """Its lines are laid out already, so it need not wait for rich to load."""
    is_plain = os.environ.get("NO_COLOR") or os.environ.get("TERM") == "dumb"
    for text, style in screen(scores, min(WIDTH, shutil.get_terminal_size().columns)):
        if style and not is_plain:
            text = click.style(text, bold=style == "bold" or None, dim=style == "dim" or None)
        click.echo(text)


def _loading_numpy(progress: Progress | None) -> Progress:
    """While other processes read history, this one is idle. It loads what comparisons need."""

    def advance(done: int, total: int) -> None:
        if total >= _COMMITS_WORTH_LOADING:
            import_module("git_kaizen.statistics.like_work")
        if progress:
            progress(done, total)

    return advance


def _page(repositories: Repositories, query: Query, by: str) -> str:
    from git_kaizen.queries.page import page
    from git_kaizen.views.page import page_html

    with progress_bar() as progress:
        found = page(repositories, query, by, progress)
    warn(found.report.warnings)
    return page_html(found)


def _render(form: str, scores: Report, full: bool) -> str:
    """Each view is imported only when it is wanted, because their libraries are slow to load."""
    if form == "json":
        from git_kaizen.views.json_view import report_json

        return json_text(report_json(scores)) + "\n"
    if form == "markdown":
        from git_kaizen.views.markdown import report_markdown

        return report_markdown(scores)
    if form == "csv":
        from git_kaizen.views.csv_view import report_csv

        return report_csv(scores)
    if not full:
        return "".join(f"{line.text}\n" for line in screen(scores, WIDTH))
    from git_kaizen.views.terminal import console, print_in_full

    text = io.StringIO()
    print_in_full(scores, console(text))
    return text.getvalue()


def _deliver(text: str, output: str) -> None:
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
