"""How much of a pull request's change other commits have."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from functools import lru_cache

from git_kaizen.history.same_change.lines import LineSet
from git_kaizen.history.same_change.search import LineSearch
from git_kaizen.pulls.proposal import Proposal


class Overlap:
    """`squashes` gives by number the commit that squashing each pull request would make."""

    def __init__(self, search: LineSearch, squashes: Mapping[int, str]) -> None:
        self.search, self._squashes = search, squashes
        self.change = lru_cache(maxsize=4)(self._change)

    def share(self, proposal: Proposal, oids: Iterable[str]) -> float:
        """Of the pull request's changed lines, those that the commits change too."""
        return self.search.share_in(self.change(proposal), oids)

    def share_of_whole(self, proposal: Proposal, oids: Sequence[str]) -> float:
        """The same, with the lines of the work that it builds on."""
        if self._is_squash(proposal, oids):
            return 1.0
        return self.search.share_in(self.search.lines(self._squashes[proposal.number]), oids)

    def likeness(self, proposal: Proposal, oids: Sequence[str]) -> float:
        """1 if the commits make its change and no other."""
        if self._is_squash(proposal, oids):
            return 1.0
        return self.change(proposal).likeness(LineSet.union(map(self.search.lines, oids)))

    def shared_with(self, proposal: Proposal, merge: str) -> tuple[float, float]:
        """The lines that both change, in files of any kind, as a share of each one's."""
        whole, merged = map(self.search.all_lines, (self._squashes[proposal.number], merge))
        return merged.share_in(whole) if merged else 1.0, whole.share_in(merged) if whole else 1.0

    def is_corrected_by(self, proposal: Proposal, oids: Iterable[str]) -> bool:
        """Whether any of the commits removes a line that the pull request adds."""
        return self.search.share_in(self.change(proposal).added().inverse(), oids) > 0

    def _is_squash(self, proposal: Proposal, oids: Sequence[str]) -> bool:
        return list(oids) == [self._squashes[proposal.number]]

    def _change(self, proposal: Proposal) -> LineSet:
        """What its own commits would change on the branch, else in the work that it builds on."""
        whole = self.search.lines(self._squashes[proposal.number])
        if not proposal.is_stacked:
            return whole
        own = LineSet.union(self.search.lines(commit.oid) for commit in proposal.edits)
        return own & whole or own
