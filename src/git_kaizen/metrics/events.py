"""What guards, watchdogs and CI saw of a session, and the three metrics that they witness."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field, replace

from git_kaizen.metrics.measurement import Measurement
from git_kaizen.metrics.slices import Slice
from git_kaizen.store.parse import EVENT_TYPES, Record

ODDITIES = {
    "orphan": "resume(s) follow no open stall; kept, but not counted",
    "repeat": "event(s) repeat an earlier one; kept, but a watch or a named check counts once",
    "unwatched": "denial(s) are in sessions with no `watch` event; kept, but not counted",
    "unknown": "event(s) are of an unknown type; kept, but not counted",
}


@dataclass
class Observed:
    """One session's events, added up. `oddities` counts by the keys of `ODDITIES`."""

    watched: bool = False
    denials: int = 0
    stalls: int = 0
    resumed: int = 0
    # Whether each acceptance check has passed, by its name or else its record's id.
    checks: dict[str, bool] = field(default_factory=dict)
    oddities: Counter[str] = field(default_factory=Counter)


def observe(records: Iterable[Record]) -> Observed:
    seen, earlier = Observed(), set[tuple[object, ...]]()
    events = (record for record in records if record.kind == "event")
    for event in sorted(events, key=_order):
        kind, name, passed = event.fields["type"], event.text("name"), event.fields.get("passed")
        is_timeless = kind == "watch" or (kind == "acceptance" and name)
        key = kind, name, passed, None if is_timeless else event.time
        seen.oddities["repeat"] += key in earlier
        earlier.add(key)
        if kind == "watch":
            seen.watched = True
        elif kind == "denial":
            seen.denials += 1
        elif kind == "stall":
            seen.stalls += 1
        elif kind == "resume" and seen.resumed < seen.stalls:
            seen.resumed += 1
        elif kind != "acceptance":
            seen.oddities["orphan" if kind == "resume" else "unknown"] += 1
        elif passed is None:
            seen.checks.setdefault(name or event.id, False)
        else:
            seen.checks[name or event.id] = passed
    seen.oddities["unwatched"] = 0 if seen.watched else seen.denials
    return seen


def _order(event: Record) -> tuple[float, int, bool]:
    """At one time, a stall comes before its resume and a check's failure stands."""
    kind = event.fields["type"]
    rank = EVENT_TYPES.index(kind) if kind in EVENT_TYPES else 0
    return event.time, rank, not event.fields.get("passed")


def denials_per_session(part: Slice, _matured_only: bool) -> Measurement:
    sessions = _observed(part)
    found = Measurement.of_counts([seen.denials for seen in sessions if seen.watched])
    if found.denominator:
        return found
    return replace(found, numerator=sum(seen.denials for seen in sessions))


def stall_resume_rate(part: Slice, _matured_only: bool) -> Measurement:
    return Measurement.of_clusters([(seen.resumed, seen.stalls) for seen in _observed(part)])


def acceptance_completion_rate(part: Slice, _matured_only: bool) -> Measurement:
    checks = [seen.checks for seen in _observed(part)]
    return Measurement.of_clusters([(sum(own.values()), len(own)) for own in checks])


def _observed(part: Slice) -> list[Observed]:
    events = (part.sources.events.get(session.id) for session in part.sessions)
    return [observe(own) for own in events if own]
