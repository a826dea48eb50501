"""The facts that the index gives, as values."""

from __future__ import annotations

from dataclasses import dataclass
from typing import NamedTuple

from git_kaizen.attribution.author import Author
from git_kaizen.git.mailmap import Person
from git_kaizen.history.path_names import Kind

# Whether a commit's change is known. A merge off the first-parent line needs none, nor does a
# commit from before what the index covers.
READ, NOT_NEEDED, SHALLOW_EDGE, TREES_MISSING = range(4)


class IndexedCommit(NamedTuple):
    """`time` is its committer date, and `landed` is when it reached the branch.

    `person` is its git author, after `.mailmap`.
    """

    position: int
    oid: str
    time: int
    landed: int
    subject: str
    person: Person
    authors: tuple[Author, ...]


class ChangedFile(NamedTuple):
    """`removed` and `added` count as git does, blank and moved lines included."""

    path: str
    old_path: str | None
    removed: int
    added: int
    kind: Kind
    # The offset of its first added line among all that the commit added.
    first_line: int


class Place(NamedTuple):
    """Where a commit's lines went, as things stood when it was made. `file` got the most.

    `changes` is the logarithm of one plus a file's commits in the 14 days before, averaged over the
    added lines. `reworks` counts only those that removed at least half as much as they added.
    `young` is the lines of at most that age that it removed, for each that it added, up to 1.
    """

    file: str = ""
    changes: float = 0.0
    reworks: float = 0.0
    young: float = 0.0


NOWHERE = Place()


class LeftOutFile(NamedTuple):
    """A file that is in no score, with the reason for its kind and the lines added to it."""

    path: str
    kind: Kind
    reason: str
    lines: int


class LineRemoval(NamedTuple):
    """Some of a commit's lines went `age` seconds after they reached the branch.

    `remover` is None if they were lost from sight, in a file that could not be read.
    """

    age: int
    remover: IndexedCommit | None
    lines: int


class AddedLines(NamedTuple):
    """A commit's added lines, one by one."""

    # A byte for each: 1 if it is the commit's own work.
    counted: bytes
    # Each removal with the sorted offsets of its lines. It is negative if they came back.
    removals: list[tuple[LineRemoval, list[int]]]


class Credit(NamedTuple):
    """Some authors wrote these runs of a commit's added lines, given as ranges of offsets."""

    authors: tuple[Author, ...]
    path: str | None
    runs: tuple[tuple[int, int], ...]
    # Further lines of theirs, which another hand replaced before the commit was made.
    replaced_before: int = 0


@dataclass(frozen=True, slots=True)
class Undo:
    """A pair with its status. `undo.pairs.UndoPair` explains the other fields."""

    target: IndexedCommit
    undone_by: IndexedCommit
    status: str
    relanded_by: str | None
    evidence: tuple[str, ...]
    share: float
    lines_reversed: int
    lines_changed: int
    paths: tuple[str, ...]
    merge: str | None
    copy_of: str | None
    kind: str
    reason: str
    older_path: str | None
    older_commit: str | None

    @property
    def age(self) -> int:
        return self.undone_by.time - self.target.time


@dataclass(frozen=True, slots=True)
class Fix:
    """A fix and its cause, with their status. `fixes.tracer.Cause` explains the other fields."""

    target: IndexedCommit
    fixed_by: IndexedCommit
    status: str
    likelihood: float
    evidence: tuple[str, ...]
    clue: str | None
    paths: tuple[str, ...]

    @property
    def age(self) -> int:
        return self.fixed_by.time - self.target.time
