"""Finding the fixes among a branch's commits, and their causes."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

from git_kaizen.fixes.message import says_fix
from git_kaizen.fixes.named_causes import named_causes
from git_kaizen.fixes.past import EarlierCommits
from git_kaizen.fixes.tracer import TRACED_KINDS, Cause, Tracer
from git_kaizen.history.graph import Graph
from git_kaizen.history.naming import Namer
from git_kaizen.history.reach import Reach
from git_kaizen.lines.owners import Owner


def said_fixes(graph: Graph, start: int, stop: int | None = None) -> list[int]:
    """The positions, in that range, of the commits that say they mend a fault."""
    commits = enumerate(graph.commits[start:stop], start)
    return [n for n, commit in commits if len(commit.parents) == 1 and says_fix(commit.message)]


@dataclass(frozen=True)
class FixSearch:
    """With `unsure_too`, a fix that has no sure cause gets its likeliest one, of any age."""

    past: EarlierCommits
    namer: Namer
    reach: Reach
    is_shallow: bool
    unsure_too: bool

    def is_borne_out(self, fix: int) -> bool:
        """Whether it changes a file that can have a fault."""
        delta, reached = self.past.delta(fix), self.past.graph.reached[fix]
        files = delta.files if delta else []
        return any(self.past.paths.at(file.path, reached) in TRACED_KINDS for file in files)

    def causes(self, fix: int, versions: Sequence[Sequence[Owner]]) -> list[Cause]:
        """`versions` are the fix's files as it found them."""
        first_in_time = self.reach.first_within_fix_horizon(fix)
        delta, may_be_sure = self.past.delta(fix), self._may_have_sure_cause(fix, first_in_time)
        if not delta or not (may_be_sure or self.unsure_too):
            return []
        pointed_to = named_causes(fix, self.past.graph, self.namer)
        if self.is_shallow and pointed_to.named and not any(pointed_to.named):
            return []  # The cause is named, and probably lies beyond the clone's edge.
        tracer = Tracer(self.past, fix, delta, versions, pointed_to)
        sure = tracer.sure_causes(self.reach.earliest(fix), first_in_time) if may_be_sure else []
        return sure or (tracer.likeliest_causes() if self.unsure_too else [])

    def _may_have_sure_cause(self, fix: int, earliest: int) -> bool:
        """Many fixes in an old project change only files that nobody has changed lately."""
        profile = self.past.profile(fix)
        paths = (file.old_path for file in profile.files.values())
        is_recent = any(self.past.has_edits(fix, path, earliest) for path in paths)
        return is_recent or bool(profile.message.causes)
