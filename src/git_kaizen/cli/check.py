"""`check`."""

from __future__ import annotations

import math

import click

from git_kaizen.cli.output import OUTCOME_CODES, json_option, print_document, print_json, warn
from git_kaizen.cli.repositories import GROUP_KEYS, checked_key, repository_options
from git_kaizen.cli.selection import filter_options, progress_bar
from git_kaizen.errors import BadInput
from git_kaizen.metrics.catalogue import CATALOGUE, metric_named
from git_kaizen.metrics.metric import Metric
from git_kaizen.metrics.window import Query
from git_kaizen.queries import gate as queries
from git_kaizen.queries.gate import Bound
from git_kaizen.queries.pool import Repositories
from git_kaizen.views.gate_view import gate_document, gate_json


@click.command()
@click.argument(
    "metric", shell_complete=lambda _, __, start: [m for m in CATALOGUE if m.startswith(start)]
)
@click.option("--max", "highest", metavar="X", help="The highest good value, such as 0.02 or 2%.")
@click.option("--min", "lowest", metavar="X", help="The lowest good value.")
@click.option("--allow-inconclusive", is_flag=True, help="Exit 0 instead of 3.")
@click.option(
    "--by",
    metavar="KEY",
    callback=checked_key,
    help=f"Check each group instead of the total: by {GROUP_KEYS}.",
)
@click.option(
    "--group",
    "names",
    multiple=True,
    metavar="NAME",
    help="Check only this group, an agent unless --by says otherwise; repeatable.",
)
@filter_options
@repository_options
@json_option
def check(
    metric: str,
    highest: str | None,
    lowest: str | None,
    allow_inconclusive: bool,
    by: str | None,
    names: tuple[str, ...],
    query: Query,
    repositories: Repositories,
    as_json: bool,
) -> None:
    """Hold a metric against a bound, as a gate for CI.

    Only matured work counts. Exits 0 when the 95% interval lies on the good side, 1 when it lies
    on the bad side, and 3 when it straddles the bound or the metric's status is not `ok`.
    """
    measured = metric_named(metric)
    bound = _bound(measured, highest, lowest)
    with progress_bar() as progress:
        gate = queries.check(repositories, query, measured, bound, by, names, progress)
    warn(gate.warnings)
    if as_json:
        print_json(gate_json(gate))
    else:
        print_document(gate_document(gate))
    allowed = allow_inconclusive and gate.outcome == "inconclusive"
    click.get_current_context().exit(0 if allowed else OUTCOME_CODES[gate.outcome])


def _bound(metric: Metric, highest: str | None, lowest: str | None) -> Bound:
    if (highest is None) == (lowest is None):
        raise BadInput("give either --max or --min", "as in `check revert_rate --max 0.02`")
    side, text = ("min", lowest or "") if highest is None else ("max", highest)
    number, percent, rest = text.strip().partition("%")
    try:
        limit = math.nan if rest else float(f"{number.strip()}e-2" if percent else number)
    except ValueError:
        limit = math.nan
    is_share = metric.is_share
    if not (0 <= limit <= 1 if is_share else 0 <= limit < math.inf and not percent):
        wanted = "a share from 0 to 1, such as 0.02 or 2%" if is_share else "a number, such as 3"
        raise BadInput(f"--{side} cannot be {text!r} for {metric.name}", f"give {wanted}")
    return Bound(side, limit)
