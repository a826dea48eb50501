"""Steps that the spellings of several makers' models share."""

from __future__ import annotations

import re

# These say how hard a model was asked to think, unless they name another model: kimi-k2-thinking.
_EFFORT_WORDS = {"thinking", "reasoning", "minimal", "low", "medium", "high", "xhigh"}


def words_without_effort(name: str) -> list[str]:
    return [word for word in name.split("-") if word not in _EFFORT_WORDS]


def with_dash_after(name: str, start: str) -> str:
    """`gpt5` is `gpt-5`. `start` is a regular expression."""
    return re.sub(rf"^({start})(?=\d)", r"\1-", name)
