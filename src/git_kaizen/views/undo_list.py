"""The undos of some repositories, with links to their hosts, and the paths that they fell on."""

from __future__ import annotations

from typing import NamedTuple

from git_kaizen.git.commits import Commit
from git_kaizen.metrics.analysis import Analysis
from git_kaizen.metrics.pool import Pool
from git_kaizen.metrics.trends import UndonePath, undone_paths
from git_kaizen.sync.website import Website, find_website
from git_kaizen.undo.pairs import Undo
from git_kaizen.views.undo_text import MEANINGS, agents_text, evidence_text

_MOST_PATHS = 10


class LinkedCommit(NamedTuple):
    commit: Commit
    agents: str
    url: str | None


class ListedUndo(NamedTuple):
    undo: Undo
    repository: str
    target: LinkedCommit
    undone_by: LinkedCommit
    evidence: str
    meaning: str


def listed_undos(pool: Pool) -> list[ListedUndo]:
    """Each pair once: those that count first, and within that the newest."""
    listed: dict[tuple[str, str], ListedUndo] = {}
    for name, analysis in pool.analyses.items():
        website = find_website(pool.repositories[name])
        for undo in reversed(analysis.undos):
            target, later = (_linked(c, analysis, website) for c in (undo.target, undo.undone_by))
            row = ListedUndo(undo, name, target, later, evidence_text(undo), MEANINGS[undo.status])
            listed.setdefault((undo.target.oid, undo.undone_by.oid), row)
    return sorted(
        listed.values(), key=lambda row: (row.undo.status != "counted", -row.undo.undone_by.time)
    )


def _linked(commit: Commit, analysis: Analysis, website: Website | None) -> LinkedCommit:
    pages = website and website.commit_pages
    return LinkedCommit(
        commit, agents_text(analysis, commit), pages + commit.oid if pages else None
    )


def most_undone(pool: Pool) -> list[UndonePath]:
    """Among several repositories, a path begins with its repository's name."""
    rows: list[UndonePath] = []
    seen: set[str] = set()
    for name, analysis in pool.analyses.items():
        prefix = f"{name}: " if len(pool.analyses) > 1 else ""
        own = [item for item in analysis.work if item.commit.oid not in seen]
        seen.update(item.commit.oid for item in own)
        rows += [row._replace(path=prefix + row.path) for row in undone_paths(own)]
    return sorted(rows, key=lambda row: (-row.undone, row.commits, row.path))[:_MOST_PATHS]
