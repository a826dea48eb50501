"""The `metrics` commands."""

from __future__ import annotations

import sys
from dataclasses import asdict

import click

from git_kaizen.cli.ledgers import import_
from git_kaizen.cli.output import json_option, print_json, say, warn
from git_kaizen.cli.record import record
from git_kaizen.executions import withdrawal
from git_kaizen.executions.read import read_executions
from git_kaizen.git.repository import Repository


class _Commands(click.Group):
    """Those that read history are imported late, so that `record` starts quickly."""

    def list_commands(self, ctx: click.Context) -> list[str]:
        return [
            "record",
            "show",
            "list",
            "export",
            "import",
            "prune",
            "retract",
            "optimize",
            "backtest",
        ]

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name in self.commands:
            return self.commands[cmd_name]
        from git_kaizen.cli.profiles import backtest, list_, optimize, show

        late = {"show": show, "list": list_, "optimize": optimize, "backtest": backtest}
        return late.get(cmd_name)


@click.group(cls=_Commands, commands=[record, import_])
def metrics() -> None:
    """Record, show and maintain agents' executions (ADR-004)."""


@metrics.command()
@click.argument("agent", required=False)
@click.option("--json", "as_json", is_flag=True, help="Print one JSON object that holds them all.")
def export(agent: str | None, as_json: bool) -> None:
    """Print executions as JSON Lines, oldest first: AGENT's, or all."""
    found = read_executions(Repository())
    executions = found.ledger.standing if agent is None else found.of(agent)
    warn(found.warnings)
    if as_json:
        print_json({"executions": [execution.fields for execution in executions]})
    else:
        sys.stdout.buffer.writelines(execution.line + b"\n" for execution in executions)


@metrics.command()
@click.argument("agent", required=False)
@click.option("--dry-run", is_flag=True, help="Only count what would be pruned.")
@json_option
def prune(agent: str | None, dry_run: bool, as_json: bool) -> None:
    """Take aged executions out of the files, summaries and exports.

    The age is retention_days in .kaizen/config.yaml, or 180 days. The notes still hold them.
    """
    result = withdrawal.prune(Repository(), agent, dry_run=dry_run)
    warn(result.warnings)
    if as_json:
        print_json(asdict(result))
        return
    verb = "Would prune" if dry_run else "Pruned"
    days = result.retention_days
    say(f"{verb} {result.pruned:,} execution(s) from before {result.before} ({days} days).")
    for name, count in result.agents.items():
        say(f"  {name}: {count:,}")


@metrics.command()
@click.argument("record_id", metavar="ID")
@click.option("--reason", metavar="TEXT", help="Why; it is stored and published.")
@json_option
def retract(record_id: str, reason: str | None, as_json: bool) -> None:
    """Withdraw one record, of any kind, from every file and figure.

    The start of its id is enough. The notes still hold it, so this does not hide a secret.
    """
    result = withdrawal.retract(Repository(), record_id, reason)
    warn(result.warnings)
    if as_json:
        print_json(asdict(result))
    elif result.already_retracted:
        say(f"The {result.kind} record {result.id} was already retracted.")
    else:
        say(f"Retracted the {result.kind} record {result.id}. The notes still hold it.")
