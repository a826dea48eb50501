"""A later commit, and the ancestor that it undoes or says it undoes."""

from __future__ import annotations

from dataclasses import dataclass, replace

from git_kaizen.git.commits import Commit
from git_kaizen.text import DAY

SILENT_SHARE = 0.8
DECLARED_SHARE = 0.5
# A checkout is seldom staler than this, so an overwrite of older work needs more evidence.
RECENT = 3 * DAY
KINDS = ("housekeeping", "overwritten", "superseded", "doubtful")


@dataclass(frozen=True, slots=True)
class UndoPair:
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
    # The merge that was reverted, if it brought the target in.
    merge: str | None = None
    # The commit that was undone in the first place, if the target is a cherry-picked copy of it.
    copy_of: str | None = None
    # One of KINDS, and why. Empty for work that was rejected.
    kind: str = ""
    reason: str = ""
    # Of an overwrite: a file that is again as it was in an older commit.
    older_path: str | None = None
    older_commit: str | None = None

    def of_kind(self, kind: str, reason: str) -> UndoPair:
        return replace(self, kind=kind, reason=reason)

    @property
    def declared(self) -> bool:
        return "message" in self.evidence

    @property
    def confirmed(self) -> bool:
        return self.share >= DECLARED_SHARE

    @property
    def age(self) -> int:
        """Seconds, by author dates: a rebase gives a whole branch one committer date."""
        return self.undone_by.author_time - self.target.author_time

    @property
    def key(self) -> tuple[str, str]:
        return self.target.oid, self.undone_by.oid
