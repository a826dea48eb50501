"""The `metrics` commands that read history."""

from __future__ import annotations

from dataclasses import asdict

import click

from git_kaizen.cli.output import json_option, print_json, say, warn
from git_kaizen.cli.selection import progress_bar, query_options
from git_kaizen.git.repository import Repository
from git_kaizen.metrics.profiles import Profiles, read_profiles
from git_kaizen.metrics.window import Query
from git_kaizen.optimizer import loop
from git_kaizen.optimizer.self_reports import FEWEST_EXECUTIONS
from git_kaizen.store.executions import as_record
from git_kaizen.views import profile_text as text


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
        for line in text.profile_text(profile, recent, profiles.since):
            say(line)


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
        for line in text.list_text(listed):
            say(line)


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
    for analysis in result.agents:
        for line in (*text.advice_text(analysis), ""):
            say(line)
    if not result.agents:
        say(f"Too little data: an agent needs {FEWEST_EXECUTIONS} executions, and none has any.")
    elif dry_run:
        say("Nothing was stored.")
    else:
        say(f"Added {result.added} recommendation(s) to the history.")
