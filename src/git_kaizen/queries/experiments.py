"""Where does each experiment stand?"""

from __future__ import annotations

from typing import NamedTuple

from git_kaizen.experiments.baseline import with_baseline
from git_kaizen.experiments.progress import Standing, covering, decided, standing
from git_kaizen.experiments.registry import read_registry
from git_kaizen.git.repository import Repository
from git_kaizen.history.progress import Progress
from git_kaizen.metrics.analysis import Analysis, analyse
from git_kaizen.metrics.slices import Slice
from git_kaizen.metrics.window import Query, open_window
from git_kaizen.store.read import read_records


class Standings(NamedTuple):
    """History is read only if an experiment is still open; else `analysis` is None."""

    found: list[Standing]
    analysis: Analysis | None
    warnings: list[str]


def experiments(
    repo: Repository,
    name: str | None,
    branch: str,
    as_of: str | None,
    progress: Progress | None = None,
) -> Standings:
    """Without a `name`, all."""
    records = read_records(repo)
    if as_of is not None:
        records = records.as_of(open_window(repo, Query(branch, None, as_of)).as_of)
    registry = read_registry(records)
    chosen = registry.experiments if name is None else [registry.find(name)]
    if not (waiting := [one for one in chosen if not one.decision]):
        return Standings(list(map(decided, chosen)), None, records.warnings + registry.warnings)
    analysis = analyse(repo, covering(waiting, branch, as_of), progress)
    whole = Slice.whole([analysis])
    found = [standing(with_baseline(one, whole), whole) for one in chosen]
    return Standings(found, analysis, analysis.warnings + registry.warnings)
