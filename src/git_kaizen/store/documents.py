"""The optimizer's analyses and recommendations: JSON objects that records hold whole."""

from __future__ import annotations

from typing import Any

from git_kaizen.records import VERSION, encode, timestamp
from git_kaizen.store.executions import content_id
from git_kaizen.store.read import RecordSet
from git_kaizen.text import parse_time

ANALYSIS, RECOMMENDATION = "analysis", "recommendation"


def document_record(kind: str, content: dict[str, Any], repeat: int = 0) -> dict[str, Any]:
    """The same record in every clone, whether it is written here or read from a file."""
    try:
        moment = parse_time(str(content.get("timestamp")))
    except ValueError:
        moment = 0
    return {
        "v": VERSION,
        "id": content_id(encode({kind: content}), repeat),
        "kind": kind,
        "timestamp": timestamp(moment),
        "content": content,
    }


def documents(records: RecordSet, kind: str) -> list[dict[str, Any]]:
    """Oldest first."""
    contents = (record.fields.get("content") for record in records.of_kind(kind))
    return [content for content in contents if isinstance(content, dict)]
