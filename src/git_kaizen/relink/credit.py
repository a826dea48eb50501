"""Working out the shares of a commit that folds the work of several hands into one."""

from __future__ import annotations

from collections.abc import Iterable, Mapping

from git_kaizen.git.spans import Differ, Span, present_commits
from git_kaizen.relink.replay import Replay
from git_kaizen.relink.shares import NOBODY, Shares
from git_kaizen.relink.sources import Fold, Note, hand_of, have_one_author

# A squash that differs from its branch in more blobs than this mostly differs by the trunk's work.
_MOST_EDITED_BLOBS = 400


class Folds:
    """Reads the lines of all the folds in a fixed number of processes."""

    def __init__(self, differ: Differ, folds: Iterable[Fold]) -> None:
        folds = list(folds)
        named = {oid for fold in folds for oid in (fold.tip, *fold.branch)}
        self._commits = present_commits(differ.sandbox, named)
        bases = {fold.base for fold in folds if fold.base}
        bases.update(parent for commit in self._commits.values() for parent in commit.parents[:1])
        self._commits |= present_commits(differ.sandbox, bases - self._commits.keys())
        trees = {oid: commit.tree for oid, commit in self._commits.items()}

        folds = [fold for fold in folds if self._is_present(fold)]
        needed = [span for fold in folds for span in self._spans(fold)]
        edits = [Span(fold.branch[-1], fold.tip) for fold in folds if fold.edited]
        differ.read_outlines([*needed, *edits], trees)
        outlined = differ.outlines
        small = [s for s in edits if s in outlined and len(outlined[s].blobs) <= _MOST_EDITED_BLOBS]
        self._lines = differ.read_lines(span for span in [*needed, *small] if span in outlined)
        self._lines |= {span: [] for span in needed if trees.get(span.base) == trees[span.tip]}

    def can_read(self, fold: Fold) -> bool:
        return self._is_present(fold) and all(span in self._lines for span in self._spans(fold))

    def shares(
        self, fold: Fold, notes: Mapping[str, Note], rewriter: str | None = None
    ) -> Shares | None:
        """None if one author wrote it all. `rewriter` is the hand that made the tip."""
        *steps, squash = (self._lines[span] for span in self._spans(fold))
        claims = {claim.id: claim for oid in fold.branch for claim in notes[oid].claims}
        replay = Replay({name: hand_of(claim) for name, claim in claims.items()})
        for oid, files in zip(self._steps(fold), steps, strict=True):
            replay.add_commit(files, frozenset(c.id for c in notes[oid].claims), notes[oid].shares)
        if fold.edited and (edits := self._lines.get(Span(fold.branch[-1], fold.tip))):
            replay.add_last_edits(edits, rewriter)
        own = [name for name, claim in claims.items() if hand_of(claim) == rewriter]
        merges = [oid for oid in fold.branch if len(self._commits[oid].parents) > 1]
        if merges and not fold.edited:
            # Lines that no other commit wrote come from resolving a conflict.
            own = [claim.id for claim in notes[merges[-1]].claims]
        shares = replay.shares_of(squash, frozenset(own[-1:]) or None)

        claimed = [share for who, files in shares.items() if who for share in files.values()]
        if (
            have_one_author(claims.values())
            and sum(share.lines for share in claimed) == sum(len(file.added) for file in squash)
            and not any(share.replaced for files in shares.values() for share in files.values())
        ):
            return None
        return shares | {frozenset([name]): {} for name in claims.keys() - NOBODY.union(*shares)}

    def _is_present(self, fold: Fold) -> bool:
        return all(oid in self._commits for oid in (fold.tip, *fold.branch)) and all(
            span.base in self._commits for span in self._spans(fold) if span.base
        )

    def _steps(self, fold: Fold) -> list[str]:
        """A fixup is folded into the commit that has the result's parent, so that comes first."""
        parents = self._commits[fold.tip].parents
        steps = [oid for oid in fold.branch if len(self._commits[oid].parents) < 2]
        if fold.base:
            return steps
        return sorted(steps, key=lambda oid: self._commits[oid].parents != parents)

    def _spans(self, fold: Fold) -> list[Span]:
        """Each step's own change, and then the whole."""
        whole = Span(fold.base, fold.tip) if fold.base else self._own_span(fold.tip)
        return [*map(self._own_span, self._steps(fold)), whole]

    def _own_span(self, oid: str) -> Span:
        return Span.of(self._commits[oid])
