"""The signs of every agent, with those that the config adds."""

from __future__ import annotations

import re

from git_kaizen.agents.agent import Signs
from git_kaizen.agents.known import AGENTS
from git_kaizen.config import CONFIG_PATH, Config
from git_kaizen.errors import BadInput
from git_kaizen.text import nearest

AgentTable = dict[str, dict[str, list[str]]]

_COLUMNS = list(Signs._fields)
_SHAPES = {
    "markers": re.compile(r"[A-Za-z_][A-Za-z0-9_]*(=[\w .:/@()+-]*\*?)?", re.ASCII),
    "session_variables": re.compile(r"[A-Za-z_][A-Za-z0-9_]*"),
    "kept_prefixes": re.compile(r"[A-Za-z_][A-Za-z0-9_]*"),
    "session_prefixes": re.compile(r"[\w-]+=[\w-]*", re.ASCII),
}
_ANY_TEXT = re.compile(r".*\S.*")


def agent_table(config: Config) -> AgentTable:
    """Every row has every column. A configured row adds to the built-in one of its name."""
    table = {name: _row(agent.signs) for name, agent in AGENTS.items()}
    for name, row in config.agents.items():
        place = f"{CONFIG_PATH}: agent {name!r}"
        if not isinstance(name, str) or not isinstance(row, dict):
            raise BadInput(f"{place} has no marks", "give it some, as in `emails: [a@example.com]`")
        target = table.setdefault(name, _row(Signs()))
        for column, given in row.items():
            if column not in _COLUMNS:
                raise BadInput(f"{place}: unknown key {column!r}", nearest(str(column), _COLUMNS))
            shape = _SHAPES.get(column, _ANY_TEXT)
            for value in given if isinstance(given, list) else [given]:
                if not isinstance(value, str) or not shape.fullmatch(value):
                    raise BadInput(
                        f"{place}: `{column}` cannot hold {value!r}",
                        hint="give a list of texts; a marker is NAME, NAME=value or NAME=prefix*",
                    )
                target[column].append(value)
        for pattern in target["model_patterns"]:
            try:
                re.compile(pattern)
            except re.error as error:
                raise BadInput(f"{place}: {pattern!r}: {error}", "correct the expression") from None
    return table


def _row(signs: Signs) -> dict[str, list[str]]:
    return {column: list(values) for column, values in signs._asdict().items()}
