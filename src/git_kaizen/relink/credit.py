"""Work out the shares of a commit that folds the work of several hands into one."""

from __future__ import annotations

from collections.abc import Iterable, Mapping

from git_kaizen.history.delta import unpack
from git_kaizen.history.same_change.spans import Span, SpanReader
from git_kaizen.relink.line_shares import Step, share_out
from git_kaizen.relink.shares import NOBODY, Shares
from git_kaizen.relink.sources import Fold, Note, hand_of, have_one_author

# A squash that differs from its branch in more blobs than this mostly differs by the trunk's work.
_MOST_EDITED_BLOBS = 400


class Folds:
    """Reads the lines of all the folds in a fixed number of processes."""

    def __init__(self, reader: SpanReader, folds: Iterable[Fold]) -> None:
        folds = list(folds)
        self._commits = reader.commits({oid for fold in folds for oid in (fold.tip, *fold.branch)})
        folds = [fold for fold in folds if self._is_present(fold)]
        needed = [span for fold in folds for span in self._spans(fold)]
        edits = [Span(fold.branch[-1], fold.tip) for fold in folds if fold.edited]
        outlines = reader.outlines([*needed, *edits])
        small = [s for s in edits if s in outlines and len(outlines[s].blobs) <= _MOST_EDITED_BLOBS]
        self._deltas = reader.deltas([*needed, *small])

    def can_read(self, fold: Fold) -> bool:
        return self._is_present(fold) and all(span in self._deltas for span in self._spans(fold))

    def shares(
        self, fold: Fold, notes: Mapping[str, Note], rewriter: str | None = None
    ) -> Shares | None:
        """None if one author wrote it all. `rewriter` is the hand that made the tip."""
        *deltas, squash = (self._deltas[span] for span in self._spans(fold))
        claims = {claim.id: claim for oid in fold.branch for claim in notes[oid].claims}
        steps = [
            Step(delta, notes[oid], {hand_of(claim) for claim in notes[oid].claims})
            for oid, delta in zip(self._steps(fold), deltas, strict=True)
        ]
        if fold.edited and (edits := self._deltas.get(Span(fold.branch[-1], fold.tip))):
            steps.append(Step(edits, None, {rewriter} if rewriter else set()))
        own = [name for name, claim in claims.items() if hand_of(claim) == rewriter]
        merges = [oid for oid in fold.branch if len(self._commits[oid].parents) > 1]
        if merges and not fold.edited:
            # Lines that no other commit wrote come from resolving a conflict.
            own = [claim.id for claim in notes[merges[-1]].claims]
        shares = share_out(squash, steps, frozenset(own[-1:]) or None)

        claimed = [share for who, files in shares.items() if who for share in files.values()]
        if (
            have_one_author(claims.values())
            and sum(share.lines for share in claimed) == sum(map(bool, unpack(squash.added)))
            and not any(share.replaced for files in shares.values() for share in files.values())
        ):
            return None
        return shares | {frozenset([name]): {} for name in claims.keys() - NOBODY.union(*shares)}

    def _is_present(self, fold: Fold) -> bool:
        return all(oid in self._commits for oid in (fold.tip, *fold.branch))

    def _steps(self, fold: Fold) -> list[str]:
        """A fixup is folded into the commit that has the result's parent, so that comes first."""
        parents = self._commits[fold.tip].parents
        steps = [oid for oid in fold.branch if len(self._commits[oid].parents) < 2]
        if fold.base:
            return steps
        return sorted(steps, key=lambda oid: self._commits[oid].parents != parents)

    def _spans(self, fold: Fold) -> list[Span]:
        """Each step's own change, and then the whole."""
        whole = Span(fold.base, fold.tip) if fold.base else Span.of(self._commits[fold.tip])
        return [*(Span.of(self._commits[oid]) for oid in self._steps(fold)), whole]
