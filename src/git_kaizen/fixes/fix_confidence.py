"""Whether a fix and its likeliest cause are sure enough to hold against the cause's writer.

A likelihood only compares suspects. This allows for the chance that there was no fault, or that
it is older than all of them.
"""

from __future__ import annotations

from collections.abc import Sequence
from math import log, log1p
from typing import NamedTuple

from git_kaizen.fixes import vocabulary
from git_kaizen.fixes.clues import Clues
from git_kaizen.fixes.hunks import FixHunk
from git_kaizen.fixes.message import says_fix
from git_kaizen.fixes.profile import CommitProfile
from git_kaizen.history import fitted
from git_kaizen.history.path_names import Kind
from git_kaizen.history.words import words
from git_kaizen.text import DAY

LEAST_CHANCE_OF_A_FAULT = 0.85
_MOST_PLAIN_LINES, _LEAST_PLAIN_LIKELIHOOD, _MOST_PLAIN_EDITS = 8, 0.7, 1
# In a larger commit, a line is often one that it only brought from elsewhere.
_MOST_LINES_OF_A_PLAIN_CAUSE = 150
# A commit this small edited its lines on purpose, so their earlier writers are no rivals.
_LINES_OF_A_SMALL_CAUSE = 20
# A body tells what went wrong before it lists what was changed.
_OPENING = 800


class FixEvidence(NamedTuple):
    """`kind` is that of the files that were traced, and `lines` are those that they change."""

    fix: CommitProfile
    cause: CommitProfile
    clues: Clues
    likelihood: float
    kind: Kind
    hunks: Sequence[FixHunk]
    lines: int
    # How often the first of those files changed between the two commits.
    edits_since: int

    @property
    def summary(self) -> list[str]:
        return words(self.fix.message.subject.summary.lower())

    @property
    def subject_names_a_symptom(self) -> bool:
        named = vocabulary.SYMPTOM_PHRASE.find(self.fix.title)
        return bool(named) or not vocabulary.SYMPTOM.isdisjoint(self.summary)


def is_sure(evidence: FixEvidence) -> bool:
    chance = fitted.chance("fault", fault_signals(evidence))
    is_likely = chance >= LEAST_CHANCE_OF_A_FAULT and not names_a_preference(evidence)
    return (is_likely or is_plain(evidence)) and not mends_a_fix(evidence)


def names_a_preference(evidence: FixEvidence) -> bool:
    return bool(vocabulary.PREFERENCE.find(evidence.fix.title))


def mends_a_fix(evidence: FixEvidence) -> bool:
    """An earlier fix has often only left in a part of a fault that was there before it."""
    return says_fix(evidence.cause.commit.message)


def fault_signals(evidence: FixEvidence) -> dict[str, float]:
    """The age is a logarithm."""
    fix, clues = evidence.fix, evidence.clues
    changing = sum(bool(hunk.removed) for hunk in evidence.hunks)
    new, around = clues.removed - clues.only_edited, clues.very_near / len(evidence.hunks)
    in_body = vocabulary.SYMPTOM_IN_BODY.find(fix.message.prose[:_OPENING])
    return {
        "always": 1,
        "symptom_in_subject": evidence.subject_names_a_symptom,
        "symptom_in_body": bool(in_body),
        "mending_verb": not vocabulary.MENDING_VERBS.isdisjoint(evidence.summary[:1]),
        "subject_lacks_fix": not _subject_says_fix(fix),
        "is_test": evidence.kind == "test",
        "only_adds": not changing,
        "likelihood": -log(1.02 - evidence.likelihood),
        "wrote_the_lines_new": new / changing if changing else around,
        "removed_what_is_put_back": clues.restored,
        "age": log1p(max(0, fix.commit.time - evidence.cause.commit.time) / DAY),
    }


def is_plain(evidence: FixEvidence) -> bool:
    """Whether a few lines of code were mended for a named symptom, at whatever age."""
    is_small = evidence.cause.lines_added <= _LINES_OF_A_SMALL_CAUSE
    wrote_all = round(evidence.clues.removed + evidence.clues.beside, 2) >= len(evidence.hunks)
    return (
        evidence.kind == "code"
        and evidence.lines <= _MOST_PLAIN_LINES
        and (evidence.likelihood >= _LEAST_PLAIN_LIKELIHOOD or (is_small and wrote_all))
        and evidence.edits_since <= _MOST_PLAIN_EDITS
        and evidence.subject_names_a_symptom
        and _subject_says_fix(evidence.fix)
        and evidence.cause.lines_added <= _MOST_LINES_OF_A_PLAIN_CAUSE
        and not evidence.cause.is_rewrite
    )


def _subject_says_fix(fix: CommitProfile) -> bool:
    return fix.message.subject.type == "fix" or not vocabulary.FIX.isdisjoint(words(fix.title))
