"""The few facts that we take from what an agent sends its hooks. The rest is never kept."""

from __future__ import annotations

import hashlib
import json
import re
from collections.abc import Sequence
from typing import Any, NamedTuple

from git_kaizen.agents.agent import Agent
from git_kaizen.agents.known import AGENTS
from git_kaizen.capture.identity import short_text

_PLACEHOLDER_MODELS = ("default", "unknown", "auto", "<synthetic>")
_COMMITTING = re.compile(r"\bgit\b[^;&|\n]{0,200}?\s(?:commit|revert)\b")


class Payload(NamedTuple):
    """`call` is equal for repeats of one event. `commits` counts a command's `git commit`s."""

    flavor: str
    session_id: str | None
    model: str | None
    duration_s: float | None
    is_denial: bool
    call: str
    commits: int
    is_resumed: bool
    is_fork: bool
    fields: dict[str, Any]


def parse_payload(data: bytes, installed_for: str) -> Payload | None:
    try:
        fields = json.loads(data)
    except (ValueError, RecursionError):
        return None
    if not isinstance(fields, dict):
        return None
    flavor = _sender(fields, installed_for)
    names = AGENTS.get(flavor, Agent()).hook_input
    model, millis = _first(fields, names.model), fields.get("duration_ms")
    command = _field(fields, "tool_input.command")
    return Payload(
        flavor=flavor,
        session_id=_first(fields, names.session),
        model=None if model in _PLACEHOLDER_MODELS else model,
        duration_s=millis / 1000
        if isinstance(millis, int | float) and 0 <= millis < 1e12
        else None,
        is_denial=bool(names.is_denial and names.is_denial(fields)),
        call=_first(fields, names.tool_call) or hashlib.sha256(data).hexdigest(),
        commits=len(_COMMITTING.findall(command)) if isinstance(command, str) else 0,
        is_resumed=fields.get("source") == "resume",
        is_fork=fields.get("source") == "fork",
        fields=fields,
    )


def _sender(fields: dict[str, Any], installed_for: str) -> str:
    """Some agents also run the hooks that they find in other agents' files."""
    for name, agent in AGENTS.items():
        if agent.hook_input.is_sender and agent.hook_input.is_sender(fields, installed_for):
            return name
    return installed_for


def _field(value: Any, name: str) -> Any:
    for key in name.split("."):
        value = value.get(key) if isinstance(value, dict) else None
    return value


def _first(fields: dict[str, Any], names: Sequence[str]) -> str | None:
    return next(filter(None, (short_text(_field(fields, name)) for name in names)), None)
