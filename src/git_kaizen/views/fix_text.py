"""Fixes as a document, with what is needed to check them by hand."""

from __future__ import annotations

from git_kaizen.fixes.status import STATUSES
from git_kaizen.index.facts import Fix
from git_kaizen.queries.fixes import FixList
from git_kaizen.views import figures
from git_kaizen.views.document import (
    Document,
    Entry,
    Facts,
    Paragraph,
)
from git_kaizen.views.incident_text import incident_list
from git_kaizen.views.pair_text import pair_facts, tally

_CLUES = {
    "removed": "it wrote lines that the fix changes",
    "restored": "it removed lines that the fix puts back",
    "other_form": "it wrote another form of lines that the fix changes",
    "beside": "it wrote the lines beside those that the fix adds",
    "near": "it wrote lines close to those that the fix changes",
    "same_file": "it was one of the last to change the file",
}


def fixes_document(found: FixList, *, is_chosen: bool, full: bool) -> Document:
    untraced = Paragraph(found.untraced.sentence)
    if not found.fixes:
        commits = figures.plural(found.commits, "commit")
        return Document([Paragraph(f"No fix was traced to a cause among {commits}."), untraced])
    if not full:
        return Document([*incident_list(found.fixes, is_chosen=is_chosen), untraced])
    return Document([*map(fix_entry, found.fixes), tally(found.tally, STATUSES), untraced])


def fix_entry(fix: Fix) -> Entry:
    facts = pair_facts({"cause": fix.target, "fixed by": fix.fixed_by}, _evidence(fix), fix.paths)
    return Entry(f"{fix.status}: fixed after {figures.span(fix.age)}", [Facts(facts)])


def _evidence(fix: Fix) -> str:
    parts = ["the fix's message names it"] if "message" in fix.evidence else []
    if fix.clue:
        parts.append(_CLUES[fix.clue])
    if fix.likelihood < 1:
        parts.append(f"{fix.likelihood:.0%} likely among the suspects")
    return "; ".join(parts)
