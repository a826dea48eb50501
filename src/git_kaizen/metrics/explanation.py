"""One commit's authors, records and fate."""

from __future__ import annotations

from dataclasses import dataclass, replace

from git_kaizen.attribution.author import Author
from git_kaizen.errors import BadInput
from git_kaizen.git.commits import Commit, read_commits
from git_kaizen.git.repository import Repository
from git_kaizen.history.deltas import Progress
from git_kaizen.metrics.analysis import Analysis, Lines, analyse
from git_kaizen.metrics.window import Query, open_window
from git_kaizen.records import timestamp
from git_kaizen.store.parse import Record
from git_kaizen.undo.pairs import Undo


@dataclass(frozen=True)
class Explanation:
    """`lines` is None for a merge."""

    analysis: Analysis
    commit: Commit
    on_branch: bool
    authors: tuple[Author, ...]
    records: list[Record]
    lines: Lines | None
    undone_by: list[Undo]
    undoes: list[Undo]


def explain(
    repo: Repository, revision: str, query: Query, progress: Progress | None = None
) -> Explanation:
    commit = read_commits(repo, [repo.commit(revision)], "--no-walk")[0]
    window = open_window(repo, replace(query, since=None))
    if commit.time > window.as_of:
        raise BadInput(
            f"{revision} is dated {timestamp(commit.time)}, after {timestamp(window.as_of)}",
            hint="give a later --as-of",
        )
    on_branch = repo.is_ancestor(commit.oid, window.tip.oid)
    branch = query.branch if on_branch else commit.oid
    analysis = analyse(repo, Query(branch, timestamp(commit.time), query.as_of), progress)
    lines = next((item.lines for item in analysis.work if item.commit == commit), None)
    if not on_branch:
        analysis.warnings.append(
            f"{commit.oid[:10]} is not on {query.branch}, so its fate is unknown; "
            "--branch names another branch"
        )
        lines = lines and replace(lines, surviving=None)
    return Explanation(
        analysis,
        commit,
        on_branch,
        analysis.authorship.of(commit),
        analysis.records.on(commit.oid),
        lines,
        undone_by=[u for u in analysis.undos if commit.oid in (u.target.oid, u.merge)],
        undoes=[u for u in analysis.undos if u.undone_by == commit],
    )
