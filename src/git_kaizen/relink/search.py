"""Finding the rewrites that ran no hook, such as a host's squash, and linking their records."""

from __future__ import annotations

import json
import re
from collections.abc import Collection, Iterable
from dataclasses import dataclass, field

from git_kaizen.errors import GitError
from git_kaizen.git.branches import (
    Branches,
    branch_heads,
    guess_trunk,
    unreferenced_descendants,
)
from git_kaizen.git.commits import shallow_commits
from git_kaizen.git.hashes import short_digest
from git_kaizen.git.pull_refs import read_heads
from git_kaizen.git.repository import Repository
from git_kaizen.git.sandbox import Sandbox
from git_kaizen.git.worktrees import checked_out
from git_kaizen.history.same_change.spans import SpanReader
from git_kaizen.relink.candidates import OriginalChange, candidates, marks_of
from git_kaizen.relink.filtered import from_commit_map, from_old_commits
from git_kaizen.relink.fixups import find_fixups
from git_kaizen.relink.host import Host
from git_kaizen.relink.picks import find_picks
from git_kaizen.relink.proof import CLOCK_SLACK, Claims, Prover
from git_kaizen.relink.rewrite import Rewrite, carry
from git_kaizen.store.cache import Cache, CacheEntry
from git_kaizen.store.notes import NOTES_REF
from git_kaizen.store.read import RecordSet, collect, read_notes

MAX_TIPS = 10_000
# A branch may be squashed into a branch that is then squashed itself.
_ROUNDS = 3
_RELEVANT = re.compile(b'"(?:commit|fingerprint|retraction)"')
_KIND, _KEY = "relink", "progress"


@dataclass
class _Progress:
    """What earlier searches covered. It only saves time.

    `heads` are the branch tips that were searched, `tried` the keys of the candidates that were
    compared with them, `searched` those of the claims whose branches were looked for, and `tips`
    the commits that this found.
    """

    heads: set[str] = field(default_factory=set)
    tried: set[str] = field(default_factory=set)
    searched: set[str] = field(default_factory=set)
    tips: set[str] = field(default_factory=set)

    @classmethod
    def load(cls, cache: Cache) -> _Progress:
        stored = json.loads(cache.get_one(_KIND, _KEY) or b"{}")
        return cls(**{name: set(ids) for name, ids in stored.items()})

    def save(self, cache: Cache) -> None:
        cache.put(_KIND, [CacheEntry(_KEY, json.dumps(vars(self), default=sorted).encode())])


def relink(repo: Repository, host: Host | None = None) -> list[Rewrite]:
    """Find and record the rewrites. Only the notes ref is read, so nothing unmerged spreads."""
    notes, _ = read_notes(repo, repo.refs(NOTES_REF).values())
    records = collect((oid, list(filter(_RELEVANT.search, lines))) for oid, lines in notes)
    holders = _holders(records)
    if not holders:
        return []
    with Sandbox(repo) as sandbox:
        reader = SpanReader(sandbox, host.fetch_contents if host else None)
        search = _Search(repo, reader, records, host)
        found = search.run()
        if delay := carry(repo, found, patience=60, reader=reader):
            raise delay
    search.save_progress()
    return found


def stranded_claims(repo: Repository, records: RecordSet) -> list[str | None]:
    """For each claim that no branch, tag, worktree or pull request holds, its commit if present."""
    holders = _holders(records)
    every = {oid for commits in holders.values() for oid in commits}
    if not every:
        return []
    with Sandbox(repo) as sandbox:
        present = _commits_among(sandbox, every)
    tips = [*branch_heads(repo).values(), *repo.refs("refs/tags").values(), *checked_out(repo)]
    tips += read_heads(repo).tips.values()
    asked = "".join([*(f"{oid}\n" for oid in present), *(f"^{oid}\n" for oid in tips)])
    lost = set(repo.attempt("rev-list", "--stdin", stdin=asked.encode()).output.decode().split())
    # A shallow clone cannot tell a lost commit from an old one.
    if not shallow_commits(repo):
        lost |= every - present
    stranded = filter(lost.issuperset, holders.values())
    return [min(present.intersection(commits), default=None) for commits in stranded]


