"""Check an execution's fields against ADR-004."""

from __future__ import annotations

import math
import re
from collections.abc import Iterator
from datetime import datetime
from functools import lru_cache
from typing import Any

from git_kaizen.errors import BadInput
from git_kaizen.records import encode, timestamp
from git_kaizen.store.executions import is_plain_name
from git_kaizen.store.parse import MAX_DEPTH, MAX_LINE_BYTES, is_too_deep
from git_kaizen.text import parse_time

_NAME_RULE = "letters, digits, `.`, `_` and `-`, and not `optimizer`"
# Room for the fields that storing adds: `v`, `id`, `kind` and the like.
_ENVELOPE_BYTES = 256
_NUMBERS = (int, float)
_LARGEST = 1e18
_MAXIMUMS = {
    "execution_time_s": _LARGEST,
    "quality_score": 1,
    "tokens": _LARGEST,
    "infra_overhead_share": 1,
}
_UTC = re.compile(r"\d{4}-\d\d-\d\dT\d\d:\d\d:\d\dZ", re.ASCII)
_is_plain_name = lru_cache(maxsize=1024)(is_plain_name)


class InvalidFields(ValueError):
    """The fields cannot be stored. The message names the one at fault."""


def check_agent(agent: str) -> str:
    if not is_plain_name(agent):
        raise BadInput(f"`agent` cannot be {_shown(agent)}", hint=f"use {_NAME_RULE}")
    return agent


def check_execution(fields: dict[str, Any]) -> tuple[float, bytes]:
    """The execution's time and its line. Its `timestamp` is put into UTC, in place."""
    agent, success = fields.get("agent"), fields.get("success")
    if type(agent) is not str or not _is_plain_name(agent):
        raise _field_error("agent", agent, f"a plain name ({_NAME_RULE})")
    if type(success) is not bool:
        raise _field_error("success", success, "true or false")
    moment = _convert_time_to_utc(fields)
    for name, most in _MAXIMUMS.items():
        value = fields.get(name)
        if value is not None and not (type(value) in _NUMBERS and 0 <= value <= most):
            _refuse_amount(name, value, most)
    for name in ("metadata", "primary_metric"):
        if (value := fields.get(name)) is not None and type(value) is not dict:
            raise _field_error(name, value, "a JSON object")
    share: Any = (fields.get("metadata") or {}).get("infra_overhead_share")
    if type(share) in _NUMBERS and not 0 <= share <= 1:
        _refuse_amount("metadata.infra_overhead_share", share, 1)
    if type(fields.get("cost_usd")) in _NUMBERS and fields["cost_usd"] < 0:
        _refuse_amount("cost_usd", fields["cost_usd"], _LARGEST)
    for name in ("value", "target"):
        amount: Any = (fields.get("primary_metric") or {}).get(name)
        if type(amount) in _NUMBERS and amount < 0:
            _refuse_amount(f"primary_metric.{name}", amount, _LARGEST)
    return moment, checked_line(fields)


def checked_line(fields: dict[str, Any]) -> bytes:
    """The fields as a line that every reader of the notes will accept."""
    try:
        line = encode(fields)
    except RecursionError:
        raise InvalidFields(f"nested deeper than {MAX_DEPTH - 1} levels") from None
    except (ValueError, TypeError):
        raise InvalidFields(next(_json_faults(fields, ""), "its keys must be text")) from None
    if len(line) > MAX_LINE_BYTES - _ENVELOPE_BYTES:
        largest = max(fields, key=lambda name: len(encode(fields[name])))
        raise InvalidFields(f"`{largest}` makes the record larger than {MAX_LINE_BYTES >> 20} MiB")
    # Storing may move a field under `given`, which nests it one level deeper.
    if len(line) > 2 * MAX_DEPTH and is_too_deep(b"[" + line):
        raise InvalidFields(f"nested deeper than {MAX_DEPTH - 1} levels")
    return line


def _convert_time_to_utc(fields: dict[str, Any]) -> float:
    given = fields.get("timestamp")
    try:
        if type(given) is not str:
            raise ValueError
        if not _UTC.fullmatch(given):
            fields["timestamp"] = timestamp(parse_time(given))
        return datetime.fromisoformat(fields["timestamp"]).timestamp()
    except ValueError:
        raise _field_error(
            "timestamp", given, "an ISO 8601 time, like 2026-06-16T12:00:00Z"
        ) from None


def _refuse_amount(name: str, value: Any, most: float) -> None:
    if name == "tokens" and type(value) is dict:
        # Input and output, as Helix Forge counts them.
        for part, count in value.items():
            if type(count) in _NUMBERS and count < 0:
                _refuse_amount(f"tokens.{part}", count, most)
        return
    if type(value) is float and not math.isfinite(value):
        raise _field_error(name, value, "a finite number")
    raise _field_error(name, value, f"a number from 0 to {most:g}")


def _json_faults(value: Any, name: str) -> Iterator[str]:
    if isinstance(value, dict | list | tuple):
        for key, inner in value.items() if isinstance(value, dict) else enumerate(value):
            yield from _json_faults(inner, f"{name}.{key}" if name else str(key))
    elif isinstance(value, float) and not math.isfinite(value):
        yield str(_field_error(name, value, "a finite number"))
    elif not isinstance(value, str | int | float | None):
        yield str(_field_error(name, value, "a JSON value"))


def _field_error(name: str, value: Any, wanted: str) -> InvalidFields:
    if value is None:
        return InvalidFields(f"`{name}` is missing; it must be {wanted}")
    return InvalidFields(f"`{name}` must be {wanted}, not {_shown(value)}")


def _shown(value: Any) -> str:
    text = repr(value)
    return text if len(text) <= 60 else text[:57] + "..."
