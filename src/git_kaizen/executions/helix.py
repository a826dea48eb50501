"""Turn a Helix Forge session digest into an execution, keeping only what ADR-004 maps."""

from __future__ import annotations

from typing import Any

from git_kaizen.executions.checks import InvalidFields
from git_kaizen.records import timestamp
from git_kaizen.store.executions import UNDATED

_PARTS = ("session", "Session", "digest", "cost", "metrics", "session_metrics")
_TIMES = ("timestamp", "ended_at", "started_at")


def is_digest(fields: dict[str, Any]) -> bool:
    """A digest names a session's UID and, unlike an execution, has no `success` of its own."""
    return "success" not in fields and "session_uid" in _flatten(fields)


def as_execution(digest: dict[str, Any], agent: str | None) -> dict[str, Any]:
    """The agent is the one that the digest names, else `agent`, else the tool."""
    flat = _flatten(digest)
    uid, outcome = flat["session_uid"], flat.get("outcome")
    if not isinstance(uid, str) or not uid:
        raise InvalidFields("`session_uid` must be text, like claude:3f2c9a1e")
    if not isinstance(outcome, str):
        raise InvalidFields("`outcome` is missing; a digest needs one, such as success")
    flavor = flat.get("flavor") or (uid.partition(":")[0] if ":" in uid else None)
    share = flat.get("infra_overhead_share")
    moment = next((flat[name] for name in _TIMES if flat.get(name) is not None), None)
    metadata = {} if share is None else {"infra_overhead_share": share}
    fields = {
        "timestamp": timestamp() if moment is None else moment,
        "agent": flat.get("agent") or agent or flavor,
        "success": outcome.strip().lower() == "success",
        "execution_time_s": flat.get("wall_clock_s"),
        "helix_session_uid": uid,
        "repo": flat.get("repo"),
        "flavor": flavor,
        "tokens": _tokens(flat),
        "infra_overhead_share": share,
        "metadata": metadata | (UNDATED if moment is None else {}),
    }
    return {name: value for name, value in fields.items() if value is not None}


def _flatten(fields: dict[str, Any], depth: int = 3) -> dict[str, Any]:
    """The fields of all known parts, also those named by a dotted path. The outermost wins."""
    flat: dict[str, Any] = {}
    for part in _PARTS:
        if depth and isinstance(fields.get(part), dict):
            flat |= _flatten(fields[part], depth - 1)
    for name, value in fields.items():
        if value is not None:
            flat[name.rpartition(".")[2] if name.startswith(_PARTS) else name] = value
    return flat


def _tokens(flat: dict[str, Any]) -> Any:
    tokens = flat.get("tokens", flat.get("total_tokens"))
    if tokens is not None and not isinstance(tokens, dict):
        return tokens
    counts = flat | (tokens or {})
    parts = [
        counts[name]
        for side in ("input", "output")
        for name in (side, f"{side}_tokens", f"tokens_{side}", f"tokens.{side}")
        if counts.get(name) is not None
    ]
    if any(type(part) not in (int, float) or part < 0 for part in parts):
        raise InvalidFields("`tokens` must be counted in numbers, 0 or more")
    return sum(parts) if parts else counts.get("total")
