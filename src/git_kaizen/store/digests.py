"""Telling that a Helix Forge digest and an execution are accounts of one session."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

# A stored digest has no mark of its own: it is an import with only what a digest maps to.
_NEEDED = {"helix_session_uid", "metadata"}
_FIELDS = _NEEDED | {"timestamp", "agent", "success", "execution_time_s", "repo", "flavor"}
_FIELDS |= {"tokens", "infra_overhead_share"}
_METADATA = {"infra_overhead_share", "timestamp_source"}


def session_in(uid: str) -> str:
    """Helix Forge names a session as TOOL:ID."""
    return uid.split(":", 1)[-1]


def is_from_digest(fields: Mapping[str, Any]) -> bool:
    return (
        _NEEDED <= fields.keys() <= _FIELDS
        and isinstance(fields["helix_session_uid"], str)
        and isinstance(fields["metadata"], dict)
        and fields["metadata"].keys() <= _METADATA
    )


def sessions_named(fields: Mapping[str, Any]) -> set[str]:
    """The ids under which a digest could know a record's session."""
    given = map(fields.get, ("session_id", "tool_session_id", "helix_session_uid"))
    return {session_in(name) for name in given if isinstance(name, str) and name}
