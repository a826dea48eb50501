"""Reading patches into the hashes of the lines that each file lost and gained."""

from __future__ import annotations

import codecs
import re
from bisect import bisect_right
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from itertools import accumulate
from zlib import crc32

from git_kaizen.git.notebooks import source_only

_WHITE_SPACE = b" \t\r\f\v"
_COMMIT = re.compile(b"[0-9a-f]{40,64}")
_PATH = re.compile(rb"(---|\+\+\+|rename from|rename to) (.*?)\t?")
_PUNCTUATION = re.compile(rb"[^\w\x80-\xff]")


@dataclass
class FileLines:
    """A file's non-blank changed lines. The path of a side that does not exist is empty.

    `rewrapped` pairs positions in `removed` and `added` whose words were only split or joined.
    """

    old_path: bytes = b""
    new_path: bytes = b""
    removed: list[int] = field(default_factory=list)
    added: list[int] = field(default_factory=list)
    rewrapped: list[tuple[int, int]] = field(default_factory=list)


def parse_line_changes(rows: Iterable[bytes]) -> Iterator[list[FileLines]]:
    """The files of each commit in the output of `diff-tree --stdin -p -U0 --no-prefix`."""
    files: list[FileLines] | None = None
    hunks: list[bytes] = []
    for row in rows:
        if row.startswith(b"@@") or (hunks and row[:1] in (b"+", b"-", b"\\")):
            hunks.append(row)
            continue
        if files and hunks:
            _add_hunks(files[-1], hunks)
            hunks = []
        if _COMMIT.fullmatch(row):
            if files is not None:
                yield files
            files = []
        elif files is not None and row.startswith(b"diff --git "):
            files.append(FileLines())
        elif files and (named := _PATH.fullmatch(row)):
            if named[1] in (b"---", b"rename from"):
                files[-1].old_path = _unquote_path(named[2])
            else:
                files[-1].new_path = _unquote_path(named[2])
    if files and hunks:
        _add_hunks(files[-1], hunks)
    if files is not None:
        yield files


def _add_hunks(file: FileLines, rows: list[bytes]) -> None:
    text = b"\n".join(rows)
    if (file.new_path or file.old_path).endswith(b".ipynb"):
        text = source_only(text)
    for hunk in text.split(b"\n@@"):
        _add_hunk(file, hunk.split(b"\n")[1:])


def _unquote_path(spelling: bytes) -> bytes:
    """A path as a patch spells it; empty for a side that does not exist."""
    if spelling.startswith(b'"'):
        return codecs.escape_decode(spelling[1:-1])[0]
    return b"" if spelling == b"/dev/null" else spelling


def _add_hunk(file: FileLines, rows: list[bytes]) -> None:
    removed, added = _texts(rows, b"-"), _texts(rows, b"+")
    if removed and added:
        old, new = len(file.removed), len(file.added)
        file.rewrapped += [(old + i, new + j) for i, j in _rewrapped(removed, added)]
    file.removed += map(crc32, removed)
    file.added += map(crc32, added)


def _texts(rows: list[bytes], sign: bytes) -> list[bytes]:
    """As history/ hashes them: without white space or a byte order mark."""
    texts = (row[1:].translate(None, _WHITE_SPACE) for row in rows if row.startswith(sign))
    return [bare for text in texts if (bare := text.replace(codecs.BOM_UTF8, b""))]


def _rewrapped(removed: list[bytes], added: list[bytes]) -> set[tuple[int, int]]:
    """If the hunk keeps its words, each line paired with the one in which it starts."""
    if len(removed) == len(added):
        return set()
    old, new = ([_PUNCTUATION.sub(b"", text) for text in side] for side in (removed, added))
    if not any(old) or b"".join(old) != b"".join(new):
        return set()
    return {
        *enumerate(_containing(old, new)),
        *((i, j) for j, i in enumerate(_containing(new, old))),
    }


def _containing(lines: list[bytes], others: list[bytes]) -> list[int]:
    """For two ways to cut one text: the line of `others` in which each of `lines` starts."""
    ends = list(accumulate(map(len, others)))
    starts = [0, *accumulate(map(len, lines[:-1]))]
    return [min(bisect_right(ends, start), len(others) - 1) for start in starts]
