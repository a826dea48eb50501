"""How likely each suspect is to have brought the fault that a fix mends.

It is a conditional logit model, fitted to fixes whose committers named the cause.
"""

from __future__ import annotations

from collections.abc import Mapping
from math import exp, log1p

from git_kaizen.fixes.clues import Clues
from git_kaizen.fixes.profile import CommitProfile
from git_kaizen.history import fitted
from git_kaizen.text import DAY

Signals = dict[str, float]

_RECENT_DAYS = 60
# Lines whose writer is not looked at compete as those of one ordinary old commit.
_OLDER_DAYS, _OLDER_LINES = 365, 100
# Chosen, not fitted: the labels are made by hiding the ids in messages.
_WEIGHT_OF_A_MENTION = 2.0


def suspect_signals(
    clues: Clues, hunks: int, fix: CommitProfile, suspect: CommitProfile | None
) -> Signals:
    """`suspect` is None for the older lines. Counts and ages are logarithms."""
    days = max(0, fix.commit.time - suspect.commit.time) / DAY if suspect else _OLDER_DAYS
    age = log1p(days)
    return {
        "wrote_removed_lines": clues.removed > 0,
        "share_of_removed_lines": clues.removed / hunks,
        "wrote_another_form": clues.other_form > 0,
        "share_in_another_form": clues.other_form / hunks,
        "wrote_beside_addition": clues.beside / hunks,
        "removed_restored_lines": clues.restored > 0,
        "share_of_restored_lines": clues.restored,
        "hunks_near": log1p(clues.near),
        "very_near": clues.very_near > 0,
        "size": log1p(suspect.lines_added if suspect else _OLDER_LINES),
        "age_squared": age * age,
        "age_if_regression": age if fix.says_regression else 0,
        "recent_if_follow_up": exp(-days / _RECENT_DAYS) if fix.says_follow_up else 0,
        "share_of_files": len(fix.files.keys() & suspect.files) / len(fix.files) if suspect else 0,
        "subject_echoed_by_fix": _echo(suspect, fix) if suspect else 0,
        "echoes_subject_of_fix": _echo(fix, suspect) if suspect else 0,
    }


def likelihoods(suspects: Mapping[int, Signals], mentioned: set[int]) -> dict[int, float]:
    """Each suspect's chance of being the cause, given that one of them is."""
    odds = {
        n: exp(fitted.score("cause", signals) + _WEIGHT_OF_A_MENTION * (n in mentioned))
        for n, signals in suspects.items()
    }
    total = sum(odds.values())
    return {n: value / total for n, value in odds.items()}


def _echo(one: CommitProfile, other: CommitProfile) -> float:
    """How much of one's subject the other's message repeats."""
    return len(one.subject_topic & other.topic) / (len(one.subject_topic) + 1)
