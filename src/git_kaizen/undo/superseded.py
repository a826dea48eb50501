"""Tell when work went with a larger removal or gave way to a successor, and was not rejected."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from git_kaizen.text import DAY
from git_kaizen.undo import wording
from git_kaizen.undo.overwrites import Wiped
from git_kaizen.undo.pairs import Pair

# The second holds for older work that is only taken out, with nothing restored.
_SMALL_PART, _LESSER_PART = 1 / 4, 1 / 2
# Sooner than this, what goes is still being tried out. Later than that, it has been in use.
_TRIED_OUT, _IN_USE = DAY // 24, 7 * DAY
# Lines. Whoever takes back the first many says so. The second many are a whole subsystem.
_WORTH_A_MENTION, _SUBSYSTEM = 40, 1000
_PARTS_OF_A_SUBSYSTEM = 3
# New lines, as a share of all that the later commit changes.
_REPLACES_OLD_WORK, _REPLACES_NEW_WORK = 1 / 10, 1 / 5
_UNMENTIONED = "it went among other changes, and the message speaks of no removal or fault"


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


def why_superseded(item: Wiped, removal: Removal) -> str:
    """The reason in words, or nothing."""
    pair = item.pair
    subject, opening = pair.undone_by.subject, wording.opening(pair.undone_by)
    if reason := _even_in_a_rollback(pair, removal):
        return reason
    # A body also speaks of undoing where it explains a replacement.
    mostly_undoes = removal.new_work < _REPLACES_OLD_WORK * removal.changed
    if wording.rollback(subject) or (wording.rollback(opening) and mostly_undoes):
        return ""
    if (words := _successor(subject, pair.age)) and not wording.fault(subject):
        return f'the later subject says "{words}"'
    if wording.removal(subject) and wording.workaround(subject) and not wording.fault(subject):
        return "the later subject removes a workaround, and names no fault"
    simplifies = removal.new_lines and "simpl" in subject.lower()
    tried_out = pair.age < _TRIED_OUT and not item.by_another
    if tried_out and removal.changed < _SUBSYSTEM and not simplifies:
        return ""
    if _is_small_part(item, removal):
        return _its_share(pair, removal)
    if wording.fault(opening):
        return ""
    if words := _successor(opening, pair.age):
        return f'the later message says "{words}", and names no fault'
    if wording.removal(subject) and (words := wording.changed_need(opening)):
        return f'its reason ended: the later message says "{words}", and names no fault'
    unmentioned = not wording.removal(subject) or wording.tidying(subject)
    if unmentioned and _only_taken_out(item) and removal.other_lines > 0:
        return _UNMENTIONED
    return _why_replaced(pair, removal) if wording.topic(subject) else ""


def _even_in_a_rollback(pair: Pair, removal: Removal) -> str:
    subject = pair.undone_by.subject
    if wording.ended_need(subject):
        return "the later subject says that a workaround is no longer needed"
    words = wording.removal(subject) and wording.unused(subject)
    if words and (pair.age > _IN_USE or not wording.rollback(subject)):
        return f'its reason ended: the later subject says "{words}"'
    in_the_way = wording.comeback(subject) and not wording.removal(pair.target.subject)
    if in_the_way and pair.lines_reversed < _SMALL_PART * removal.changed:
        return f"{_its_share(pair, removal)}, which bring other work back"
    return ""


def _its_share(pair: Pair, removal: Removal) -> str:
    return f"it is {pair.lines_reversed:,} of the later commit's {removal.changed:,} lines"


def _successor(text: str, age: int) -> str:
    """What is called redundant on its first day was never needed."""
    return wording.successor(text) or (wording.redundant(text) if age > DAY else "")


def _only_taken_out(item: Wiped) -> bool:
    """On its first day, work that goes with more is part of one failed attempt."""
    return item.pair.age > DAY and not item.lines_return


def _is_small_part(item: Wiped, removal: Removal) -> bool:
    lines = item.pair.lines_reversed
    limit = _LESSER_PART if _only_taken_out(item) else _SMALL_PART
    # A rollback that does not say so puts an old file back, or undoes commits of like size.
    if wording.removal(item.pair.undone_by.subject):
        return lines < limit * removal.changed
    largest = max(removal.other_lines, *[other.lines_reversed for other in removal.pairs])
    return not item.file_put_back and lines < limit * (largest + lines)


def _why_replaced(pair: Pair, removal: Removal) -> str:
    subject, in_use = pair.undone_by.subject, pair.age > _IN_USE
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
        return _UNMENTIONED
    return ""
