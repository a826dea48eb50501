"""Tell when work went with a larger removal or gave way to a successor, and was not rejected."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from git_kaizen.text import DAY
from git_kaizen.undo import wording
from git_kaizen.undo.overwrites import Wiped
from git_kaizen.undo.pairs import Pair

_SMALL_PART = 1 / 4
# Sooner than this, what goes is still being tried out. Later than that, it has been in use.
_TRIED_OUT, _IN_USE = DAY // 24, 7 * DAY
# Lines. Whoever takes back the first many says so. The second many are a whole subsystem.
_WORTH_A_MENTION, _SUBSYSTEM = 40, 1000
_PARTS_OF_A_SUBSYSTEM = 3
# New lines, as a share of all that the later commit changes.
_REPLACES_OLD_WORK, _REPLACES_NEW_WORK = 1 / 10, 1 / 5


class Removal(NamedTuple):
    """A later commit. Its `new_lines` are the added ones that restore nothing."""

    pairs: Sequence[Pair]
    changed: int
    new_lines: int
    # Those of the new lines that are neither tests nor notes.
    new_work: int

    @property
    def other_lines(self) -> int:
        return self.changed - sum([pair.lines_reversed for pair in self.pairs])


def superseded(wiped: Sequence[Wiped], removal: Removal) -> dict[tuple[str, str], str]:
    """For each pair's key, why it is superseded, or nothing."""
    reasons = {item.pair.key: _why(item, removal) for item in wiped}
    main = max(removal.pairs, key=lambda pair: pair.lines_reversed, default=None)
    if main and reasons.get(main.key) == "":
        reasons |= {item.pair.key: "" for item in wiped if _is_follow_up(item.pair)}
    return reasons


def _is_follow_up(pair: Pair) -> bool:
    """Whether it is meant by a message that rejects a larger target, and not just in the way."""
    later = pair.undone_by
    both = wording.topic(wording.headline(later)) & wording.topic(pair.target.subject)
    return len(both) > 1 or bool(wording.fault(wording.opening(later)))


def _why(item: Wiped, removal: Removal) -> str:
    pair = item.pair
    subject, opening = pair.undone_by.subject, wording.opening(pair.undone_by)
    # A rebase gives a whole branch one committer date.
    age = abs(pair.undone_by.author_time - pair.target.author_time)
    if wording.ended_need(subject):
        return "the later subject says that a workaround is no longer needed"
    if age > _IN_USE and wording.removal(subject) and (words := wording.unused(subject)):
        return f'it was over a week old, and the later subject says "{words}"'
    # A body also speaks of undoing where it explains a replacement.
    mostly_undoes = removal.new_work < _REPLACES_OLD_WORK * removal.changed
    if wording.rollback(subject) or (wording.rollback(opening) and mostly_undoes):
        return ""
    if (words := _successor(subject, age)) and not wording.fault(subject):
        return f'the later subject says "{words}"'
    if wording.removal(subject) and wording.workaround(subject) and not wording.fault(subject):
        return "the later subject removes a workaround, and names no fault"
    simplifies = removal.new_lines and "simpl" in subject.lower()
    tried_out = age < _TRIED_OUT and not item.by_another
    if tried_out and removal.changed < _SUBSYSTEM and not simplifies:
        return ""
    if _is_small_part(pair, removal, item.file_put_back):
        return f"it is {pair.lines_reversed:,} of the later commit's {removal.changed:,} lines"
    if wording.fault(opening):
        return ""
    if words := _successor(opening, age):
        return f'the later message says "{words}", and names no fault'
    if wording.removal(subject) and (words := wording.changed_need(opening)):
        return f'its reason ended: the later message says "{words}", and names no fault'
    return _why_replaced(pair, removal, age) if wording.topic(subject) else ""


def _successor(text: str, age: int) -> str:
    """What is called redundant on its first day was never needed."""
    return wording.successor(text) or (wording.redundant(text) if age > DAY else "")


def _is_small_part(pair: Pair, removal: Removal, file_put_back: bool) -> bool:
    lines = pair.lines_reversed
    # A rollback that does not say so puts an old file back, or undoes commits of like size.
    if wording.removal(pair.undone_by.subject):
        return lines < _SMALL_PART * removal.changed
    largest = max(removal.other_lines, *[other.lines_reversed for other in removal.pairs])
    return not file_put_back and lines < _SMALL_PART * (largest + lines)


def _why_replaced(pair: Pair, removal: Removal, age: int) -> str:
    subject, in_use = pair.undone_by.subject, age > _IN_USE
    removes, sizeable = wording.removal(subject), pair.lines_reversed >= _WORTH_A_MENTION
    words = wording.restructuring(subject) or wording.new_work(subject)
    first_word = wording.headline(pair.undone_by).partition(" ")[0]
    adds_first = wording.new_work(subject) and not wording.removal(first_word)
    if words and removal.new_lines and (in_use or adds_first or not removes):
        return f'the later subject says "{words}", and new lines came with it'
    if (
        removal.new_work
        and not removes
        and len(wording.topic(subject)) >= wording.WORDS_OF_A_PURPOSE
    ):
        return "new lines came with it, under a subject that speaks of no removal or fault"
    share = _REPLACES_OLD_WORK if in_use else _REPLACES_NEW_WORK
    if (in_use or sizeable) and removal.new_lines >= share * removal.changed:
        return f"{removal.new_lines:,} new lines took its place, and the message names no fault"
    if removal.changed >= _SUBSYSTEM and len(removal.pairs) >= _PARTS_OF_A_SUBSYSTEM:
        return f"it went with {len(removal.pairs) - 1:,} other commits, in no rollback"
    if sizeable and removal.other_lines > 0 and not removes:
        return "it went among other changes, and the message speaks of no removal or fault"
    return ""
