"""Find the undos that no message declares, by their content."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Sequence
from itertools import islice
from typing import NamedTuple

from git_kaizen.history.changes import GAINED, Change, Changes, Sides, file_of, overlap
from git_kaizen.history.delta import unpack
from git_kaizen.history.reach import Reach
from git_kaizen.undo.file_versions import FileVersions, PutBack
from git_kaizen.undo.pairs import DECLARED_SHARE, RECENT, SILENT_SHARE

# These bound the work for a commit, however alike a history's lines are.
_COMMITS_A_FILE = 1000
# The search back through a file ends once its lines are accounted for so many times over.
_EXPLANATIONS = 10
_MOST_CANDIDATES = 200
_STEPS_OF_A_MOVE = 100

_SMALLEST_COPY, _COPIED_SHARE = 5, 0.7
_REWRITTEN_SHARE = 0.4

# A commit's position, and the lines that it added to one file or removed from it.
_Edit = tuple[int, Sequence[int]]


def _count_among(edits: list[_Edit], lines: Sequence[int]) -> int:
    absent = set(lines).difference(*[edit for _, edit in edits])
    return len(lines) - sum(map(absent.__contains__, lines))


class _Recent:
    """The lines that recent commits added to one file, or removed from it."""

    __slots__ = ("_lines", "_merged", "edits")

    def __init__(self) -> None:
        self.edits: list[_Edit] = []
        self._lines: set[int] = set()
        self._merged = 0

    def count(self, lines: Sequence[int]) -> int:
        """How many of the lines are among them. A file that nobody asks about costs nothing."""
        for _, edit in self.edits[self._merged :]:
            self._lines.update(edit)
        self._merged = len(self.edits)
        return sum(map(self._lines.__contains__, lines))


class Reversal(NamedTuple):
    """What one commit reverses, by the positions of the earlier commits."""

    shares: dict[int, float]
    # Those that it undoes: reversing is most of what it does, and is no rework or move.
    undone: set[int]
    only_undoes: bool
    # It reverses one commit exactly, whose lines were copied to another file in between.
    was_copied: bool
    put_back: dict[int, dict[int, PutBack]]
    # The inverse of its change, with so many lines.
    inverse: Change
    size: int


class SilentUndos:
    """Show it the non-merge commits in the graph's order: `find`, then `remember`."""

    def __init__(self, changes: Changes, reach: Reach, horizon: float) -> None:
        self._graph = graph = changes.graph
        self._changes, self._reach, self._horizon = changes, reach, horizon
        self._sizes: dict[int, int] = {}
        self._recent: defaultdict[int, _Recent] = defaultdict(_Recent)
        self._versions = FileVersions(changes, self._in_reach)
        self._times = [commit.time for commit in graph.commits]
        # The horizon runs from when a commit reached the branch.
        self._landed = graph.landed
        # The first commit within reach of the one that is searched, and of the last clean-up.
        self._earliest = self._cleaned_at = 0

    def find(self, here: int, sides: Sides, declared: Sequence[str]) -> Reversal | None:
        """What it reverses besides the `declared` commits."""
        oid, self._earliest = self._graph.commits[here].oid, self._reach.earliest(here)
        size = sum([len(lines) for _, lines in sides])
        put_back = self._versions.put_back(here, oid)
        needed = 0 if declared or self._may_overwrite(here, put_back) else size // 2 + 1
        if not (candidates := self._candidates(here, sides, needed)):
            return None
        inverse = self._changes.inverse(oid)
        shares, rest = self._shares(here, candidates, declared, inverse, put_back)
        if not shares:
            return None
        undone = self._undone(here, shares, size, rest, put_back)
        copied = bool(undone) and self._moved_earlier(min(undone), here)
        if copied and (len(undone) > 1 or self._sizes[min(undone)] != size or rest.total()):
            undone = set()
        return Reversal(shares, undone, not rest.total(), copied, put_back, inverse, size)

    def _may_overwrite(self, here: int, put_back: dict[int, dict[int, PutBack]]) -> bool:
        """An overwrite can be a small part of its commit. It shows in a file that is put back."""
        commits = self._graph.commits
        return any(
            put.is_edit or commits[here].author_time - commits[n].author_time <= RECENT
            for n, files in put_back.items()
            for put in files.values()
            if not self._changes.paths.is_left_out(put.file.path, self._graph.reached[here])
        )

    def _shares(
        self,
        here: int,
        candidates: list[int],
        declared: Sequence[str],
        inverse: Change,
        put_back: dict[int, dict[int, PutBack]],
    ) -> tuple[dict[int, float], Change]:
        """The candidates that are reversed far enough, and what they leave of the inverse."""
        commits, left = self._graph.commits, inverse.copy()
        ranked = sorted(
            (overlap(self._changes.of(commits[n].oid), left), n)
            for n in candidates
            if commits[n].oid not in declared
        )
        for oid in declared:
            left -= self._changes.of(oid, self._earliest)
        shares = {}
        # Those that explain most take their lines first, and of equals the newest.
        for *_, n in reversed(ranked):
            change, lines = self._changes.of(commits[n].oid), self._sizes[n]
            reversed_lines = overlap(change, left)
            # A commit that mostly rewrapped is not undone by the loss of its few other lines.
            rewrapped = [self._changes.deltas[commits[c].oid].rewrapped for c in (n, here)]
            if reversed_lines + min(rewrapped) < DECLARED_SHARE * (lines + rewrapped[0]):
                continue
            if n in put_back:
                whole = {k: count for k, count in change.items() if file_of(k) in put_back[n]}
                reversed_lines += sum(whole.values()) - overlap(whole, left)
            if reversed_lines >= SILENT_SHARE * lines and not self._only_generated(n, here, left):
                shares[n] = reversed_lines / lines
                for key in change.keys() & left.keys():
                    left[key] = max(0, left[key] - change[key])
        return shares, left

    def _undone(
        self,
        here: int,
        shares: dict[int, float],
        size: int,
        left: Change,
        put_back: dict[int, dict[int, PutBack]],
    ) -> set[int]:
        # Checking out an old version is all undoing, also where it takes part of a wider commit.
        if older := {
            key for n in shares for key, put in put_back.get(n, {}).items() if put.is_edit
        }:
            left = Counter({key: n for key, n in left.items() if file_of(key) not in older})
        if 2 * left.total() >= size:
            return set()
        rewritten = self._rewritten(here, left)
        if sum(rewritten.values()) > _REWRITTEN_SHARE * (size - left.total()):
            return set()
        # One commit may take back some work and reword other work.
        return {
            n
            for n, share in shares.items()
            if sum([rewritten.get(key, 0) for key in self._changes.of(self._graph.commits[n].oid)])
            <= _REWRITTEN_SHARE * share * self._sizes[n]
        }

    def remember(self, here: int, sides: Sides) -> None:
        if self._earliest > self._cleaned_at:
            self._forget_before(self._earliest)
            self._cleaned_at = here
        self._sizes[here] = sum([len(lines) for _, lines in sides])
        for side, lines in sides:
            self._recent[side].edits.append((here, lines))
        self._versions.remember(here, self._graph.commits[here].oid)

    def _forget_before(self, earliest: int) -> None:
        """No commit still ahead can undo those, and forgetting them bounds the memory."""
        before, self._recent = self._recent, defaultdict(_Recent)
        for side, recent in before.items():
            if edits := [edit for edit in recent.edits if edit[0] >= earliest]:
                self._recent[side].edits = edits

    def _in_reach(self, here: int, n: int) -> bool:
        is_recent = n >= self._earliest and self._times[here] - self._landed[n] <= self._horizon
        return is_recent and self._graph.reaches(here, n)

    def _candidates(self, here: int, sides: Sides, needed: int) -> list[int]:
        """Ancestors within the horizon, half or more of whose lines may be reversed.

        There are none unless `needed` of the commit's lines may reverse something.
        """
        recents = [
            (self._recent[s ^ GAINED], lines) for s, lines in sides if s ^ GAINED in self._recent
        ]
        # For most commits the largest side alone shows that too few lines reverse anything.
        known = sum([len(lines) for _, lines in recents])
        for recent, hashes in sorted(recents, key=lambda pair: -len(pair[1])) if needed else ():
            if known < needed:
                break
            known -= len(hashes) - recent.count(hashes)
        if known < needed:
            return []
        # Count again without the edits that are past the horizon but not yet forgotten.
        oldest, first, landed = self._times[here] - self._horizon, self._earliest, self._landed
        met = [
            ([e for e in recent.edits if e[0] >= first and landed[e[0]] >= oldest], lines)
            for recent, lines in recents
        ]
        if (known := sum([_count_among(edits, lines) for edits, lines in met])) < needed:
            return []
        hits: Counter[int] = Counter()
        sizes, largest = self._sizes, known / DECLARED_SHARE
        for edits, lines in met:
            wanted = set(lines)
            room = _EXPLANATIONS * (len(lines) + 1)
            for n, edit in islice(reversed(edits), _COMMITS_A_FILE):
                if sizes[n] <= largest and not wanted.isdisjoint(edit):
                    hits[n] += (count := sum(map(wanted.__contains__, edit)))
                    if count == len(edit) and (room := room - count) < 0:
                        break
        enough = [(count, n) for n, count in hits.items() if count >= DECLARED_SHARE * sizes[n]]
        reachable = [n for _, n in sorted(enough, reverse=True) if self._in_reach(here, n)]
        return reachable[:_MOST_CANDIDATES]

    def _only_generated(self, n: int, here: int, left: Change) -> bool:
        """Whether a lock file or the like outweighs written lines that mostly stay."""
        changes, oid, reached = self._changes, self._graph.commits[n].oid, self._graph.reached[here]
        left_out = {k for k, f in changes.by_key(oid) if changes.paths.is_left_out(f.path, reached)}
        written = {k: count for k, count in changes.of(oid).items() if file_of(k) not in left_out}
        return overlap(written, left) < DECLARED_SHARE * sum(written.values())

    def _rewritten(self, here: int, left: Change) -> dict[int, float]:
        """How far each reversed line makes way for new ones in the same place: rework."""
        oid = self._graph.commits[here].oid
        delta, explained = self._changes.deltas[oid], self._changes.inverse(oid) - left
        removed, added = iter(unpack(delta.removed)), iter(unpack(delta.added))
        rewritten: defaultdict[int, float] = defaultdict(float)
        for file in delta.files:
            key = self._changes.file_key(file, here)
            for _, taken, given in file.hunks:
                went = [key + GAINED + line for line in islice(removed, taken)]
                went = [line for line in went if line in explained]
                came = sum([left[key + line] > 0 for line in islice(added, given)])
                for line in went if came else ():
                    rewritten[line] += min(1, came / len(went))
        return rewritten

    def _moved_earlier(self, first: int, here: int) -> bool:
        """Whether most of the lines that it removes were copied to another file since `first`."""
        commits = self._graph.commits
        own = self._changes.sides(commits[here].oid)
        lines = {line for side, hashes in own if not side & GAINED for line in hashes}
        if len(lines) < _SMALLEST_COPY:
            return False
        touched = {file_of(side) for side, _ in own}
        copies: defaultdict[int, set[int]] = defaultdict(set)
        for n in range(max(first, here - _STEPS_OF_A_MOVE), here):
            if n in self._sizes and self._graph.reaches(here, n):
                for side, hashes in self._changes.sides(commits[n].oid):
                    if side & GAINED:
                        copies[file_of(side)].update(lines.intersection(hashes))
                    elif file_of(side) in copies:
                        copies[file_of(side)].difference_update(hashes)
        largest = max(
            (len(copy) for file, copy in copies.items() if file not in touched), default=0
        )
        return largest >= _COPIED_SHARE * len(lines)
