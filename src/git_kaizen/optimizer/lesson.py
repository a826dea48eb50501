"""One piece of advice from the history."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from typing import Any

from git_kaizen.optimizer.past import Change
from git_kaizen.optimizer.values import Recommendation

MOST_EXAMPLES = 5
_EXAMPLES_IN_TEXT, _SHORT_ID = 2, 10


@dataclass(frozen=True)
class Lesson:
    """`advice` is one instruction, and `finding` its counts and examples.

    Text from the history is only in `finding` (its `paths`), `quotes` (commit messages) and
    `quoted_evidence`. `summary` replaces the finding where no path may be named. A path that ends
    in a slash is a folder. `points_at` tells the later work that the advice is about.
    """

    rule: str
    advice: str
    finding: str
    evidence: dict[str, Any]
    points_at: Callable[[Change], bool]
    paths: tuple[str, ...] = ()
    summary: str = ""
    quotes: str = ""
    quoted_evidence: dict[str, Any] = field(default_factory=dict)

    def recommendation(self) -> Recommendation:
        finding = f"{self.finding} {self.quotes}".rstrip()
        evidence = self.evidence | self.quoted_evidence
        return Recommendation(self.rule, "independent", finding, self.advice, evidence)

    def without_quotes(self) -> Recommendation:
        """It cites commits by id, and holds none of their messages or paths."""
        finding = self.summary if self.paths else self.finding
        return Recommendation(self.rule, "independent", finding, self.advice, self.evidence)


def short_id(oid: str) -> str:
    return oid[:_SHORT_ID]


def examples(names: Iterable[str]) -> str:
    return "such as " + " and ".join(map(short_id, [*dict.fromkeys(names)][:_EXAMPLES_IN_TEXT]))


def with_folders(paths: Iterable[str]) -> set[str]:
    """The files, and every folder above them with a closing slash."""
    files = set(paths)
    return files | {path[: n + 1] for path in files for n, c in enumerate(path) if c == "/"}


def touching(places: Iterable[str]) -> Callable[[Change], bool]:
    wanted = frozenset(places)
    return lambda change: not wanted.isdisjoint(with_folders(change.paths))
