"""Splitting work and sessions by agent, tool, model, session, label or repository."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property

from git_kaizen.attribution.author import UNKNOWN, Author
from git_kaizen.errors import BadInput
from git_kaizen.metrics.analysis import Analysis, Session, Work
from git_kaizen.metrics.overlap import distinct_sessions, distinct_work
from git_kaizen.metrics.sources import Sources
from git_kaizen.store.executions import read_ledger
from git_kaizen.store.parse import Record
from git_kaizen.text import nearest

_FIELDS = {"agent": "agent", "flavor": "flavor", "model": "model", "session": "session_id"}


@dataclass(frozen=True, eq=False)
class Slice:
    """What a metric is measured on. `analyses` are where the work and sessions come from."""

    analyses: Sequence[Analysis]
    work: list[Work] = field(default_factory=list)
    sessions: list[Session] = field(default_factory=list)
    executions: list[tuple[Author, Record]] = field(default_factory=list)
    cut_from: Slice | None = None

    @classmethod
    def whole(cls, analyses: Sequence[Analysis]) -> Slice:
        executions = {pair[1].id: pair for one in analyses for pair in _executions(one)}
        work, sessions = distinct_work(analyses), distinct_sessions(analyses)
        return cls(analyses, work, sessions, list(executions.values()))

    @cached_property
    def sources(self) -> Sources:
        return self.cut_from.sources if self.cut_from else Sources(self.analyses)


def _executions(analysis: Analysis) -> list[tuple[Author, Record]]:
    """One that claims a commit outlives `--as-of`, but only to say who made that commit."""
    window = analysis.window
    standing = {execution.id for execution in read_ledger(analysis.records).standing}
    return [
        (analysis.authorship.facts.author(record), record)
        for record in analysis.records.of_kind("execution")
        if record.id in standing and window.holds(record.time) and record.time <= window.as_of
    ]


def group_namer(by: str) -> Callable[[Author], str]:
    kind, _, label = by.partition(":")
    if by not in _FIELDS and not (kind == "label" and label):
        raise BadInput(f"cannot group by {by!r}", nearest(by, [*_FIELDS, "label:KEY"]))

    def name(author: Author) -> str:
        value = dict(author.labels).get(label) if label else getattr(author, _FIELDS[by])
        return value or (UNKNOWN if author.is_agent else author.agent)

    return name


def split_pooled(analyses: Mapping[str, Analysis], whole: Slice, by: str) -> dict[str, Slice]:
    """`whole` pools the `analyses`, whose names are the groups of `repo`."""
    if by == "repo":
        return {repo: Slice.whole([analysis]) for repo, analysis in analyses.items()}
    return split(whole, by)


def split(whole: Slice, by: str) -> dict[str, Slice]:
    """A commit that several groups share is once in each."""
    name = group_namer(by)
    groups: defaultdict[str, Slice] = defaultdict(lambda: Slice(whole.analyses, cut_from=whole))
    for item in whole.work:
        for group in {name(author) for author in item.authors}:
            groups[group].work.append(item)
    for session in whole.sessions:
        groups[name(session.author)].sessions.append(session)
    for author, record in whole.executions:
        groups[name(author)].executions.append((author, record))
    return dict(groups)
