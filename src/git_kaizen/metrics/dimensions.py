"""The ways to split work into groups. Each is declared here and nowhere else."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass

from git_kaizen.agents.models import normal_model
from git_kaizen.attribution.author import UNKNOWN, Author
from git_kaizen.errors import BadInput
from git_kaizen.metrics.slices import Slice
from git_kaizen.text import nearest

# Takes the whole, and the `KEY` of a dimension that has one.
Split = Callable[[Slice, str], dict[str, Slice]]


@dataclass(frozen=True)
class Dimension:
    name: str
    split: Split
    takes_key: bool = False

    @property
    def usage(self) -> str:
        return f"{self.name}:KEY" if self.takes_key else self.name


def _by_author(value: Callable[[Author, str], str | None]) -> Split:
    """A commit that several groups share is once in each."""

    def split(whole: Slice, key: str) -> dict[str, Slice]:
        def name(author: Author) -> str:
            return value(author, key) or (UNKNOWN if author.is_agent else author.agent)

        groups: defaultdict[str, Slice] = defaultdict(whole.empty_part)
        names: dict[tuple[Author, ...], set[str]] = {}
        for item in whole.work:
            if (own := names.get(item.authors)) is None:
                own = names[item.authors] = set(map(name, item.authors))
            for group in own:
                groups[group].work.append(item)
        for session in whole.sessions:
            groups[name(session.author)].sessions.append(session)
        for author, record in whole.executions:
            groups[name(author)].executions.append((author, record))
        return dict(groups)

    return split


def _by_repository(whole: Slice, _key: str) -> dict[str, Slice]:
    return {analysis.name: Slice.whole([analysis]) for analysis in whole.analyses}


DIMENSIONS = {
    dimension.name: dimension
    for dimension in (
        Dimension("agent", _by_author(lambda author, _: author.agent)),
        Dimension("flavor", _by_author(lambda author, _: author.flavor)),
        Dimension(
            "model", _by_author(lambda author, _: author.model and normal_model(author.model))
        ),
        Dimension("session", _by_author(lambda author, _: author.session_id)),
        Dimension("repo", _by_repository),
        Dimension("label", _by_author(lambda a, key: dict(a.labels).get(key)), takes_key=True),
    )
}


def dimension_usages() -> list[str]:
    return [dimension.usage for dimension in DIMENSIONS.values()]


def dimension_named(by: str) -> Dimension:
    """`by` is a dimension's name, with its key if it takes one."""
    name, colon, key = by.partition(":")
    found = DIMENSIONS.get(name)
    if not found or not found.takes_key == bool(key) == bool(colon):
        raise BadInput(f"cannot group by {by!r}", nearest(by, dimension_usages()))
    return found


def split(whole: Slice, by: str) -> dict[str, Slice]:
    return dimension_named(by).split(whole, by.partition(":")[2])
