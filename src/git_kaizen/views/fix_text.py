"""Fixes as lines of text, with what is needed to check them by hand."""

from __future__ import annotations

from collections.abc import Iterator

from git_kaizen.fixes.status import STATUSES
from git_kaizen.index.facts import Fix
from git_kaizen.queries.fixes import FixList
from git_kaizen.views import figures
from git_kaizen.views.pair_text import pair_lines

_CLUES = {
    "removed": "it wrote lines that the fix changes",
    "restored": "it removed lines that the fix puts back",
    "other_form": "it wrote another form of lines that the fix changes",
    "beside": "it wrote the lines beside those that the fix adds",
    "near": "it wrote lines close to those that the fix changes",
    "same_file": "it was one of the last to change the file",
}


def fixes_text(found: FixList) -> Iterator[str]:
    if not found.fixes:
        yield f"No fix was traced to a cause among {figures.plural(found.commits, 'commit')}."
    for fix in found.fixes:
        yield from fix_lines(fix)
        yield ""
    for status, count in found.tally.items():
        yield f"{count:>6,} {status}: {STATUSES[status]}"


def fix_lines(fix: Fix) -> Iterator[str]:
    yield f"{fix.status}: fixed after {figures.span(fix.age)}"
    commits = {"cause": fix.target, "fixed by": fix.fixed_by}
    yield from pair_lines(commits, _evidence(fix), fix.paths)


def _evidence(fix: Fix) -> str:
    parts = ["the fix's message names it"] if "message" in fix.evidence else []
    if fix.clue:
        parts.append(_CLUES[fix.clue])
    if fix.likelihood < 1:
        parts.append(f"{fix.likelihood:.0%} likely among the suspects")
    return "; ".join(parts)
