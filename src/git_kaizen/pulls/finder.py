"""Every pull request of a repository, with its own commits and where its work went."""

from __future__ import annotations

from collections.abc import Mapping, Set
from typing import NamedTuple

from git_kaizen.git.commits import Commit, read_commits
from git_kaizen.git.sandbox import Sandbox
from git_kaizen.history.delta import MAX_PATCH_LINES, TOO_LARGE, Delta
from git_kaizen.history.deltas import Deltas
from git_kaizen.history.graph import Graph
from git_kaizen.history.progress import Progress
from git_kaizen.history.same_change.search import LineSearch
from git_kaizen.pulls.commits import PullCommits
from git_kaizen.pulls.facts import Landing
from git_kaizen.pulls.landing import Landings
from git_kaizen.pulls.overlap import Overlap
from git_kaizen.pulls.proposal import Proposal
from git_kaizen.pulls.proposals import read_proposals
from git_kaizen.pulls.squashes import build_squashes

_TOO_LARGE = f"it changes over {MAX_PATCH_LINES:,} lines, or only files that are too large to read"
_NO_TREES = "its files are missing, as in a partial clone"


class FoundPull(NamedTuple):
    """`commits` tell who made it, and `changes` what it proposed."""

    proposal: Proposal
    commits: list[Commit]
    subject: str
    changes: list[Delta]
    landing: Landing | None
    landed_at: int | None
    superseded_by: int | None
    merged_elsewhere: bool


class PullSearch:
    """Making one reads the commits and their patches. `skipped` gives reasons by number."""

    def __init__(
        self,
        sandbox: Sandbox,
        graph: Graph,
        heads: Mapping[int, str],
        as_of: float,
        deltas: Deltas,
        progress: Progress | None,
    ) -> None:
        self._deltas, self._numbers = deltas.by_id, heads.keys()
        revisions = [*heads.values(), f"^{graph.commits[-1].oid}"]
        self.commits = PullCommits(graph, read_commits(sandbox, revisions, "--ignore-missing"))
        self._proposals, self.skipped = read_proposals(self.commits, heads, as_of)
        self._squashes = build_squashes(sandbox, graph, self._proposals)
        self.read = self._needing_patches()
        deltas.load(self.read, progress)

    def run(self, left_out: Set[bytes]) -> list[FoundPull]:
        search = LineSearch(self.commits.graph, self._deltas, left_out)
        overlap = Overlap(search, {number: c.oid for number, c in self._squashes.items()})
        landings = Landings(self.commits, overlap, self._proposals)
        landings.decide()
        adopted, found = self._adopted(landings), []
        for proposal in (proposal for proposal in self._proposals if not proposal.is_batch):
            number, landing = proposal.number, landings.landed.get(proposal.number)
            if not landing and (reason := self._why_unread(proposal)):
                self.skipped[number] = reason
                continue
            commits = self._written_for(proposal, adopted)
            steps = [self.commits.step_of(oid).time for oid in landing.commits] if landing else []
            other = landings.superseded_by.get(number)
            elsewhere = not landing and landings.is_merged_elsewhere(proposal)
            changes, landed_at = self._changes(proposal), max(steps, default=None)
            found.append(
                FoundPull(
                    proposal,
                    commits,
                    self._subject(commits),
                    changes,
                    landing,
                    landed_at,
                    other,
                    elsewhere,
                )
            )
        return found

    def _needing_patches(self) -> list[Commit]:
        graph = self.commits.graph
        wanted = [*graph.mainline, *(c for c in graph.commits if len(c.parents) < 2)]
        for proposal in self._proposals:
            if proposal.base:
                wanted += self.commits.merges(proposal.number)
            if proposal.is_stacked:
                wanted += proposal.edits
        return [*wanted, *self._squashes.values()]

    def _why_unread(self, proposal: Proposal) -> str | None:
        if not proposal.base:
            return None
        delta = self._deltas.get(self._squashes[proposal.number].oid)
        if delta is None:
            return _NO_TREES
        return _TOO_LARGE if {file.state for file in delta.files} == {TOO_LARGE} else None

    def _changes(self, proposal: Proposal) -> list[Delta]:
        """Measured alike whether or not it landed, so that like work can be compared."""
        squash = self._squashes.get(proposal.number)
        commits = proposal.edits if proposal.is_stacked or not squash else [squash]
        return [self._deltas[commit.oid] for commit in commits if commit.oid in self._deltas]

    def _adopted(self, landings: Landings) -> dict[str, int]:
        """Commits that several attempts share go to the one that landed them."""
        owned = {
            commit.oid
            for proposal in self._proposals
            if proposal.number not in landings.superseded_by
            for commit in proposal.own
        }
        landed = [proposal for proposal in self._proposals if proposal.number in landings.landed]
        landed.sort(key=lambda proposal: -len(proposal.commits))
        return {c.oid: p.number for p in landed for c in p.commits if c.oid not in owned}

    def _written_for(self, proposal: Proposal, adopted: Mapping[str, int]) -> list[Commit]:
        """Without merges, or squashes of other pull requests, unless it has nothing else."""
        number, merged = proposal.number, self.commits.merged_number
        own = {commit.oid for commit in proposal.own}
        commits = [c for c in proposal.commits if c.oid in own or adopted.get(c.oid) == number]
        edits = [commit for commit in commits if len(commit.parents) < 2]
        written = [c for c in edits if merged.get(c.oid) == number or not self._is_squash(c)]
        return written or edits or commits

    def _subject(self, commits: list[Commit]) -> str:
        """Git has no title. Some agents open with an empty commit, whose subject says nothing."""
        telling = (commit for commit in commits if not self.commits.is_empty(commit))
        return next(telling, commits[0]).subject if commits else "(no commits of its own)"

    def _is_squash(self, commit: Commit) -> bool:
        return self.commits.merged_number.get(commit.oid) in self._numbers
