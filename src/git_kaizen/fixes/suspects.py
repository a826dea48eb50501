"""How likely each suspect is to have brought the fault that a fix mends.

The weights are those of a conditional logit model, fitted to fixes whose committers named the
cause. `docs/fixes.md` says on which repositories, and how well it does.
"""

from __future__ import annotations

from collections.abc import Mapping
from functools import cached_property
from math import exp, log1p
from operator import mul
from typing import NamedTuple

from git_kaizen.fixes import vocabulary
from git_kaizen.fixes.clues import Clues
from git_kaizen.fixes.message import says_fix, topic
from git_kaizen.fixes.origins import Patch
from git_kaizen.git.commits import Commit
from git_kaizen.text import DAY

_RECENT_DAYS = 60
# A writer who cannot be known, as beyond a shallow clone's edge, competes as an ordinary old one.
_UNKNOWN_DAYS, _UNKNOWN_LINES = 365, 100


class Profile:
    """What is compared between a fix and a suspect."""

    def __init__(self, commit: Commit, patch: Patch) -> None:
        self.message = commit.message
        self.subject = subject = commit.subject.lower()
        self.time, self.lines_added = commit.time, patch.added_from[-1]
        self.paths = {file.path for file in patch.files}
        self.is_cosmetic = bool(vocabulary.COSMETIC.search(subject))
        self.is_rewrite = bool(vocabulary.REWRITING.search(subject))
        self.only_tidies = self.is_cosmetic or bool(vocabulary.RESTRUCTURING.search(subject))
        self.subject_topic, self.topic = topic(subject), topic(commit.message)

    @cached_property
    def is_fix(self) -> bool:
        return says_fix(self.message)

    @cached_property
    def says_regression(self) -> bool:
        return bool(vocabulary.REGRESSION.search(self.message.lower()))

    @cached_property
    def says_follow_up(self) -> bool:
        return bool(vocabulary.FOLLOW_UP.search(self.message.lower()))


class Signs(NamedTuple):
    """What speaks for and against one suspect. Counts and ages are logarithms."""

    wrote_removed_lines: float
    share_of_removed_lines: float
    wrote_them_in_a_rewrite: float
    wrote_another_form: float
    share_in_another_form: float
    wrote_beside_addition: float
    removed_restored_lines: float
    share_of_restored_lines: float
    hunks_near: float
    very_near: float
    size: float
    age: float
    age_squared: float
    age_if_regression: float
    recent_if_follow_up: float
    mentioned: float
    share_of_files: float
    subject_echoed_by_fix: float
    echoes_subject_of_fix: float


WEIGHTS = Signs(
    wrote_removed_lines=1.5,
    share_of_removed_lines=0.99,
    wrote_them_in_a_rewrite=-1.14,
    wrote_another_form=0.71,
    share_in_another_form=1.27,
    wrote_beside_addition=1.25,
    removed_restored_lines=0.77,
    share_of_restored_lines=2.62,
    hunks_near=0.86,
    very_near=0.86,
    size=0.18,
    age=-0.03,
    age_squared=-0.04,
    age_if_regression=-0.16,
    recent_if_follow_up=2.94,
    share_of_files=1.05,
    subject_echoed_by_fix=2.5,
    echoes_subject_of_fix=2.24,
    # Chosen, not fitted: the labels are made by hiding the ids in messages.
    mentioned=2.0,
)


def signs(
    clues: Clues, hunks: int, fix: Profile, suspect: Profile | None, mentioned: bool
) -> Signs:
    """`suspect` is None for the lines whose writer cannot be known."""
    days = max(0, fix.time - suspect.time) / DAY if suspect else _UNKNOWN_DAYS
    age = log1p(days)
    return Signs(
        clues.removed > 0,
        clues.removed / hunks,
        clues.removed > 0 and suspect is not None and suspect.is_rewrite,
        clues.other_form > 0,
        clues.other_form / hunks,
        clues.beside / hunks,
        clues.restored > 0,
        clues.restored,
        log1p(clues.near),
        clues.very_near,
        log1p(suspect.lines_added if suspect else _UNKNOWN_LINES),
        age,
        age * age,
        age if fix.says_regression else 0,
        exp(-days / _RECENT_DAYS) if fix.says_follow_up else 0,
        mentioned,
        *_likeness(fix, suspect),
    )


def likelihoods(suspects: Mapping[int, Signs]) -> dict[int, float]:
    """Each suspect's chance of being the cause, given that one of them is."""
    odds = {n: exp(sum(map(mul, WEIGHTS, found))) for n, found in suspects.items()}
    total = sum(odds.values())
    return {n: value / total for n, value in odds.items()}


def _likeness(fix: Profile, suspect: Profile | None) -> tuple[float, float, float]:
    if suspect is None:
        return 0, 0, 0
    return (
        len(fix.paths & suspect.paths) / len(fix.paths),
        len(suspect.subject_topic & fix.topic) / (len(suspect.subject_topic) + 1),
        len(fix.subject_topic & suspect.topic) / (len(fix.subject_topic) + 1),
    )
