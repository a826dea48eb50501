"""The `memory` commands."""

from __future__ import annotations

import click

from git_kaizen.cli.output import json_option, print_json, say, warn
from git_kaizen.cli.profiles import load_profiles
from git_kaizen.cli.selection import query_options
from git_kaizen.executions.checks import check_agent
from git_kaizen.executions.memory import create_memory, read_memory
from git_kaizen.git.repository import Repository
from git_kaizen.metrics.window import Query
from git_kaizen.views.profile_text import brief_text, profile_json, undone_json


@click.group()
def memory() -> None:
    """Keep an agent's memory, and brief it on its past work."""


@memory.command()
@click.argument("agent")
@click.option("--no-metrics", is_flag=True, help="Do not create the metrics folder.")
@json_option
def init(agent: str, no_metrics: bool, as_json: bool) -> None:
    """Create AGENT's memory and metrics folders. Nothing is overwritten."""
    files = create_memory(Repository(), check_agent(agent), metrics=not no_metrics)
    if as_json:
        created = [name for name, is_new in files.items() if is_new]
        print_json({"created": created, "kept": [name for name in files if name not in created]})
    else:
        for name, is_new in files.items():
            say(f"{'Created' if is_new else 'Kept'} {name}")


@memory.command()
@click.argument("agent")
@query_options
@json_option
def brief(agent: str, query: Query, as_json: bool) -> None:
    """Print AGENT's memory and performance, as Markdown for its prompt."""
    repo = Repository()
    written = read_memory(repo, check_agent(agent))
    profiles = load_profiles(repo, query)
    profile = profiles.of(agent)
    if written is None and not profile.executions and not profile.commits:
        warn([f"nothing is known of {agent!r} yet; `git kaizen memory init {agent}` starts it"])
    if as_json:
        about = {"memory": written, "undone": undone_json(profile), "warnings": profiles.warnings}
        print_json(profile_json(profile) | about)
    else:
        for line in brief_text(profile, written, profiles.since):
            say(line)
