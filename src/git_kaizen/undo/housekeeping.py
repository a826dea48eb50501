"""Tell when only state, notes or version numbers went back, or the removal was planned.

Each function gives its reason in words, or nothing.
"""

from __future__ import annotations

import os
import re
from collections.abc import Mapping, Sequence

from git_kaizen.history.delta import BINARY, TEXT, FileChange
from git_kaizen.history.kinds import LEFT_OUT
from git_kaizen.history.path_names import Kind, has_code_name
from git_kaizen.undo import wording
from git_kaizen.undo.pairs import Pair
from git_kaizen.undo.patch_text import Line, Patch, shared
from git_kaizen.undo.untracked import are_untracked

_NOTES = re.compile(
    rb"(?:^|/)(?:(?:change.?log|release.?notes|todos?|scratch\w*|te?mp|handoff|progress|next.session)(?:[._-][^/]*)?"
    rb"|(?:[^/]*[_-])?(?:changes|history|news|notes|plan|releases|summary|tasks)\.(?:md|rst)"
    rb"|[^/]*\.local\.json|(?:changelogs?|relnotes|plans|\.planning|scratch|te?mp)/.*)$",
    re.IGNORECASE,
)
_AGENT_NOTES = (b"AGENTS.md", b"CLAUDE.md", b"GEMINI.md")
_PROSE = (b".md", b".mdx", b".rst", b".adoc")
_VERSION = re.compile(rb"\d+(?:\.\d+){2,}(?:[-+.]?(?:[a-z]+\.?\d[\w.]*|dev|SNAPSHOT))?")
_SHORT_VERSION = re.compile(rb"\d+(?:\.\d+)*(?:[-.]?(?:dev|rc|a|b)\d*)?")
# Elsewhere `#` and `*` begin headings and bullets. `#ai` is how people address aider.
_REMARK = re.compile(rb"\s*(?:#(?!\w|!|\[)|#ai\b|//|/\*|\*(?:\s|/|$))", re.IGNORECASE)
_DEBUG_OUTPUT = re.compile(
    rb"console\.(?:log|debug|trace)\(|dbg!\(|dump\(|breakpoint\(|debugger\b|.*\[DEBUG|.*[\"']DEBUG:"
)
# How a patch shows a submodule's version.
_SUBMODULE = b"Subprojectcommit"
_CONFLICT_MARKER = re.compile(rb"<{7}|>{7}")
_STOPGAP = re.compile(
    rb"\b(?:TODO|FIXME|TEMP|(?i:temporar(?:il)?y)(?! (?:file|dir|folder|path)))\b"
    rb"|\b(?i:for now)\b"
    rb"|\b(?:it|test|describe|mark|unittest)\.(?:skip|xfail)\b|\bt\.Skip\b|#\[ignore"
)
# In a longer change, such a mark is about a part of it.
_LINES_OF_A_STOPGAP = 12


def is_note(path: bytes) -> bool:
    return _NOTES.search(path) is not None and not has_code_name(path)


def by_paths(pair: Pair, kinds: Mapping[bytes, Kind]) -> str:
    sorts = set()
    for path in map(os.fsencode, pair.paths):
        if kinds[path] not in LEFT_OUT and not is_note(path):
            return ""
        sorts.add(f"{kinds[path]} files" if kinds[path] in LEFT_OUT else "notes")
    return f"only {' and '.join(sorted(sorts))} went back" if sorts else ""


def by_files(pair: Pair, files: Sequence[FileChange], kinds: Mapping[bytes, Kind]) -> str:
    """`files` are the target's. What came along with its work can outweigh that work in lines."""
    later, paths = pair.undone_by, set(map(os.fsencode, pair.paths))
    went = [file for file in files if file.path in paths and is_work(file.path, kinds)]
    if pair.declared or not went:
        return ""
    if all(file.path.endswith(b"ignore") for file in went):
        return "only lists of ignored files went back"
    fault = wording.fault(wording.opening(later))
    if not fault and all(os.path.basename(file.path) in _AGENT_NOTES for file in went):
        return "only notes for agents went back, and the message names no fault"
    if wording.rollback(later.subject):
        return ""
    stays = any(kinds[file.path] in ("code", "config") for file in files if file.path not in paths)
    all_new = all(not file.old_id for file in went)
    if all_new and not fault and all(map(_has_no_lines, went)):
        return "only new empty or binary files went, and the message names no fault"
    if stays and all(kinds[file.path] == "docs" for file in went):
        return "only documents went, and the target's code stays"
    # Files that the target's subject does not speak of were committed in passing.
    named = wording.topic(" ".join(pair.paths)) & wording.topic(pair.target.subject)
    if stays and all_new and not (wording.removal(later.subject) and (named or fault)):
        return "only files that the target added went, and its other changes stay"
    if all_new and not fault and all(file.path.endswith(_PROSE) for file in went):
        return "only new documents went, and the message names no fault"
    return ""


