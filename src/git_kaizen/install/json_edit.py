"""Adding to and removing from a JSON file, keeping its layout and its comments."""

from __future__ import annotations

import json
import re
from collections.abc import Sequence
from typing import Any, NamedTuple

KeyPath = Sequence[str | int]

_STRING_OR_COMMENT = re.compile(r'("(?:[^"\\]|\\.)*+"?)|//[^\n]*|/\*.*?\*/', re.DOTALL)
_GAP = re.compile(r"[\s,:]*")
_DECODER = json.JSONDecoder()


class _Member(NamedTuple):
    start: int
    value: int
    end: int


def parse(text: str) -> Any:
    return json.loads(_without_comments(text))


def append(text: str, keys: KeyPath, value: Any, key: str | None = None) -> str:
    """Add `value` to the array, or under `key` to the object, that `keys` lead to."""
    opening, members = _container(_without_comments(text), keys)
    indented = re.search(r'\n([ \t]+)"', text)
    unit = indented[1] if indented else "  "
    spelled = json.dumps(value, indent=unit)
    entry = "\n" + (spelled if key is None else f"{json.dumps(key)}: {spelled}")
    entry = entry.replace("\n", "\n" + unit * (len(keys) + 1))
    if members:
        end = max(member.end for member in members.values())
        return f"{text[:end]},{entry}{text[end:]}"
    closing = "\n" + unit * len(keys) if text[opening + 1] in "]}" else ""
    return text[: opening + 1] + entry + closing + text[opening + 1 :]


def remove(text: str, keys: KeyPath) -> str:
    """Remove the member that `keys` lead to, and one comma."""
    bare = _without_comments(text)
    opening, members = _container(bare, keys[:-1])
    member = members.pop(keys[-1])
    start = len(text[: member.start].rstrip())
    if text[start - 1] != bare[start - 1]:
        start = member.start  # The line break before it ends a comment.
    if any(other.start < member.start for other in members.values()):
        comma = bare.rindex(",", opening, member.start)
        return text[:comma] + text[comma + 1 : start] + text[member.end :]
    if members:
        comma = bare.index(",", member.end)
        return text[:start] + text[member.end : comma] + text[comma + 1 :]
    return text[:start] + text[member.end :]


def _without_comments(text: str) -> str:
    """Comments become spaces, so that all other characters keep their positions."""
    return _STRING_OR_COMMENT.sub(lambda m: m[1] or re.sub(r"[^\n]", " ", m[0]), text)


def _container(bare: str, keys: KeyPath) -> tuple[int, dict[str | int, _Member]]:
    opening = _skip(bare, 0)
    for step in keys:
        opening = _members(bare, opening)[step].value
    return opening, _members(bare, opening)


def _members(bare: str, opening: int) -> dict[str | int, _Member]:
    members: dict[str | int, _Member] = {}
    end = opening + 1
    while bare[start := _skip(bare, end)] not in "]}":
        key, value = len(members), start
        if bare[opening] == "{":
            key, after_key = _DECODER.raw_decode(bare, start)
            value = _skip(bare, after_key)
        end = _DECODER.raw_decode(bare, value)[1]
        members[key] = _Member(start, value, end)
    return members


def _skip(bare: str, start: int) -> int:
    gap = _GAP.match(bare, start)
    return gap.end() if gap else start
