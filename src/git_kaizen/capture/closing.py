"""Filling an execution's missing fields from the session that records it."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

from git_kaizen.capture.identity import identify
from git_kaizen.git.repository import Repository


def with_session(repo: Repository, fields: Mapping[str, Any]) -> dict[str, Any]:
    """Given fields are kept. A record about another session gets only the agent's name."""
    who = identify(repo)
    known: dict[str, Any] = {"agent": who.agent} if who else {}
    if who and (who.session_id is None or fields.get("session_id") in (None, who.session_id)):
        known |= {"session_id": who.session_id, "flavor": who.flavor}
        known |= {"model": who.model, "labels": who.labels}
    return {**fields, **{k: value for k, value in known.items() if value and fields.get(k) is None}}
