"""A later commit, and the ancestor that it undoes or says it undoes."""

from __future__ import annotations

from dataclasses import dataclass

from git_kaizen.git.commits import Commit

SILENT_SHARE = 0.8
DECLARED_SHARE = 0.5
STATUSES = ("unconfirmed", "partial", "reapply", "self", "late", "relanded", "counted")


@dataclass(frozen=True, slots=True)
class Undo:
    """`lines_reversed` of the target's `lines_changed` stand reversed in the later commit's patch.

    `share` can be higher: a three-way merge, or files put back whole, prove more than that.
    """

    target: Commit
    undone_by: Commit
    evidence: tuple[str, ...]
    share: float
    lines_reversed: int
    lines_changed: int
    paths: tuple[str, ...]
    status: str = "counted"
    # The merge that was reverted, if it brought the target in.
    merge: str | None = None
    relanded_by: str | None = None

    @property
    def confirmed(self) -> bool:
        return self.share >= DECLARED_SHARE

    @property
    def age(self) -> int:
        return self.undone_by.time - self.target.time
