"""Whether a pair is sure enough to be held against the writer of its cause.

A likelihood only compares suspects. These rules allow for the chance that there was no fault, or
that it is older than all of them. The weights are those of a logistic model, fitted to
model-labelled pairs. `docs/fixes.md` says how well it does.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from math import exp, log, log1p
from operator import mul
from typing import NamedTuple

from git_kaizen.fixes import vocabulary
from git_kaizen.fixes.clues import Clues, Hunk
from git_kaizen.fixes.involvement import Involvement
from git_kaizen.fixes.message import says_one_fault
from git_kaizen.fixes.suspects import Profile
from git_kaizen.fixes.wording import Wording, read_wording
from git_kaizen.history.delta import FileChange, count_packed
from git_kaizen.history.message import parse_message
from git_kaizen.history.path_names import Kind
from git_kaizen.text import DAY

_LEAST_LIKELIHOOD, _LEAST_CHANCE = 0.5, 0.66
_MOST_PLAIN_LINES, _MOST_PLAIN_HUNKS, _LEAST_PLAIN_SHARE = 8, 2, 0.75
_SMALL_SUSPECT_LINES, _LEAST_LIKELIHOOD_IF_LARGE = 100, 0.95
# Up to these, size and age do not speak against a pair.
_SMALL_LINES, _FEW_FILES, _FEW_DAYS, _FEW_EDITS = 20, 3, 3, 3
_FULLY_INVOLVED = Involvement(wrote=1, wrote_new=1, edits_since=0, copied=False)


class Pair(NamedTuple):
    """A fix and its likeliest suspect."""

    fix: Profile
    suspect: Profile
    clues: Clues
    likelihood: float
    # Of the files that were traced.
    kind: Kind
    hunks: Sequence[Hunk]
    files: Sequence[FileChange]

    @property
    def lines(self) -> int:
        """Those that the traced files really lose and gain."""
        return sum(count_packed(file.lost) + count_packed(file.gained) for file in self.files)


class Grounds(NamedTuple):
    """What speaks for and against a pair. Counts and ages are logarithms."""

    always: float
    symptom_in_subject: float
    symptom_in_body: float
    mending_verb: float
    gives_reason: float
    subject_lacks_fix: float
    wish: float
    says_little: float
    has_number: float
    lines: float
    files: float
    only_tests: float
    likelihood: float
    wrote_changed_lines: float
    wrote_new_or_removed: float
    age: float
    age_if_fix: float
    edits_since: float


WEIGHTS = Grounds(
    always=-1.84,
    symptom_in_subject=0.27,
    symptom_in_body=0.4,
    mending_verb=0.71,
    gives_reason=0.69,
    subject_lacks_fix=-0.4,
    wish=-0.52,
    says_little=-0.81,
    has_number=0.35,
    lines=-0.18,
    files=-0.21,
    only_tests=-0.93,
    likelihood=0.19,
    wrote_changed_lines=1.03,
    wrote_new_or_removed=0.56,
    age=-0.23,
    age_if_fix=-0.32,
    edits_since=-0.28,
)


def is_sure(pair: Pair, find_involvement: Callable[[], Involvement]) -> bool:
    if pair.likelihood < _LEAST_LIKELIHOOD or _is_ruled_out(pair):
        return False
    wording = read_wording(pair.fix.message)
    # Most pairs fall short whatever the suspect's involvement, which takes time to find.
    return _suffices(pair, wording, _FULLY_INVOLVED) and _suffices(
        pair, wording, find_involvement()
    )


def _suffices(pair: Pair, wording: Wording, involvement: Involvement) -> bool:
    if involvement.copied:
        return False
    if _is_plain(pair, wording, involvement):
        return True
    score = sum(map(mul, WEIGHTS, _grounds(pair, wording, involvement)))
    return 1 / (1 + exp(-score)) >= _LEAST_CHANCE


def _grounds(pair: Pair, wording: Wording, involvement: Involvement) -> Grounds:
    days = max(0, pair.fix.time - pair.suspect.time) / DAY
    return Grounds(
        always=1,
        **wording._asdict(),
        lines=_beyond(pair.lines, _SMALL_LINES),
        files=_beyond(len(pair.fix.paths), _FEW_FILES),
        only_tests=pair.kind == "test",
        likelihood=-log(1.02 - pair.likelihood),
        wrote_changed_lines=_share_of_lines(pair, involvement),
        wrote_new_or_removed=max(involvement.wrote_new, pair.clues.restored),
        age=_beyond(days, _FEW_DAYS),
        age_if_fix=log1p(days) if pair.suspect.is_fix else 0,
        edits_since=log1p(involvement.edits_since),
    )


def _share_of_lines(pair: Pair, involvement: Involvement) -> float:
    """The suspect's share of the lines that the fix changes, or else of those around it."""
    changing = sum(bool(hunk.removed) for hunk in pair.hunks)
    return pair.clues.removed / changing if changing else involvement.wrote


def _beyond(count: float, free: int) -> float:
    return max(0, log1p(count) - log1p(free))


def _is_ruled_out(pair: Pair) -> bool:
    fix, suspect = pair.fix, pair.suspect
    if not says_one_fault(fix.message):
        return True
    if pair.kind != "test" and vocabulary.ABOUT_TESTS.search(fix.subject):
        return True  # Its changes to the code only serve the tests.
    if parse_message(suspect.message).is_revert or vocabulary.COPYING.search(suspect.subject):
        return True
    return suspect.is_rewrite and not (fix.says_regression or fix.says_follow_up)


def _is_plain(pair: Pair, wording: Wording, involvement: Involvement) -> bool:
    """Whether a few lines of one commit's code were mended, and nothing speaks against it."""
    if pair.kind != "code" or pair.lines > _MOST_PLAIN_LINES or len(pair.hunks) > _MOST_PLAIN_HUNKS:
        return False
    # An earlier fix often only left the fault in, a large commit is full of choices that others
    # would make differently, and in a busy file the fault often lies in what changed since.
    is_large = pair.suspect.lines_added > _SMALL_SUSPECT_LINES
    needs_symptom = pair.suspect.is_fix or is_large or involvement.edits_since > _FEW_EDITS
    if wording.wish or (needs_symptom and not wording.symptom_in_subject):
        return False
    if is_large and pair.likelihood < _LEAST_LIKELIHOOD_IF_LARGE:
        return False
    if pair.clues.beside >= len(pair.hunks):
        return True  # The fix only adds lines, among the suspect's.
    return max(pair.clues.restored, _share_of_lines(pair, involvement)) >= _LEAST_PLAIN_SHARE
