"""A fork has a new id, but its tool's running total goes on from its parent's."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Sequence

from git_kaizen.store.read import RecordSet
from git_kaizen.usage.readings import Reading


def without_inherited(readings: Sequence[Reading], records: RecordSet) -> list[Reading]:
    """The same readings, with what each fork began with taken off its totals."""
    totals: defaultdict[str, list[Reading]] = defaultdict(list)
    for reading in sorted(readings, key=lambda reading: reading.tokens or 0):
        if reading.counts:
            totals[reading.tools_session].append(reading)
    by_counts = {reading.counts: reading for own in totals.values() for reading in own}
    parents = {
        record.text("tool_session_id") or record.text("session_id"): parent
        for record in records
        if (parent := record.text("forked_from"))
    }
    inherited = {}
    for session, (first, *_) in totals.items():
        start = by_counts.get(first.earlier_counts)
        start = start or _total_before(first, totals.get(parents.get(session, ""), []))
        if start and start.tools_session != session:
            inherited[session] = start
    return [
        _less(reading, inherited[reading.tools_session])
        if reading.counts and reading.tools_session in inherited
        else reading
        for reading in readings
    ]


def _total_before(fork: Reading, parents: Sequence[Reading]) -> Reading | None:
    """Of the parent's rising totals. It may have gone on since, or have been imported later."""
    smaller = [total for total in parents if (total.tokens or 0) <= (fork.tokens or 0)]
    earlier = [total for total in smaller if total.time <= fork.time]
    return earlier[-1] if earlier else next(iter(smaller), None)


def _less(total: Reading, start: Reading) -> Reading:
    usd = None if total.usd is None or start.usd is None else max(0, total.usd - start.usd)
    return total._replace(tokens=max(0, (total.tokens or 0) - (start.tokens or 0)), usd=usd)
