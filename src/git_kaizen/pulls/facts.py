"""What is known of a pull request from commits and records alone, as plain values."""

from __future__ import annotations

import json
from dataclasses import dataclass
from typing import Any, NamedTuple

from git_kaizen.attribution.author import Author, authors_from_json
from git_kaizen.git.mailmap import Person


class Landing(NamedTuple):
    """`commits` are those of the branch that hold the work.

    `how` is merge, squash, rebase or through; `through` is then the other pull request.
    `evidence` lists what agrees: ancestry, number, commits (the same author and date), lines.
    `share` is that of the pull request's changed lines that were found.
    """

    how: str
    commits: list[str]
    evidence: list[str]
    share: float = 1.0
    through: int | None = None


class ReviewedLines(NamedTuple):
    """As in line survival, `agent_lines` leaves out those that the same hand replaced."""

    agent_lines: int
    replaced: int


@dataclass(frozen=True, eq=False)
class PullFact:
    """`commits` counts its own. `began` is when the first was written, `updated` dates its tip."""

    number: int
    tip: str
    subject: str
    commits: int
    began: int
    updated: int
    # The git author of its first commit.
    person: Person
    authors: tuple[Author, ...]
    # By kind of file, the paths that it changes, each with its changed lines.
    files: dict[str, dict[str, int]]
    landing: Landing | None
    landed_at: int | None
    # Known once it has landed, if an agent had a hand in it.
    review: ReviewedLines | None
    superseded_by: int | None
    merged_elsewhere: bool

    @property
    def time(self) -> int:
        """The date by which it falls in a window or a week."""
        return self.updated

    @property
    def paths(self) -> list[str]:
        return [path for paths in self.files.values() for path in paths]

    @property
    def agents(self) -> list[str]:
        return list(dict.fromkeys(author.agent for author in self.authors))

    @property
    def seconds_to_land(self) -> int | None:
        """None too if the work was on the branch first, as that of a backport is."""
        if self.landed_at is None or (self.is_through_another and self.landed_at < self.updated):
            return None
        return max(0, self.landed_at - self.began)

    @property
    def is_through_another(self) -> bool:
        return self.landing is not None and self.landing.through is not None


class PullFacts(NamedTuple):
    """`skipped` gives by number why a pull request was not judged."""

    pulls: list[PullFact]
    skipped: dict[int, str]

    def dumps(self) -> bytes:
        return json.dumps([list(map(vars, self.pulls)), list(self.skipped.items())]).encode()

    @classmethod
    def loads(cls, data: bytes) -> PullFacts:
        pulls, skipped = json.loads(data)
        return cls(list(map(_fact, pulls)), dict(skipped))


NO_PULLS = PullFacts([], {})


def _fact(fields: dict[str, Any]) -> PullFact:
    fields["authors"] = authors_from_json(fields["authors"])
    fields["person"] = Person(*fields["person"])
    fields["landing"] = fields["landing"] and Landing(*fields["landing"])
    fields["review"] = fields["review"] and ReviewedLines(*fields["review"])
    return PullFact(**fields)
