"""Tell when only state, notes or version numbers went back, or the removal was planned.

Each function gives its reason in words, or nothing.
"""

from __future__ import annotations

import os
import re
from collections.abc import Iterable, Mapping

from git_kaizen.history.kinds import LEFT_OUT
from git_kaizen.history.path_names import Kind, has_code_name
from git_kaizen.undo import wording
from git_kaizen.undo.pairs import Pair
from git_kaizen.undo.patch_text import Line, Patch, shared

_NOTES = re.compile(
    rb"(?:^|/)(?:(?:change.?log|release.?notes|todos?|scratch\w*|handoff|progress|next.session)(?:[._-][^/]*)?"
    rb"|(?:[^/]*[_-])?(?:changes|history|news|notes|plan|summary|tasks)\.(?:md|rst)"
    rb"|(?:changelogs?|relnotes|plans|scratch|te?mp)/.*)$",
    re.IGNORECASE,
)
_VERSION = re.compile(rb"\d+(?:\.\d+){2,}(?:[-+.]?(?:[a-z]+\.?\d[\w.]*|dev|SNAPSHOT))?")
_SHORT_VERSION = re.compile(rb"\d+(?:\.\d+)*(?:[-.]?(?:dev|rc|a|b)\d*)?")
# Elsewhere `#` and `*` begin headings and bullets. `#ai` is how people address aider.
_REMARK = re.compile(rb"\s*(?:#(?!\w|!|\[)|#ai\b|//|/\*|\*(?:\s|/|$))", re.IGNORECASE)
_DEBUG_OUTPUT = re.compile(
    rb"console\.(?:log|debug|trace)\(|dbg!\(|dump\(|breakpoint\(|debugger\b|.*\[DEBUG|.*[\"']DEBUG:"
)


def is_note(path: bytes) -> bool:
    return _NOTES.search(path) is not None and not has_code_name(path)


def by_paths(pair: Pair, kinds: Mapping[bytes, Kind]) -> str:
    sorts = set()
    for path in map(os.fsencode, pair.paths):
        if kinds[path] not in LEFT_OUT and not is_note(path):
            return ""
        sorts.add(f"{kinds[path]} files" if kinds[path] in LEFT_OUT else "notes")
    return f"only {' and '.join(sorted(sorts))} went back" if sorts else ""


def by_what_stays(pair: Pair, changed: Iterable[bytes], kinds: Mapping[bytes, Kind]) -> str:
    """`changed` are the target's paths. Its documents can outweigh its code in lines."""
    went = {kinds[os.fsencode(path)] for path in pair.paths} - set(LEFT_OUT)
    if went == {"docs"} and not pair.declared and any(kinds[path] == "code" for path in changed):
        return "only documents went, and the target's code stays"
    return ""


def by_messages(pair: Pair) -> str:
    if words := wording.for_a_while(pair.target.subject):
        return f'the removal was planned: the target\'s subject says "{words}"'
    subject = pair.undone_by.subject
    if not pair.declared and wording.dependency_update(subject) and not wording.rollback(subject):
        return "a routine update of a dependency moved its version"
    if pair.declared:
        return ""
    if words := wording.by_product(pair.target.subject):
        return f'the target is a by-product: its subject says "{words}"'
    if wording.removal(subject) and (words := wording.litter(subject)):
        return f'only litter went: the later subject says "{words}"'
    if not wording.removal(subject) or wording.fault(subject):
        return ""
    words = wording.served_its_purpose(subject)
    return f'the removal was planned: the later subject says "{words}"' if words else ""


def by_lines(pair: Pair, target: Patch, later: Patch, kinds: Mapping[bytes, Kind]) -> str:
    """`target` holds no line that only moved."""
    gone, back = (
        [line for line in shared(own, other) if is_work(line.path, kinds)]
        for own, other in ((target.added, later.removed), (target.removed, later.added))
    )
    if not gone:
        return ""
    if sorted(map(_without_versions, gone)) == sorted(map(_without_versions, back)):
        # Going back to a dependency's last release on purpose rejects the upgrade.
        on_purpose = pair.declared or wording.rollback(pair.undone_by.subject)
        own_version = all(
            line.text.lstrip(b"\"'_<").lower().startswith(b"version") for line in gone
        )
        return "only version numbers went back" if own_version or not on_purpose else ""
    if back or pair.declared:
        return ""
    if all(_DEBUG_OUTPUT.match(line.text) for line in gone):
        return "only debugging output went"
    if all(has_code_name(line.path) and _REMARK.match(line.written) for line in gone):
        return "only comments went"
    return ""


def is_work(path: bytes, kinds: Mapping[bytes, Kind]) -> bool:
    return kinds.get(path) not in LEFT_OUT and not is_note(path)


def _without_versions(line: Line) -> bytes:
    """A number with fewer than three parts is a version only where its line or file says so."""
    says_so = b"version" in (line.path.rpartition(b"/")[2] + line.text).lower()
    plain = _VERSION.sub(b"", line.text)
    return _SHORT_VERSION.sub(b"", plain) if says_so else plain
