"""The sources that metrics read, and how many rows each has and when it was last written."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from git_kaizen.metrics.analysis import Analysis
from git_kaizen.metrics.verdicts import Opinions, opinions
from git_kaizen.store.parse import Record
from git_kaizen.text import DAY

STALE_DAYS = 14
# The time of each of a source's rows, by the row's id.
Writes = Callable[[Analysis], dict[str, float]]


@dataclass(frozen=True)
class Source:
    """What it `holds`, who its `writer` is, and how to `start` it are in the audit's words."""

    ledger: str
    witness: str
    holds: str
    writer: str
    start: str
    writes: Writes

    @property
    def is_of_sessions(self) -> bool:
        """Whether its rows are about sessions, and not about commits or pull requests."""
        return self.ledger not in ("history", "pulls")


def _commits(analysis: Analysis) -> dict[str, float]:
    tip = analysis.window.tip
    return {item.commit.oid: item.commit.time for item in analysis.work} or {tip.oid: tip.time}


def _records(kind: str) -> Writes:
    """Later records of authorship apply, but are no rows yet."""
    return lambda analysis: {
        r.id: r.time for r in analysis.records.of_kind(kind) if r.time <= analysis.window.as_of
    }


def _events(*types: str) -> Writes:
    return lambda analysis: {
        e.id: e.time for e in analysis.records.of_kind("event") if e.fields["type"] in types
    }


def _sessions(analysis: Analysis) -> dict[str, float]:
    """The last write of each. Other tools' sessions are known only by their commits."""
    last = {
        session: record.time
        for session, records in analysis.session_facts.records.items()
        for record in records
        if record.kind != "event" and record.time <= analysis.window.as_of
    }
    for session in analysis.sessions:
        if session.work:
            newest = max(item.commit.time for item in session.work)
            last[session.id] = max(newest, last.get(session.id, newest))
    return last


HISTORY = Source(
    *("history", "independent", "the branch's commits", "whoever commits later"),
    "commit to the branch",
    _commits,
)
PULLS = Source(
    *("pulls", "independent", "the heads of pull requests", "the host"),
    "fetch them with `git kaizen sync --pulls`",
    lambda analysis: {f"{p.number} {p.tip}": p.updated for p in analysis.pull_facts.pulls},
)
REVIEWS = Source(
    *("verdicts", "independent", "verdict records", "reviewers"),
    "record verdicts with `git kaizen review SESSION VERDICT --reviewer NAME`",
    _records("verdict"),
)
GUARD = Source(
    *("events", "observer", "watch and denial events", "a guard"),
    "have the guard run `git kaizen event watch --session ID` for every session that it sees",
    _events("watch", "denial"),
)
WATCHDOG = Source(
    *("events", "observer", "stall and resume events", "a watchdog"),
    "have the watchdog run `git kaizen event stall --session ID`, and `event resume` after",
    _events("stall", "resume"),
)
ACCEPTANCE = Source(
    *("events", "observer", "acceptance events", "CI"),
    "have CI run `git kaizen event acceptance --session ID --passed`, or --failed",
    _events("acceptance"),
)
SESSIONS = Source(
    *("sessions", "self", "sessions and their commits", "the graded sessions"),
    "record sessions with `git kaizen init` or `git kaizen run`",
    _sessions,
)
EXECUTIONS = Source(
    *("executions", "self", "execution records", "the graded sessions"),
    "record executions with `git kaizen metrics record`",
    _records("execution"),
)


class Health(NamedTuple):
    rows: int
    last_write: float | None
    stale: bool


class Sources:
    """The rows of some repositories. Those outside the window also show that a source exists."""

    def __init__(self, analyses: Sequence[Analysis]) -> None:
        self.analyses = analyses
        self._health: dict[Source, Health] = {}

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

    def health(self, source: Source) -> Health:
        if source not in self._health:
            writes = [(source.writes(one), one.window.tip.time) for one in self.analyses]
            last = [(max(times.values()), tip) for times, tip in writes if times]
            is_idle = all(tip - time > STALE_DAYS * DAY for time, tip in last)
            self._health[source] = Health(
                rows=len(set().union(*(times for times, _ in writes))),
                last_write=max((time for time, _ in last), default=None),
                stale=is_idle and source is not HISTORY,
            )
        return self._health[source]
