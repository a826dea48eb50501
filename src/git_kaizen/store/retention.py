"""Withdrawing records. Nothing leaves the notes: a further record lists the ids."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from git_kaizen.errors import BadInput
from git_kaizen.records import encode, new_record
from git_kaizen.store.parse import MAX_LINE_BYTES, Record
from git_kaizen.store.read import RecordSet

_SHORTEST_PREFIX = 6


def retention_records(ids: Sequence[str], days: int) -> list[dict[str, Any]]:
    """As many records as it takes to keep each line within what readers accept."""
    batches: list[list[str]] = []
    room = 0
    for name in ids:
        size = len(encode(name)) + 1
        if size > room:
            batches.append([])
            room = MAX_LINE_BYTES // 8
        batches[-1].append(name)
        room -= size
    return [new_record("retention", ids=batch, retention_days=days) for batch in batches]


def find_retractable(records: RecordSet, name: str) -> Record:
    """The record with this id, or the only one whose id begins so."""
    matches = [record for record in records.stored if record.id == name]
    if not matches and len(name) >= _SHORTEST_PREFIX:
        matches = [record for record in records.stored if record.id.startswith(name)]
    if len(matches) > 1:
        raise BadInput(f"{len(matches)} records' ids begin with {name!r}", "give more of the id")
    if not matches:
        raise BadInput(
            f"no record has the id {name!r}",
            hint=f"give at least {_SHORTEST_PREFIX} characters of an id that "
            "`git kaizen metrics show AGENT` or `git notes --ref=kaizen show REV` prints",
        )
    return matches[0]
