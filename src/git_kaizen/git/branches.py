"""The commits that have not reached the trunk, and the branches that they form."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence

from git_kaizen.errors import GitError
from git_kaizen.git.commits import Commit, read_commits
from git_kaizen.git.repository import Repository

MAX_BRANCH_COMMITS = 250
USUAL_TRUNKS = ("main", "master", "trunk")
_MOST_OTHER_BASES = 3
_SCAN_SECONDS = 20


class Branches:
    """The commits that `heads` (branch tips) and `others` have and the trunk lacks."""

    def __init__(
        self, repo: Repository, trunk: str, heads: Collection[str], others: Collection[str]
    ) -> None:
        self._repo, self._trunk = repo, trunk
        starts = sorted({*heads, *others})
        listed = read_commits(repo, [*starts, f"^{trunk}"], "--date-order")
        # Children come before their parents.
        self.off_trunk = {commit.oid: commit for commit in listed}
        self.commits = dict(self.off_trunk)
        self._rank = {oid: rank for rank, oid in enumerate(self.off_trunk)}
        # For each commit off the trunk, one bit for each head that holds it.
        self._heads: dict[str, int] = defaultdict(int)
        for bit, head in enumerate(sorted(set(heads))):
            self._heads[head] = 1 << bit
        for commit in listed:
            for parent in commit.parents:
                self._heads[parent] |= self._heads[commit.oid]

    def read_trunk(self, since: float) -> None:
        """Also read the trunk's commits since then, and older ones that branches start at."""
        age = f"--max-age={max(int(since), 1)}"
        recent = read_commits(self._repo, [self._trunk], "--date-order", age)
        self.commits |= {commit.oid: commit for commit in recent}
        edge = {p for commit in self.commits.values() for p in commit.parents} - self.commits.keys()
        older = read_commits(self._repo, sorted(edge), "--no-walk") if edge else []
        self.commits |= {commit.oid: commit for commit in older}
        self._rank = {oid: rank for rank, oid in enumerate(self.commits)}

    def rank(self, oid: str) -> int:
        """Larger for older commits, and for the trunk's than for any other."""
        return self._rank[oid]

    def heads_of(self, oid: str) -> int:
        """One bit for each branch that holds the commit; 0 for a commit of the trunk."""
        return self._heads[oid] if oid in self.off_trunk else 0

    def ancestors(self, starts: Iterable[str], above: str | None = None) -> set[str]:
        """`starts` and those of their ancestors that were read, down to the rank of `above`."""
        floor = self._rank[above] if above else len(self._rank)
        found = {oid for oid in starts if oid in self.commits}
        queue = list(found)
        for oid in queue:
            for parent in self.commits[oid].parents:
                if parent not in found and self._rank.get(parent, floor + 1) <= floor:
                    found.add(parent)
                    queue.append(parent)
        return found

    def built_on(self, commits: Collection[str]) -> list[str]:
        """Those of `commits` that are off the trunk, and their descendants, newest first."""
        found: dict[str, None] = {}
        for oid, commit in reversed(self.off_trunk.items()):
            if oid in commits or any(parent in found for parent in commit.parents):
                found[oid] = None
        return list(reversed(found))

    def forks(self, tip: str) -> Iterator[tuple[str, list[Commit]]]:
        """Each commit that a branch ending at `tip` may be based on, with the branch's commits."""
        queue, seen = [tip], {tip}
        on_trunk: list[str] = []
        for oid in queue:
            if len(queue) > MAX_BRANCH_COMMITS:
                on_trunk = []
                break
            for parent in self.commits[oid].parents:
                if parent not in seen:
                    seen.add(parent)
                    (queue if parent in self.off_trunk else on_trunk).append(parent)
        own = [self.commits[oid] for oid in sorted(queue, key=self.rank)]
        if on_trunk:
            yield min(on_trunk, key=self.rank), own
        passed, left = self._heads[tip], _MOST_OTHER_BASES
        for commit in own:
            if left and (new := self._heads[commit.oid] & ~passed):
                yield commit.oid, [c for c in own if not self._heads[c.oid] & new]
                passed, left = passed | new, left - 1


def branch_heads(repo: Repository) -> dict[str, str]:
    """The local and remote-tracking branches, and HEAD."""
    head = repo.find_commit("HEAD")
    return repo.refs("refs/heads", "refs/remotes") | ({"HEAD": head} if head else {})


def guess_trunk(heads: dict[str, str], remote: str | None) -> str | None:
    theirs = [f"refs/remotes/{remote}/{name}" for name in ("HEAD", *USUAL_TRUNKS)]
    ours = [f"refs/heads/{name}" for name in USUAL_TRUNKS]
    return next((heads[name] for name in [*theirs, *ours, "HEAD"] if name in heads), None)


def unreferenced_descendants(repo: Repository, commits: Sequence[str]) -> set[str]:
    """Searches every object, so it also finds the tips of deleted branches."""
    scan = ("cat-file", "--batch-all-objects", "--unordered", "--buffer")
    every, rest = bytearray(), b""
    try:
        with repo.start(
            *scan, "--batch-check=%(objecttype) %(objectname)", timeout=_SCAN_SECONDS
        ) as git:
            for chunk in git.chunks():
                *rows, rest = (rest + chunk).split(b"\n")
                every += b"".join(row[7:] + b"\n" for row in rows if row.startswith(b"commit "))
    except GitError:
        pass  # Out of time: go on with those seen.
    listing = repo.attempt(
        "rev-list", "--no-walk=unsorted", "--parents", "--stdin", stdin=bytes(every)
    )
    children = defaultdict(list)
    for row in listing.output.decode().split("\n")[:-1]:
        child, *parents = row.split()
        for parent in parents:
            children[parent].append(child)
    queue = list(commits)
    for oid in queue:
        queue += children.pop(oid, ())
    return set(queue) - set(commits)
