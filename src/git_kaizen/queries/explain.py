"""Who made this commit, and what became of it?"""

from __future__ import annotations

from dataclasses import dataclass, replace
from functools import partial

from git_kaizen.attribution.author import Author
from git_kaizen.errors import BadInput
from git_kaizen.git.commits import read_commits
from git_kaizen.git.repository import Repository
from git_kaizen.git.settings import load_config
from git_kaizen.history.progress import Progress
from git_kaizen.index.coverage import Need
from git_kaizen.index.facts import Fix, IndexedCommit, Undo
from git_kaizen.index.gaps import gap_warnings
from git_kaizen.index.opening import open_index
from git_kaizen.metrics.lines import Lines
from git_kaizen.metrics.window import Query, open_window
from git_kaizen.metrics.work import read_work
from git_kaizen.records import timestamp
from git_kaizen.store.parse import Record
from git_kaizen.store.read import read_records
from git_kaizen.text import DAY


@dataclass(frozen=True)
class Explanation:
    """`lines` is None for a merge, and for a commit whose change cannot be read."""

    commit: IndexedCommit
    is_merge: bool
    on_branch: bool
    records: list[Record]
    lines: Lines | None
    lines_by_authors: dict[tuple[Author, ...], Lines]
    survival_days: int
    undone_by: list[Undo]
    undoes: list[Undo]
    fixed_by: list[Fix]
    fixes: list[Fix]
    warnings: list[str]


def explain(
    repo: Repository, revision: str, query: Query, progress: Progress | None = None
) -> Explanation:
    named = read_commits(repo, [repo.commit(revision)], "--no-walk")[0]
    config, window = load_config(repo), open_window(repo, replace(query, since=None))
    if named.time > window.as_of:
        raise BadInput(
            f"{revision} is dated {timestamp(named.time)}, after {timestamp(window.as_of)}",
            hint="give a later --as-of",
        )

    def on_history_of(tip: str) -> Explanation | None:
        records, need = partial(read_records, repo), Need(unsure_causes=True)
        with open_index(repo, tip, config, window.as_of, records, need, progress) as index:
            if not (commit := index.find(named.oid)):
                return None
            span = range(commit.position, commit.position + 1)
            undone_by = index.undos_of(commit)
            work = read_work(index, span, undone_by, config, window.known_until, detail=False)
            known = [item for item in work if item.lines.added or not item.has_unread_lines]
            return Explanation(
                commit,
                is_merge=not work,
                on_branch=True,
                records=index.records_on(commit),
                lines=known[0].lines if known else None,
                lines_by_authors=known[0].lines_by_authors() if known else {},
                survival_days=config.survival_days,
                undone_by=undone_by,
                undoes=index.undos(span),
                fixed_by=index.fixes_of(commit),
                fixes=index.fixes(span),
                warnings=[
                    *window.warnings,
                    *gap_warnings(index, commit.time - config.revert_horizon_days * DAY),
                ],
            )

    if found := on_history_of(window.tip.oid):
        return found
    found = on_history_of(named.oid)
    assert found
    warning = (
        f"{named.oid[:10]} is not on {query.branch}, so its fate is unknown; "
        "--branch names another branch"
    )
    lines = found.lines and found.lines._replace(surviving=None)
    parts = {who: own._replace(surviving=None) for who, own in found.lines_by_authors.items()}
    return replace(
        found,
        on_branch=False,
        lines=lines,
        lines_by_authors=parts,
        warnings=[*found.warnings, warning],
    )
