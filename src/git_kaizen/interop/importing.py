"""Importing ledgers, all or none."""

from __future__ import annotations

from collections.abc import Iterable
from pathlib import Path

from git_kaizen.git.repository import Repository
from git_kaizen.interop import views
from git_kaizen.interop.batch import Batch
from git_kaizen.interop.checks import check_agent
from git_kaizen.interop.rows import STDIN, json_rows, read_lines


@views.without_collector()
def import_ledgers(
    repo: Repository, paths: Iterable[Path | None], *, agent: str | None, skip_invalid: bool
) -> views.Imported:
    """Each path is a file, a folder, or None for standard input."""
    if agent is not None:
        check_agent(agent)
    batch = Batch()
    for path in paths:
        if path is None:
            batch.add_executions(json_rows(read_lines(None)), STDIN, agent)
        else:
            batch.add_path(path, agent)
    if not skip_invalid:
        batch.refuse_faults()
    return views.store_batch(repo, batch)
