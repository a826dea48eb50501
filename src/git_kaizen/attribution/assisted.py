"""Read the free text of `Assisted-by` and similar trailers, which may also name a person."""

from __future__ import annotations

import re
from collections.abc import Callable

from git_kaizen.agents.known import AGENTS
from git_kaizen.agents.models import MAKERS, OPEN_FAMILIES, SIZES, is_model, normal_model
from git_kaizen.attribution.author import UNKNOWN

# Linux's form: AGENT:MODEL, then the names of other tools.
_TOOL_COLON_MODEL = re.compile(r"([A-Za-z][\w -]*):([A-Za-z0-9][^\s<>]*)(?: [^<>]*)?")
_BETWEEN_PARTS = re.compile(
    r"\s*(?:[(\[](?!\d+[km]\b)|(?<!context)(?<!\d[km])[)\]]|[,;]|:\s|\s[-/+]\s"
    r"|[•·|]|\s(?:via|with|using|in|on)\s)\s*",
    re.IGNORECASE,
)
_MODEL_LABEL = re.compile(r"^(?:model|using|with|via)\b[:= ]*", re.IGNORECASE)
_LINK = re.compile(r"\[([^\[\]]*)\]\([^()]*\)|\(?https?://\S*")
_EMPHASIS = re.compile(r"[`*]|(?<!\w)_+|_+(?!\w)")
_TOOL_AND_MODEL = re.compile(r"([A-Za-z][\w-]*)\W+[Mm]odel: *([^\s,;)]+).*")
_SENTENCE_END = re.compile(r"[.!](?: .*|$)")
_VERSION = re.compile(r"(?:^|\s+)v?\d+(?:\.\d+)+$")
# Alone, these may well be people.
_GIVEN_NAMES = {name for name, agent in AGENTS.items() if agent.has_given_name}

# Our name for a tool, if the text is one of its names.
ToolLookup = Callable[[str], str | None]


def read_assistant(value: str, tool_for: ToolLookup) -> tuple[str, str | None] | None:
    """The tool and the model, as in `Claude Code (claude-opus-4-5)` or `GPT-5 via Cursor`."""
    pair = _TOOL_COLON_MODEL.fullmatch(value)
    if pair and (tool := tool_for(pair[1])):
        spelt_out = value[pair.start(2) :]
        is_one_name = re.fullmatch(r"(?:[A-Za-z]+ )+[\d.]+", spelt_out) and is_model(spelt_out)
        return tool, spelt_out if is_one_name else pair[2]
    if pair and " " not in pair[1]:
        return pair[1].lower(), pair[2]
    if value.split()[:1] == ["LLM"]:
        return UNKNOWN, None
    parts = _parts(value, tool_for)
    tools = {part: tool for part in parts if (tool := tool_for(_VERSION.sub("", part)))}
    model = next((part for part in parts if is_model(part) and not _is_release(part, tools)), None)
    if model:
        named = [tool for part, tool in tools.items() if part != model]
        return named[0] if named else _makers_tool(model, tool_for) or UNKNOWN, model
    if not parts or parts[0] not in tools:
        return None
    model = next(filter(_may_be_model, parts[1:]), None)
    has_maker = any(part.lower() in MAKERS for part in parts)
    may_be_person = parts[0].lower() in _GIVEN_NAMES and not model and not has_maker
    return None if may_be_person else (tools[parts[0]], model)


def read_signature(value: str, tool_for: ToolLookup) -> tuple[str, str | None] | None:
    """As `read_assistant`, for what follows `Generated with`. Compilers sign like that too."""
    text = _SENTENCE_END.sub("", _EMPHASIS.sub("", _LINK.sub(r"\1,", value)))
    text = re.sub(r"[^\w)]+$", "", text)
    # Whatever names its model is an agent, even one that we do not know.
    if (stated := _TOOL_AND_MODEL.fullmatch(text)) and is_model(stated[2]):
        return tool_for(stated[1]) or stated[1].lower(), stated[2]
    first = next(iter(_parts(text, tool_for)), "")
    is_name = tool_for(_VERSION.sub("", first)) or _is_only_a_model(first)
    return read_assistant(text, tool_for) if is_name else None


def _is_only_a_model(text: str) -> bool:
    """And not the start of a sentence about one."""
    return is_model(text) and not re.search(r" [a-z]", text)


def _parts(value: str, tool_for: ToolLookup) -> list[str]:
    parts = [_MODEL_LABEL.sub("", part) for part in _BETWEEN_PARTS.split(value) if part]
    if len(parts) == 1:
        # `Cursor/gpt-5` and `Codex gpt-5`, but not `Claude Opus 4.5`.
        for gap in reversed(list(re.finditer("[ /]", value))):
            tool, rest = value[: gap.start()], value[gap.end() :]
            if tool_for(tool) and is_model(rest) and not _is_family_of(rest, tool):
                return [tool, rest]
    return [part for part in parts if part]


def _makers_tool(model: str, tool_for: ToolLookup) -> str | None:
    """Some names stand for both a family of models and the tool in which they mostly run."""
    family = normal_model(model).split("-")[0]
    return None if family in OPEN_FAMILIES else tool_for(family)


def _is_family_of(model: str, name: str) -> bool:
    return normal_model(f"{name} {normal_model(model)}") == normal_model(model)


def _is_release(part: str, tools: dict[str, str]) -> bool:
    """`Gemini CLI 0.9.1` is a tool's release; `Gemini 2.5` is a model."""
    return part in tools and bool(re.search(r"[ -]", _VERSION.sub("", part)))


def _may_be_model(part: str) -> bool:
    """Beside a known tool, a model need not be of a known family."""
    has_version = bool(re.match(r"(?=\w).*\d", part)) and not _VERSION.fullmatch(part)
    return (has_version and "//" not in part) or part.lower() in SIZES
