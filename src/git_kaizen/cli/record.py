"""`metrics record`."""

from __future__ import annotations

import json
import os
import sys
from pathlib import Path
from typing import Any

import click

from git_kaizen.capture.closing import with_session
from git_kaizen.cli.ledgers import encoding_option
from git_kaizen.cli.output import say, warn
from git_kaizen.errors import BadInput
from git_kaizen.executions.recording import record_execution
from git_kaizen.git.repository import Repository
from git_kaizen.ledgers.rows import STDIN, json_rows, read_lines
from git_kaizen.store.executions import is_plain_name


@click.command()
@click.argument("agent", required=False)
@click.option("--success", is_flag=True, help="The execution succeeded.")
@click.option("--failure", is_flag=True, help="The execution failed.")
@click.option("--time", "execution_time_s", type=float, metavar="SECONDS", help="How long it took.")
@click.option("--quality", "quality_score", type=float, metavar="0-1", help="Its quality score.")
@click.option("--metric", metavar="NAME=VALUE", help="The primary metric.")
@click.option("--target", type=float, metavar="VALUE", help="The primary metric's target.")
@click.option("--lower-is-better", is_flag=True, help="The target is a ceiling, not a floor.")
@click.option(
    "--metadata", metavar="KEY=VALUE", multiple=True, help="Repeatable; or one JSON object."
)
@click.option("--timestamp", metavar="TIME", help="When it ended, in ISO 8601.  [default: now]")
@click.option(
    "--session-id", "--session", metavar="ID", help="The session.  [default: the environment's]"
)
@click.option("--helix-session-uid", metavar="UID", help="The same session in Helix Forge.")
@click.option("--repo", metavar="NAME", help="The repository's name in Helix Forge.")
@click.option("--flavor", metavar="TOOL", help="The tool, such as claude.")
@click.option("--tokens", type=int, metavar="COUNT", help="Input and output tokens.")
@click.option("--cost-usd", type=float, metavar="DOLLARS", help="What the execution cost.")
@click.option(
    "--infra-overhead-share", type=float, metavar="0-1", help="The share spent on infrastructure."
)
@click.option(
    "--json",
    "source",
    is_flag=False,
    flag_value="-",
    metavar="[FILE]",
    help="Read a whole record from standard input, a file or this argument. Options override it.",
)
@encoding_option
@click.option("--commit", metavar="REV", help="Claim this commit as the session's work.")
@click.option("--stage", is_flag=True, help="Leave the record for the session's next commit.")
def record(
    agent: str | None,
    success: bool,
    failure: bool,
    metric: str | None,
    target: float | None,
    lower_is_better: bool,
    metadata: tuple[str, ...],
    source: str | None,
    encoding: str,
    commit: str | None,
    stage: bool,
    **options: Any,
) -> None:
    """Store one execution of AGENT, as its session closes."""
    repo = Repository()
    if success and failure:
        raise BadInput("`success` cannot be both true and false", "drop --success or --failure")
    if agent is None and is_plain_name(source) and not os.path.isfile(source or ""):
        agent, source = source, "-"  # `record --json AGENT`
    has_outcome = success or failure
    fields, place = ({}, "") if has_outcome and source is None else _read_record(source, encoding)
    if agent is not None and fields.get("agent") not in (None, agent):
        raise BadInput(
            f"{place}: `agent` is {fields['agent']!r}, but the command names {agent!r}",
            hint="make them agree, or leave one out",
        )
    options |= {"agent": agent, "success": success if has_outcome else None}
    fields |= {name: value for name, value in options.items() if value is not None}
    _merge(fields, "primary_metric", _primary_metric(metric, target, lower_is_better, fields))
    for entry in metadata:
        _merge(fields, "metadata", _metadata(entry))
    fields = with_session(repo, fields)
    recorded = record_execution(repo, fields, commit=commit, stage=stage, place=place)
    warn(recorded.warnings)
    say(f"{'Staged' if stage else 'Recorded'} {recorded.id} for {fields['agent']}.")


def _read_record(source: str | None, encoding: str) -> tuple[dict[str, Any], str]:
    """The fields, and where they were read."""
    if source is None and sys.stdin.isatty():
        rows, name = [], STDIN
    elif source is None or source == "-":
        rows, name = list(json_rows(read_lines(None, encoding))), STDIN
    elif source.lstrip().startswith(("{", "[")):
        rows, name = list(json_rows(source.split("\n"))), "--json"
    else:
        rows, name = list(json_rows(read_lines(Path(source), encoding))), source
    if not rows:
        cause = "`success` is missing" if source is None else f"{name} holds no record"
        raise BadInput(cause, hint="give --success or --failure, or pipe in a JSON record")
    for row in rows:
        if row.fault:
            raise BadInput(f"{name}, line {row.line}: {row.fault}", hint="give one JSON object")
    if len(rows) > 1:
        raise BadInput(f"{name} holds {len(rows)} records", "use `git kaizen metrics import`")
    return rows[0].fields, f"{name}, line {rows[0].line}"


def _primary_metric(
    metric: str | None, target: float | None, lower_is_better: bool, fields: dict[str, Any]
) -> dict[str, Any]:
    primary: dict[str, Any] = {} if target is None else {"target": target}
    if lower_is_better:
        primary["lower_is_better"] = True
    if metric is None:
        if primary and not fields.get("primary_metric"):
            flag = "--lower-is-better" if target is None else "--target"
            raise BadInput(f"{flag} belongs to no metric", hint="add --metric NAME=VALUE")
        return primary
    name, _, value = metric.rpartition("=")
    try:
        if name:
            return primary | {"name": name, "value": float(value)}
    except ValueError:
        pass
    raise BadInput(
        f"`primary_metric` cannot be {metric!r}", hint="give a name and a number: pass_rate=0.9"
    )


def _metadata(entry: str) -> dict[str, Any]:
    key, equals, value = entry.partition("=")
    try:
        if entry.lstrip().startswith("{"):
            return dict(json.loads(entry))
        if key and equals:
            return {key: value}
    except (ValueError, RecursionError):
        pass
    raise BadInput(f"`metadata` cannot be {entry!r}", hint="give KEY=VALUE or a JSON object")


def _merge(fields: dict[str, Any], name: str, more: dict[str, Any]) -> None:
    """A value that is no object is left for the check to refuse."""
    if more and isinstance(fields.get(name), dict | None):
        fields[name] = (fields.get(name) or {}) | more
