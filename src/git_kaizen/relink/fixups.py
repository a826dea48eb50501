"""Finding the commits into which a tool without hooks, such as git-revise, has folded others.

The folded commits need not be neighbours, so no range of the old branch has the same patch.
"""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence

from git_kaizen.git.branches import Branches
from git_kaizen.git.commits import Commit
from git_kaizen.history.delta import Delta
from git_kaizen.history.message import parse_message
from git_kaizen.history.same_change.copies import PossibleCopies
from git_kaizen.history.same_change.lines import net_lines
from git_kaizen.history.same_change.spans import Span, SpanReader
from git_kaizen.relink.candidates import OriginalChange
from git_kaizen.relink.proof import Claims
from git_kaizen.relink.rewrite import Rewrite

# Scripts may give many commits one author date.
_MAX_SUCCESSORS = 10


def find_fixups(
    branches: Branches, reader: SpanReader, claims: Claims, known: Sequence[OriginalChange]
) -> Iterator[Rewrite]:
    """A folded commit keeps the author and date of its first part, and has the sum of the lines."""
    copies = PossibleCopies(
        commit
        for oid, commit in branches.commits.items()
        if oid not in branches.off_trunk or branches.heads_of(oid)
    )
    continued = {oid for candidate in known for oid in candidate.commits[1:]}
    old_branches = [c for c in known if len(c.commits) > 2 and c.commits[0] not in continued]
    folds = [f for old in old_branches for f in _possible_folds(branches, claims, copies, old)]
    involved = {c for new, first, vanished in folds for c in (new, first, *vanished)}
    deltas = {span.tip: delta for span, delta in reader.deltas(map(Span.of, involved)).items()}
    used: set[str] = set()
    # The trunk's commits first, then the oldest.
    for new, first, vanished in sorted(folds, key=lambda fold: -branches.rank(fold[0].oid)):
        parts = [commit.oid for commit in _parts(new, first, vanished, deltas)]
        if claims.of(parts) and used.isdisjoint([new.oid, *parts]):
            used.update([new.oid, *parts])
            sources = [oid for oid in parts if oid in claims.on]
            yield Rewrite(new.oid, sources, "fixup", new.time, parts)


def _possible_folds(
    branches: Branches, claims: Claims, copies: PossibleCopies, old: OriginalChange
) -> Iterator[tuple[Commit, Commit, list[Commit]]]:
    """Each new commit, an old one that it may begin with, and the old ones that have vanished."""
    own = set(old.commits)
    commits = [branches.commits[oid] for oid in reversed(old.commits)]
    commits = [commit for commit in commits if len(commit.parents) == 1]
    successors = {c: [new for new in copies.of(c) if new.oid not in own] for c in commits}
    same = {c: [new for new in copies.with_subject_of(c) if new.oid not in own] for c in commits}
    vanished = [commit for commit in commits if not same[commit]]
    for first in filter(successors.__getitem__, commits):
        others = [commit for commit in vanished if commit != first]
        # If all the others have vanished, the branch was squashed whole, which is proved elsewhere.
        if 0 < len(others) < len(commits) - 1:
            for new in (same[first] or successors[first])[:_MAX_SUCCESSORS]:
                if new.oid not in claims.on:
                    yield new, first, others


def _parts(
    new: Commit, first: Commit, vanished: Sequence[Commit], deltas: Mapping[str, Delta]
) -> list[Commit]:
    """The commits whose lines add up to exactly those of `new`; none if no choice does."""

    def net(*commits: Commit) -> dict[int, int]:
        return net_lines(deltas[commit.oid] for commit in commits if commit.oid in deltas)

    wanted = net(new)
    lacking = {line for line, _ in wanted.items() ^ net(first).items()}
    named = [commit for commit in vanished if _is_fixup_of(commit, first)]
    alike = [commit for commit in vanished if not lacking.isdisjoint(net(commit))]
    for folded in (named, alike, [c for c in vanished if c in named or c in alike]):
        if folded and wanted and net(first, *folded) == wanted:
            return [first, *folded]
    return []


def _is_fixup_of(commit: Commit, first: Commit) -> bool:
    named = parse_message(commit.message).fixup_of
    return bool(named and (first.subject.startswith(named) or first.oid.startswith(named)))
