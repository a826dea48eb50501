"""How much of a pull request's change other commits have."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from functools import lru_cache

from git_kaizen.git.commits import Commit
from git_kaizen.pulls.content import Change, Content, common, size, union
from git_kaizen.pulls.proposals import Proposal


class Overlap:
    """`squashes` gives by number the commit that squashing each pull request would make."""

    def __init__(self, content: Content, squashes: Mapping[int, str]) -> None:
        self.content, self._squashes = content, squashes
        self.change = lru_cache(maxsize=4)(self._change)

    def share(self, proposal: Proposal, oids: Iterable[str]) -> float:
        """Of the pull request's changed lines, those that the commits change too."""
        return self._share(self.change(proposal), oids)

    def share_of_whole(self, proposal: Proposal, oids: Sequence[str]) -> float:
        """The same, with the lines of the work that it builds on."""
        if self.is_squash(proposal, oids):
            return 1.0
        return self._share(self.content.change(self._squashes[proposal.number]), oids)

    def likeness(self, proposal: Proposal, oids: Sequence[str]) -> float:
        """1 if the commits make its change and no other."""
        if self.is_squash(proposal, oids):
            return 1.0
        ours, theirs = self.change(proposal), union(map(self.content.change, oids))
        both = size(common(ours, theirs))
        return both / (size(ours) + size(theirs) - both) if both else 0.0

    def is_squash(self, proposal: Proposal, oids: Sequence[str]) -> bool:
        return list(oids) == [self._squashes[proposal.number]]

    def shared_with(self, proposal: Proposal, merge: Commit) -> tuple[float, float]:
        """The lines that both change, in files of any kind, as a share of each one's."""
        whole = self.content.full_change(self._squashes[proposal.number])
        merged = self.content.full_change(merge.oid)
        both = size(common(whole, merged))
        return both / size(merged) if merged else 1.0, both / size(whole) if whole else 1.0

    def added_lines(self, proposal: Proposal) -> Change:
        return {side: lines for side, lines in self.change(proposal).items() if side.gained}

    def is_corrected_by(self, proposal: Proposal, commits: Iterable[Commit]) -> bool:
        """Whether any of them removes a line that the pull request adds."""
        added = self.added_lines(proposal)
        removal = {side._replace(gained=False): lines for side, lines in added.items()}
        return any(size(self.content.part_in(removal, commit.oid)) for commit in commits)

    def _share(self, change: Change, oids: Iterable[str]) -> float:
        found = union(self.content.part_in(change, oid) for oid in oids)
        return size(found) / size(change) if change else 0.0

    def _change(self, proposal: Proposal) -> Change:
        """What its own commits would change on the branch, else in the work that it builds on."""
        whole = self.content.change(self._squashes[proposal.number])
        if not proposal.is_stacked:
            return whole
        own = union(self.content.change(commit.oid) for commit in proposal.edits)
        return common(own, whole) or own