class _Search:
    def __init__(
        self, repo: Repository, reader: SpanReader, records: RecordSet, host: Host | None
    ) -> None:
        self._repo, self._reader, self._host = repo, reader, host
        self._holders = _holders(records)
        described = map(OriginalChange.of_record, records.of_kind("fingerprint"))
        self._fingerprints = [c for c in described if c.commits and c.paths and c.patch]
        self._shallow = bool(shallow_commits(repo))
        self._cache = Cache(repo)
        self._progress = _Progress() if self._shallow else _Progress.load(self._cache)
        self._heads = branch_heads(repo)
        self._trunk = guess_trunk(self._heads, host.remote if host else None) or ""
        self._tried: set[str] = set()
        self._found: list[Rewrite] = []

    def run(self) -> list[Rewrite]:
        if not self._trunk:
            return []
        if self._host:
            # Even claims that seem to have landed are open again after a forced push.
            self._trunk = self._host.fetch_trunk() or self._trunk
        self._add(from_commit_map(self._repo, self._reader, Claims(self._holders, ())))
        self._read_branches()
        if self._claims.open:
            self._link_open_claims()
        heads = {self._trunk, *self._heads.values()}
        self._add(find_picks(self._repo, self._reader, heads, self._claims))
        return self._found

    def _add(self, rewrites: Iterable[Rewrite]) -> list[Rewrite]:
        """Count their commits as holders of the sources' claims from now on."""
        found = list(rewrites)
        if found:
            claims = Claims(self._holders, ())
            for rewrite in found:
                for claim in claims.of(rewrite.sources):
                    self._holders[claim].append(rewrite.commit)
            self._found += found
        return found

    def _link_open_claims(self) -> None:
        if self._host:
            lost = {oid for claim in self._newly_stranded() for oid in self._holders[claim]}
            absent = bool(lost - self._branches.off_trunk.keys()) and not self._shallow
            self._heads |= self._host.fetch_branches(self._heads.keys(), fetch_all=absent)
            self._read_branches()
        self._link_candidates()
        if self._claims.open and not self._shallow and self._find_more_tips():
            self._read_branches()
            self._link_candidates()

    def save_progress(self) -> None:
        # What was tried without all the evidence has to be tried again.
        if self._tried and not self._shallow and not (self._host and self._host.warnings):
            self._progress.heads = {self._trunk, *self._heads.values()}
            self._progress.tried = self._tried
            self._progress.searched &= set(map(_key, self._claims.open))
            self._progress.tips &= set(self._branches.built_on(self._sources()))
            self._progress.save(self._cache)

    def _read_branches(self) -> None:
        claimed = {oid for commits in self._holders.values() for oid in commits}
        present = _commits_among(self._reader.sandbox, claimed | self._progress.tips)
        heads = list(self._heads.values())
        try:
            self._branches = Branches(self._repo, self._trunk, heads, present)
        except GitError:
            # Some deleted branch has lost a part of its history.
            self._branches = Branches(self._repo, self._trunk, heads, ())
            landed = self._repo.run("rev-list", self._trunk).decode().split()
            present &= {*landed}
        self._landed = present - self._branches.off_trunk.keys()
        self._claims = Claims(self._holders, self._landed)

    def _sources(self) -> set[str]:
        """The commits that hold open claims."""
        return {oid for claim in self._claims.open for oid in self._holders[claim]}

    def _link_candidates(self) -> None:
        branches, sources = self._branches, self._sources()
        here = [branches.commits[oid].author_time for oid in sources & branches.off_trunk.keys()]
        fingerprints = [c for c in self._fingerprints if not sources.isdisjoint(c.commits)]
        if not here and not fingerprints:
            return
        branches.read_trunk(min([*here, *(c.time for c in fingerprints)]) - CLOCK_SLACK)
        old = branches.ancestors(self._progress.heads)
        self._land(from_old_commits(branches, self._reader, self._claims, sources))
        for _ in range(_ROUNDS):
            sources = self._sources()
            known = list(candidates(branches, branches.built_on(sources)[:MAX_TIPS], sources))
            self._land(find_fixups(branches, self._reader, self._claims, known))
            spans = {candidate.span for candidate in known}
            found = self._compare(known + [c for c in fingerprints if c.span not in spans], old)
            self._land(found)
            if all(rewrite.commit in self._landed for rewrite in found):
                return

    def _land(self, rewrites: Iterable[Rewrite]) -> None:
        """Add the rewrites, and close the claims that they bring to the trunk."""
        if commits := {rewrite.commit for rewrite in self._add(rewrites)}:
            self._landed |= commits - self._branches.off_trunk.keys()
            self._claims = Claims(self._holders, self._landed)

    def _compare(self, known: list[OriginalChange], old: set[str]) -> list[Rewrite]:
        branches = self._branches
        keys = {c: _key(*c.span, c.patch or "", *sorted(self._claims.of(c.commits))) for c in known}
        self._tried.update(keys.values())
        fresh = {c for c in known if keys[c] not in self._progress.tried}
        earliest = min((c.time for c in known), default=float("inf")) - CLOCK_SLACK
        earliest_fresh = min((c.time for c in fresh), default=float("inf")) - CLOCK_SLACK
        targets = [
            oid
            for oid, commit in branches.commits.items()
            if len(commit.parents) == 1
            and commit.time >= (earliest_fresh if oid in old else earliest)
            and (oid not in branches.off_trunk or branches.heads_of(oid))
        ]
        if not targets:
            return []
        prover = Prover(branches, self._claims, self._reader)
        return prover.rewrites(known, targets, lambda c, oid: oid in old and c not in fresh)

    def _find_more_tips(self) -> bool:
        """Look for the ends of branches in reviews and among unreferenced commits. True if new."""
        branches, progress = self._branches, self._progress
        stranded = self._newly_stranded()
        lost = {oid for claim in stranded for oid in self._holders[claim]}
        tips: set[str] = set()
        if self._host:
            tips |= self._host.fetch_reviews(lost, self._related_messages())
        if present := sorted(lost & branches.off_trunk.keys()):
            tips |= unreferenced_descendants(self._repo, present)
        progress.searched.update(map(_key, stranded))
        self._tried.update(map(_key, stranded))
        progress.tips |= tips
        return bool(tips - branches.commits.keys())

    def _newly_stranded(self) -> set[str]:
        """The open claims that no branch holds and that no earlier search has looked for."""
        return {
            claim
            for claim in self._claims.open
            if _key(claim) not in self._progress.searched
            and not any(map(self._branches.heads_of, self._holders[claim]))
        }

    def _related_messages(self) -> list[str]:
        """The messages of new trunk commits that share a mark with an unlinked commit."""
        branches = self._branches
        ours = [branches.commits[oid] for oid in self._sources() & branches.off_trunk.keys()]
        marks = frozenset[str]().union(*(OriginalChange.of_commits("", [c]).marks for c in ours))
        passed = branches.ancestors(self._progress.heads) | branches.off_trunk.keys()
        return [
            commit.message
            for oid, commit in branches.commits.items()
            if oid not in passed and oid not in self._claims.on and marks & marks_of(commit)
        ]


def _holders(records: RecordSet) -> dict[str, list[str]]:
    """For each claim's id, the commits whose notes hold it."""
    return {r.id: list(r.holders) for r in records if r.claims_authorship and r.holders}


def _commits_among(sandbox: Sandbox, ids: Collection[str]) -> set[str]:
    return {name.partition("^")[0] for name in sandbox.sizes(f"{oid}^{{commit}}" for oid in ids)}


def _key(*parts: str) -> str:
    return short_digest(" ".join(parts).encode(errors="replace"))
