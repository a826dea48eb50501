"""Every statement of what a session used, from the records that hold one."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any, NamedTuple

from git_kaizen.agents.usage import Tokens, is_amount
from git_kaizen.store.digests import session_in
from git_kaizen.store.executions import read_ledger
from git_kaizen.store.parse import Record
from git_kaizen.store.read import RecordSet
from git_kaizen.usage.records import USAGE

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
    # The tokens of each kind in a tool's own running total, and in the total that it began with.
    counts: tuple[Any, ...] | None = None
    earlier_counts: tuple[Any, ...] | None = None
    is_incomplete: bool = False

    @property
    def tools_session(self) -> str:
        return self.tool_session_id or self.session_id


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
    copies = read_ledger(records).copies
    by_uid = {r.text("helix_session_uid"): s for r in executions if (s := r.text("session_id"))}
    own_ids = {record.text("session_id") for record in executions}
    for record in priced:
        if record.id in copies:
            continue
        if session := record.text("session_id"):
            yield from _reading(record, session, "execution", record.id)
        elif uid := record.text("helix_session_uid"):
            # A Helix Forge digest sums up a whole session.
            session = by_uid.get(uid) or (uid if uid in own_ids else session_in(uid))
            yield from _reading(record, session, "helix", None)


def _reading(record: Record, session: str, source: str, part: str | None) -> Iterator[Reading]:
    tokens, usd = _tokens(record.fields), _usd(record.fields)
    if tokens is not None or usd is not None:
        agent, flavor, model, tools = (
            record.text(name) for name in ("agent", "flavor", "model", "tool_session_id")
        )
        reading = Reading(
            session, source, part, tokens, usd, record.time, agent, flavor, model, tools
        )
        reading = reading._replace(is_incomplete=record.fields.get("incomplete") is True)
        if part is None and source == flavor:
            counts, earlier = (_counts(record.fields.get(n)) for n in ("tokens", "earlier_tokens"))
            reading = reading._replace(counts=counts, earlier_counts=earlier)
        yield reading


def _counts(given: Any) -> tuple[Any, ...] | None:
    counts = tuple(map(given.get, Tokens._fields)) if isinstance(given, dict) else ()
    return counts if counts and all(map(is_amount, counts)) else None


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
