"""How often an arm's sessions deliver, and what a delivered task costs.

A metric sees only the work that landed, so it flatters an arm that fails its hard tasks.
"""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from git_kaizen.metrics.sessions import Session
from git_kaizen.statistics.intervals import newcombe, wilson


class Delivery(NamedTuple):
    """The costs are all that the sessions with a known one spent, for each that delivered."""

    sessions: int
    delivered: int
    usd_per_delivered: float | None = None
    tokens_per_delivered: float | None = None

    @property
    def rate(self) -> float | None:
        return self.delivered / self.sessions if self.sessions else None

    def gap(self, other: Delivery) -> tuple[float, float, float]:
        """Its rate less the other's, with the 95% interval. Without sessions, anything may be."""
        if self.rate is None or other.rate is None:
            return 0, -1, 1
        own, theirs = wilson(self.rate, self.sessions), wilson(other.rate, other.sessions)
        return self.rate - other.rate, *newcombe(self.rate, own, other.rate, theirs)

    def is_shown_below(self, other: Delivery) -> bool:
        return self.gap(other)[2] < 0


def delivery_of(sessions: Sequence[Session]) -> Delivery:
    delivered = {s: found for s in sessions if (found := _delivered(s)) is not None}
    costs = {s: s.cost for s in delivered if s.cost and s.cost.is_known}

    def per_delivered(amounts: Mapping[Session, float | None]) -> float | None:
        count = sum(delivered[s] for s, amount in amounts.items() if amount is not None)
        return sum(filter(None, amounts.values())) / count if count else None

    return Delivery(
        len(delivered),
        sum(delivered.values()),
        per_delivered({session: cost.usd for session, cost in costs.items()}),
        per_delivered({session: cost.tokens for session, cost in costs.items()}),
    )


def _was_dealt(session: Session) -> bool:
    """Whether `run --experiment` drew its arm."""
    return any(r.kind == "session" and r.text("experiment") for r in session.records)


def _delivered(session: Session) -> bool | None:
    """Whether it ended well and its work landed. None if only imports know it, and not its work.

    A `run` that left no execution was killed.
    """
    executions = [record for record in session.records if record.kind == "execution"]
    last = max(executions, key=lambda record: record.time, default=None)
    if not (last.fields["success"] if last else not _was_dealt(session)):
        return False
    if session.commits_known:
        # One whose only commit is a merge has no work of its own.
        return bool(session.work) or any(r.claims_authorship for r in session.records)
    has_own = any(r.kind != "event" and not r.fields.get("imported") for r in session.records)
    return False if has_own else None
