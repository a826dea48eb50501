"""Text that others wrote, made fit to stand in a prompt as data."""

from __future__ import annotations

_LONGEST = 120
# A backtick would end the code span, and `<` could close a tag that the agent puts around it.
_MARKUP = str.maketrans("`<", "'\u2039")


def quoted(text: str) -> str:
    """A short code span on one line, which the text cannot leave."""
    cut = text if len(text) <= _LONGEST else text[: _LONGEST - 3] + "..."
    visible = "".join(c if c.isprintable() else " " if c.isspace() else "\ufffd" for c in cut)
    return f"`{visible.translate(_MARKUP) or ' '}`"
