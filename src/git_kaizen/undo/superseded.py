"""Tell when work went with a larger removal or gave way to a successor, and was not rejected."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from git_kaizen.git.commits import Commit
from git_kaizen.text import DAY
from git_kaizen.undo import wording
from git_kaizen.undo.pairs import Pair

_SMALL_PART = 1 / 4
# Sooner than this, what goes is still being tried out. Later than that, it has been in use.
_TRIED_OUT, _IN_USE = DAY // 24, 7 * DAY
_REPLACED_SHARE = 1 / 10


class Removal(NamedTuple):
    """A later commit. Its `new_lines` are the added ones that restore nothing."""

    pairs: Sequence[Pair]
    changed: int
    new_lines: int


def why_superseded(pair: Pair, removal: Removal, file_put_back: bool) -> str:
    """Empty if it is not."""
    together, changed, new_lines = removal
    later, reversed_lines = pair.undone_by, pair.lines_reversed
    opening, age = wording.opening(later), later.time - pair.target.time
    if wording.rollback(opening) or age < _TRIED_OUT:
        return ""
    rest = changed - sum([other.lines_reversed for other in together])
    largest = max(rest, *[other.lines_reversed for other in together])
    # A rollback that does not say so puts an old file back, or undoes commits of like size.
    if wording.removal(later.subject):
        is_small = reversed_lines < _SMALL_PART * changed
    else:
        is_small = not file_put_back and reversed_lines < _SMALL_PART * (largest + reversed_lines)
    if is_small:
        return f"it is {reversed_lines:,} of the {changed:,} lines that the later commit changes"
    if words := wording.successor(later.subject):
        return "" if wording.fault(later.subject) else f'the later subject says "{words}"'
    if wording.fault(opening):
        return ""
    if words := wording.successor(opening):
        return f'the later message says "{words}", and names no fault'
    return _why_replaced(later, age, changed, new_lines)


def _why_replaced(later: Commit, age: int, changed: int, new_lines: int) -> str:
    subject, in_use = later.subject, age > _IN_USE
    words = wording.restructuring(subject) or wording.new_work(subject)
    if words and new_lines and (in_use or not wording.removal(subject)):
        return f'the later subject says "{words}", and new lines came with it'
    if in_use and new_lines >= _REPLACED_SHARE * changed and wording.topic(subject):
        return f"after {age // DAY} days in use, new lines took its place"
    return ""
