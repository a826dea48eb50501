"""The work, sessions and executions that a metric is measured on."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from git_kaizen.attribution.author import Author
from git_kaizen.metrics.analysis import Analysis
from git_kaizen.metrics.overlap import distinct_sessions, distinct_work
from git_kaizen.metrics.pulls import Pull
from git_kaizen.metrics.sessions import Session
from git_kaizen.metrics.sources import Sources
from git_kaizen.metrics.work import Work
from git_kaizen.store.executions import read_ledger
from git_kaizen.store.parse import Record


@dataclass(frozen=True, eq=False)
class Slice:
    """`analyses` are where the work and sessions come from."""

    analyses: Sequence[Analysis]
    work: list[Work] = field(default_factory=list)
    sessions: list[Session] = field(default_factory=list)
    executions: list[tuple[Author, Record]] = field(default_factory=list)
    cut_from: Slice | None = None
    # What metrics have read from it. Fill the lists before anything is measured.
    cache: dict[object, Any] = field(default_factory=dict, init=False)
    pulls: list[Pull] = field(default_factory=list)

    @classmethod
    def whole(cls, analyses: Sequence[Analysis]) -> Slice:
        executions = {pair[1].id: pair for one in analyses for pair in _executions(one)}
        work, sessions = distinct_work(analyses), distinct_sessions(analyses)
        pulls = {(pull.number, pull.tip): pull for one in reversed(analyses) for pull in one.pulls}
        return cls(analyses, work, sessions, list(executions.values()), pulls=list(pulls.values()))

    def empty_part(self) -> Slice:
        return Slice(self.analyses, cut_from=self)

    @cached_property
    def sources(self) -> Sources:
        return self.cut_from.sources if self.cut_from else Sources(self.analyses)


def _executions(analysis: Analysis) -> list[tuple[Author, Record]]:
    """One that claims a commit outlives `--as-of`, but only to say who made that commit."""
    window = analysis.window
    standing = {execution.id for execution in read_ledger(analysis.records).standing}
    listed = [
        (analysis.session_facts.author(record), record)
        for record in analysis.records.of_kind("execution")
        if record.id in standing and window.scores(record.time) and record.time <= window.as_of
    ]
    filters, sessions = analysis.filters, {session.id for session in analysis.sessions}
    if filters.author or filters.path:
        return [(author, record) for author, record in listed if author.session_id in sessions]
    return [pair for pair in listed if filters.keeps_author(pair[0])] if filters else listed
