"""The `metrics` commands that read history."""

from __future__ import annotations

from dataclasses import asdict

import click

from git_kaizen.cli.output import json_option, print_document, print_json, say, warn
from git_kaizen.cli.selection import as_of_option, branch_option, progress_bar, query_options
from git_kaizen.git.repository import Repository
from git_kaizen.metrics.measurement import ENOUGH
from git_kaizen.metrics.profiles import Profiles, read_profiles
from git_kaizen.metrics.window import Query
from git_kaizen.optimizer import loop
from git_kaizen.optimizer.backtest import STEP_DAYS
from git_kaizen.optimizer.backtest import backtest as run_backtest
from git_kaizen.optimizer.self_reports import FEWEST_EXECUTIONS
from git_kaizen.store.executions import as_record
from git_kaizen.views import profile_text as text
from git_kaizen.views.advice_text import advice_text, backtest_text


def load_profiles(repo: Repository, query: Query) -> Profiles:
    with progress_bar() as progress:
        profiles = read_profiles(repo, query, progress)
    warn(profiles.warnings)
    return profiles


@click.command()
@click.argument("agent")
@click.option(
    "--limit",
    type=click.IntRange(0),
    default=10,
    show_default=True,
    metavar="COUNT",
    help="How many of the latest executions to list.",
)
@query_options
@json_option
def show(agent: str, limit: int, query: Query, as_json: bool) -> None:
    """Show an agent's summary beside its independent figures."""
    profiles = load_profiles(Repository(), query)
    profile = profiles.find(agent)
    recent = profile.executions[-limit:] if limit else []
    if as_json:
        rows = [as_record(execution) for execution in recent]
        print_json(text.profile_json(profile) | {"recent": rows, "warnings": profiles.warnings})
    else:
        print_document(text.profile_document(profile, recent, profiles.since))


@click.command("list")
@query_options
@json_option
def list_(query: Query, as_json: bool) -> None:
    """List the agents that have executions."""
    profiles = load_profiles(Repository(), query)
    listed = [profiles.of(agent) for agent in profiles.stored.by_agent]
    if as_json:
        agents = [{"agent": profile.agent} | text.profile_json(profile) for profile in listed]
        print_json({"agents": agents, "warnings": profiles.warnings})
    else:
        print_document(text.list_document(listed))


@click.command()
@click.argument("agent", required=False)
@click.option("--dry-run", is_flag=True, help="Store nothing.")
@query_options
@json_option
def optimize(agent: str | None, dry_run: bool, query: Query, as_json: bool) -> None:
    """Recommend changes to AGENT, or to all, with the evidence."""
    with progress_bar() as progress:
        result = loop.optimize(Repository(), agent, query, dry_run=dry_run, progress=progress)
    warn(result.warnings)
    if as_json:
        print_json(asdict(result))
        return
    for line in advice_text(result.agents):
        say(line)
    if not result.agents:
        say(f"Too little data: an agent needs {FEWEST_EXECUTIONS} executions or {ENOUGH} commits.")
    elif dry_run:
        say("Nothing was stored.")
    else:
        say(f"Added {result.added} recommendation(s) to the history.")


@click.command()
@click.option(
    "--cuts",
    type=click.IntRange(1, 1000),
    default=12,
    show_default=True,
    metavar="COUNT",
    help=f"At most how many earlier dates to try, {STEP_DAYS} days apart.",
)
@as_of_option
@branch_option
@json_option
def backtest(cuts: int, as_of: str | None, branch: str, as_json: bool) -> None:
    """Test whether the advice predicts trouble in this history.

    It makes the advice of earlier dates, and compares the later work that it points at with
    the rest. Nothing is stored.
    """
    with progress_bar() as progress:
        result = run_backtest(Repository(), Query(branch, as_of=as_of), cuts, progress)
    warn(result.warnings)
    if as_json:
        print_json(asdict(result))
    else:
        for line in backtest_text(result):
            say(line)
