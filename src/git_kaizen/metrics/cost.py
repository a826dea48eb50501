"""What a group's sessions cost, and what that comes to for each line that lasted."""

from __future__ import annotations

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from git_kaizen.attribution.author import session_ids
from git_kaizen.metrics.sessions import Session

# The agent's own tool reports what it used.
WITNESS = "self"


@dataclass(frozen=True)
class Cost:
    """None is unknown. The ratios leave out the `maturing` among the `known` sessions."""

    tokens: int | None = None
    usd: float | None = None
    coverage: float | None = None
    usd_coverage: float | None = None
    tokens_per_lasting_line: float | None = None
    usd_per_lasting_line: float | None = None
    sessions: int = 0
    known: int = 0
    priced: int = 0
    maturing: int = 0
    lasting_lines: int = 0
    sources: tuple[str, ...] = ()
    # The sessions whose usage is reported only in part. They are not `known`.
    incomplete: int = 0


def cost_of(sessions: Sequence[Session]) -> Cost:
    reported = {session: session.cost for session in sessions if session.cost}
    known = {session: cost for session, cost in reported.items() if cost.is_known}
    incomplete = len(reported) - len(known)
    if not known:
        none = 0.0 if sessions else None
        return Cost(coverage=none, usd_coverage=none, sessions=len(sessions), incomplete=incomplete)
    tokens = {session: cost.tokens for session, cost in known.items() if cost.tokens is not None}
    usd = {session: cost.usd for session, cost in known.items() if cost.usd is not None}
    lasting = {session: _lasting_lines(session) for session in _matured(list(known))}

    def per_line(amounts: Mapping[Session, float]) -> float | None:
        counted = [session for session in lasting if session in amounts]
        lines = sum(lasting[session] for session in counted)
        return sum(amounts[session] for session in counted) / lines if lines else None

    return Cost(
        tokens=sum(tokens.values()) if tokens else None,
        usd=math.fsum(usd.values()) if usd else None,
        coverage=len(known) / len(sessions),
        usd_coverage=len(usd) / len(sessions),
        tokens_per_lasting_line=per_line(tokens),
        usd_per_lasting_line=per_line(usd),
        sessions=len(sessions),
        known=len(known),
        incomplete=incomplete,
        priced=len(usd),
        maturing=len(known) - len(lasting),
        lasting_lines=round(sum(lasting.values())),
        sources=tuple(sorted({source for cost in known.values() for source in cost.sources})),
    )


def _matured(sessions: list[Session]) -> list[Session]:
    """Those whose lasting lines are known.

    A session without lines is known at once. Counting recent ones of that kind, but not the
    productive sessions beside them, would make lines look dearer than they are.
    """
    young = {
        s for s in sessions if any(w.lines.added and w.lines.surviving is None for w in s.work)
    }
    cutoff = min((session.ended for session in young), default=math.inf)
    return [
        session
        for session in sessions
        if session not in young
        and session.readable
        and not any(item.has_unread_lines and not item.lines.added for item in session.work)
        and (session.ended < cutoff or any(item.lines.added for item in session.work))
    ]


def _lasting_lines(session: Session) -> float:
    """Sessions that share lines each get an equal part of them."""
    parts = (part for item in session.work for part in item.portions or [item])
    return sum((part.lines.surviving or 0) / len(session_ids(part.authors)) for part in parts)
