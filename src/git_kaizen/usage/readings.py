"""Every statement of what a session used, from the records that hold one."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any, NamedTuple

from git_kaizen.store.executions import read_ledger
from git_kaizen.store.parse import Record
from git_kaizen.store.read import RecordSet
from git_kaizen.usage.records import USAGE
from git_kaizen.usage.report import is_amount

_DOLLAR_FIELDS = ("cost_usd", "total_cost_usd", "usd")


class Reading(NamedTuple):
    """One source's word on a session. Its `part`s add up; without one it is a running total."""

    session_id: str
    source: str
    part: str | None
    tokens: int | None
    usd: float | None
    time: float
    agent: str | None = None
    flavor: str | None = None
    model: str | None = None
    # The tool's own id for the session, where that is not ours.
    tool_session_id: str | None = None


def record_readings(records: RecordSet) -> Iterator[Reading]:
    """Usage records, and executions that name a session. Pruning an execution changes no figure."""
    for record in records.of_kind(USAGE):
        if session := record.text("session_id"):
            yield from _reading(
                record, session, record.text("source") or USAGE, record.text("part")
            )
    executions = records.of_kind("execution")
    priced = [r for r in executions if _tokens(r.fields) is not None or _usd(r.fields) is not None]
    if not priced:
        return
    copies = _copies(records)
    by_uid = {r.text("helix_session_uid"): s for r in executions if (s := r.text("session_id"))}
    for record in priced:
        if record.id in copies:
            continue
        if session := record.text("session_id"):
            yield from _reading(record, session, "execution", record.id)
        elif uid := record.text("helix_session_uid"):
            # A Helix Forge digest sums up a whole session, which it names as TOOL:ID.
            yield from _reading(record, by_uid.get(uid) or uid.split(":", 1)[-1], "helix", None)


def _copies(records: RecordSet) -> set[str]:
    """The imported executions that repeat another record."""
    pruned = {name for record in records.of_kind("retention") for name in record.fields["ids"]}
    return {execution.id for execution in read_ledger(records).hidden} - pruned


def _reading(record: Record, session: str, source: str, part: str | None) -> Iterator[Reading]:
    tokens, usd = _tokens(record.fields), _usd(record.fields)
    if tokens is not None or usd is not None:
        who = (record.text(name) for name in ("agent", "flavor", "model", "tool_session_id"))
        yield Reading(session, source, part, tokens, usd, record.time, *who)


def _tokens(fields: dict[str, Any]) -> int | None:
    """A number, or an object of counts. Records from a remote may hold anything."""
    given = fields.get("tokens")
    if isinstance(given, dict):
        total = given.get("total", given.get("total_tokens"))
        parts = [count for count in given.values() if is_amount(count)]
        given = total if total is not None or not parts else sum(parts)
    return round(given) if given is not None and is_amount(given) else None


def _usd(fields: dict[str, Any]) -> float | None:
    metadata = fields.get("metadata")
    places = (fields, metadata) if isinstance(metadata, dict) else (fields,)
    found = (place.get(name) for place in places for name in _DOLLAR_FIELDS)
    return next((value for value in found if is_amount(value)), None)
