"""Tell when a commit about something else wiped work out, as one from a stale checkout does."""

from __future__ import annotations

import os
from collections.abc import Sequence
from typing import NamedTuple

from git_kaizen.git.commits import Commit
from git_kaizen.undo import wording
from git_kaizen.undo.pairs import RECENT, Pair

# So many targets on other subjects, with their old lines back, outweigh any message but a revert.
MANY_TARGETS = 3
# People take back a line or two in passing, and on purpose.
_FEWEST_LINES = 5
_PATHS_OF_A_TOPIC = 5


class Wiped(NamedTuple):
    """A pair without a message, and how its target's work went."""

    pair: Pair
    # A file that the target edited has an older version again; one that it made is deleted.
    file_put_back: bool
    file_deleted: bool
    # Lines that the target removed are there again.
    lines_return: bool
    # Only config or data went back.
    only_settings: bool

    @property
    def by_another(self) -> bool:
        return self.pair.target.author_email != self.pair.undone_by.author_email


class OwnWork(NamedTuple):
    """Lines that the later commit changes besides undoing."""

    anywhere: int
    # Of those, the added ones. Tests and notes are not among them, as they go with any revert.
    added: int
    in_other_files: int


def overwritten(later: Commit, wiped: Sequence[Wiped], own: OwnWork) -> list[Pair]:
    """Those of the pairs that are overwrites."""
    if wording.rollback(later.subject):
        return []
    unrelated = [item for item in wiped if not _is_related(later, item.pair)]
    outdated = [item for item in unrelated if item.file_put_back and item.lines_return]
    everything = [item.pair for item in wiped]
    if own.anywhere and len(outdated) >= MANY_TARGETS:
        return everything
    if _sounds_deliberate(later):
        return []
    from_outside = wording.is_export(later) and all(item.by_another for item in wiped)
    if wording.stale_source(later.subject) or (from_outside and len(unrelated) == len(wiped)):
        return everything
    if _only_wipes_others(later, wiped):
        return everything
    if not own.added:
        return []
    # People flip their own settings back and forth beside other work.
    unrelated = [item for item in unrelated if item.by_another or not item.only_settings]
    has_topic = " " in later.subject and bool(wording.topic(later.subject))
    put_back = [item for item in unrelated if item.file_put_back]
    if len(put_back) > 1 and own.in_other_files:
        return everything
    recent = [item for item in unrelated if _is_recent(item.pair)]
    if has_topic and len(recent) > 1 and put_back and not any(i.file_deleted for i in recent):
        return everything
    if not (has_topic and own.in_other_files):
        return []
    proven = [item for item in unrelated if _suffices_alone(item)]
    return [item.pair for item in wiped if item in proven or (proven and _is_recent(item.pair))]


def _sounds_deliberate(later: Commit) -> bool:
    subject = later.subject
    removes = wording.removal(subject) or wording.restructuring(subject)
    return bool(removes or wording.rollback(wording.opening(later)))


def _suffices_alone(item: Wiped) -> bool:
    pair = item.pair
    if not wording.topic(pair.target.subject) - wording.topic(" ".join(pair.paths)):
        # With a subject such as "Update app.py", nobody can tell what else a message is about.
        return False
    if not (item.file_put_back or (item.file_deleted and item.by_another)):
        # Without an older file, work has far more often given way to a replacement.
        return False
    sizeable = pair.lines_reversed >= _FEWEST_LINES
    if item.file_put_back and item.by_another:
        return sizeable or (item.lines_return and _is_recent(pair))
    return sizeable and _is_recent(pair)


def _is_recent(pair: Pair) -> bool:
    return pair.age <= RECENT


def _only_wipes_others(later: Commit, wiped: Sequence[Wiped]) -> bool:
    """A rebased commit can have lost its own work, and be left with only the stale files."""
    return (
        len(wiped) >= MANY_TARGETS
        and len(wording.topic(wording.headline(later))) >= wording.WORDS_OF_A_PURPOSE
        and not wording.fault(wording.opening(later))
        and all(item.by_another and not _is_meant(later, item.pair) for item in wiped)
        and any(item.file_put_back and item.lines_return for item in wiped)
    )


def _is_meant(later: Commit, pair: Pair) -> bool:
    """Whether the two subjects have more than a chance word in common."""
    one, other = (wording.topic(wording.headline(commit)) for commit in (later, pair.target))
    return len(one & other) >= min(2, len(other) / 2)


def _is_related(later: Commit, pair: Pair) -> bool:
    """Whether the later message speaks of the target's subject, or of the files that went back."""
    names = [os.path.basename(path).split(".")[0] for path in pair.paths[:_PATHS_OF_A_TOPIC]]
    target = wording.topic(" ".join([pair.target.subject, *names]))
    in_body = target & wording.topic(wording.opening(later))
    return len(in_body) > 1 or not target.isdisjoint(wording.topic(later.subject))
