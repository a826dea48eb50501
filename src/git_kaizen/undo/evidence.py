"""All that is known about why a commit was taken back, and the chance that it was rejected."""

from __future__ import annotations

from math import log1p
from typing import NamedTuple

from git_kaizen.history import fitted
from git_kaizen.text import DAY
from git_kaizen.undo.content import UndoContent
from git_kaizen.undo.line_text import LineText
from git_kaizen.undo.wording import Wording


class UndoEvidence(NamedTuple):
    content: UndoContent
    text: LineText
    wording: Wording

    @property
    def is_code(self) -> bool:
        """Whether anything went back that a program runs or reads as its settings."""
        return not self.content.kinds.isdisjoint(("code", "test", "config"))

    @property
    def share_of_later(self) -> float:
        """How much of the later commit undoes this target."""
        return min(1.0, self.content.pair.lines_reversed / max(1, self.content.later_lines))


def chance_of_rejection(evidence: UndoEvidence) -> float:
    return fitted.chance("rejection", rejection_signals(evidence))


def rejection_signals(evidence: UndoEvidence) -> dict[str, float]:
    """Counts and ages are logarithms."""
    content, _, wording = evidence
    return {
        "always": 1,
        "says_revert": bool(wording.revert),
        "says_fault": bool(wording.fault),
        "says_successor": bool(wording.successor),
        "is_unrelated": wording.is_unrelated,
        "is_code": evidence.is_code,
        "size_of_later": log1p(content.later_lines),
        "share_of_later": evidence.share_of_later,
        "age": log1p(max(0, content.pair.age) / DAY),
    }
