"""The sessions behind Entire's checkpoints. Only `metadata.json` files are ever opened."""

from __future__ import annotations

import json
import re
from collections.abc import Iterable
from typing import Any

from git_kaizen.attribution.git_ai import ForeignSession
from git_kaizen.git.commits import Commit
from git_kaizen.git.objects import Object, ObjectReader

ENTIRE_REFS = ("refs/heads/entire/checkpoints/v1", "refs/remotes/*/entire/checkpoints/v1")
_TRAILER = re.compile(r"^[ \t]*Entire-Checkpoint:[ \t]*([0-9a-f]{12})\b", re.MULTILINE)
_DATE_PREFIX = re.compile(r"^\d{4}-\d\d-\d\d-(?=[0-9a-f]{8}-)")
_MOST_SESSIONS = 200


def read_entire(
    reader: ObjectReader, tips: list[str], commits: Iterable[Commit]
) -> dict[str, list[ForeignSession]]:
    marked = {c.oid: _TRAILER.findall(c.message) for c in commits if "Entire-Ch" in c.message}
    checkpoints = sorted({checkpoint for listed in marked.values() for checkpoint in listed})
    folders = [(c, f"{tip}:{c[:2]}/{c[2:]}") for tip in tips for c in checkpoints]
    summaries = reader.read_all(f"{folder}/metadata.json" for _, folder in folders)
    files = []
    for (checkpoint, folder), summary in zip(folders, map(_document, summaries), strict=True):
        if isinstance(listed := summary.get("sessions"), list):
            count = min(len(listed), _MOST_SESSIONS)
            files += [(checkpoint, f"{folder}/{n}/metadata.json") for n in range(count)]
    sessions: dict[str, list[ForeignSession]] = {checkpoint: [] for checkpoint in checkpoints}
    documents = map(_document, reader.read_all(name for _, name in files))
    for (checkpoint, _), document in zip(files, documents, strict=True):
        session, agent = document.get("session_id"), document.get("agent")
        if isinstance(session, str) and session:
            tool = agent if isinstance(agent, str) and agent not in ("", "Agent") else None
            sessions[checkpoint].append(ForeignSession(tool, _DATE_PREFIX.sub("", session)))
    return {
        oid: list(dict.fromkeys(session for c in listed for session in sessions[c]))
        for oid, listed in marked.items()
    }


def _document(found: Object | None) -> dict[str, Any]:
    try:
        document = json.loads((found and found.data) or b"")
    except (ValueError, RecursionError):
        return {}
    return document if isinstance(document, dict) else {}
