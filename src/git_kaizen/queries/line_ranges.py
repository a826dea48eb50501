"""The line numbers that `-L` options name, as `git blame` reads them."""

from __future__ import annotations

import re
from collections.abc import Sequence

from git_kaizen.errors import BadInput

_RANGE = re.compile(r"(\d{0,18})(?:,(?:([+-]?)(\d{1,18}))?)?", re.ASCII)
_FORMS = "write -L 10,20, -L 10,+5 or -L 10 (to the end); lines count from 1"


def line_numbers(ranges: Sequence[str], path: str, count: int) -> list[int]:
    """Sorted. Without ranges, all of the file's `count` lines."""
    spans = [_span(text, path, count) for text in ranges] or [range(1, count + 1)]
    return sorted({number for span in spans for number in span})


def _span(text: str, path: str, count: int) -> range:
    found = _RANGE.fullmatch(text.replace(" ", ""))
    if not found or not found[0] or 0 in (int(found[1] or 1), int(found[3] or 1)):
        raise BadInput(f"-L {text!r} is no range of lines", hint=_FORMS)
    start, size = int(found[1] or 1), int(found[3] or 0)
    end = {"+": start + size - 1, "-": start - size + 1}.get(found[2], size or max(start, count))
    first, last = max(1, min(start, end)), max(start, end)
    if first > count:
        raise BadInput(
            f"-L {text} is outside {path}, which has {count:,} line{'s' * (count != 1)}",
            hint=f"give a range within 1,{count}" if count else "leave -L out",
        )
    return range(first, min(last, count) + 1)
