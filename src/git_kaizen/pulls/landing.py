"""Whether a pull request's work reached the branch, and in which commits."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence

from git_kaizen.git.commits import Commit
from git_kaizen.history.message import parse_message
from git_kaizen.pulls.commits import PullCommits
from git_kaizen.pulls.facts import Landing
from git_kaizen.pulls.overlap import Overlap
from git_kaizen.pulls.proposal import Proposal
from git_kaizen.text import DAY

# The share of a change that must be found: with a hint (a number, or an author and date), by
# content alone, and by content alone inside a commit that mostly does something else.
_HINTED_SHARE, _UNHINTED_SHARE, _SHARE_AMONG_OTHER_WORK = 0.5, 0.8, 0.9
# Two people may well make the same change of this many lines on their own, or this far apart.
_MAX_LINES_BY_CHANCE, _MAX_DELAY = 10, 90 * DAY
# Two changes with this likeness are the same work.
_SAME_WORK_LIKENESS = 0.5
_CLOCK_SLACK = 600


class Landings:
    """Decides from the surest evidence to the weakest, so that a commit goes to its best claim."""

    def __init__(
        self, commits: PullCommits, overlap: Overlap, proposals: Sequence[Proposal]
    ) -> None:
        self._commits, self._overlap = commits, overlap
        self._position = commits.graph.position
        self._proposals = {proposal.number: proposal for proposal in proposals}
        # For commits on the branch and off it: the pull request that landed them.
        self._landed_by: dict[str, int] = {}
        self.landed: dict[int, Landing] = {}
        # Another attempt at the same work landed in its place.
        self.superseded_by: dict[int, int] = {}

    def decide(self) -> None:
        for test in (self._merged, self._named, self._rebased):
            for proposal in self._waiting():
                self._accept(proposal, test(proposal))
        self._follow_other_pulls()
        matches = [
            (self._overlap.likeness(proposal, match.commits), proposal.number, match)
            for proposal in self._waiting()
            if (match := self._by_content(proposal))
        ]
        # Of rival attempts at one task, the closest and then the latest is the one that was taken.
        for likeness, number, match in sorted(matches, reverse=True):
            proposal = self._proposals[number]
            self._accept(proposal, self._unless_done_again(proposal, match, likeness))
        self._follow_other_pulls()

    def is_merged_elsewhere(self, proposal: Proposal) -> bool:
        """Whether the host merged it into another branch, which some pull request holds."""
        return proposal.base is not None and any(self._merges_elsewhere(proposal))

    def _waiting(self) -> list[Proposal]:
        """One that builds on another comes after it."""
        numbers = self._proposals.keys() - self.landed.keys() - self.superseded_by.keys()
        waiting = (self._proposals[number] for number in numbers)
        return sorted(waiting, key=lambda proposal: (len(proposal.commits), -proposal.number))

    def _accept(self, proposal: Proposal, landing: Landing | None) -> None:
        if landing:
            self.landed[proposal.number] = landing
            for oid in (*landing.commits, *(c.oid for c in self._carried(proposal, landing))):
                self._landed_by.setdefault(oid, proposal.number)

    def _carried(self, proposal: Proposal, landing: Landing) -> list[Commit]:
        """What it builds on stays behind if only its own change landed, as with a backport."""
        if not proposal.base or not proposal.is_stacked:
            return proposal.commits
        whole = self._overlap.share_of_whole(proposal, landing.commits) >= _HINTED_SHARE
        return proposal.commits if whole else proposal.own

    def _follow_other_pulls(self) -> None:
        """Each that lands may hold further ones."""
        known = None
        while known != len(self.landed):
            known = len(self.landed)
            for proposal in self._waiting():
                self._accept(proposal, self._through_another(proposal))

    def _merged(self, proposal: Proposal) -> Landing | None:
        if proposal.base or not proposal.commits:
            return None
        named = any(merge.oid in self._position for merge in self._commits.merges(proposal.number))
        evidence = ["ancestry", "number"] if named else ["ancestry"]
        return Landing("merge", [c.oid for c in proposal.edits or proposal.own], evidence)

    def _named(self, proposal: Proposal) -> Landing | None:
        for merge in self._new_on_branch(proposal, self._commits.merges(proposal.number)):
            if (share := self._share_in_merge(proposal, merge)) is not None:
                return self._landing_in(proposal, merge, ["number", "lines"], share)
        return None

    def _share_in_merge(self, proposal: Proposal, merge: Commit) -> float | None:
        """None if the commit only has the number, as an issue's or another project's may."""
        if proposal.tip.oid in merge.parents[1:] or proposal.tip.tree == merge.tree:
            return 1.0
        share = self._overlap.share(proposal, [merge.oid])
        if share >= _HINTED_SHARE:
            return share
        # The target branch may have had part of the change already, even all but a lock file.
        of_merge, of_proposal = self._overlap.shared_with(proposal, merge.oid)
        return max(share, of_proposal) if of_merge >= _HINTED_SHARE else None

    def _rebased(self, proposal: Proposal) -> Landing | None:
        copies = [c.oid for c in self._new_on_branch(proposal, self._copies(proposal))]
        if not copies or (share := self._overlap.share(proposal, copies)) < _HINTED_SHARE:
            return None
        how = "squash" if len(copies) == 1 < len(proposal.edits) else "rebase"
        landing = self._credited(Landing(how, copies, ["commits", "lines"], share))
        return self._unless_corrected(proposal, landing)

    def _through_another(self, proposal: Proposal) -> Landing | None:
        for evidence, oid in self._in_landed_pulls(proposal) if proposal.base else ():
            other = self._landed_by[oid]
            commits = self.landed[other].commits
            share = self._overlap.share(proposal, commits)
            landing = Landing("through", commits, [evidence, "lines"], share, other)
            if evidence == "number":
                return landing
            if share >= _HINTED_SHARE:
                return self._unless_corrected(proposal, landing)
        return None

    def _in_landed_pulls(self, proposal: Proposal) -> Iterator[tuple[str, str]]:
        """The host's merge of it, its tip, or a copy of one of its commits."""
        for oid in self._merges_elsewhere(proposal):
            if oid in self._landed_by:
                yield "number", oid
        if proposal.tip.oid in self._landed_by:
            yield "ancestry", proposal.tip.oid
        copies = [c.oid for c in self._copies(proposal) if c.oid in self._landed_by]
        yield from (("commits", oid) for oid in copies[-1:])

    def _merges_elsewhere(self, proposal: Proposal) -> Iterator[str]:
        for merge in self._commits.merges(proposal.number):
            elsewhere = merge.oid not in self._position and merge.oid != proposal.tip.oid
            if elsewhere and self._share_in_merge(proposal, merge) is not None:
                yield merge.oid

    def _unless_corrected(self, proposal: Proposal, landing: Landing) -> Landing | None:
        """Its author may have opened it again, or corrected it in a new pull request.

        One piece of work would then land twice.
        """
        if landing.through is None:
            return landing
        other = self._proposals[landing.through]
        if any(proposal.tip.oid in commit.parents[1:] for commit in other.commits):
            return landing
        authors = proposal.author_emails
        later = [commit.oid for commit in other.edits if commit.author_email in authors]
        if other.tip == proposal.tip or (
            self._overlap.is_corrected_by(proposal, later)
            and self._overlap.likeness(proposal, self.landed[other.number].commits)
            >= _SAME_WORK_LIKENESS
        ):
            self.superseded_by[proposal.number] = other.number
            return None
        return landing

    def _by_content(self, proposal: Proposal) -> Landing | None:
        if not proposal.base or not proposal.edits:
            return None
        search, change = self._overlap.search, self._overlap.change(proposal)
        counts, lines = search.commits_with(change, proposal.base), len(change)
        if not counts or counts.total() < _UNHINTED_SHARE * lines:
            return None
        written = max(commit.author_time for commit in proposal.edits)
        alike = self._new_on_branch(proposal, (self._commits.by_id[oid] for oid in counts))
        later = [commit for commit in alike if commit.time >= written - _CLOCK_SLACK]
        best = max(later, key=lambda commit: counts[commit.oid], default=None)
        if best and (share := min(1.0, counts[best.oid] / lines)) >= _UNHINTED_SHARE:
            is_named = proposal.number in parse_message(best.message).numbers
            evidence = ["number", "lines"] if is_named else ["lines"]
            return self._landing_in(proposal, best, evidence, share)
        if len(proposal.edits) < 2:
            return None
        pieces = [
            commit.oid
            for commit in later
            if len(commit.parents) == 1
            and counts[commit.oid] >= _HINTED_SHARE * search.size_of(commit.oid)
        ]
        share = self._overlap.share(proposal, pieces)
        return Landing("rebase", pieces, ["lines"], share) if share >= _UNHINTED_SHARE else None

    def _unless_done_again(
        self, proposal: Proposal, match: Landing, likeness: float
    ) -> Landing | None:
        """Equal lines alone may be the same idea, had twice."""
        landing = self._credited(match)
        if "number" in match.evidence:
            return landing
        if landing.through and likeness >= _SAME_WORK_LIKENESS:
            other = self._proposals[landing.through]
            if (
                other.author_emails & proposal.author_emails
                or other.tip.time < proposal.began
                or len(self._overlap.change(proposal)) <= _MAX_LINES_BY_CHANCE
            ):
                self.superseded_by[proposal.number] = other.number
                return None
        if likeness >= _SAME_WORK_LIKENESS:
            return landing
        soon = self._commits.by_id[match.commits[-1]].time - proposal.tip.time <= _MAX_DELAY
        large = len(self._overlap.change(proposal).added()) > _MAX_LINES_BY_CHANCE
        return landing if soon and large and match.share >= _SHARE_AMONG_OTHER_WORK else None

    def _copies(self, proposal: Proposal) -> list[Commit]:
        return self._commits.copies.with_subjects_like(proposal.edits)

    def _credited(self, landing: Landing) -> Landing:
        """Commits that another pull request landed stay that one's."""
        others = [self._landed_by.get(oid) for oid in landing.commits]
        return landing._replace(how="through", through=others[-1]) if all(others) else landing

    def _new_on_branch(self, proposal: Proposal, commits: Iterable[Commit]) -> list[Commit]:
        """Those of the branch that came after the pull request began, in the branch's order."""
        here = sorted(self._position[c.oid] for c in commits if c.oid in self._position)
        if not proposal.base or not here:
            return []
        graph, base = self._commits.graph, self._position[proposal.base]
        later = [graph.commits[n] for n in here if not graph.reaches(base, n)]
        earliest = proposal.began - _CLOCK_SLACK
        return [commit for commit in later if commit.time >= earliest]

    def _landing_in(
        self, proposal: Proposal, commit: Commit, evidence: list[str], share: float
    ) -> Landing:
        """In a merge, the work is in those commits that it brought in and that have its lines."""
        if len(commit.parents) < 2:
            return Landing("squash", [commit.oid], evidence, share)
        brought = [c.oid for c in self._commits.graph.brought_in(commit)]
        holding = [oid for oid in brought if self._overlap.share(proposal, [oid])] or [commit.oid]
        how = "squash" if len(holding) == 1 < len(proposal.edits) else "rebase"
        return Landing(how, holding, evidence, share)
