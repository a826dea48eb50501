"""A window of history as advice sees it: each change under the names that its files have today."""

from __future__ import annotations

from bisect import bisect_left
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

from git_kaizen.git.commits import read_commits
from git_kaizen.git.repository import Repository
from git_kaizen.git.trees import files_of
from git_kaizen.history.kinds import SCORED
from git_kaizen.index.facts import Undo
from git_kaizen.metrics.analysis import Analysis
from git_kaizen.metrics.history import kind_and_size
from git_kaizen.metrics.work import Work

# The largest small change and the largest medium one, in lines.
_SIZE_CLASSES = (20, 200)


class PastCommit(NamedTuple):
    """A commit. `paths` are its scored files."""

    work: Work
    paths: frozenset[str]
    # Equal for like work: the kind of change and the class of its size.
    likeness: tuple[str, int]

    @classmethod
    def of(cls, work: Work, paths: Iterable[str]) -> PastCommit:
        kind, size = kind_and_size(work.changed_lines)
        return cls(work, frozenset(paths), (kind, bisect_left(_SIZE_CLASSES, size)))

    @property
    def oid(self) -> str:
        return self.work.commit.oid

    @property
    def undos(self) -> list[Undo]:
        return [undo for undo in self.work.undos if undo.status == "counted"]

    @property
    def had_trouble(self) -> bool:
        return self.work.reverted or self.work.fixed or self.work.overwrites


def scored_paths(work: Work) -> list[str]:
    return [file.path for file in work.files if file.kind in SCORED]


@dataclass(frozen=True, eq=False)
class Past:
    """`files` are the tip's. `messages` are those of the undoing commits, by id."""

    work: Sequence[Work] = ()
    files: frozenset[str] = frozenset()
    messages: Mapping[str, str] = field(default_factory=dict)

    @cached_property
    def changes(self) -> list[PastCommit]:
        """Oldest first."""
        return [PastCommit.of(w, self.today(scored_paths(w))) for w in self.work if w.readable]

    def changes_of(self, agent: str) -> list[PastCommit]:
        return self._by_agent.get(agent, [])

    def today(self, paths: Iterable[str]) -> list[str]:
        """The names that these files have at the tip, without the files that are gone."""
        names = (path if path in self.files else self._renamed.get(path) for path in paths)
        return list(dict.fromkeys(filter(None, names)))

    @cached_property
    def _renamed(self) -> dict[str, str]:
        names: dict[str, str] = {}
        for work in reversed(self.work):
            for file in work.files:
                name = file.path if file.path in self.files else names.get(file.path)
                if file.old_path and name:
                    names.setdefault(file.old_path, name)
        return names

    @cached_property
    def _by_agent(self) -> dict[str, list[PastCommit]]:
        changes: dict[str, list[PastCommit]] = {}
        for change in self.changes:
            for agent in {author.agent for author in change.work.authors}:
                changes.setdefault(agent, []).append(change)
        return changes


def read_past(repo: Repository, analyses: Sequence[Analysis]) -> Past:
    """Of one analysis in detail, or of none if the branch has no commits."""
    if not analyses:
        return Past()
    (analysis,) = analyses
    undoing = sorted({undo.undone_by.oid for undo in analysis.undos if undo.status == "counted"})
    commits = read_commits(repo, undoing, "--no-walk") if undoing else []
    files = files_of(repo, analysis.window.tip.oid)
    return Past(analysis.work, files, {c.oid: c.message for c in commits})
