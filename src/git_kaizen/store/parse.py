"""Parsing and checking one line of a note. What comes from a remote is untrusted."""

from __future__ import annotations

import json
import math
import re
from collections.abc import Callable, Mapping
from typing import Any

from git_kaizen.records import VERSION
from git_kaizen.store.append import MAX_LINE_BYTES as MAX_LINE_BYTES
from git_kaizen.text import parse_time

MAX_DEPTH = 64
EVENT_TYPES = ("watch", "denial", "stall", "resume", "acceptance")
VERDICTS = ("good", "suspect", "broken")
_BASE64 = re.compile(r"(?:[A-Za-z0-9+/]{4})*+(?:[A-Za-z0-9+/]{2}==|[A-Za-z0-9+/]{3}=)?")

Check = Callable[[Any], bool]


def _text(value: Any) -> bool:
    return isinstance(value, str)


def _flag(value: Any) -> bool:
    return isinstance(value, bool)


def _amount(value: Any) -> bool:
    return type(value) in (int, float) and 0 <= value < 1e300


def _texts(value: Any) -> bool:
    return isinstance(value, list) and all(map(_text, value))


def _labels(value: Any) -> bool:
    return isinstance(value, dict) and all(map(_text, value.values()))


def _file_share(value: Any) -> bool:
    return (
        isinstance(value, dict)
        and all(type(n) is int and 0 <= n < 2**31 for n in map(value.get, ("lines", "replaced")))
        and _text(hashes := value.get("hashes", ""))
        and bool(_BASE64.fullmatch(hashes))
    )


def _shares(value: Any) -> bool:
    return isinstance(value, list) and all(
        isinstance(share, dict)
        and _texts(share.get("claims"))
        and isinstance(share.get("files"), dict)
        and all(map(_file_share, share["files"].values()))
        for share in value
    )


_WHO: dict[str, Check] = {
    "agent": _text,
    "session_id": _text,
    "flavor": _text,
    "model": _text,
    "labels": _labels,
}
# For each kind, the fields that it needs and those that it may have.
_FIELDS: dict[str, tuple[dict[str, Check], dict[str, Check]]] = {
    "commit": ({}, {**_WHO, "commit": _text}),
    "execution": (
        {"agent": _text, "success": _flag},
        {"execution_time_s": _amount, "quality_score": lambda v: _amount(v) and v <= 1},
    ),
    "session": ({"session_id": _text}, {**_WHO, "phase": _text, "duration_s": _amount}),
    "event": ({"session_id": _text, "type": _text}, {"passed": _flag}),
    "verdict": ({"session_id": _text, "reviewer": _text, "verdict": VERDICTS.__contains__}, {}),
    "link": ({"commit": _text, "sources": _texts}, {}),
    "fingerprint": (
        {"commits": _texts, "base": _text, "paths": _text, "patch": _text, "marks": _texts},
        {"shares": _shares},
    ),
    "credit": ({"commit": _text, "shares": _shares}, {}),
    "retraction": ({"ids": _texts}, {}),
    "retention": ({"ids": _texts}, {}),
}


class BrokenLine(ValueError):
    """The line is no record."""


class OtherVersion(ValueError):
    """The line is a record of a format that this release does not know."""


# No dataclass, here or in other modules that a rewrite's hook loads: the import is slow.
class Record:
    """The fields that `_FIELDS` names for its kind have their types; others may hold anything."""

    __slots__ = ("fields", "holders", "id", "kind", "line", "time")

    def __init__(
        self, id: str, kind: str, time: float, fields: dict[str, Any], line: bytes
    ) -> None:
        self.id, self.kind, self.time, self.fields, self.line = id, kind, time, fields, line
        # The objects whose notes hold it.
        self.holders: list[str] = []

    def text(self, name: str) -> str | None:
        value = self.fields.get(name)
        return value if isinstance(value, str) and value else None

    @property
    def labels(self) -> dict[str, str]:
        labels: Any = self.fields.get("labels")
        return dict(labels) if _labels(labels) else {}

    @property
    def claims_authorship(self) -> bool:
        """Whether the commits that hold it are its session's work."""
        return self.kind == "commit" or (self.kind == "execution" and bool(self.text("commit")))


def is_self_review(fields: Mapping[str, Any]) -> bool:
    return fields["session_id"] in (fields["reviewer"], fields.get("reviewer_session"))


def _finite(text: str) -> float:
    if not math.isfinite(number := float(text)):
        raise BrokenLine(f"{text} is not a finite number")
    return number


_DECODER = json.JSONDecoder(parse_constant=_finite, parse_float=_finite)
# The closing quote is optional, so that a cut-off string is scanned once.
_STRING_OR_BRACKET = re.compile(rb'"(?:[^"\\]|\\.)*+"?|[\[\]{}]')


def parse_line(line: bytes) -> Record:
    if len(line) > MAX_LINE_BYTES:
        raise BrokenLine(f"longer than {MAX_LINE_BYTES} bytes")
    if not line.lstrip().startswith(b"{"):
        raise BrokenLine("not a JSON object")
    if is_too_deep(line):
        raise BrokenLine(f"nested deeper than {MAX_DEPTH} levels")
    try:
        fields = _DECODER.decode(line.decode())
    except ValueError as error:
        raise BrokenLine(str(error)) from None
    if type(fields.get("v")) is not int:
        raise BrokenLine("no version")
    if fields["v"] != VERSION:
        raise OtherVersion
    for name in ("id", "kind", "timestamp"):
        if not _text(fields.get(name)) or not fields[name]:
            raise BrokenLine(f"no `{name}`")
    needed, optional = _FIELDS.get(fields["kind"], ({}, {}))
    for name, check in needed.items():
        if not check(fields.get(name)):
            raise BrokenLine(f"no valid `{name}`")
    for name, check in optional.items():
        if fields.get(name) is not None and not check(fields[name]):
            raise BrokenLine(f"no valid `{name}`")
    try:
        return Record(fields["id"], fields["kind"], parse_time(fields["timestamp"]), fields, line)
    except ValueError:
        raise BrokenLine("no valid `timestamp`") from None


def is_too_deep(line: bytes) -> bool:
    """The limit is fixed, because Python's own differs between interpreters."""
    if line.count(b"{") + line.count(b"[") <= MAX_DEPTH:
        return False
    depth = 0
    for token in _STRING_OR_BRACKET.findall(line):
        depth += (token in (b"[", b"{")) - (token in (b"]", b"}"))
        if depth > MAX_DEPTH:
            return True
    return False
