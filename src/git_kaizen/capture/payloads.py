"""The few facts that we take from what an agent sends its hooks. The rest is never kept."""

from __future__ import annotations

import hashlib
import json
import re
from typing import Any, NamedTuple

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


def parse_payload(data: bytes, installed_for: str) -> Payload | None:
    try:
        fields = json.loads(data)
    except (ValueError, RecursionError):
        return None
    if not isinstance(fields, dict):
        return None
    model = _first(_inner(fields, "llm_request") or fields, "model_id", "modelId", "model")
    millis = fields.get("duration_ms")
    command = _inner(fields, "tool_input").get("command")
    return Payload(
        flavor=_caller(fields, installed_for),
        session_id=_first(fields, "conversation_id", "session_id", "sessionId"),
        model=None if model in _PLACEHOLDER_MODELS else model,
        duration_s=millis / 1000
        if isinstance(millis, int | float) and 0 <= millis < 1e12
        else None,
        is_denial=fields.get("failure_type") == "permission_denied",
        call=_first(fields, "tool_use_id", "toolUseId") or hashlib.sha256(data).hexdigest(),
        commits=len(_COMMITTING.findall(command)) if isinstance(command, str) else 0,
        is_resumed=fields.get("source") == "resume",
        is_fork=fields.get("source") == "fork",
    )


def _caller(fields: dict[str, Any], installed_for: str) -> str:
    """Cursor, Grok and Copilot also run the hooks that they find in other agents' files."""
    if "hookEventName" in fields and "workspaceRoot" in fields:
        return "grok"
    if "cursor_version" in fields or "conversation_id" in fields:
        return "cursor"
    if installed_for == "claude" and "timestamp" in fields and "transcript_path" not in fields:
        return "copilot"
    return installed_for


def _inner(fields: dict[str, Any], name: str) -> dict[str, Any]:
    value = fields.get(name)
    return value if isinstance(value, dict) else {}


def _first(fields: dict[str, Any], *names: str) -> str | None:
    return next(filter(None, (short_text(fields.get(name)) for name in names)), None)
