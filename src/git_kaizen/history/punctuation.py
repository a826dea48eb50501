"""Whether two passages differ only in punctuation that a formatter would change.

That is quotes of another style, strings split in pieces, semicolons, trailing commas, line
continuations, and brackets that only group. A call's brackets, for one, are code.
"""

from __future__ import annotations

import re
from collections.abc import Sequence

_STRING_BREAK = re.compile(rb'"\\?\n[frb]?"')
_IGNORED = re.compile(rb'\\(?=["\n])|\\$|;')
_TRAILING_COMMA = re.compile(rb",(?=\n*(?:[)\]}>]|$))")
_BRACKET_OR_COMMA = re.compile(rb"[(),\[\]{}]")
_KEYWORD = rb"(?:return|yield|await|assert|import|if|while|for|with|in|not|and|or|else|except|del)"
_CALLED = re.compile(rb"[\w)\]>]$")
_AFTER_KEYWORD = re.compile(_KEYWORD + rb"$")
_STARTS_VALUE = re.compile(rb"(?:^|[=:,(\[{?]|=>|" + _KEYWORD + rb")\n?$")
_ENDS_VALUE = re.compile(rb"$|[\n:,)\]}#]|=>|=(?!=)|if|else|for|in|as")

_ARROW_PARAMETER = re.compile(rb"\((\w+)\)=>")


def differ_in_format_only(old: Sequence[bytes], new: Sequence[bytes]) -> bool:
    """Lines come without white space."""
    if b"".join(old) == b"".join(new):
        return True
    before, after = _normalised(old), _normalised(new)
    return any(
        _without_grouping(before, wrapping) == _without_grouping(after, wrapping)
        for wrapping in (False, True)
    )


def _normalised(lines: Sequence[bytes]) -> bytes:
    text = _IGNORED.sub(b"", _STRING_BREAK.sub(b"", b"\n".join(lines).replace(b"'", b'"')))
    return _ARROW_PARAMETER.sub(rb"\1=>", _TRAILING_COMMA.sub(b"", text.replace(b'"""', b'"')))


def _without_grouping(text: bytes, wrapping: bool) -> bytes:
    """Without line breaks, and without brackets around a whole value.

    With `wrapping`, also without those that were opened to continue on the next line.
    """
    kept = bytearray(text)
    # The open brackets: where each is, and whether it holds a comma.
    opened: list[tuple[int, bool]] = []
    for found in _BRACKET_OR_COMMA.finditer(text):
        mark, here = found[0], found.start()
        if mark in b"([{":
            opened.append((here, False))
        elif not opened:
            if wrapping and mark == b")" and text[here - 1 : here] in (b"\n", b""):
                kept[here] = ord("\n")
        elif mark == b",":
            opened[-1] = opened[-1][0], True
        else:
            start, is_list = opened.pop()
            if mark == b")" and _only_groups(text, start, here, is_list, wrapping):
                kept[start] = kept[here] = ord("\n")
    for start, _ in opened if wrapping else ():
        if text[start : start + 2] in (b"(\n", b"(") and not _is_call(text, start):
            kept[start] = ord("\n")
    return bytes(kept).replace(b"\n", b"")


def _only_groups(text: bytes, start: int, end: int, is_list: bool, wrapping: bool) -> bool:
    before = text[max(0, start - 8) : start]
    if not text[start + 1 : end].strip() or _is_call(text, start):
        return False
    if is_list and before.rstrip().endswith((b"(", b",", b"[")):
        return False
    if wrapping and text[start + 1] == ord("\n"):
        return True
    return bool(_STARTS_VALUE.search(before) and _ENDS_VALUE.match(text, end + 1))


def _is_call(text: bytes, start: int) -> bool:
    before = text[max(0, start - 8) : start]
    if before.endswith((b"\n", b"=>")):
        return False
    return bool(_CALLED.search(before)) and not _AFTER_KEYWORD.search(before)
