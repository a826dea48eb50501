"""Reading git's patch of one commit into a Delta."""

from __future__ import annotations

import codecs
import re
from collections.abc import Iterable, Iterator
from itertools import chain, filterfalse
from zlib import crc32

from git_kaizen.git.notebooks import source_only
from git_kaizen.history.carry import Carry, Span
from git_kaizen.history.delta import BINARY, IN_LFS, TEXT, Delta, FileChange, pack, stand_in
from git_kaizen.history.path_names import in_vendor_folder

WHITE_SPACE = b" \t\r\f\v"
_HUNK = re.compile(rb"\n@@ -(\d+),?(\d*) \+\d+,?(\d*)")
_REMOVED = re.compile(rb"\n-(.*)")
_ADDED = re.compile(rb"\n\+(.*)")
# `#include` and `*pointer` are code, so these two marks start a comment only before a space.
_COMMENT = rb"[ \t]*(//|/\*|\*(?![^\s/])|#(?![^\s#])|-- |<!--)?"
_COMMENTS = re.compile(rb"\n-" + _COMMENT), re.compile(rb"\n\+" + _COMMENT)
_ONE_COMMENT = re.compile(_COMMENT)
# An edit of a pointer leaves its first line, and maybe its last.
_LFS_POINTER = re.compile(
    rb"(?:version https://git-lfs\S+\s+)?oid sha256:[0-9a-f]{64}(?:\s+size \d+)?\s*"
)
_MOST_LINES_SEARCHED = 2000
# Bytes, on average in one file's change.
_MINIFIED_LINE = 500
_EDITED = re.compile(rb"([^\n]*)\nindex (\w+)\.\.(\w+) \d+\n--- ")
_HEADER = re.compile(
    rb"\n(old mode|new mode|new file|deleted file|rename from|rename to|index|Binary) (.*)"
)


class Draft:
    """A file's change while its commit is being read."""

    def __init__(self, old_path: bytes, new_path: bytes, old_id: bytes, new_id: bytes) -> None:
        self.sides = old_path, new_path, old_id, new_id
        self.path = new_path or old_path
        self.state = TEXT
        self.hunks: list[int] = []
        # Where its lines are among all that the commit removes and adds.
        self.removed = self.added = range(0)
        self.lost: list[int] = []
        self.gained: list[int] = []

    def unread(self, state: int) -> Draft:
        """Let the blobs' ids stand for their content."""
        self.state = state
        for blob, side in zip(self.sides[2:], (self.lost, self.gained), strict=True):
            if blob:
                side.append(stand_in(blob))
        return self

    def finished(self) -> FileChange:
        packed = pack(self.hunks), pack(self.lost), pack(self.gained)
        counts = len(self.removed), len(self.added)
        return FileChange(*self.sides, self.state, *packed, self.path, *counts)


def parse_patch(patch: bytes, unread: Iterable[Draft] = ()) -> Delta:
    """`unread` are further files of the commit, which the patch leaves out."""
    drafts: list[Draft] = []
    sections = []
    for draft, body in _sections(patch):
        if body:
            sections.append((in_vendor_folder(draft.path), draft, body))
        else:
            drafts.append(draft)
    # Vendored files come last, and are not searched for moves: they are huge and nobody's work.
    sections.sort(key=lambda entry: entry[0])
    removed: list[bytes] = []
    added: list[bytes] = []
    spans = [_read_hunks(draft, body, removed, added) for _, draft, body in sections]
    own = spans[: sum([not vendored for vendored, _, _ in sections])]
    old, new = own[-1][-1] if own else (range(0), range(0))
    carry = Carry(removed[: old.stop], added[: new.stop], own)
    drafts = [*(draft for _, draft, _ in sections), *drafts, *unread]

    went, came = list(map(crc32, removed)), list(map(crc32, added))
    packed = pack(went), pack(came)
    for hashes, positions in ((went, carry.rewrapped_from), (came, carry.rewrapped_to)):
        for position in positions:
            hashes[position] = 0
    for draft in drafts:
        draft.lost += filter(None, went[draft.removed.start : draft.removed.stop])
        draft.gained += filter(None, came[draft.added.start : draft.added.stop])
    _cancel_moves(drafts)
    if carry.rewrapped_from and not any(draft.lost or draft.gained for draft in drafts):
        _keep_punctuation(drafts, removed, added)
    files = [draft.finished() for draft in drafts]
    carried = pack([old for old, _ in carry.pairs]), pack([new for _, new in carry.pairs])
    rewrapped = len(carry.rewrapped_from) + len(carry.rewrapped_to)
    flags = [_not_code(draft, body, vendored) for vendored, draft, body in sections]
    not_code = b"".join([old for old, _ in flags]), b"".join([new for _, new in flags])
    return Delta(files, *packed, *carried, rewrapped, *not_code)


def _not_code(draft: Draft, body: bytes, vendored: bool) -> tuple[bytes, bytes]:
    """A flag for each removed and each added line: whether it is a comment, or minified."""
    removed, added = len(draft.removed), len(draft.added)
    if len(body) > _MINIFIED_LINE * (removed + added):
        return b"\1" * removed, b"\1" * added
    if vendored or removed + added > _MOST_LINES_SEARCHED:
        return bytes(removed), bytes(added)
    old = bytes(map(bool, _COMMENTS[0].findall(body))) if removed else b""
    return old, bytes(map(bool, _COMMENTS[1].findall(body))) if added else b""


