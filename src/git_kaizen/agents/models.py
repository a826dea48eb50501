"""One name for each model, however a tool spells it."""

from __future__ import annotations

import re
from collections.abc import Iterable
from functools import lru_cache

from git_kaizen.agents.known import AGENTS


def _any_of(words: Iterable[str]) -> str:
    return f"(?:{'|'.join(words)})"


def _starting_with(words: Iterable[str]) -> str:
    return f"{_any_of(words)}(?![a-z])"


# Those that many tools run, and that are spelt by the common rules alone.
OPEN_FAMILIES = (
    "gemma",
    "llama",
    "qwen",
    "deepseek",
    "kimi",
    "glm",
    "minimax",
    "mistral",
    "codestral",
    "devstral",
)
_MODELS = [agent.models for agent in AGENTS.values() if agent.models]
MAKERS = {"meta", *(models.maker for models in _MODELS if models.maker)}
SIZES = {size for models in _MODELS for size in models.sizes}

_SPELLINGS = {_starting_with([models.family, *models.sizes]): models.spell for models in _MODELS}
_FAMILY = _any_of([*_SPELLINGS, _starting_with(OPEN_FAMILIES)])
_MODEL = re.compile(rf"(?=.*\d){_FAMILY}[\w. -]*")
_ROUTING = (
    r"^.*/",  # openrouter/anthropic/
    rf"^(?:[a-z-]+\.)?{_any_of(sorted(MAKERS))}[.: -]+(?={_FAMILY})",  # us.anthropic.
    r"\s*[(\[][^)\]]*[)\]]",  # (1M context), [1m]
    r"(?:-v\d+)?@.*",  # @20250929
    r"(?:(?<=\d{8})-v\d+|-v\d+(?=:\d+$)|(?<=\d-\d)-v1$)(?::\d+)?",  # -v1:0
    r":(?:free|beta|latest|thinking|online|nitro)$",
)
_DATE = re.compile(r"-(?:20\d\d-?\d\d-?\d\d|00\d)(?=-|$)")
_RELEASE = re.compile(r"-(?:latest|preview|exp|experimental)(?:-\d\d-\d\d(?:\d\d)?|-\d{4})?(?=-|$)")
_SPLIT_VERSION = re.compile(r"(?<![\d.])(\d\d?)-(\d\d?)(?=-|$)")
# `Claude Code 2.1` is a tool's release.
_TOOLS = tuple(
    alias.replace("-", " ")
    for agent in AGENTS.values()
    for alias in agent.signs.aliases
    if re.match(_FAMILY, alias)
)


def is_model(name: str) -> bool:
    """Whether a name is a model's by itself: a known family with a version."""
    return bool(_MODEL.fullmatch(normal_model(name))) and not name.lower().startswith(_TOOLS)


def short_model(name: str) -> str:
    """Without its family, where the name of its size tells that."""
    rest = name.partition("-")[2]
    return rest if is_model(name) and rest.partition("-")[0] in SIZES else name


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
    text = _SPLIT_VERSION.sub(r"\1.\2", _RELEASE.sub("", _DATE.sub("", text)))
    return next((spell(text) for start, spell in _SPELLINGS.items() if re.match(start, text)), text)
