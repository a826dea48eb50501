"""Match the columns of other tools' ledgers to our fields, however they are spelt."""

from __future__ import annotations

import re
from collections.abc import Iterable, Mapping
from functools import lru_cache
from typing import Any

from git_kaizen.errors import BadInput
from git_kaizen.text import nearest

# Each field of ours, and the columns that are taken for it, the likeliest first.
FIELDS = {
    "session_id": ("session_id", "session"),
    "timestamp": ("timestamp", "time", "ts", "date", "datetime", "created_at", "at", "when"),
    "type": ("type", "event", "event_type", "decision"),
    "name": ("name", "check", "rule"),
    "passed": ("passed", "result"),
    "verdict": ("verdict",),
    "reviewer": ("reviewer",),
    "reviewer_session": ("reviewer_session",),
}
# A guard's decisions. An allowed attempt shows only that the guard was watching.
ALLOWED = frozenset({"allow", "allowed", "permit", "permitted"})
DENIED = frozenset({"deny", "denied", "block", "blocked"})

_NOT_A_WORD = re.compile(r"[\W_]+")
_MAX_NESTING = 3


@lru_cache(maxsize=4096)
def column_key(column: str) -> str:
    """The same key for `Session ID`, `sessionId` and `session_id`."""
    return _NOT_A_WORD.sub("", column).casefold()


class Columns:
    """`mapped` names the column of a field; `defaults` are for rows that lack a field."""

    def __init__(
        self, mapped: Mapping[str, str] | None = None, defaults: Mapping[str, str] | None = None
    ) -> None:
        self.mapped, self.defaults = dict(mapped or {}), dict(defaults or {})
        for field in (*self.mapped, *self.defaults):
            if field not in FIELDS:
                raise BadInput(f"no field named {field!r}", nearest(field, list(FIELDS)))
        taken = set(map(column_key, self.mapped.values()))
        self._names = {
            field: [name for name in map(column_key, names) if name not in taken]
            for field, names in FIELDS.items()
        } | {field: [column_key(column)] for field, column in self.mapped.items()}
        self.known = {name for names in self._names.values() for name in names}

    def pick(self, cells: Mapping[str, Any]) -> dict[str, Any]:
        """A row's values by our field names. `cells` come from `filled_cells`."""
        found = {column_key(column): value for column, value in cells.items()}
        picked: dict[str, Any] = dict(self.defaults)
        for field, names in self._names.items():
            for name in names:
                if name in found:
                    picked[field] = found[name]
                    break
        return picked


def parse_pairs(options: Iterable[str], flag: str, form: str) -> dict[str, str]:
    """Options such as `session_id=job`, by our field's name."""
    by_name = {column_key(name): field for field, names in FIELDS.items() for name in names}
    pairs = {}
    for option in options:
        field, _, value = map(str.strip, option.partition("="))
        if not value:
            raise BadInput(f"{flag} cannot be {option!r}", hint=f"write {form}")
        pairs[by_name.get(column_key(field), field)] = value
    return pairs


def filled_cells(fields: Mapping[str, Any], prefix: str = "") -> dict[str, Any]:
    """A row without its empty values, and with `{"a": {"b": 1}}` as `a.b`."""
    cells = {}
    for key, value in fields.items():
        if isinstance(value, dict) and prefix.count(".") < _MAX_NESTING:
            cells.update(filled_cells(value, f"{prefix}{key}."))
        elif value is not None and not (isinstance(value, str) and not value.strip()):
            cells[prefix + key] = value
    return cells