def by_ignoring(pair: Pair, later_files: Sequence[FileChange], kinds: Mapping[bytes, Kind]) -> str:
    went = [path for path in map(os.fsencode, pair.paths) if is_work(path, kinds)]
    if pair.declared or not are_untracked(went, later_files):
        return ""
    return "the later commit deletes the files and adds them to .gitignore"


def _has_no_lines(file: FileChange) -> bool:
    """Of a new file. One that was not read has no hunks either, and a pure rename no id."""
    return bool(file.new_id) and file.state in (TEXT, BINARY) and not file.hunks


def by_messages(pair: Pair) -> str:
    if words := wording.for_a_while(pair.target.subject):
        return f'the removal was planned: the target\'s subject says "{words}"'
    subject = pair.undone_by.subject
    if not pair.declared and wording.dependency_update(subject) and not wording.rollback(subject):
        return "a routine update of a dependency moved its version"
    if pair.declared:
        return ""
    unwanted = wording.rollback(subject) and not wording.by_product(subject)
    if (words := wording.by_product(pair.target.subject)) and not unwanted:
        return f'the target is a by-product: its subject says "{words}"'
    if (words := wording.tool_run(subject)) and not (unwanted or wording.removal(subject)):
        return f'a routine run of a tool changed it: the later subject says "{words}"'
    if words := wording.stopgap_lifted(subject):
        return f'the removal was planned: the later subject says "{words}"'
    words = wording.announcement(f"{pair.target.subject} {subject}")
    if words and not wording.fault(subject):
        return f'it was only for a while: a subject says "{words}"'
    if words := wording.untracking(subject):
        return f'the files only left git: the later subject says "{words}"'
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
    # Where a release follows several betas, only the whole change of each shows what it was.
    made = [[line for line in lines if is_work(line.path, kinds)] for lines in target]
    for one, other in ((gone, back), made):
        if one and sorted(map(_without_versions, one)) == sorted(map(_without_versions, other)):
            return "" if _rejects_an_upgrade(pair, one) else "only version numbers went back"
    if pair.declared:
        return ""
    if not gone:
        return "only comments came back" if back and _are_comments(back) else ""
    if any(_CONFLICT_MARKER.match(line.written) for line in gone):
        return "the markers of a merge conflict went"
    if not back and (reason := _by_removed_lines(pair, gone)):
        return reason
    words = _stopgap_mark(gone, target.removed)
    return f'the removal was planned: the target added "{words}"' if words else ""


def _rejects_an_upgrade(pair: Pair, lines: Sequence[Line]) -> bool:
    """Whether it goes back to a dependency's last release on purpose."""
    own_version = all(line.text.lstrip(b"\"'_<").lower().startswith(b"version") for line in lines)
    return not own_version and bool(pair.declared or wording.rollback(pair.undone_by.subject))


def _by_removed_lines(pair: Pair, gone: Sequence[Line]) -> str:
    if all(_DEBUG_OUTPUT.match(line.text) for line in gone):
        return "only debugging output went"
    if all(line.text.startswith(_SUBMODULE) for line in gone):
        return "only a pointer to a submodule went"
    if _are_comments(gone):
        return "only comments went"
    words = wording.duplicate(pair.undone_by.subject)
    return f'a second copy went: the later subject says "{words}"' if words else ""


def _are_comments(lines: Sequence[Line]) -> bool:
    return all(has_code_name(line.path) and _REMARK.match(line.written) for line in lines)


def _stopgap_mark(gone: Sequence[Line], before: Sequence[Line]) -> str:
    if len(gone) > _LINES_OF_A_STOPGAP or any(_STOPGAP.search(line.written) for line in before):
        return ""
    marks = (_STOPGAP.search(line.written) for line in gone)
    return next((mark[0].decode() for mark in marks if mark), "")


def is_work(path: bytes, kinds: Mapping[bytes, Kind]) -> bool:
    return kinds.get(path) not in LEFT_OUT and not is_note(path)


def _without_versions(line: Line) -> bytes:
    """A number with fewer than three parts is a version only where its line or file says so."""
    if line.text.startswith(_SUBMODULE):
        return line.path
    says_so = b"version" in (line.path.rpartition(b"/")[2] + line.text).lower()
    plain = _VERSION.sub(b"", line.text)
    return _SHORT_VERSION.sub(b"", plain) if says_so else plain
