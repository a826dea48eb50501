"""The sessions and lines that git-ai's notes attest. The rest, conversations too, is dropped."""

from __future__ import annotations

import json
import re
from collections import defaultdict
from collections.abc import Container
from typing import Any, NamedTuple

from git_kaizen.git.notes import list_notes
from git_kaizen.git.objects import ObjectReader

GIT_AI_REFS = ("refs/notes/ai", "refs/notes/ai-remote")
# Of one note, or of one metadata file of Entire's.
MAX_FOREIGN_BYTES = 64 << 20
_PLACEHOLDERS = {"", "default", "unknown", "<synthetic>"}
_RANGE = re.compile(rb"(\d{1,9})(?:-(\d{1,9}))?")


class ForeignSession(NamedTuple):
    """A session in another tool's words."""

    tool: str | None
    session_id: str | None
    model: str | None = None
    # From git-ai: each path with its line ranges, such as `1-4,9`.
    ranges: tuple[tuple[bytes, bytes], ...] = ()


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
    sessions: defaultdict[ForeignSession, list[tuple[bytes, bytes]]] = defaultdict(list)
    for key, ranges in _ranges_by_key(attestations).items():
        agent = _mapping(_mapping(records.get(key)).get("agent_id"))
        tool, session, model = (
            value
            if isinstance(value := agent.get(name), str) and value not in _PLACEHOLDERS
            else None
            for name in ("tool", "id", "model")
        )
        if agent and tool != "human":
            sessions[ForeignSession(tool, session, model)] += ranges
    return [session._replace(ranges=tuple(ranges)) for session, ranges in sessions.items()]


def _ranges_by_key(attestations: bytes) -> dict[str, list[tuple[bytes, bytes]]]:
    """An unindented line is a path; an indented one is a key and its ranges in that file."""
    found, path = defaultdict(list), b""
    for line in attestations.split(b"\n"):
        if not line.startswith(b"  "):
            path = line[1:-1] if line.startswith(b'"') and line.endswith(b'"') else line
        elif words := line.split():
            found[words[0].partition(b"::")[0].decode()].append((path, b",".join(words[1:])))
    return found


def parse_ranges(text: bytes) -> list[range]:
    """The line numbers, counted from 1, in a text such as `1-4,9`. Other items are skipped."""
    items = filter(None, map(_RANGE.fullmatch, text.split(b",")))
    return [range(int(item[1]), int(item[2] or item[1]) + 1) for item in items]


def _mapping(value: Any) -> dict[str, Any]:
    return value if isinstance(value, dict) else {}
