"""One name for each model, however a tool spells it."""

from __future__ import annotations

import re
from functools import lru_cache

from git_kaizen.agents.builtin import (
    CLAUDE_SIZES,
    EFFORT_WORDS,
    MODEL_FAMILIES,
    MODEL_MAKERS,
    RELEASE_WORDS,
)


def _any_of(words: str) -> str:
    return f"(?:{'|'.join(words.split())})"


_FAMILY = rf"(?:{_any_of(f'{MODEL_FAMILIES} {CLAUDE_SIZES}')}(?![a-z])|o\d)"
_MODEL = re.compile(rf"(?=.*\d){_FAMILY}[\w. -]*")
_ROUTING = (
    r"^.*/",  # openrouter/anthropic/
    rf"^(?:[a-z-]+\.)?{_any_of(MODEL_MAKERS)}[.: -]+(?={_FAMILY})",  # us.anthropic.
    r"\s*[(\[][^)\]]*[)\]]",  # (1M context), [1m]
    r"(?:-v\d+)?@.*",  # @20250929
    r"(?:(?<=\d{8})-v\d+|-v\d+(?=:\d+$)|(?<=\d-\d)-v1$)(?::\d+)?",  # -v1:0
    r":(?:free|beta|latest|thinking|online|nitro)$",
)
_DATE = re.compile(r"-(?:20\d\d-?\d\d-?\d\d|00\d)(?=-|$)")
_RELEASE = re.compile(rf"-{_any_of(RELEASE_WORDS)}(?:-\d\d-\d\d(?:\d\d)?|-\d{{4}})?(?=-|$)")
_SPLIT_VERSION = re.compile(r"(?<![\d.])(\d\d?)-(\d\d?)(?=-|$)")
# In other families these words name other models: mistral-medium, kimi-k2-thinking.
_TAKES_EFFORT = re.compile(r"gpt-|gemini-|o\d")


def is_model(name: str) -> bool:
    """Whether a name is a model's by itself: a known family with a version."""
    return bool(_MODEL.fullmatch(normal_model(name))) and not name.lower().startswith("claude code")


@lru_cache(maxsize=4096)
def normal_model(name: str) -> str:
    """`Claude Sonnet 4.5` and `anthropic/claude-sonnet-4-5-20250929` are `claude-sonnet-4.5`.

    Provider, date, context size and effort are dropped. A name without a version is kept as it is.
    """
    text = name.strip(" \t\"'`").lower()
    for pattern in _ROUTING:
        text = re.sub(pattern, "", text)
    if not re.search(r"\d", text):
        return text if re.match(_FAMILY, text) and " " not in text else name
    text = re.sub(r"[\s_-]+", "-", text)
    text = re.sub(
        rf"^((?:claude-)?{_any_of(f'claude gpt gemini {CLAUDE_SIZES}')})(?=\d)", r"\1-", text
    )
    text = _SPLIT_VERSION.sub(r"\1.\2", _RELEASE.sub("", _DATE.sub("", text)))
    words = text.split("-")
    if words[0] == "claude" or words[0] in CLAUDE_SIZES.split():
        return _claude(words)
    if _TAKES_EFFORT.match(text):
        words = [word for word in words if word not in EFFORT_WORDS.split()]
    return "-".join(words)


def _claude(words: list[str]) -> str:
    """Its size and its version come in either order."""
    kept = [word for word in words if word not in ("claude", "max", "1m", *EFFORT_WORDS.split())]
    versions = [word.removesuffix(".0") for word in kept if word[:1].isdigit()]
    return "-".join(["claude", *(word for word in kept if not word[:1].isdigit()), *versions])
