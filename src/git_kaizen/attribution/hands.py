"""Whether two commits are by the same hand."""

from __future__ import annotations

from typing import Protocol

from git_kaizen.attribution.author import Author, session_ids
from git_kaizen.git.mailmap import Person

_SAME_SITTING = 3600


class Attributed(Protocol):
    """A commit. `person` is its git author."""

    @property
    def time(self) -> int: ...
    @property
    def person(self) -> Person: ...
    @property
    def authors(self) -> tuple[Author, ...]: ...


def same_hand(one: Attributed, other: Attributed) -> bool:
    """The same session; if either has none, the same git author and agent within an hour."""
    if (sessions := session_ids(one.authors)) and (others := session_ids(other.authors)):
        return not sessions.isdisjoint(others)
    return (
        abs(other.time - one.time) <= _SAME_SITTING
        and one.person.key == other.person.key
        and not {a.agent for a in one.authors}.isdisjoint(a.agent for a in other.authors)
    )
