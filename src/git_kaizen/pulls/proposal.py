"""What a pull request proposes."""

from __future__ import annotations

from dataclasses import dataclass, field

from git_kaizen.git.commits import Commit


@dataclass(eq=False)
class Proposal:
    """Commits are listed parents first."""

    number: int
    tip: Commit
    # All that it would add to the branch, with those of any pull request that it builds on.
    commits: list[Commit]
    # The newest commit of the branch that it holds. None if the branch holds its tip.
    base: str | None
    # The commit against which its whole change is measured. None if there is none.
    start: str | None
    own: list[Commit] = field(default_factory=list)
    # It only merges other pull requests. They may land through it, but it proposes nothing.
    is_batch: bool = False

    @property
    def edits(self) -> list[Commit]:
        """Its own commits, without merges."""
        return [commit for commit in self.own if len(commit.parents) < 2]

    @property
    def author_emails(self) -> set[str]:
        return {commit.author_email for commit in self.edits}

    @property
    def began(self) -> int:
        """When its first own commit was written."""
        return min(commit.author_time for commit in self.own or [self.tip])

    @property
    def is_stacked(self) -> bool:
        """Whether it builds on commits that are not its own, and that the branch did not have."""
        return len(self.own) < len(self.commits)
