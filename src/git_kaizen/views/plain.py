"""Text from commits and records, made harmless for a terminal."""

from __future__ import annotations

import re

# Control characters, line separators, lone surrogates and the marks that reorder text.
_UNSAFE = re.compile("[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")


def plain(text: str) -> str:
    """One line of text that can move no cursor and set no colour."""
    return _UNSAFE.sub(lambda found: " " if found[0].isspace() else "\ufffd", text)
