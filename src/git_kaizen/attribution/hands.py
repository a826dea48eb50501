"""Whether two commits are by the same hand."""

from __future__ import annotations

from typing import Protocol

from git_kaizen.attribution.author import Author, session_ids

_SAME_SITTING = 3600


class Attributed(Protocol):
    """A commit. `person` is what makes two commits' git authors the same."""

    @property
    def time(self) -> int: ...
    @property
    def person(self) -> str: ...
    @property
    def authors(self) -> tuple[Author, ...]: ...


def same_session(one: Attributed, other: Attributed) -> bool:
    return not session_ids(one.authors).isdisjoint(session_ids(other.authors))


def same_hand(one: Attributed, other: Attributed) -> bool:
    """The same session; without ids to go by, the same author and agent within an hour."""
    if session_ids(one.authors) and session_ids(other.authors):
        return same_session(one, other)
    return (
        one.person == other.person
        and abs(other.time - one.time) <= _SAME_SITTING
        and not {a.agent for a in one.authors}.isdisjoint(a.agent for a in other.authors)
    )
