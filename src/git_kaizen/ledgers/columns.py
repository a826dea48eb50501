"""Match the columns of other tools' ledgers to our fields, however they are spelt."""

from __future__ import annotations

import re
from collections.abc import Iterable, Mapping
from datetime import UTC, datetime
from functools import lru_cache
from typing import Any

from git_kaizen.errors import BadInput
from git_kaizen.text import nearest, parse_time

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
_EPOCH = re.compile(r"\d{9,}(?:\.\d*)?")
_DATE = re.compile(r"(\d{1,4})([./-])(\d\d?)\2(\d{1,4})[ T,]*(.*)", re.IGNORECASE)
_CLOCK = re.compile(r"(\d\d?)(:[\d:.]+)\s*([AP]M)?\s*(?:UTC|GMT)?(.*)")
_WRITTEN = ("%d %b %Y", "%d %B %Y", "%b %d %Y", "%B %d %Y", "%d-%b-%Y", "%d-%b-%y")
_LARGEST_SECONDS = 1e11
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


def read_time(value: Any) -> float:
    """Raises ValueError with the reason. A time without an offset is UTC."""
    text = str(value).strip()
    if _EPOCH.fullmatch(text):
        moment = float(text[:30])
        while moment > _LARGEST_SECONDS:  # Milliseconds, or finer.
            moment /= 1000
        return moment
    try:
        return parse_time(text)
    except ValueError:
        return _spreadsheet_time(text)


def _spreadsheet_time(text: str) -> float:
    date = _DATE.fullmatch(text)
    if date and 4 in (len(date[1]), len(date[4])):
        first, second, third = int(date[1]), int(date[3]), int(date[4])
        if len(date[1]) == 4:
            year, month, day = first, second, third
        elif date[2] == "." or first > 12 or first == second:
            year, month, day = third, second, first
        elif second > 12:
            year, month, day = third, first, second
        else:
            raise ValueError("could have the day or the month first; write it as 2026-06-16")
        try:
            return parse_time(f"{year:04d}-{month:02d}-{day:02d}{_clock(date[5])}")
        except ValueError:
            pass
    words = text.replace(",", "").split()
    cut = next((n for n, word in enumerate(words) if ":" in word), len(words))
    for form in _WRITTEN:
        try:
            written = datetime.strptime(" ".join(words[:cut]), form).replace(tzinfo=UTC)
            return parse_time(written.date().isoformat() + _clock(" ".join(words[cut:])))
        except ValueError:
            continue
    raise ValueError("is no time such as 2026-06-16T12:00:00Z")


def _clock(text: str) -> str:
    """The time of day as ISO 8601 appends it to a date."""
    if not (clock := _CLOCK.fullmatch(text.upper())):
        return text and f"T{text}"
    hour = int(clock[1]) % 12 + 12 * (clock[3] == "PM") if clock[3] else int(clock[1])
    return f"T{hour:02d}{clock[2]}{clock[4].strip()}"
