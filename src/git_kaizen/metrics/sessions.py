"""A session as the metrics see it: its commits on the branch, and its records."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

from git_kaizen.attribution.author import UNKNOWN, Author, session_ids
from git_kaizen.attribution.authorship import SessionFacts
from git_kaizen.index.reader import Index
from git_kaizen.metrics.window import Window
from git_kaizen.metrics.work import Work
from git_kaizen.store.parse import Record
from git_kaizen.usage.sessions import SessionCost


@dataclass(frozen=True, slots=True, eq=False)
class Session:
    """`work` is all of its commits, also those before the window."""

    id: str
    author: Author
    began: float
    ended: float
    work: tuple[Work, ...]
    records: tuple[Record, ...]
    # False if its commits are on other branches, or if only imports and others' events know it.
    commits_known: bool
    # False if this clone is shallow or partial, and lacks what its commits changed.
    readable: bool = True
    cost: SessionCost | None = None


def with_whole_sessions(span: range, index: Index, facts: SessionFacts, window: Window) -> range:
    """The positions, from early enough for every commit of the sessions that are in the window."""
    starts = [
        first
        for session, (first, last_time) in (index.sessions() if span.start else {}).items()
        if window.holds(last_time)
        or any(window.holds(r.time) for r in facts.records.get(session, ()) if r.kind != "commit")
    ]
    return range(min([span.start, *starts]), span.stop)


def active_sessions(
    work: Sequence[Work],
    facts: SessionFacts,
    index: Index,
    window: Window,
    costs: Mapping[str, SessionCost],
) -> list[Session]:
    """Those that were active in the window, in the order in which they began."""
    made: defaultdict[str, list[Work]] = defaultdict(list)
    for item in work:
        for session in session_ids(item.authors):
            made[session].append(_of_session(item, session) if item.portions else item)
    claims = {
        session: [r for r in records if r.claims_authorship and r.time <= window.as_of]
        for session, records in facts.records.items()
        if session not in made
    }
    claimed = {oid for listed in claims.values() for claim in listed for oid in claim.holders}
    # A session without work of its own here may still have made a merge on this branch.
    merges = index.merges_among(claimed)
    edge, sessions = index.shallow_edge(), []
    for session in made.keys() | facts.records.keys():
        own, records = made.get(session, []), facts.records.get(session, [])
        its_claims = claims.get(session, [])
        elsewhere = bool(its_claims) and all(merges.isdisjoint(c.holders) for c in its_claims)
        # A commit's date is the branch's own clock, so it outranks that of its record.
        dated = [r for r in records if r.kind != "commit" or not (own or elsewhere)]
        moments: list[float] = [item.commit.time for item in own]
        moments += [record.time for record in dated if record.time <= window.as_of]
        if not moments or not window.holds(max(moments)):
            continue
        if own:
            author = next(a for a in own[0].authors if a.session_id == session)
        else:
            author = facts.of_session(session)
        first_hand = (r.kind != "event" and r.fields.get("imported") is not True for r in records)
        known = bool(own) or (any(first_hand) and not elsewhere)
        began, ended = min(moments), max(moments)
        # Unless it is seen to touch code, a session from before the edge may have done so there.
        readable = all(item.readable for item in own) and (edge is None or began > edge)
        known = known and (readable or any(item.touches_code for item in own))
        found = tuple(own), tuple(records), known, readable, costs.get(session)
        sessions.append(Session(session, author, began, ended, *found))
    unknown = costs.keys() - made.keys() - facts.records.keys()
    for session in unknown - index.sessions().keys() if unknown else ():
        if window.holds(costs[session].time):
            sessions.append(_known_by_cost(session, costs[session], edge))
    return sorted(sessions, key=lambda session: (session.began, session.id))


def _known_by_cost(session: str, cost: SessionCost, edge: float | None) -> Session:
    """One that left no commit and no record, apart from its usage."""
    source = "entire" if cost.sources == ("entire",) else "record"
    author = Author(cost.agent or cost.flavor or UNKNOWN, source, cost.flavor, cost.model, session)
    readable = edge is None or cost.time > edge
    return Session(session, author, cost.time, cost.time, (), (), False, readable, cost)


def _of_session(item: Work, session: str) -> Work:
    return replace(item.of_authors(lambda a: a.session_id == session), authors=item.authors)
