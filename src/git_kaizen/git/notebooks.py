"""Keep only the cells' source in a Jupyter notebook's patch. Outputs are nobody's work."""

from __future__ import annotations

import re

_CHANGED_LINE = re.compile(rb"(?<=\n)([-+])( *)(.*)")
_STRING = re.compile(rb'"((?:[^"\\]|\\.)*)",?\s*')
_ONE_STRING_SOURCE = re.compile(rb'"source": *(".*)')
_ESCAPED_SPACE = re.compile(rb"\\[nrt]")
_ODD_INDENT = re.compile(rb"\n[-+] (?:  )*\S")
# A line of a cell's source is a string four levels deep. No other string stands alone there.
_SOURCE_DEPTH = 4


def source_only(hunks: bytes) -> bytes:
    """Every other line becomes blank, so that all lines keep their numbers."""
    # Jupyter indents by one space a level, Colab by two.
    indents = {_SOURCE_DEPTH} if _ODD_INDENT.search(hunks) else {_SOURCE_DEPTH, 2 * _SOURCE_DEPTH}

    def keep_source(line: re.Match[bytes]) -> bytes:
        sign, indent, text = line.groups()
        if whole := _ONE_STRING_SOURCE.match(text):
            text = whole[1]
        elif len(indent) not in indents:
            return sign
        source = _STRING.fullmatch(text)
        return sign + _ESCAPED_SPACE.sub(b"", source[1]).replace(b'\\"', b'"') if source else sign

    return _CHANGED_LINE.sub(keep_source, hunks)
