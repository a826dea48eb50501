"""Following each added line along the first-parent history until somebody removes it."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence, Set
from dataclasses import dataclass, field
from itertools import compress, repeat
from operator import not_

from git_kaizen.git.commits import Commit
from git_kaizen.history.changes import Changes
from git_kaizen.history.delta import MISSING, PIECE, TEXT, TOO_LARGE, Delta, Hunk, unpack
from git_kaizen.history.graph import Graph


@dataclass(slots=True, eq=False)
class Fate:
    """What became of the lines of one commit that reached the branch at `landed`."""

    oid: str
    landed: int
    added: int = 0
    # (seconds after landing, removing commit) to a number of lines. The commit is None if the
    # lines were lost from sight, in a file that could not be read.
    removals: dict[tuple[int, str | None], int] = field(default_factory=dict)


# A line has no owner if it is blank, old or left out, and several if lines were joined.
Owner = Fate | tuple[Fate, ...] | None
# A removed line's owners, oldest first, each with the key of that removal.
_Grave = list[tuple[Fate, tuple[int, str | None]]]
_MOST_OWNERS = 64
# Each time a line is put back it gains an owner. Only the earliest ones get it back again.
_MOST_REVIVED = 4
_MOST_SPLICES = 50


class Tracker:
    """Keeps the owner of each line of each file. `period` is how long a line must last."""

    def __init__(
        self, changes: Changes, left_out: Set[bytes], period: float, follow_moves: bool
    ) -> None:
        self._changes, self._left_out = changes, left_out
        self._period, self._follow_moves = period, follow_moves
        self._files: dict[bytes, list[Owner]] = {}
        # Young lines that were removed, by file and hash, in case they come back in time.
        self._graves: dict[int, list[_Grave]] = {}
        self._next_sweep = 0.0

    def follow(self, graph: Graph) -> list[Fate]:
        fates: list[Fate] = []
        for step, side in graph.steps():
            sources = [Fate(c.oid, step.time) for c in [*side, step] if len(c.parents) < 2]
            fates += sources
            if delta := self._changes.deltas.get(step.oid):
                self._step(step, delta, sources)
        return fates

    def _step(self, step: Commit, delta: Delta, sources: list[Fate]) -> None:
        edits = [(file, file.hunks, self._files.pop(file.old_path, [])) for file in delta.files]
        gone: list[Owner] = []
        for file, hunks, owners in edits:
            if hunks:
                owners += repeat(None, hunks[-1][0] + hunks[-1][1] - len(owners))
                for start, taken, _ in hunks:
                    gone += owners[start : start + taken]
            elif file.state != TEXT:
                unread = file.state in (MISSING, TOO_LARGE) and file.new_path
                for fate, count in _tally(owners).items():
                    _remove(fate, step, None if unread else step.oid, count)
                owners.clear()

        went, came = self._keys(delta)
        carried = self._carry(delta, gone, came)
        maker, removers = step.oid, dict[int, list[str]]()
        born: list[Owner]
        if len(sources) == 1 and self._changes.deltas.get(sources[0].oid) == delta:
            own, maker = sources[0], sources[0].oid
            born = [own if key else None for key in came]
            own.added = len(came) - came.count(0)
        else:
            makers, removers = self._replay(sources)
            born = [fates.pop() if fates else None for fates in map(makers.get, came)]
            for fate, count in _tally(born).items():
                fate.added += count
        for position, owner in carried.items():
            born[position] = owner
        if self._follow_moves and not self._graves.keys().isdisjoint(came):
            self._revive(step, [hunk for _, hunks, _ in edits for hunk in hunks], came, born)
        if any(gone):
            self._bury(step, gone, went, removers, maker)

        end = 0
        for file, hunks, owners in edits:
            pieces = [born[end : (end := end + given)] for _, _, given in hunks]
            if file.new_path:
                self._files[file.new_path] = _patched(owners, hunks, pieces)

    def _keys(self, delta: Delta) -> tuple[list[int], list[int]]:
        """Removed and added lines by file and hash. A line that does not count is 0."""
        removed, added = unpack(delta.removed), unpack(delta.added)
        went: list[int] = []
        came: list[int] = []
        for file in delta.files:
            key, numbers = self._changes.file_key(file), unpack(file.packed_hunks)
            taken, given = sum(numbers[1::3]), sum(numbers[2::3])
            if file.path in self._left_out:
                went += repeat(0, taken)
                came += repeat(0, given)
            else:
                went += [line and key + line for line in removed[len(went) : len(went) + taken]]
                came += [line and key + line for line in added[len(came) : len(came) + given]]
        return went, came

    def _pairs(self, delta: Delta) -> Iterator[tuple[int, int]]:
        if self._follow_moves:
            yield from zip(unpack(delta.carried_from), unpack(delta.carried_to), strict=True)

    def _carry(self, delta: Delta, gone: list[Owner], came: list[int]) -> dict[int, Owner]:
        """Take the lines that live on out of `gone` and `came`; give their owners by position."""
        carried: dict[int, Owner] = {}
        for old, new in self._pairs(delta):
            came[new] = 0
            if old != PIECE and gone[old]:
                carried[new] = _both(carried.get(new), gone[old])
                gone[old] = None
        return carried

    def _replay(self, sources: list[Fate]) -> tuple[dict[int, list[Fate]], dict[int, list[str]]]:
        """Who, on a merged branch, wrote the lines that it still has, and removed older ones."""
        makers: defaultdict[int, list[Fate]] = defaultdict(list)
        removers: defaultdict[int, list[str]] = defaultdict(list)
        for fate in sources:
            if not (delta := self._changes.deltas.get(fate.oid)):
                continue
            went, came = self._keys(delta)
            gone = [fates.pop() if fates else None for fates in map(makers.get, went)]
            moved = []
            for old, new in self._pairs(delta):
                moved.append(new)
                if old != PIECE and (maker := gone[old]) and came[new]:
                    makers[came[new]].append(maker)
            for position in moved:
                came[position] = 0
            for key in filter(None, compress(went, map(not_, gone))):
                removers[key].append(fate.oid)
            for key in filter(None, came):
                makers[key].append(fate)
        return makers, removers

    def _bury(
        self,
        step: Commit,
        gone: list[Owner],
        went: list[int],
        removers: dict[int, list[str]],
        otherwise: str,
    ) -> None:
        if step.time > self._next_sweep:
            self._graves = {k: g for k, g in self._graves.items() if g and self._young(g[-1], step)}
            self._next_sweep = step.time + self._period
        deaths: defaultdict[tuple[Owner, str], list[int]] = defaultdict(list)
        for owner, key in compress(zip(gone, went, strict=True), gone):
            deaths[owner, removers[key].pop() if removers.get(key) else otherwise].append(key)
        for (owner, remover), keys in deaths.items():
            grave = [(fate, _remove(fate, step, remover, len(keys))) for fate in _fates(owner)]
            young = [entry for entry in grave if step.time - entry[0].landed <= self._period]
            grave = sorted(young, key=lambda entry: entry[0].landed)[:_MOST_REVIVED]
            for key in keys if grave else ():
                self._graves.setdefault(key, []).append(grave)

    def _revive(self, step: Commit, hunks: list[Hunk], came: list[int], born: list[Owner]) -> None:
        """A hunk that mostly restores young lines restores them to their authors too."""
        end = 0
        for _, _, given in hunks:
            end += given
            lines = [n for n in range(end - given, end) if came[n]]
            known = [n for n in lines if came[n] in self._graves and self._waiting(came[n], step)]
            for n in known if 2 * len(known) > len(lines) else ():
                if self._waiting(came[n], step):
                    for fate, removal in self._graves[came[n]].pop():
                        if step.time - fate.landed <= self._period:
                            fate.removals[removal] -= 1
                            born[n] = _both(fate, born[n])

    def _waiting(self, key: int, step: Commit) -> bool:
        graves = self._graves.get(key)
        return bool(graves and self._young(graves[-1], step))

    def _young(self, grave: _Grave, step: Commit) -> bool:
        return step.time - grave[-1][0].landed <= self._period


def _patched(owners: list[Owner], hunks: list[Hunk], pieces: list[list[Owner]]) -> list[Owner]:
    """Splicing is quickest, but shifts the rest of the file once for each hunk."""
    if len(hunks) <= _MOST_SPLICES:
        for (start, taken, _), piece in zip(reversed(hunks), reversed(pieces), strict=True):
            owners[start : start + taken] = piece
        return owners
    result: list[Owner] = []
    kept_from = 0
    for (start, taken, _), piece in zip(hunks, pieces, strict=True):
        result += owners[kept_from:start] + piece
        kept_from = start + taken
    return result + owners[kept_from:]


def _remove(fate: Fate, step: Commit, by: str | None, count: int) -> tuple[int, str | None]:
    removal = max(0, step.time - fate.landed), by
    fate.removals[removal] = fate.removals.get(removal, 0) + count
    return removal


def _fates(owner: Owner) -> Sequence[Fate]:
    return owner if isinstance(owner, tuple) else (owner,) if owner else ()


def _both(one: Owner, other: Owner) -> Owner:
    return (*_fates(one), *_fates(other))[-_MOST_OWNERS:] if one and other else one or other


def _tally(owners: list[Owner]) -> Counter[Fate]:
    tally: Counter[Fate] = Counter()
    for owner, count in Counter(owners).items():
        for fate in _fates(owner):
            tally[fate] += count
    return tally
