"""Reading the keys of a plan or of the settings. A reader raises ValueError for a wrong value."""

from __future__ import annotations

import re
from collections.abc import Callable, Collection, Mapping
from typing import Any

from git_kaizen.errors import BadInput
from git_kaizen.text import nearest

# A key's reader, and the words for what it takes.
Key = tuple[Callable[[Any], Any], str]
Keys = Mapping[str, Key]

_LARGEST = 1e12
_VARIABLE = re.compile(r"[A-Za-z_]\w*", re.ASCII)


def read(document: Any, keys: Keys, source: str, required: Collection[str] = ()) -> dict[str, Any]:
    """The values of the keys that are given."""
    if not isinstance(document, dict):
        raise BadInput(f"{source} holds no keys", f"write `key: value` lines: {', '.join(keys)}")
    for key in document:
        if key not in keys:
            raise BadInput(f"{source}: unknown key {key!r}", nearest(str(key), list(keys)))
    values = {}
    for key, (reader, wanted) in keys.items():
        if (given := document.get(key)) is not None:
            try:
                values[key] = reader(given)
            except ValueError:
                cause = f"{source}: `{key}` cannot be {given!r:.80}"
                raise BadInput(cause, f"give {wanted}") from None
        elif key in required:
            raise BadInput(f"{source}: `{key}` is missing", f"give {wanted}")
    return values


def text(value: Any) -> str:
    if not isinstance(value, str) or not value.strip() or "\0" in value:
        raise ValueError
    return value.strip()


def texts(value: Any) -> tuple[str, ...]:
    return tuple(map(text, value if isinstance(value, list) else [value]))


def mapping(value: Any) -> dict[Any, Any]:
    if not isinstance(value, dict):
        raise ValueError
    return value


def number(value: Any) -> float:
    """Zero or more."""
    if not 0 <= (found := float(text(value).removeprefix("$"))) < _LARGEST:
        raise ValueError
    return found


def amount(value: Any) -> float:
    if not (found := number(value)):
        raise ValueError
    return found


def whole(value: Any) -> int:
    if not (found := number(value)).is_integer():
        raise ValueError
    return int(found)


def _count(value: Any) -> int:
    if not (found := whole(value)):
        raise ValueError
    return found


def _variables(value: Any) -> dict[str, str | None]:
    """A variable without a value takes the one that it has here."""
    given = value if isinstance(value, dict) else dict.fromkeys(texts(value))
    if not all(_VARIABLE.fullmatch(text(name)) for name in given):
        raise ValueError
    return {name: None if held is None else held and text(held) for name, held in given.items()}


AMOUNT: Key = amount, "a number above 0"
COUNT: Key = _count, "a whole number above 0"
VARIABLES: Key = _variables, "a list of variables to pass on, or a mapping from names to values"
