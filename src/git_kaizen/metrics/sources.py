"""The ledgers that metrics read: how many rows each has, and when it was last written."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Sequence
from functools import cached_property
from typing import NamedTuple

from git_kaizen.metrics.analysis import Analysis
from git_kaizen.metrics.verdicts import Opinions, opinions
from git_kaizen.store.parse import Record
from git_kaizen.text import DAY

STALE_DAYS = 14
_EVENT_SOURCES = {
    "guard": ("watch", "denial"),
    "watchdog": ("stall", "resume"),
    "acceptance": ("acceptance",),
}


class Health(NamedTuple):
    rows: int
    last_write: float | None
    stale: bool


class Sources:
    """The rows of some repositories. Those outside the window also show that a source exists."""

    def __init__(self, analyses: Sequence[Analysis]) -> None:
        self.analyses = analyses
        self._health: dict[str, Health] = {}

    def records(self, kind: str) -> list[Record]:
        found = {r.id: r for analysis in self.analyses for r in analysis.records.of_kind(kind)}
        return list(found.values())

    @cached_property
    def opinions(self) -> dict[str, Opinions]:
        return opinions(self.records("verdict"))

    @cached_property
    def events(self) -> dict[str, list[Record]]:
        by_session = defaultdict(list)
        for event in self.records("event"):
            by_session[event.fields["session_id"]].append(event)
        return dict(by_session)

    def health(self, source: str) -> Health:
        """`source` is history, sessions, verdicts, executions, guard, watchdog or acceptance."""
        if source not in self._health:
            writes = [(_writes(one, source), one.window.tip.time) for one in self.analyses]
            last = [(max(times.values()), tip) for times, tip in writes if times]
            self._health[source] = Health(
                rows=len({row for times, _ in writes for row in times}),
                last_write=max((time for time, _ in last), default=None),
                stale=source != "history" and all(tip - t > STALE_DAYS * DAY for t, tip in last),
            )
        return self._health[source]


def _writes(analysis: Analysis, source: str) -> dict[str, float]:
    """The time of each row, by its id. Later records of authorship apply, but are no rows yet."""
    if source == "history":
        commits = [item.commit for item in analysis.work] or [analysis.window.tip]
        return {commit.oid: commit.time for commit in commits}
    if source == "sessions":
        return _session_writes(analysis)
    if types := _EVENT_SOURCES.get(source):
        return {
            e.id: e.time for e in analysis.records.of_kind("event") if e.fields["type"] in types
        }
    records = analysis.records.of_kind(source.removesuffix("s"))
    return {r.id: r.time for r in records if r.time <= analysis.window.as_of}


def _session_writes(analysis: Analysis) -> dict[str, float]:
    """The last of each session. Other tools' sessions are known only by their commits."""
    last = {
        session: record.time
        for session, records in analysis.authorship.facts.records.items()
        for record in records
        if record.kind != "event" and record.time <= analysis.window.as_of
    }
    for session in analysis.sessions:
        if session.work:
            newest = max(item.commit.time for item in session.work)
            last[session.id] = max(newest, last.get(session.id, newest))
    return last
