"""What each session cost, counted once however many sources report it."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from git_kaizen.store.read import RecordSet
from git_kaizen.usage.forks import without_inherited
from git_kaizen.usage.readings import Reading, record_readings
from git_kaizen.usage.records import STAND_IN


class Spent(NamedTuple):
    """None is unknown, which is not zero."""

    tokens: int | None
    usd: float | None


class SessionCost(NamedTuple):
    """`time`, `agent`, `flavor` and `model` place a session that nothing else knows.

    Where the sources are known to miss a part, there are no tokens and no dollars.
    """

    tokens: int | None
    usd: float | None
    sources: tuple[str, ...]
    time: float
    agent: str | None
    flavor: str | None
    model: str | None

    @property
    def is_known(self) -> bool:
        return self.tokens is not None or self.usd is not None


def session_costs(records: RecordSet, more: Iterable[Reading] = ()) -> dict[str, SessionCost]:
    """By our session ids. `more` are the readings that are in no record."""
    by_tool_session: defaultdict[str, list[Reading]] = defaultdict(list)
    if not (found := [*record_readings(records), *more]):
        return {}
    real_ids = _real_ids(records)
    for reading in without_inherited(found, records):
        theirs = reading.tools_session
        by_tool_session[real_ids.get(theirs, theirs)].append(reading)
    wrappers = _wrapping_sessions(records, real_ids)
    incomplete = set[str]()
    direct: dict[str, Spent] = {}
    wrapped: defaultdict[str, list[Spent]] = defaultdict(list)
    readings_of: defaultdict[str, list[Reading]] = defaultdict(list)
    for session, readings in by_tool_session.items():
        spent = _best_source(readings)
        if _is_incomplete(readings, spent):
            incomplete.update(wrappers.get(session, [session]))
        if session not in wrappers:
            direct[session] = spent
            readings_of[session] += readings
            continue
        for wrapper, share in _split(spent, wrappers[session], readings).items():
            wrapped[wrapper].append(share)
            readings_of[wrapper] += readings
    costs = {}
    for session, readings in readings_of.items():
        spent = _largest([direct.get(session, Spent(None, None)), _sum(wrapped[session])])
        is_whole = session not in incomplete
        costs[session] = _described(spent if is_whole else Spent(None, None), readings)
    return costs


def _real_ids(records: RecordSet) -> dict[str, str]:
    """The id that a stand-in stands for, where a commit of the same run gives it."""
    ids: defaultdict[tuple[str | None, str | None], set[str]] = defaultdict(set)
    for record in records:
        if theirs := record.text("tool_session_id"):
            ids[record.text("session_id"), record.text("flavor")].add(theirs)
    pairs = (sorted(two, key=lambda name: name.startswith(STAND_IN)) for two in ids.values())
    return {
        pair[1]: pair[0]
        for pair in pairs
        if [name.startswith(STAND_IN) for name in pair] == [False, True]
    }


def _wrapping_sessions(records: RecordSet, real_ids: dict[str, str]) -> dict[str, list[str]]:
    """For a tool's session, the sessions of ours that it ran in, as under `git kaizen run`."""
    wrappers: defaultdict[str, dict[str, None]] = defaultdict(dict)
    for record in records:
        if (theirs := record.text("tool_session_id")) and (ours := record.text("session_id")):
            wrappers[real_ids.get(theirs, theirs)][ours] = None
    return {theirs: list(ours) for theirs, ours in wrappers.items()}


def _split(spent: Spent, wrappers: list[str], readings: list[Reading]) -> dict[str, Spent]:
    """A resumed session is split by what each run added to it. So is what it spent in no run."""
    sources = {reading.source for reading in readings if reading.session_id in wrappers}
    own = [r for r in readings if r.session_id in wrappers or (r.counts and r.source in sources)]
    own.sort(key=lambda r: (r.tokens or 0, r.usd or 0, r.session_id not in wrappers))
    tokens = _shares(own, [reading.tokens or 0 for reading in own])
    tokens = tokens or dict.fromkeys(wrappers, 1 / len(wrappers))
    prices = [reading.usd for reading in own if reading.usd is not None]
    usd = (len(prices) == len(own) and _shares(own, prices)) or tokens
    return {
        session: Spent(
            None if spent.tokens is None else round(spent.tokens * tokens.get(session, 0)),
            None if spent.usd is None else spent.usd * usd.get(session, 0),
        )
        for session in tokens | usd
        if session in wrappers or tokens.get(session) or usd.get(session)
    }


def _shares(readings: list[Reading], amounts: Sequence[float]) -> dict[str, float]:
    """By session, of readings in rising order. Empty if they add nothing."""
    added: defaultdict[str, float] = defaultdict(float)
    running = 0.0
    for reading, amount in zip(readings, amounts, strict=True):
        if reading.part is None:
            amount, running = max(0, amount - running), max(amount, running)
        added[reading.session_id] += amount
    whole = sum(added.values())
    return {session: amount / whole for session, amount in added.items()} if whole else {}


def _best_source(readings: list[Reading]) -> Spent:
    """A source can miss a part of a session, so the largest total is the most complete."""
    parts: defaultdict[str, dict[str | None, Spent]] = defaultdict(dict)
    for reading in sorted(readings, key=lambda r: (r.tokens or 0, r.usd or 0)):
        parts[reading.source][reading.part] = Spent(reading.tokens, reading.usd)
    return _largest([_sum(list(source.values())) for source in parts.values()])


def _is_incomplete(readings: list[Reading], best: Spent) -> bool:
    """Not if another source counts more than those that miss a part."""
    short = {reading.source for reading in readings if reading.is_incomplete}
    own = [reading for reading in readings if reading.source in short]
    return bool(own) and _best_source(own).tokens == best.tokens


def _sum(parts: Sequence[Spent]) -> Spent:
    """If one part has no price, neither has the whole."""
    tokens = [part.tokens for part in parts if part.tokens is not None]
    usd = [part.usd for part in parts if part.usd is not None]
    return Spent(sum(tokens) if tokens else None, sum(usd) if 0 < len(usd) == len(parts) else None)


def _largest(totals: Sequence[Spent]) -> Spent:
    return Spent(
        max((total.tokens for total in totals if total.tokens is not None), default=None),
        max((total.usd for total in totals if total.usd is not None), default=None),
    )


def _described(spent: Spent, readings: list[Reading]) -> SessionCost:
    readings = sorted(readings, key=lambda reading: (reading.time, reading.source))
    agent, flavor, model = (
        next(filter(None, (getattr(reading, name) for reading in readings)), None)
        for name in ("agent", "flavor", "model")
    )
    sources = tuple(sorted({reading.source for reading in readings}))
    # The earliest: an undated file has the time of its import.
    return SessionCost(*spent, sources, readings[0].time, agent, flavor, model)