def is_comment(line: bytes) -> bool:
    found = _ONE_COMMENT.match(line)
    return bool(found and found[1])


def changed_lines(patch: bytes) -> Iterator[tuple[bytes, bool, bytes]]:
    """Each line as it is written, after its file's path and whether it was added."""
    for draft, body in _sections(patch):
        for gained, lines in ((False, _REMOVED), (True, _ADDED)):
            for line in lines.findall(body):
                yield draft.path, gained, line


def _sections(patch: bytes) -> Iterator[tuple[Draft, bytes]]:
    """Each file with its hunks, which may be none."""
    for section in patch.split(b"\ndiff --git ")[1:]:
        if (start := section.find(b"\n@@ -")) < 0:
            yield _read_header(section, False), b""
        else:
            draft, hunks = _read_header(section[:start], True), section[start:]
            if pointers := b"oid sha256:" in hunks and _count_lfs_pointers(hunks):
                yield _in_lfs(draft, pointers), b""
            else:
                yield draft, source_only(hunks) if draft.path.endswith(b".ipynb") else hunks


def _count_lfs_pointers(hunks: bytes) -> int:
    """How many of a file's two versions are pointers. A text that quotes one has further lines."""
    sides = (lines.findall(hunks) for lines in (_REMOVED, _ADDED))
    return sum(bool(_LFS_POINTER.fullmatch(b"\n".join(side))) for side in sides)


def _in_lfs(draft: Draft, pointers: int) -> Draft:
    """A pointer stands for content, like a binary file. Moving into LFS changes nothing."""
    draft.state = IN_LFS
    versions = [blob for blob in draft.sides[2:] if blob]
    return draft.unread(IN_LFS) if pointers == len(versions) else draft


def _read_hunks(draft: Draft, body: bytes, removed: list[bytes], added: list[bytes]) -> list[Span]:
    """Add a file's lines to the commit's, and tell where each hunk's are."""
    spans = []
    old, new = len(removed), len(added)
    for line, old_count, new_count in _HUNK.findall(body):
        taken, given = int(old_count or 1), int(new_count or 1)
        draft.hunks += int(line) - (taken > 0), taken, given
        spans.append((range(old, old := old + taken), range(new, new := new + given)))
    draft.removed, draft.added = range(len(removed), old), range(len(added), new)
    body = body.translate(None, WHITE_SPACE)
    if not body.isascii():
        body = body.replace(codecs.BOM_UTF8, b"")
    if draft.removed:
        removed += _REMOVED.findall(body)
    if draft.added:
        added += _ADDED.findall(body)
    return spans


def _read_header(header: bytes, has_lines: bool) -> Draft:
    if edited := _EDITED.match(header):
        path = _unquote(edited[1][: len(edited[1]) // 2])
        return Draft(path, path, short_id(edited[2]), short_id(edited[3]))
    fields = dict(_HEADER.findall(header))
    names = header.partition(b"\n")[0]
    path = names[: len(names) // 2]
    old_id, _, new_id = fields.get(b"index", b"").partition(b" ")[0].partition(b"..")
    draft = Draft(
        b"" if b"new file" in fields else _unquote(fields.get(b"rename from", path)),
        b"" if b"deleted file" in fields else _unquote(fields.get(b"rename to", path)),
        short_id(old_id),
        short_id(new_id),
    )
    if b"old mode" in fields:
        draft.lost.append(stand_in(fields[b"old mode"]))
        draft.gained.append(stand_in(fields[b"new mode"]))
    if b"Binary" in fields:
        return draft.unread(BINARY)
    return draft if has_lines else draft.unread(TEXT)


def short_id(oid: bytes) -> bytes:
    return oid[:16] if oid.strip(b"0") else b""


def _unquote(path: bytes) -> bytes:
    if not path.startswith(b'"'):
        return path
    return path[1:-1].decode("unicode_escape").encode("latin-1")


def _keep_punctuation(drafts: list[Draft], removed: list[bytes], added: list[bytes]) -> None:
    """A commit that only rewraps, but changes brackets or commas in doing so, has a change.

    It is spelt in stand-ins, so that only its exact opposite can undo it or be undone by it.
    """
    for draft in drafts:
        before = b"".join([removed[n] for n in draft.removed])
        after = b"".join([added[n] for n in draft.added])
        if len(before) != len(after):
            draft.lost.append(stand_in(before))
            draft.gained.append(stand_in(after))


def _cancel_moves(drafts: list[Draft]) -> None:
    """Strike lines that both went and came: first within each file, then between files."""
    sides = [draft.lost for draft in drafts], [draft.gained for draft in drafts]
    fewer, more = sorted(sides, key=lambda side: sum(map(len, side)))
    both = set(chain(*fewer)).intersection(chain(*more)) if any(fewer) else set()
    balances: dict[int, list[tuple[int, Draft]]] = {}
    for draft in drafts if both else ():
        balance: dict[int, int] = {}
        for sign, lines in ((-1, draft.lost), (1, draft.gained)):
            if shared := list(filter(both.__contains__, lines)):
                lines[:] = filterfalse(both.__contains__, lines)
                for line in shared:
                    balance[line] = balance.get(line, 0) + sign
        for line, count in balance.items():
            if count:
                balances.setdefault(line, []).append((count, draft))
    for line, files in balances.items():
        surplus = sum([count for count, _ in files])
        for count, draft in files:
            if count * surplus > 0:
                kept = min(count, surplus, key=abs)
                (draft.gained if kept > 0 else draft.lost).extend([line] * abs(kept))
                surplus -= kept
