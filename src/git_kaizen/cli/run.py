"""The `run` command."""

from __future__ import annotations

import os
import signal

import click

from git_kaizen.capture.identity import environment, parse_labels
from git_kaizen.capture.wrapper import (
    continued_session,
    new_session_id,
    run_session,
    session_variables,
)
from git_kaizen.cli.output import warn
from git_kaizen.errors import BadInput
from git_kaizen.executions.checks import check_agent
from git_kaizen.git.repository import Repository
from git_kaizen.install.hooks import Hooks


@click.command(options_metavar="[OPTIONS]")
@click.argument("agent")
@click.argument("command", nargs=-1, required=True, metavar="-- COMMAND...")
@click.option("--model", metavar="NAME", help="The model that the agent runs on.")
@click.option(
    "--label", "labels", multiple=True, metavar="KEY=VALUE", help="Label the session. Repeatable."
)
@click.option(
    "--experiment",
    metavar="NAME",
    help="Put the session in one of its arms, at random; KAIZEN_ARM tells COMMAND which.",
)
def run(
    agent: str,
    command: tuple[str, ...],
    model: str | None,
    labels: tuple[str, ...],
    experiment: str | None,
) -> int:
    """Run any agent as one recorded session.

    Its commits count as AGENT's work. Its time and exit status become an execution record,
    unless it writes its own. Exits as COMMAND did.
    """
    check_agent(agent)
    repo = Repository()
    os.environ.update(environment(repo))
    chosen = parse_labels(os.environ.get("KAIZEN_LABELS", "")) | _labels(labels)
    session_id = new_session_id()
    continued = continued_session(repo, command)
    model = model or os.environ.get("KAIZEN_MODEL")
    variables = session_variables(agent, session_id, model, chosen)
    if experiment is not None:
        from git_kaizen.experiments.arms import assign, record_start

        earlier = continued.session_id if continued else None
        dealt = assign(repo, experiment, chosen, session_id, earlier)
        variables = session_variables(agent, session_id, model, dealt.labels) | dealt.variables
        warn(record_start(repo, dealt.plan_id, variables))
    hooks_fire = Hooks(repo).records_commits()
    outcome = run_session(repo, command, variables, continued, hooks_fire=hooks_fire)
    warn(outcome.warnings)
    if outcome.interrupted:
        # A shell stops a loop only if the command died of the signal.
        signal.signal(signal.SIGINT, signal.SIG_DFL)
        signal.raise_signal(signal.SIGINT)
    return outcome.status


def _labels(options: tuple[str, ...]) -> dict[str, str]:
    for option in options:
        if not all(map(parse_labels, option.split(","))):
            raise BadInput(
                f"--label cannot be {option!r}", hint="give KEY=VALUE with no comma in either"
            )
    return parse_labels(",".join(options))
