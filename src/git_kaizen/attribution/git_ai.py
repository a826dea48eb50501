"""The sessions that git-ai's notes attest. All else in them, conversations too, is dropped."""

from __future__ import annotations

import json
from collections.abc import Container
from typing import Any, NamedTuple

from git_kaizen.git.notes import list_notes
from git_kaizen.git.objects import ObjectReader

GIT_AI_REFS = ("refs/notes/ai", "refs/notes/ai-remote")
_PLACEHOLDERS = {"", "default", "unknown", "<synthetic>"}


class ForeignSession(NamedTuple):
    """A session in another tool's words."""

    tool: str | None
    session_id: str | None
    model: str | None = None


def read_git_ai(
    reader: ObjectReader, tips: list[str], commits: Container[str], id_length: int
) -> tuple[dict[str, list[ForeignSession]], int]:
    """Sessions by commit, and the number of notes that could not be read."""
    listed, unread = list_notes(reader, tips, id_length)
    notes = [(commit, blob) for commit, blob in listed if commit in commits]
    found: dict[str, list[ForeignSession]] = {}
    for (commit, _), blob in zip(notes, reader.read_all(b for _, b in notes), strict=True):
        try:
            sessions = _attested((blob and blob.data) or b"")
        except (ValueError, RecursionError):
            unread += 1
            continue
        if sessions:
            found.setdefault(commit, sessions)
    return found, unread


def _attested(note: bytes) -> list[ForeignSession]:
    attestations, _, metadata = (b"\n" + note.replace(b"\r\n", b"\n")).partition(b"\n---\n")
    document = _mapping(json.JSONDecoder().raw_decode(metadata.decode().lstrip())[0])
    records = _mapping(document.get("prompts")) | _mapping(document.get("sessions"))
    rows = (line.split() for line in attestations.split(b"\n") if line.startswith(b"  "))
    keys = dict.fromkeys(row[0].partition(b"::")[0].decode() for row in rows if row)
    sessions = []
    for key in keys:
        agent = _mapping(_mapping(records.get(key)).get("agent_id"))
        tool, session, model = (
            value
            if isinstance(value := agent.get(name), str) and value not in _PLACEHOLDERS
            else None
            for name in ("tool", "id", "model")
        )
        if agent and tool != "human":
            sessions.append(ForeignSession(tool, session, model))
    return list(dict.fromkeys(sessions))


def _mapping(value: Any) -> dict[str, Any]:
    return value if isinstance(value, dict) else {}
