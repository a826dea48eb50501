"""How much the likeliest suspect had to do with the place that a fix changes."""

from __future__ import annotations

from collections.abc import Sequence
from functools import lru_cache
from itertools import islice, takewhile
from typing import NamedTuple

from git_kaizen.fixes.clues import Hunk
from git_kaizen.fixes.origins import Origins, Past, position_of

_REACH = 3
# A sample is enough from a large fix or a busy file.
_MOST_HUNKS, _MOST_LINES, _MOST_EDITS = 8, 20, 20
# Smaller files are alike by chance.
_LEAST_COPIED_LINES = 10
# Most files are adjusted when a folder is copied, so a few exact copies speak for the rest.
_COPIES_OF_A_FOLDER = 3


class Involvement(NamedTuple):
    # Its shares of the code in and around the fix's hunks: all that it wrote, and what it wrote
    # new, not as an edit of an older line.
    wrote: float
    wrote_new: float
    # How often the first traced file changed between the two commits.
    edits_since: int
    # It copied a folder, with the faults in it.
    copied: bool


class InvolvementFinder:
    def __init__(self, past: Past, origins: Origins) -> None:
        self._past, self._origins = past, origins
        self._is_copy = lru_cache(maxsize=4096)(self._copies_a_folder)

    def find(self, fix: int, hunks: Sequence[Hunk], suspect: int) -> Involvement:
        origins, files = self._origins, self._origins.patch(fix).files
        around = []
        for hunk in hunks[:_MOST_HUNKS]:
            lines = origins.before(fix, hunk.file)[max(0, hunk.start - _REACH) : hunk.stop + _REACH]
            around += [origins.written(n) for n in lines[:_MOST_LINES] if origins.is_code(n)]
        own = [line for line in around if position_of(line) == suspect]
        new = [line for line in own if origins.earlier(line) is None]
        edits = islice(origins.edits_before(fix, files[hunks[0].file].old_path), _MOST_EDITS)
        return Involvement(
            wrote=len(own) / (len(around) or 1),
            wrote_new=len(new) / (len(around) or 1),
            edits_since=sum(1 for _ in takewhile(lambda edit: edit[0] > suspect, edits)),
            copied=self._is_copy(suspect),
        )

    def _copies_a_folder(self, position: int) -> bool:
        """Whether several files that the commit adds have content that an earlier one wrote."""
        copies = [
            file
            for file in self._origins.patch(position).files
            if not file.old_path
            and any(writer < position for writer, _ in self._past.writers_of(file.new_id)[:1])
            and file.added >= _LEAST_COPIED_LINES
        ]
        return len(copies) >= _COPIES_OF_A_FOLDER
