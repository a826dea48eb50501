"""Which changes a replay draws its tasks from: those that `replay tasks` was last asked about."""

from __future__ import annotations

import json
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import asdict, dataclass, field, replace
from typing import NamedTuple

from git_kaizen.git.repository import Repository
from git_kaizen.history.progress import Progress
from git_kaizen.metrics.analysis import analyse
from git_kaizen.metrics.filters import Filters
from git_kaizen.metrics.window import Query
from git_kaizen.records import timestamp
from git_kaizen.replay.changes import LandedChange
from git_kaizen.replay.project import Project, local_folder, open_project
from git_kaizen.replay.tasks import TaskFinder
from git_kaizen.store.spool import make_folder, write_atomically


@dataclass(frozen=True)
class Selection:
    """`last` keeps only so many of the newest changes."""

    query: Query = field(default_factory=Query)
    last: int | None = None


class Candidates(NamedTuple):
    """`changes` are newest first."""

    project: Project
    finder: TaskFinder
    changes: list[LandedChange]
    warnings: list[str]


def save_selection(repo: Repository, selection: Selection) -> None:
    make_folder(repo, str(local_folder(repo)))
    path = local_folder(repo) / "selection.json"
    write_atomically(str(path), json.dumps(asdict(selection)).encode())


def saved_selection(repo: Repository) -> Selection:
    with suppress(OSError, ValueError, TypeError, KeyError):
        saved = json.loads((local_folder(repo) / "selection.json").read_bytes())
        filters = Filters(**{k: tuple(values) for k, values in saved["query"]["filters"].items()})
        return Selection(Query(**saved["query"] | {"filters": filters}), saved["last"])
    return Selection()


@contextmanager
def open_candidates(
    repo: Repository, selection: Selection, progress: Progress | None, *, sealed: bool
) -> Iterator[Candidates]:
    query = selection.query
    chosen = analyse(repo, query, progress, pulls=False)
    # A trap may be anyone's fix, from any later time.
    wide = replace(query, until=None, filters=Filters(), unsure_causes=True)
    if chosen.window.since is not None:
        wide = replace(wide, since=timestamp(chosen.window.since))
    fixes = defaultdict(set)
    for pair in analyse(repo, wide, progress, detail=True, pulls=False).fixes:
        fixes[pair.target.oid].add(pair.fixed_by.oid)
    wanted = {work.commit.oid for work in chosen.work}
    with open_project(repo, chosen.window.tip.oid, chosen.config, sealed=sealed) as project:
        finder = TaskFinder(project, fixes)
        changes = [c for c in finder.changes if any(own.oid in wanted for own in c.commits)]
        unmatched = project.settings.unmatched([change.oid for change in finder.changes])
        yield Candidates(project, finder, changes[: selection.last], [*chosen.warnings, *unmatched])
