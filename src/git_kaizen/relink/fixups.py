"""Finding the commits into which a tool without hooks, such as git-revise, has folded others.

The folded commits need not be neighbours, so no range of the old branch has the same patch.
"""

from __future__ import annotations

import re
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence

from git_kaizen.git.branches import Branches
from git_kaizen.git.commits import Commit
from git_kaizen.git.line_changes import FileLines
from git_kaizen.git.spans import Differ, Span
from git_kaizen.relink.candidates import Candidate
from git_kaizen.relink.proof import Claims
from git_kaizen.relink.rewrite import Rewrite

# For each line's hash, how many more times a change adds it than removes it.
NetLines = dict[int, int]

_FIXUP = re.compile(r"(?:(?:fixup|squash|amend)! )+(.+)")
# Scripts may give many commits one author date.
_MAX_SUCCESSORS = 10


def find_fixups(
    branches: Branches, differ: Differ, claims: Claims, known: Sequence[Candidate]
) -> Iterator[Rewrite]:
    """A folded commit keeps the author and date of its first part, and has the sum of the lines."""
    by_author = defaultdict(list)
    for oid, commit in branches.commits.items():
        if len(commit.parents) == 1 and (oid not in branches.off_trunk or branches.heads_of(oid)):
            by_author[_author(commit)].append(commit)
    continued = {oid for candidate in known for oid in candidate.commits[1:]}
    old_branches = [c for c in known if len(c.commits) > 2 and c.commits[0] not in continued]
    questions = [q for old in old_branches for q in _questions(branches, claims, by_author, old)]
    if not questions:
        return
    involved = {c for new, first, vanished in questions for c in (new, first, *vanished)}
    trees = {oid: commit.tree for oid, commit in branches.commits.items()}
    differ.read_outlines(map(Span.of, involved), trees)
    lines = differ.read_lines(span for span in map(Span.of, involved) if span in differ.outlines)
    nets = {c: _net(lines.get(Span.of(c), ())) for c in involved}
    used: set[str] = set()
    # The trunk's commits first, then the oldest.
    for new, first, vanished in sorted(questions, key=lambda q: -branches.rank(q[0].oid)):
        parts = [commit.oid for commit in _parts(new, first, vanished, nets)]
        if claims.of(parts) and used.isdisjoint([new.oid, *parts]):
            used.update([new.oid, *parts])
            sources = [oid for oid in parts if oid in claims.on]
            yield Rewrite(new.oid, sources, "fixup", new.time, parts)


def _questions(
    branches: Branches,
    claims: Claims,
    by_author: Mapping[tuple[int, str], Sequence[Commit]],
    old: Candidate,
) -> Iterator[tuple[Commit, Commit, list[Commit]]]:
    """Each new commit, an old one that it may begin with, and the old ones that have vanished."""
    own = set(old.commits)
    commits = [branches.commits[oid] for oid in reversed(old.commits)]
    commits = [commit for commit in commits if len(commit.parents) == 1]
    successors = {
        c: [n for n in by_author.get(_author(c), ()) if n.oid not in own] for c in commits
    }
    same = {c: [new for new in successors[c] if new.subject == c.subject] for c in commits}
    vanished = [commit for commit in commits if not same[commit]]
    for first in filter(successors.__getitem__, commits):
        others = [commit for commit in vanished if commit != first]
        # If all the others have vanished, the branch was squashed whole, which is proved elsewhere.
        if 0 < len(others) < len(commits) - 1:
            for new in (same[first] or successors[first])[:_MAX_SUCCESSORS]:
                if new.oid not in claims.on:
                    yield new, first, others


def _parts(
    new: Commit, first: Commit, vanished: Sequence[Commit], nets: Mapping[Commit, NetLines]
) -> list[Commit]:
    """The commits whose lines add up to exactly those of `new`; none if no choice does."""
    lacking = {line for line, _ in nets[new].items() ^ nets[first].items()}
    named = [commit for commit in vanished if _is_fixup_of(commit, first)]
    alike = [commit for commit in vanished if not lacking.isdisjoint(nets[commit])]
    for folded in (named, alike, [c for c in vanished if c in named or c in alike]):
        if folded and nets[new] and _sum([nets[c] for c in (first, *folded)]) == nets[new]:
            return [first, *folded]
    return []


def _is_fixup_of(commit: Commit, first: Commit) -> bool:
    named = _FIXUP.fullmatch(commit.subject)
    return bool(named and (first.subject.startswith(named[1]) or first.oid.startswith(named[1])))


def _author(commit: Commit) -> tuple[int, str]:
    return commit.author_time, commit.author_email


def _net(files: Collection[FileLines]) -> NetLines:
    counts = Counter(line for file in files for line in file.added)
    counts.subtract(line for file in files for line in file.removed)
    return _sum([counts])


def _sum(nets: Iterable[NetLines]) -> NetLines:
    total: Counter[int] = Counter()
    for net in nets:
        total.update(net)
    return {line: count for line, count in total.items() if count}
