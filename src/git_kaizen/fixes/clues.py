"""What the lines of a fix say about each commit that may have brought the fault."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from typing import NamedTuple
from zlib import crc32

from git_kaizen.fixes.origins import UNKNOWN, Line, Origins, position_of
from git_kaizen.history.delta import unpack

# A sample is enough from a large fix.
_MOST_HUNKS, _MOST_LINES = 30, 20
# The order or the punctuation of a few lines can be a fault. Changing that of more is tidying.
_MOST_SLIGHT_LINES = 10
_NEAR_LINES, _VERY_NEAR_LINES = 10, 3
# What a line beside an addition is worth, by its distance.
_BESIDE = (0.5, 0.2, 0.1, 0.1, 0.1)
_MOST_REWRITES = 3
_RECENT_EDITS, _SEARCHED_EDITS = 3, 10
_IN_EVERY_FILE = {
    crc32(line)
    for line in b"{ } ( ) ] ); }; }, ], ), }) }); }else{ else else: try: return return; break; "
    b"continue continue; #endif end fi".split()
}


@dataclass(slots=True)
class Clues:
    """Against one suspect. Each hunk of the fix hands out one share, split among its lines."""

    # It wrote lines that the fix removes.
    removed: float = 0.0
    # It wrote another form of those lines.
    other_form: float = 0.0
    # It wrote the lines beside an addition.
    beside: float = 0.0
    # It removed lines that the fix puts back, as a share of what the fix adds to that file.
    restored: float = 0.0
    # The hunks that have a line of its own close by.
    near: int = 0
    very_near: bool = False

    @property
    def strongest(self) -> str:
        """The name of a field, or `same_file` if it only changed one of the files lately."""
        names = ("removed", "restored", "other_form", "beside", "near")
        return next((name for name in names if getattr(self, name)), "same_file")


class Hunk(NamedTuple):
    """One of the fix's, in file number `file`. It replaces the lines from `start` to `stop`.

    `removed` has the place in the file and the hash of each removed line that is a clue.
    """

    file: int
    start: int
    stop: int
    removed: list[tuple[int, int]]


def telling_hunks(origins: Origins, position: int, files: Sequence[int]) -> list[Hunk]:
    """Those that change more than blank lines, comments and layout."""
    patch = origins.patch(position)
    delta, carried = patch.delta, patch.carried
    went, came = unpack(delta.removed), unpack(delta.added)
    left = set(unpack(delta.carried_from))
    changing: list[Hunk] = []
    slight: list[Hunk] = []
    for number in files:
        old, new = patch.removed_from[number], patch.added_from[number]
        for start, taken, given in patch.files[number].hunks:
            removed = _code(went, delta.removed_not_code, range(old, old + taken))
            added = _code(came, delta.added_not_code, range(new, new + given))
            lost = [n for n in removed if n not in left]
            clues = [(start + n - old, went[n]) for n in (lost or removed)[:_MOST_LINES]]
            if lost or any(n not in carried for n in added):
                changing.append(Hunk(number, start, start + taken, clues))
                if len(changing) == _MOST_HUNKS:
                    return changing
            elif removed and {went[n] for n in removed} != {came[n] for n in added}:
                slight.append(Hunk(number, start, start + taken, clues))
            old, new = old + taken, new + given
    few = sum(len(hunk.removed) for hunk in slight) <= _MOST_SLIGHT_LINES and not delta.rewrapped
    return changing + slight if few else changing


def _code(hashes: Sequence[int], not_code: bytes, lines: range) -> list[int]:
    return [n for n in lines if hashes[n] and not not_code[n]]


class ClueFinder:
    """For the fix at `position`.

    `only_tidies` tells whether the commit at a position says that it changes no behaviour.
    """

    def __init__(self, origins: Origins, only_tidies: Callable[[int], bool], position: int) -> None:
        self._origins, self._only_tidies, self._position = origins, only_tidies, position
        self._suspects: defaultdict[int, Clues] = defaultdict(Clues)

    def find(self, hunks: Sequence[Hunk]) -> dict[int, Clues]:
        """By the suspect's position. Lines whose writer cannot be known gather under `UNKNOWN`."""
        files = {hunk.file for hunk in hunks}
        versions = {number: self._origins.before(self._position, number) for number in files}
        for hunk in hunks:
            lines = versions[hunk.file]
            blamed = {self._blame(hunk, lines, *removed) for removed in hunk.removed}
            first = max(0, hunk.start - _NEAR_LINES)
            writers = self._origins.writers(lines[first : hunk.stop + _NEAR_LINES])
            for suspect in blamed.union(writers):
                self._suspects[suspect].near += 1
            start = max(0, hunk.start - _VERY_NEAR_LINES) - first
            for suspect in blamed.union(writers[start : hunk.stop + _VERY_NEAR_LINES - first]):
                self._suspects[suspect].very_near = True
            if not hunk.removed:
                self._look_beside(hunk, lines)
        for number in files:
            self._look_back(number)
        return self._suspects

    def _blame(self, hunk: Hunk, lines: Sequence[Line], place: int, line_hash: int) -> int:
        """Hand out one removed line's share, and give the commit that gets the blame for it."""
        line = lines[place] if place < len(lines) else UNKNOWN
        if line == UNKNOWN:
            line = self._origins.search(self._position, hunk.file, line_hash)
        writers = list(islice(self._writers_of_forms(line), _MOST_REWRITES + 1))
        blamed = next((n for n in writers if n == UNKNOWN or not self._only_tidies(n)), writers[-1])
        for writer in writers:
            if writer == blamed:
                self._suspects[writer].removed += 1 / len(hunk.removed)
            else:
                self._suspects[writer].other_form += 1 / len(hunk.removed)
        return blamed

    def _writers_of_forms(self, line: Line) -> Iterator[int]:
        """Of a line and its earlier forms, newest first."""
        form: Line | None = self._origins.written(line)
        while form is not None:
            yield position_of(form)
            form = self._origins.earlier(form)

    def _look_beside(self, hunk: Hunk, lines: Sequence[Line]) -> None:
        origins = self._origins
        for places in (
            range(hunk.start - 1, max(-1, hunk.start - 1 - _NEAR_LINES), -1),
            range(hunk.stop, min(len(lines), hunk.stop + _NEAR_LINES)),
        ):
            side = (lines[place] if place < len(lines) else UNKNOWN for place in places)
            for line, worth in zip(filter(origins.is_code, side), _BESIDE, strict=False):
                self._suspects[position_of(origins.written(line))].beside += worth

    def _look_back(self, number: int) -> None:
        """A fault may lie in what a commit removed, or elsewhere in the file."""
        file = self._origins.patch(self._position).files[number]
        gained = set(unpack(file.gained))
        telling = gained - _IN_EVERY_FILE
        edits = self._origins.edits_before(self._position, file.old_path)
        for n, (suspect, its_number) in enumerate(islice(edits, _SEARCHED_EDITS)):
            change = self._origins.patch(suspect).files[its_number]
            back = telling.intersection(unpack(change.lost)) if change.lost else ()
            if back or (n < _RECENT_EDITS and (change.lost or change.gained)):
                clues = self._suspects[suspect]
                clues.restored = max(clues.restored, len(back) / (len(gained) or 1))
