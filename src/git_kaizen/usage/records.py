"""Usage as `usage` records."""

from __future__ import annotations

from typing import Any

from git_kaizen.agents.usage import Usage
from git_kaizen.records import VERSION, encode, timestamp
from git_kaizen.store.executions import content_id
from git_kaizen.store.read import RecordSet

USAGE = "usage"
# Where a usage file gives no session id, this and the session's start stand in for one.
STAND_IN = "started-at-"


def usage_record(usage: Usage, session_id: str | None = None, **more: Any) -> dict[str, Any]:
    """The same usage has the same id in every clone.

    `session_id` is ours, where that is not the tool's own, as under `git kaizen run`.
    """
    session_id = session_id or usage.session_id
    fields = {
        "kind": USAGE,
        "session_id": session_id,
        "tool_session_id": None if usage.session_id == session_id else usage.session_id,
        "source": usage.source,
        "flavor": usage.flavor,
        "model": usage.model,
        "part": usage.part,
        "tokens": usage.tokens._asdict(),
        "earlier_tokens": usage.earlier and usage.earlier._asdict(),
        "incomplete": usage.is_incomplete or None,
        "cost_usd": None if usage.usd is None else round(usage.usd, 9),
    }
    content = {name: value for name, value in fields.items() if value is not None}
    envelope = {"v": VERSION, "id": content_id(encode(content)), "timestamp": timestamp(usage.time)}
    return content | envelope | {name: value for name, value in more.items() if value is not None}


def known_sessions(records: RecordSet) -> set[str]:
    """Our ids and the tools' own. A row of ccusage's shows nothing: it may be any project's."""
    return {
        session
        for record in records
        if record.text("source") != "ccusage"
        for session in (record.text("session_id"), record.text("tool_session_id"))
        if session
    }
