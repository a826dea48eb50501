"""One author of a commit: a session, a tool, a bot or nobody known."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

# Agents often leave no mark, so an unmarked commit is never called a person's.
UNATTRIBUTED, BOT, UNKNOWN = "unattributed", "bot", "unknown"


class Author(NamedTuple):
    """`agent` is the persona and `flavor` the tool. `source`: record, git-ai, entire or commit."""

    agent: str
    source: str
    flavor: str | None = None
    model: str | None = None
    session_id: str | None = None
    labels: tuple[tuple[str, str], ...] = ()

    @property
    def is_agent(self) -> bool:
        return self.source != "commit" or self.flavor is not None

    @property
    def shown(self) -> str:
        return shown_name(self.agent)


def authors_from_json(listed: Iterable[Sequence[Any]]) -> tuple[Author, ...]:
    """JSON has made lists of their tuples."""
    authors = (Author(*fields) for fields in listed)
    return tuple(author._replace(labels=tuple(dict(author.labels).items())) for author in authors)


def shown_name(name: str, of: str = "agent") -> str:
    """For people, `unknown` says what is unknown. Options, JSON and CSV have the bare word."""
    return f"{UNKNOWN} {of}" if name == UNKNOWN else name


def session_ids(authors: Sequence[Author]) -> set[str]:
    return {author.session_id for author in authors if author.session_id}
