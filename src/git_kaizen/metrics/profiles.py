"""Each agent's own word on its executions, beside what independent witnesses say of its work."""

from __future__ import annotations

from dataclasses import dataclass

from git_kaizen.attribution.author import BOT, UNATTRIBUTED
from git_kaizen.executions.read import Executions, read_executions
from git_kaizen.executions.summary import Summary, summarise
from git_kaizen.git.repository import Repository
from git_kaizen.history.progress import Progress
from git_kaizen.index.facts import Undo
from git_kaizen.metrics.analysis import analyse
from git_kaizen.metrics.catalogue import CATALOGUE
from git_kaizen.metrics.dimensions import split
from git_kaizen.metrics.measurement import Measurement
from git_kaizen.metrics.slices import Slice
from git_kaizen.metrics.window import Query
from git_kaizen.metrics.work import Work
from git_kaizen.records import timestamp
from git_kaizen.store.executions import Execution


@dataclass(frozen=True)
class AgentProfile:
    """`executions` are oldest first. `undone` has a counted undo for each commit, newest first."""

    agent: str
    executions: list[Execution]
    summary: Summary
    independent: dict[str, Measurement]
    undone: list[Undo]
    work: list[Work]

    @property
    def commits(self) -> int:
        return len(self.work)


@dataclass(frozen=True)
class Profiles:
    """`parts` is None while the branch has no commits. `since` None is all history."""

    stored: Executions
    parts: dict[str, Slice] | None
    whole: Slice
    since: str | None
    warnings: list[str]

    def agents(self) -> list[str]:
        """Those that have executions or commits."""
        return sorted({*self.stored.by_agent, *(self.parts or ())} - {UNATTRIBUTED, BOT})

    def find(self, agent: str) -> AgentProfile:
        """Refuses an agent that neither the records nor the history know."""
        if agent not in (self.parts or ()):
            self.stored.of(agent)
        return self.of(agent)

    def of(self, agent: str) -> AgentProfile:
        executions = self.stored.by_agent.get(agent, [])
        part = (self.parts or {}).get(agent) or self.whole.empty_part()
        independent = {
            name: Measurement("no_source") if self.parts is None else metric.measure(part, False)
            for name, metric in CATALOGUE.items()
            if metric.witness == "independent"
        }
        undone = [
            next(undo for undo in item.undos if undo.status == "counted")
            for item in part.work
            if item.reverted
        ]
        undone.sort(key=lambda undo: (-undo.undone_by.time, undo.target.oid))
        summary = summarise(agent, executions)
        return AgentProfile(agent, executions, summary, independent, undone, part.work)


def read_profiles(repo: Repository, query: Query, progress: Progress | None = None) -> Profiles:
    """The window limits the history. Of the executions, it hides only those after `as_of`."""
    if query.branch == "HEAD" and repo.find_commit("HEAD") is None:
        stored = read_executions(repo)
        return Profiles(stored, None, Slice.whole([]), None, stored.warnings)
    analysis = analyse(repo, query, progress, detail=True, pulls=False)
    window, whole = analysis.window, Slice.whole([analysis])
    stored = read_executions(repo, None if query.as_of is None else window.as_of)
    since = None if window.since is None else timestamp(window.since)
    warnings = list(dict.fromkeys([*stored.warnings, *analysis.warnings]))
    return Profiles(stored, split(whole, "agent"), whole, since, warnings)
