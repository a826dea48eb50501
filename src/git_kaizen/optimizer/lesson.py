"""One piece of advice from the history."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

from git_kaizen.optimizer.values import Recommendation

_UNQUOTED_ADVICE = "Test and review changes to some files more than usual."
_SHORT_ID = 10


@dataclass(frozen=True)
class Lesson:
    """`advice` is one instruction, `finding` its counts, and `example` what went wrong once.

    Text from the history is only in `advice` (its `paths`), `example` and `quoted_evidence`.
    """

    rule: str
    advice: str
    finding: str
    example: str
    evidence: dict[str, Any]
    paths: tuple[str, ...]
    quoted_evidence: dict[str, Any]

    def recommendation(self) -> Recommendation:
        finding, evidence = f"{self.finding} {self.example}", self.evidence | self.quoted_evidence
        return Recommendation(self.rule, "independent", finding, self.advice, evidence)

    def without_quotes(self) -> Recommendation:
        """Its evidence cites commits by id. It holds none of their messages or paths."""
        return Recommendation(
            self.rule, "independent", self.finding, _UNQUOTED_ADVICE, self.evidence
        )


def short_id(oid: str) -> str:
    return oid[:_SHORT_ID]
