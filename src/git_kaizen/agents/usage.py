"""What a tool reports of one session, and the checks on its numbers."""

from __future__ import annotations

import hashlib
import json
import math
from abc import ABC, abstractmethod
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, NamedTuple

from git_kaizen.text import parse_time

MOST = 1e15

Fields = dict[str, Any]


class InvalidUsage(ValueError):
    """The message names the field. It never quotes text, which could be a prompt."""


class Tokens(NamedTuple):
    """No token is in two of these: `input` is what the cache neither gave nor took."""

    input: int = 0
    cache_read: int = 0
    cache_write: int = 0
    output: int = 0

    @classmethod
    def with_cache_in_input(cls, prompt: int, read: int, write: int, output: int) -> Tokens:
        if read + write > prompt:
            raise InvalidUsage("it counts more cached tokens than input tokens")
        return cls(prompt - read - write, read, write, output)

    @classmethod
    def added(cls, many: Iterable[Tokens]) -> Tokens:
        return cls(*map(sum, zip(*many, strict=True)))


class Usage(NamedTuple):
    """Without a `part` this is the session's running total; with one it adds to the other parts.

    `source` is the program that printed it and `flavor` the agent's tool. `usd` is None if unknown.
    """

    source: str
    flavor: str | None
    session_id: str | None
    tokens: Tokens
    model: str | None = None
    usd: float | None = None
    part: str | None = None
    time: float | None = None
    project: str | None = None
    # The running total before this call of the tool, where it tells. A subagent may inflate it.
    earlier: Tokens | None = None
    # Whether the session used tokens that the tool does not report, as by subagents.
    is_incomplete: bool = False


class Reader(ABC):
    """Reads one file of a tool's output, one JSON object at a time. Raises InvalidUsage.

    It keeps counts, ids and model names, and nothing else.
    """

    # Keys or values which show that a piece of broken JSON held usage.
    usage_words: Sequence[str] = ()
    # Where the tool prints only its session's id: the option that names a file for the tokens.
    file_option = ""

    @abstractmethod
    def knows(self, row: Fields) -> bool:
        """Whether its tool prints such an object, with or without usage in it."""

    @abstractmethod
    def read(self, row: Fields) -> list[Usage]:
        """What an object that it knows says of usage."""


def is_amount(value: Any) -> bool:
    return type(value) in (int, float) and 0 <= value <= MOST


def amount(fields: Mapping[str, Any], name: str) -> float | None:
    value = fields.get(name)
    if value is None or is_amount(value):
        return value
    is_shown = isinstance(value, float) or (type(value) is int and value < 0)
    wanted = "a finite number" if is_shown and not math.isfinite(value) else "a number"
    raise InvalidUsage(
        f"`{name}` must be {wanted} from 0 to {MOST:g}" + (f", not {value}" if is_shown else "")
    )


def counts(fields: Mapping[str, Any], *names: str) -> list[int]:
    """A count that is left out is 0, but one of them must be there."""
    values = [amount(fields, name) for name in names]
    if all(value is None for value in values):
        raise InvalidUsage(f"`{names[0]}` is missing")
    return [round(value or 0) for value in values]


def price(fields: Mapping[str, Any], name: str) -> float | None:
    """Tools print 0 for a model that they have no price for."""
    return amount(fields, name) or None


def inner(fields: Mapping[str, Any], name: str) -> dict[str, Any]:
    value = fields.get(name)
    if not isinstance(value, dict | None):
        raise InvalidUsage(f"`{name}` must be a JSON object")
    return value or {}


def name_in(fields: Mapping[str, Any], name: str) -> str | None:
    """An id or a model's name. Anything longer could be prose, and records are published."""
    value = fields.get(name)
    if value is None or value == "":
        return None
    if not isinstance(value, str) or not _is_name(value.strip()):
        raise InvalidUsage(f"`{name}` must be a name of up to 256 printable characters")
    return value.strip()


def main_model(by_model: Mapping[str, Tokens]) -> str | None:
    """The model that used the most tokens."""
    return max(filter(_is_name, by_model), key=lambda model: sum(by_model[model]), default=None)


def moment(fields: Mapping[str, Any], name: str) -> float | None:
    """From ISO 8601 or milliseconds. It only places usage in a window, so it may be unreadable."""
    value = fields.get(name)
    if type(value) is int and 1e12 <= value < 1e13:
        return value / 1000
    try:
        return parse_time(str(value))
    except ValueError:
        return None


def digest(value: Any) -> str:
    """A name for a part that has no id."""
    return hashlib.sha256(json.dumps(value, sort_keys=True).encode()).hexdigest()[:16]


def _is_name(text: str) -> bool:
    return 0 < len(text) <= 256 and text.isprintable()
