"""`report`."""

from __future__ import annotations

import io
from dataclasses import replace
from pathlib import Path

import click

from git_kaizen.cli.output import json_option, json_text, warn
from git_kaizen.cli.repositories import GROUP_KEYS, Repositories, checked_key, repository_options
from git_kaizen.cli.selection import query_options
from git_kaizen.errors import BadInput
from git_kaizen.metrics.pool import Pool
from git_kaizen.metrics.scores import Report, score_pooled
from git_kaizen.metrics.window import Query
from git_kaizen.views.json_view import report_json

_FORMATS = ("terminal", "json", "markdown", "csv", "html")
_SUFFIXES = {".json": "json", ".md": "markdown", ".csv": "csv", ".html": "html", ".htm": "html"}


@click.command()
@click.option(
    "--by",
    default="agent",
    show_default=True,
    metavar="KEY",
    callback=checked_key,
    help=f"Group by {GROUP_KEYS}.",
)
@query_options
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
@json_option
def report(
    query: Query, repositories: Repositories, by: str, form: str | None, output: str, as_json: bool
) -> None:
    """Show whose work lasts.

    Each metric comes with its counts, its 95% interval and its status, overall and by group, the
    independently witnessed ones first. The HTML page adds charts and every undo's evidence.
    """
    if as_json and form not in (None, "json"):
        raise BadInput(f"--json and --format {form} contradict each other", "give one of them")
    form = "json" if as_json else form or _SUFFIXES.get(Path(output).suffix.lower(), "terminal")
    pool = repositories.read(query)
    scores = score_pooled(pool.analyses, by)
    scores = replace(scores, warnings=pool.warnings + scores.warnings, due=_due(pool))
    warn(scores.warnings)
    if output != "-":
        _write(Path(output), _render(form, scores, pool))
    elif form == "terminal":
        from git_kaizen.views.terminal import console, print_report

        print_report(scores, console())
    else:
        click.echo(_render(form, scores, pool).encode(), nl=False)


def _due(pool: Pool) -> tuple[str, ...]:
    if not any(analysis.records.of_kind("experiment") for analysis in pool.analyses.values()):
        return ()
    from git_kaizen.experiments.progress import due

    waiting = (due(pool.repositories[name], one) for name, one in pool.analyses.items())
    return tuple(dict.fromkeys(name for names in waiting for name in names))


def _render(form: str, scores: Report, pool: Pool) -> str:
    """Each view is imported only when it is wanted: the page's libraries take most of a second."""
    if form == "json":
        return json_text(report_json(scores)) + "\n"
    if form == "markdown":
        from git_kaizen.views.markdown import report_markdown

        return report_markdown(scores)
    if form == "csv":
        from git_kaizen.views.csv_view import report_csv

        return report_csv(scores)
    if form == "html":
        from git_kaizen.views.page import report_html

        return report_html(scores, pool)
    from git_kaizen.views.terminal import console, print_report

    text = io.StringIO()
    print_report(scores, console(text))
    return text.getvalue()


def _write(path: Path, text: str) -> None:
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(text.encode())
    except OSError as error:
        raise BadInput(
            f"cannot write {path}: {error.strerror}", "give another --output, or free some space"
        ) from None
