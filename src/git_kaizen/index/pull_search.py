"""Run the finder of pull requests, and add who made each and what review changed."""

from __future__ import annotations

import os
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from functools import cache

from git_kaizen.attribution.author import UNATTRIBUTED, Author
from git_kaizen.attribution.authorship import Authorship
from git_kaizen.attribution.hands import same_hand
from git_kaizen.config import Config
from git_kaizen.git.commits import Commit, read_commits, shallow_commits
from git_kaizen.git.mailmap import Person, people
from git_kaizen.git.repository import Repository
from git_kaizen.git.sandbox import Sandbox
from git_kaizen.history.delta import MISSING, Delta
from git_kaizen.history.deltas import Deltas
from git_kaizen.history.graph import Graph
from git_kaizen.history.kinds import LEFT_OUT, sort_paths
from git_kaizen.history.path_names import Kind
from git_kaizen.history.progress import Progress
from git_kaizen.index.author_rows import Hand
from git_kaizen.pulls.facts import PullFact, PullFacts, ReviewedLines
from git_kaizen.pulls.finder import FoundPull, PullSearch
from git_kaizen.pulls.review import follow_review
from git_kaizen.store.cache import Cache
from git_kaizen.store.read import RecordSet


class PullReader:
    def __init__(
        self,
        repo: Repository,
        sandbox: Sandbox,
        config: Config,
        records: RecordSet,
        kinds: Mapping[bytes, Kind],
        mailmap: str,
        progress: Progress | None,
    ) -> None:
        """`kinds` are those of the branch's own paths."""
        self._repo, self._sandbox, self._config = repo, sandbox, config
        self._records, self._progress = records, progress
        self._kinds, self._mailmap = dict(kinds), mailmap
        self._left_out = {path for path, kind in kinds.items() if kind in LEFT_OUT}
        self._deltas = Deltas(sandbox, Cache(repo), shallow_commits(repo))
        # After `read`: the dates of the commits off the branch, and objects that may be missing.
        self.times: list[int] = []
        self.doubtful: list[str] = []

    def read(self, tip: Commit, heads: Mapping[int, str], as_of: float) -> PullFacts:
        graph, deltas = Graph(read_commits(self._repo, [tip.oid])), self._deltas
        search = PullSearch(self._sandbox, graph, heads, as_of, deltas, self._progress)
        commits = search.commits.by_id
        self._sort_new_paths(tip)
        found = search.run(self._left_out)
        self._authorship = Authorship(
            self._repo, self._sandbox, self._config, self._records, commits
        )
        written = dict.fromkeys((c.author_name, c.author_email) for c in commits.values())
        self._people = people(self._sandbox, self._mailmap, written)
        reviewed = [commit for one in found if self._is_reviewed(one) for commit in _edits(one)]
        deltas.load(reviewed, self._progress)
        self._sort_new_paths(tip)
        deltas.save()
        self.times = [commit.time for oid, commit in commits.items() if oid not in graph.position]
        self.doubtful = [heads[number] for number in search.skipped]
        self.doubtful += _maybe_missing([*search.read, *reviewed], deltas.by_id, commits)
        return PullFacts(list(map(self._fact, found)), search.skipped)

    def _sort_new_paths(self, tip: Commit) -> None:
        paths = {file.path for delta in self._deltas.by_id.values() for file in delta.files}
        new = paths - self._kinds.keys()
        found = sort_paths(self._sandbox, tip.tree, new, self._config, {})
        self._kinds.update(found.kinds)
        self._left_out.update(found.left_out)

    def _fact(self, found: FoundPull) -> PullFact:
        proposal = found.proposal
        first = found.commits[0] if found.commits else proposal.tip
        # A commit's dates are whatever its author says.
        began = min(proposal.tip.time, first.author_time, proposal.began)
        return PullFact(
            number=proposal.number,
            tip=proposal.tip.oid,
            subject=found.subject,
            commits=len(found.commits),
            began=began,
            updated=proposal.tip.time,
            person=self._person(first),
            authors=self._authors(found.commits),
            files=self._files(found.changes),
            landing=found.landing,
            landed_at=found.landed_at,
            review=self._review(_edits(found)) if self._is_reviewed(found) else None,
            superseded_by=found.superseded_by,
            merged_elsewhere=found.merged_elsewhere,
        )

    def _person(self, commit: Commit) -> Person:
        return self._people[commit.author_name, commit.author_email]

    def _authors(self, commits: Sequence[Commit]) -> tuple[Author, ...]:
        """Whoever made the first commit, and every agent that added one.

        A person's corrections in review do not make an agent's pull request theirs.
        """
        if not commits:
            return (Author(UNATTRIBUTED, "commit"),)
        agents = (a for commit in commits for a in self._authorship.of(commit) if a.is_agent)
        return tuple(dict.fromkeys([*self._authorship.of(commits[0]), *agents]))

    def _files(self, changes: Sequence[Delta]) -> dict[str, dict[str, int]]:
        files: defaultdict[str, Counter[str]] = defaultdict(Counter)
        for file in (file for delta in changes for file in delta.files):
            files[self._kinds[file.path]][os.fsdecode(file.path)] += file.removed + file.added
        return {kind: dict(paths) for kind, paths in files.items()}

    def _is_reviewed(self, found: FoundPull) -> bool:
        return found.landing is not None and any(map(self._is_by_agent, found.commits))

    def _is_by_agent(self, commit: Commit) -> bool:
        return any(author.is_agent for author in self._authorship.of(commit))

    def _review(self, commits: Sequence[Commit]) -> ReviewedLines | None:
        deltas = self._deltas.by_id
        if any(commit.oid not in deltas for commit in commits):
            return None
        hands = [Hand(c.time, self._person(c), self._authorship.of(c)) for c in commits]
        return follow_review(
            [deltas[commit.oid] for commit in commits],
            self._left_out,
            [self._is_by_agent(commit) for commit in commits],
            cache(lambda one, other: same_hand(hands[one], hands[other])),
        )


def _edits(found: FoundPull) -> list[Commit]:
    return [commit for commit in found.commits if len(commit.parents) < 2]


def _maybe_missing(
    wanted: Sequence[Commit], deltas: Mapping[str, Delta], commits: Mapping[str, Commit]
) -> list[str]:
    """The objects of which at least one kept a change from being read."""
    names = []
    for commit in wanted:
        if commit.oid in deltas:
            unread = (file for file in deltas[commit.oid].files if file.state == MISSING)
            names += [blob.decode() for f in unread for blob in (f.old_id, f.new_id) if blob]
        else:
            names += [commit.tree, *(commits[p].tree for p in commit.parents[:1] if p in commits)]
    return names
