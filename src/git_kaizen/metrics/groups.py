"""Splitting work and sessions by agent, tool, model, session or label."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

from git_kaizen.attribution.author import UNKNOWN, Author
from git_kaizen.errors import BadInput
from git_kaizen.metrics.analysis import Analysis, Session, Work
from git_kaizen.text import nearest

_FIELDS = {"agent": "agent", "flavor": "flavor", "model": "model", "session": "session_id"}


@dataclass(frozen=True)
class Slice:
    """What a metric is measured on. `analyses` are where the work and sessions come from."""

    analyses: Sequence[Analysis]
    work: list[Work] = field(default_factory=list)
    sessions: list[Session] = field(default_factory=list)

    @classmethod
    def whole(cls, analyses: Sequence[Analysis]) -> Slice:
        work = [item for analysis in analyses for item in analysis.work]
        return cls(analyses, work, [s for analysis in analyses for s in analysis.sessions])


def group_namer(by: str) -> Callable[[Author], str]:
    kind, _, label = by.partition(":")
    if by not in _FIELDS and not (kind == "label" and label):
        raise BadInput(f"cannot group by {by!r}", nearest(by, [*_FIELDS, "label:KEY"]))

    def name(author: Author) -> str:
        value = dict(author.labels).get(label) if label else getattr(author, _FIELDS[by])
        return value or (UNKNOWN if author.is_agent else author.agent)

    return name


def split(whole: Slice, by: str) -> dict[str, Slice]:
    """A commit that several groups share is once in each."""
    name = group_namer(by)
    groups: defaultdict[str, Slice] = defaultdict(lambda: Slice(whole.analyses))
    for item in whole.work:
        for group in {name(author) for author in item.authors}:
            groups[group].work.append(item)
    for session in whole.sessions:
        groups[name(session.author)].sessions.append(session)
    return dict(groups)
