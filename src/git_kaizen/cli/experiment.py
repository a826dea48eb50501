"""`experiment register`, `list`, `show` and `evaluate`."""

from __future__ import annotations

from pathlib import Path

import click

from git_kaizen.cli.output import json_option, print_document, print_json, say, warn
from git_kaizen.cli.selection import as_of_option, branch_option, progress_bar
from git_kaizen.experiments import lifecycle
from git_kaizen.experiments.plan import read_plan
from git_kaizen.experiments.progress import Standing
from git_kaizen.experiments.registration import PlanRefused
from git_kaizen.experiments.registry import read_registry
from git_kaizen.git.repository import Repository
from git_kaizen.metrics.analysis import analyse
from git_kaizen.metrics.window import DEFAULT_SPAN, Query
from git_kaizen.queries.experiments import Standings, experiments
from git_kaizen.store.read import read_records
from git_kaizen.views import experiment_view as view
from git_kaizen.views.document import Document


@click.group()
def experiment() -> None:
    """Run trials whose rules are fixed beforehand."""


@experiment.command()
@click.argument("file", type=click.Path(path_type=Path))
@click.option(
    "--allow-self-witnessed",
    is_flag=True,
    help="Accept a metric whose source the graded sessions write.",
)
@click.option(
    "--since",
    default=DEFAULT_SPAN,
    show_default=True,
    metavar="DATE|SPAN",
    help="Take the baseline from this window.",
)
@branch_option
@json_option
def register(
    file: Path, allow_self_witnessed: bool, since: str, branch: str, as_json: bool
) -> None:
    """Store a plan, its baseline and the time, for good.

    A plan that could never be decided is refused, with every reason, and exit 1. A changed plan
    is a new experiment.
    """
    plan, repo = read_plan(file), Repository()
    known = [one for one in read_registry(read_records(repo)).experiments if one.plan == plan]
    if known:
        if as_json:
            print_json({"warnings": [], "new": False, **view.experiment_json(known[0])})
        else:
            say(f"{plan.name} is already registered, as {plan.id}.")
        return
    with progress_bar() as progress:
        analysis = analyse(repo, Query(branch, since), progress)
    warn(analysis.warnings)
    try:
        made, forecast, warnings = lifecycle.register(
            repo, plan, analysis, allow_self_witnessed=allow_self_witnessed
        )
    except PlanRefused as refusal:
        if as_json:
            print_json({"warnings": analysis.warnings, "refused": refusal.reasons})
        raise
    warn(warnings)
    if as_json:
        fields = view.experiment_json(made) | view.forecast_json(forecast)
        print_json({"warnings": analysis.warnings + warnings, "new": True, **fields})
        return
    print_document(view.forecast_document(made, forecast))


@experiment.command("list")
@as_of_option
@branch_option
@json_option
def list_(as_of: str | None, branch: str, as_json: bool) -> None:
    """List the experiments, and how far each has come."""
    found, _, warnings = _read(Repository(), None, branch, as_of)
    _print(found, warnings, view.list_document(found), as_json=as_json, alone=False)


@experiment.command()
@click.argument("name")
@as_of_option
@branch_option
@json_option
def show(name: str, as_of: str | None, branch: str, as_json: bool) -> None:
    """Show an experiment's plan, progress and decision.

    NAME is its name or its id. The metric stays hidden until it is decided.
    """
    found, _, warnings = _read(Repository(), name, branch, as_of)
    document = view.standings_document(found, with_plan=True)
    _print(found, warnings, document, as_json=as_json, alone=True)


@experiment.command()
@click.argument("name", required=False)
@as_of_option
@branch_option
@json_option
def evaluate(name: str | None, as_of: str | None, branch: str, as_json: bool) -> None:
    """Decide an experiment that is due, once; without NAME, all that are.

    It uses the first min_sample sessions of each arm, failed ones too, once they have matured. It
    records `adopt`, `reject`, `inconclusive` or `expired`. Until then it is `collecting`.
    """
    repo = Repository()
    found, analysis, warnings = _read(repo, name, branch, as_of)
    if analysis:
        for index, one in enumerate(found):
            found[index], more = lifecycle.evaluate(repo, one, analysis, as_of_given=bool(as_of))
            warnings += more
    document = view.standings_document(found, with_plan=False)
    _print(found, warnings, document, as_json=as_json, alone=name is not None)


def _read(repo: Repository, name: str | None, branch: str, as_of: str | None) -> Standings:
    with progress_bar() as progress:
        return experiments(repo, name, branch, as_of, progress)


def _print(
    found: list[Standing], warnings: list[str], document: Document, *, as_json: bool, alone: bool
) -> None:
    warn(warnings)
    if as_json:
        objects = [view.standing_json(one) for one in found]
        print_json({"warnings": warnings, **(objects[0] if alone else {"experiments": objects})})
    else:
        print_document(document)
