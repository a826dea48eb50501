"""What the text of two patches tells about an undo. Few commits are in a pair."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from itertools import groupby, islice
from typing import NamedTuple

from git_kaizen.git.objects import ObjectReader
from git_kaizen.git.patches import Request, reading_patches
from git_kaizen.git.sandbox import Sandbox
from git_kaizen.history.changes import Changes
from git_kaizen.history.patch import WHITE_SPACE
from git_kaizen.history.path_names import has_code_name
from git_kaizen.undo.content import UndoContent, is_work, sort_of
from git_kaizen.undo.pairs import UndoPair
from git_kaizen.undo.patch_text import LARGEST_TEXT, PatchLine, PatchText, read_patch, shared
from git_kaizen.undo.rework import are_rework

_LARGEST_VERSION_CHANGE = 100
# Fewer equal lines than this stand twice in many files, and two long copies seldom fully agree.
_SMALLEST_COPY, _COPIED_SHARE = 4, 0.9
_VERSION = re.compile(rb"\d+(?:\.\d+){2,}(?:[-+.]?(?:[a-z]+\.?\d[\w.]*|dev|SNAPSHOT))?")
_SHORT_VERSION = re.compile(rb"\d+(?:\.\d+)*(?:[-.]?(?:dev|rc|a|b)\d*)?")
_DEBUG_OUTPUT = re.compile(
    rb"console\.(?:log|debug)\(|log(?:ger)?\.(?:debug|info)\(|dbg!\(|breakpoint\(|debugger\b"
    rb"|.*\[DEBUG"
)
_CONFLICT_MARKER = b"<<<<<<< "
# How a patch shows a submodule's version.
_SUBMODULE = b"Subprojectcommit"


class LineText(NamedTuple):
    """The defaults are for patches that were not read."""

    # The later commit only says the same in other words.
    is_rework: bool = False
    # The files still hold the lines that went.
    leaves_a_copy: bool = False
    # What went back is only version numbers, and maybe only the project's own.
    only_versions: bool = False
    only_own_version: bool = False
    # It is only comments and debugging output, or a conflict that was committed.
    only_remarks: bool = False


def read_texts(
    groups: Sequence[Sequence[UndoContent]], changes: Changes, sandbox: Sandbox
) -> dict[tuple[str, str], LineText]:
    """By the key of each pair that was worth reading. A group has one later commit."""
    worth = [[one.pair for one in g if _is_worth_reading(one, changes)] for g in groups]
    commits = [[pairs[0].undone_by, *(p.target for p in pairs)] for pairs in worth if pairs]
    if not commits:
        return {}
    requests = [Request.of_commit(c.oid, c.parents) for group in commits for c in group]
    found: dict[tuple[str, str], LineText] = {}
    ignored = changes.paths.ignored
    with (
        reading_patches(sandbox, requests) as patches,
        ObjectReader(sandbox, LARGEST_TEXT) as blobs,
    ):
        for pairs in filter(None, worth):
            texts = [read_patch(patch, ignored) for patch in islice(patches, len(pairs) + 1)]
            if len(texts) > len(pairs):
                found.update(_of_group(pairs, texts[0], texts[1:], changes, blobs))
    return found


def _is_worth_reading(content: UndoContent, changes: Changes) -> bool:
    pair = content.pair
    return (
        pair.confirmed
        and (content.mostly_undoes or content.file_put_back)
        and any(map(is_work, content.kinds))
        and not (pair.declared and pair.lines_changed > _LARGEST_VERSION_CHANGE)
        and not any(map(changes.is_unread, pair.key))
    )


def _of_group(
    pairs: Sequence[UndoPair],
    later: PatchText,
    targets: Sequence[PatchText],
    changes: Changes,
    blobs: ObjectReader,
) -> Iterator[tuple[tuple[str, str], LineText]]:
    later_id = pairs[0].undone_by.oid
    paths = {line.path for patch in (later, *targets) for lines in patch for line in lines}
    known = paths & changes.paths.kinds.keys()
    left_out = {path for path in known if not is_work(sort_of(changes, path, later_id))}
    all_declared = all(pair.declared for pair in pairs)
    reworked = [False] * len(pairs) if all_declared else are_rework(later, targets)
    for pair, target, is_rework in zip(pairs, targets, reworked, strict=True):
        removed, added = (
            [line for line in lines if line.path not in left_out]
            for lines in target.without_moves()
        )
        gone, back = shared(added, later.removed), shared(removed, later.added)
        # Where a release follows several betas, only the whole change of each shows what it was.
        versions = _versions(gone, back) or _versions(added, removed)
        yield (
            pair.key,
            LineText(
                is_rework,
                leaves_a_copy=not (back or pair.declared)
                and _remain(gone, later_id, changes, blobs),
                only_versions=bool(versions),
                only_own_version=bool(versions) and all(map(_is_own_version, versions)),
                only_remarks=_are_remarks(gone + back),
            ),
        )


def _versions(lines: list[PatchLine], others: list[PatchLine]) -> list[PatchLine]:
    """The lines, if they differ from the others in version numbers alone."""
    if len(lines) != len(others):
        return []
    return (
        lines
        if sorted(map(_without_versions, lines)) == sorted(map(_without_versions, others))
        else []
    )


def _without_versions(line: PatchLine) -> bytes:
    """A number with fewer than three parts is a version only where its line or file says so."""
    if line.text.startswith(_SUBMODULE):
        return line.path
    says_so = b"version" in (line.path.rpartition(b"/")[2] + line.text).lower()
    plain = _VERSION.sub(b"", line.text)
    return _SHORT_VERSION.sub(b"", plain) if says_so else plain


def _is_own_version(line: PatchLine) -> bool:
    return line.text.lstrip(b"\"'_<").lower().startswith(b"version")


def _are_remarks(lines: list[PatchLine]) -> bool:
    if any(line.written.startswith(_CONFLICT_MARKER) for line in lines):
        return True
    others = (line for line in lines if not (line.is_comment and has_code_name(line.path)))
    return bool(lines) and all(_DEBUG_OUTPUT.match(line.text) for line in others)


def _remain(gone: list[PatchLine], later: str, changes: Changes, blobs: ObjectReader) -> bool:
    if len({line.text for line in gone}) < _SMALLEST_COPY:
        return False
    blob_ids = {file.path: file.new_id for file in changes.files(later)}
    still_there = 0
    for path, lines in groupby(gone, lambda line: line.path):
        blob = blobs.read(blob_ids[path].decode()) if blob_ids.get(path) else None
        text = (blob and blob.data) or b""
        kept = set(text.translate(None, WHITE_SPACE).split(b"\n"))
        still_there += sum([line.text in kept for line in lines])
    return still_there >= _COPIED_SHARE * len(gone)
