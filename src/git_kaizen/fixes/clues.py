"""What the lines of a fix say about each commit that may have brought the fault."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from zlib import crc32

from git_kaizen.fixes.hunks import FixHunk
from git_kaizen.fixes.past import EarlierCommits
from git_kaizen.history.delta import FileChange, unpack
from git_kaizen.lines.owners import Owner, line_ids, position_of

# The suspect for all lines that are older than the commits that are looked at.
OLDER = -1

_NEAR_LINES, _VERY_NEAR_LINES = 10, 3
# What a line beside an addition is worth, by its distance.
_BESIDE = (0.5, 0.2, 0.1, 0.1, 0.1)
_MOST_FORMS = 4
_RECENT_EDITS, _SEARCHED_EDITS = 3, 10
_IN_EVERY_FILE = {
    crc32(line)
    for line in b"{ } ( ) ] ); }; }, ], ), }) }); }else{ else else: try: return return; break; "
    b"continue continue; #endif end fi".split()
}


@dataclass(slots=True)
class Clues:
    """Against one suspect. Each hunk of the fix hands out one share, split among its lines."""

    # It wrote lines that the fix removes; and of those, it only edited an earlier line.
    removed: float = 0.0
    only_edited: float = 0.0
    # It wrote another form of those lines.
    other_form: float = 0.0
    # It wrote the lines beside an addition.
    beside: float = 0.0
    # It removed lines that the fix puts back, as a share of what the fix adds to that file.
    restored: float = 0.0
    # The hunks that have a line of its own close by.
    near: int = 0
    # Its share of the lines that touch each hunk.
    very_near: float = 0.0

    @property
    def strongest(self) -> str:
        """The name of a field, or `same_file` if it only changed one of the files lately."""
        names = ("removed", "restored", "other_form", "beside", "near")
        return next((name for name in names if getattr(self, name)), "same_file")


class ClueFinder:
    """For the fix at `position`, among its ancestors from `earliest` on.

    `versions` are its `files` as it found them.
    """

    def __init__(
        self,
        past: EarlierCommits,
        position: int,
        earliest: int,
        files: Sequence[FileChange],
        versions: Sequence[Sequence[Owner]],
    ) -> None:
        self._past, self._position, self._earliest = past, position, earliest
        self._files, self._versions = files, versions
        self._is_merged = past.graph.step_of(position) != position
        self._suspects: defaultdict[int, Clues] = defaultdict(Clues)
        self._lines: dict[Owner, int | None] = {None: None}

    def find(self, hunks: Sequence[FixHunk]) -> dict[int, Clues]:
        """By the suspect's position, or `OLDER`."""
        for hunk in hunks:
            blamed = [self._blame(hunk, *removed) for removed in hunk.removed]
            above = self._writers(hunk, range(hunk.start - 1, hunk.start - 1 - _NEAR_LINES, -1))
            below = self._writers(hunk, range(hunk.stop, hunk.stop + _NEAR_LINES))
            for suspect in {*blamed, *above, *below}:
                self._suspects[suspect].near += 1
            touching = [*blamed, *above[:_VERY_NEAR_LINES], *below[:_VERY_NEAR_LINES]]
            for suspect in touching:
                self._suspects[suspect].very_near += 1 / len(touching)
            for side in () if hunk.removed else (above, below):
                for suspect, worth in zip(side, _BESIDE, strict=False):
                    self._suspects[suspect].beside += worth
        for number in dict.fromkeys(hunk.file for hunk in hunks):
            self._look_back(self._files[number])
        return self._suspects

    def _line(self, owner: Owner) -> int | None:
        """The first of an owner's lines that a commit wrote which may be a suspect."""
        if owner not in self._lines:
            reaches, here, earliest = self._past.graph.reaches, self._position, self._earliest
            known = (n for n in line_ids(owner) if earliest <= position_of(n) < here)
            self._lines[owner] = next((n for n in known if reaches(here, position_of(n))), None)
        return self._lines[owner]

    def _writers(self, hunk: FixHunk, places: range) -> list[int]:
        """Of the lines at these places. A lone line without a writer is taken to be blank."""
        owners = self._versions[hunk.file]
        # The end of an older file is not known, so it is taken to go on.
        is_whole = places.stop > len(owners) and self._is_new(self._files[hunk.file].old_path)
        within = (n for n in places if n >= 0 and not (is_whole and n >= len(owners)))
        lines = [self._line(owners[n]) if n < len(owners) else None for n in within]
        return [
            position_of(line) if line else OLDER
            for n, line in enumerate(lines)
            if line or (n and not lines[n - 1])
        ]

    def _is_new(self, path: bytes) -> bool:
        return self._past.was_created(self._position, path, self._earliest)

    def _blame(self, hunk: FixHunk, place: int, line_hash: int) -> int:
        """Hand out one removed line's share, and give the commit that gets the blame for it."""
        owners, share = self._versions[hunk.file], 1 / len(hunk.removed)
        line = self._line(owners[place]) if place < len(owners) else None
        writers = list(islice(self._writers_of_forms(line), _MOST_FORMS))
        if not line and self._is_merged and line_hash not in _IN_EVERY_FILE:
            writers = [self._last_to_add(self._files[hunk.file], line_hash)]
        meant = (n for n in writers if n == OLDER or not self._past.profile(n).only_tidies)
        blamed = next(meant, writers[-1])
        self._suspects[blamed].removed += share
        self._suspects[blamed].only_edited += share * (blamed != writers[-1])
        for writer in set(writers) - {blamed}:
            self._suspects[writer].other_form += share
        return blamed

    def _writers_of_forms(self, line: int | None) -> Iterator[int]:
        """Of a line and its earlier forms, newest first."""
        while line:
            yield position_of(line)
            forms = self._past.earlier_forms(position_of(line))
            if line not in forms:
                return
            line = self._line(forms[line])
        yield OLDER

    def _last_to_add(self, file: FileChange, line_hash: int) -> int:
        """For a line whose place tells nothing, as after a merge into a side branch."""
        adders = (n for n, edit in self._edits(file) if line_hash in unpack(edit.gained))
        return next(adders, OLDER)

    def _look_back(self, file: FileChange) -> None:
        """A fault may lie in what a commit removed, or elsewhere in the file."""
        gained = set(unpack(file.gained))
        telling = gained - _IN_EVERY_FILE
        for n, (suspect, edit) in enumerate(self._edits(file)):
            back = telling.intersection(unpack(edit.lost)) if edit.lost else ()
            if back or (n < _RECENT_EDITS and (edit.lost or edit.gained)):
                clues = self._suspects[suspect]
                clues.restored = max(clues.restored, len(back) / (len(gained) or 1))

    def _edits(self, file: FileChange) -> Iterator[tuple[int, FileChange]]:
        edits = self._past.edits(self._position, file.old_path, self._earliest)
        return islice(edits, _SEARCHED_EDITS)
