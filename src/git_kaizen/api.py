"""The public Python API. Import these names from `git_kaizen`; all other modules are private."""

from __future__ import annotations

import os
import warnings
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

from git_kaizen.capture.closing import with_session
from git_kaizen.errors import BadInput as BadInput
from git_kaizen.errors import KaizenError as KaizenError
from git_kaizen.executions import withdrawal
from git_kaizen.executions.importing import import_ledgers
from git_kaizen.executions.read import Executions, read_executions
from git_kaizen.executions.recording import record_execution
from git_kaizen.executions.summary import Summary as Summary
from git_kaizen.executions.summary import summarise
from git_kaizen.git.repository import Repository
from git_kaizen.metrics.cost import Cost as Cost
from git_kaizen.metrics.filters import Filters
from git_kaizen.metrics.measurement import Measurement as Measurement
from git_kaizen.metrics.scores import Group as Group
from git_kaizen.metrics.scores import Report as Report
from git_kaizen.metrics.window import DEFAULT_SPAN, Query
from git_kaizen.optimizer.loop import optimize
from git_kaizen.optimizer.values import AgentAnalysis as AgentAnalysis
from git_kaizen.optimizer.values import Recommendation as Recommendation
from git_kaizen.queries import report as queries
from git_kaizen.queries.pool import Repositories
from git_kaizen.queries.sessions import sessions_in_history
from git_kaizen.statistics.verdicts import Comparison as Comparison


class KaizenWarning(UserWarning):
    """What the command line would print as a warning."""


class MetricsStore:
    """The executions of the repository around `path`."""

    def __init__(self, path: str | os.PathLike[str] = ".") -> None:
        self._repo = Repository(path)

    def record(
        self, execution: Mapping[str, Any], *, commit: str | None = None, stage: bool = False
    ) -> str:
        """Store ADR-004's fields and return the record's id. `timestamp` defaults to now."""
        fields = with_session(self._repo, execution)
        recorded = record_execution(self._repo, fields, commit=commit, stage=stage)
        _warn(recorded.warnings)
        return recorded.id

    def agents(self) -> list[str]:
        """Those that have executions, by name."""
        return list(self._read().by_agent)

    def executions(self, agent: str) -> list[dict[str, Any]]:
        """Oldest first, each with the fields that were given."""
        return [execution.fields for execution in self._read().by_agent.get(agent, [])]

    def summary(self, agent: str) -> Summary:
        return summarise(agent, self._read().by_agent.get(agent, []))

    def import_path(
        self,
        path: str | os.PathLike[str],
        *,
        agent: str | None = None,
        skip_invalid: bool = False,
        encoding: str = "utf-8",
    ) -> int:
        """Import a file or a metrics folder, and return how many records were new."""
        result = import_ledgers(
            self._repo,
            [Path(path)],
            agent=agent,
            skip_invalid=skip_invalid,
            encoding=encoding,
            in_history=sessions_in_history,
        )
        _warn(result.warnings)
        return result.imported

    def prune(self, agent: str | None = None, *, dry_run: bool = False) -> int:
        """Apply the configured retention, and return how many executions were past it."""
        result = withdrawal.prune(self._repo, agent, dry_run=dry_run)
        _warn(result.warnings)
        return result.pruned

    def retract(self, record_id: str, *, reason: str | None = None) -> None:
        _warn(withdrawal.retract(self._repo, record_id, reason).warnings)

    def _read(self) -> Executions:
        found = read_executions(self._repo)
        _warn(found.warnings)
        return found


class OptimizationLoop:
    """Recommendations from a store's executions and from a window of its history."""

    def __init__(
        self, store: MetricsStore, *, branch: str = "HEAD", since: str | None = DEFAULT_SPAN
    ) -> None:
        self._repo, self._query = store._repo, Query(branch, since)

    def run(self, agent: str | None = None, *, dry_run: bool = False) -> list[AgentAnalysis]:
        """Analyse one agent or all and, unless `dry_run`, add what is new to the history."""
        result = optimize(self._repo, agent, self._query, dry_run=dry_run)
        _warn(result.warnings)
        return result.agents


def report(
    path: str | os.PathLike[str] = ".",
    *,
    by: str = "agent",
    branch: str = "HEAD",
    since: str | None = DEFAULT_SPAN,
    as_of: str | None = None,
    until: str | None = None,
    agent: str | Iterable[str] = (),
    model: str | Iterable[str] = (),
    author: str | Iterable[str] = (),
    paths: str | Iterable[str] = (),
) -> Report:
    """What `git kaizen report` shows. `since=None` reads all history."""
    given = ((v,) if isinstance(v, str) else tuple(v) for v in (agent, model, author, paths))
    query = Query(branch, since, as_of, until, Filters(*given))
    return queries.report(Repositories([os.fspath(path)]), query, by)


def _warn(messages: Iterable[str]) -> None:
    for message in messages:
        warnings.warn(message, KaizenWarning, stacklevel=3)
