"""What several repositories have in common, counted once: commits, and sessions."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

from git_kaizen.metrics.analysis import Analysis
from git_kaizen.metrics.sessions import Session
from git_kaizen.metrics.work import Work


def distinct_work(analyses: Sequence[Analysis]) -> list[Work]:
    """A commit's fate is taken from the first analysis that has it."""
    if len(analyses) == 1:
        return analyses[0].work
    work: dict[str, Work] = {}
    for analysis in analyses:
        for item in analysis.work:
            work.setdefault(item.commit.oid, item)
    return list(work.values())


def distinct_sessions(analyses: Sequence[Analysis]) -> list[Session]:
    """In the order in which they began, each with its commits and records from everywhere."""
    sessions: dict[str, Session] = {}
    for analysis in analyses:
        for session in analysis.sessions:
            known = sessions.get(session.id)
            sessions[session.id] = _joined(known, session) if known else session
    return sorted(sessions.values(), key=lambda session: (session.began, session.id))


def _joined(first: Session, other: Session) -> Session:
    work = {item.commit.oid: item for item in (*other.work, *first.work)}
    records = {record.id: record for record in (*other.records, *first.records)}
    return replace(
        first if first.commits_known else other,
        cost=max(first.cost, other.cost, key=lambda cost: (cost.tokens or 0) if cost else -1),
        began=min(first.began, other.began),
        ended=max(first.ended, other.ended),
        work=tuple(sorted(work.values(), key=lambda item: item.commit.time)),
        records=tuple(sorted(records.values(), key=lambda record: (record.time, record.line))),
    )
