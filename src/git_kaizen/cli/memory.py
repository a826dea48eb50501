"""The `memory` commands."""

from __future__ import annotations

import os
from dataclasses import replace

import click

from git_kaizen.agents.table import agent_table
from git_kaizen.capture import briefs
from git_kaizen.cli.output import json_option, print_json, say, warn
from git_kaizen.cli.profiles import load_profiles
from git_kaizen.cli.selection import query_options
from git_kaizen.config import CONFIG_PATH
from git_kaizen.errors import BadInput
from git_kaizen.executions.checks import check_agent
from git_kaizen.executions.memory import create_memory, read_memory
from git_kaizen.experiments.brief_trial import tell_hooks
from git_kaizen.git.repository import Repository
from git_kaizen.git.settings import load_config
from git_kaizen.metrics.profiles import Profiles, read_profiles
from git_kaizen.metrics.window import Query
from git_kaizen.optimizer.brief import hook_briefs, make_brief
from git_kaizen.optimizer.past import read_past
from git_kaizen.views.brief_text import brief_blocks, brief_json, brief_text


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
@click.option(
    "--path",
    "paths",
    multiple=True,
    metavar="PATH",
    help="Leave out the advice on other files, folders or patterns; repeatable.",
)
@click.option(
    "--quote",
    type=click.Choice(briefs.QUOTES, case_sensitive=False),
    help="What it may quote of others' text. `all` adds commit messages and the memory to paths.  "
    "[default: all; none with --path]",
)
@query_options
@json_option
def brief(
    agent: str, paths: tuple[str, ...], quote: str | None, query: Query, as_json: bool
) -> None:
    """Print AGENT's memory, advice and performance, for its prompt.

    It is Markdown of at most 2,500 characters, the most useful first.
    """
    repo = Repository()
    # Agents are told to ask with --path themselves, so nobody reads that answer before they do.
    quote = quote or ("none" if paths else "all")
    check_agent(agent)
    written = read_memory(repo, agent) if quote == "all" else None
    wanted = [_from_top(repo, path) for path in paths]
    profiles = _load_silently(repo, query) if quote == "none" else load_profiles(repo, query)
    profile, past = profiles.of(agent), read_past(repo, profiles.whole.analyses)
    if quote == "all" and written is None and not (profile.executions or profile.commits):
        warn([f"nothing is known of {agent!r} yet; `git kaizen memory init {agent}` starts it"])
    made = make_brief(profile, past, profiles.since, written, wanted)
    if as_json:
        print_json(brief_json(made, quote) | {"warnings": profiles.warnings})
    else:
        for line in brief_text(made, quote).split("\n"):
            say(line)


@memory.command()
@json_option
def refresh(as_json: bool) -> None:
    """Renew the briefs that session-start hooks hand over.

    The hooks run this in the background, at most once an hour.
    """
    repo = Repository()
    if not briefs.brief_settings(repo):
        raise BadInput(
            "no hook of this clone hands over a brief",
            hint="run `git kaizen init --agent NAME --brief`",
        )
    agents = refresh_briefs(repo)
    if as_json:
        print_json({"agents": agents})
    else:
        say(f"Saved the briefs of {', '.join(agents)}.")


def refresh_briefs(repo: Repository) -> list[str]:
    """Returns the agents that have a brief of their own."""
    tell_hooks(repo)
    settings = briefs.brief_settings(repo)
    made = hook_briefs(repo, load_profiles(repo, Query()), settings)
    saved = {
        quote: {agent: brief_blocks(one, quote) for agent, one in made.items()}
        for quote in set(settings.values())
    }
    briefs.save_briefs(repo, saved)
    return [agent for agent in made if agent != briefs.NEW_AGENT]


def _load_silently(repo: Repository, query: Query) -> Profiles:
    """Warnings name paths and errors quote the config, and an agent reads standard error too."""
    try:
        agent_table(load_config(repo))
    except BadInput:
        raise BadInput(f"{CONFIG_PATH} is not valid", hint="ask the user to correct it") from None
    return replace(read_profiles(repo, query), warnings=[])


def _from_top(repo: Repository, path: str) -> str:
    """A path that is absolute, or exists here, is no path from the top yet."""
    if not repo.work_tree or not (os.path.isabs(path) or os.path.lexists(path)):
        return path
    folder, name = os.path.split(os.path.abspath(path))
    inside = os.path.relpath(os.path.join(os.path.realpath(folder), name), repo.work_tree)
    if inside.split("/")[0] == "..":
        raise BadInput(f"--path {path!r} is outside the work tree", hint="name a file inside it")
    return inside
