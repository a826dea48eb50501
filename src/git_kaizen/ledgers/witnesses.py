"""Check events and verdicts, from the command line or from another tool's ledger.

Only the fields that a metric reads are kept. A guard's log holds command lines, and records
are published.
"""

from __future__ import annotations

import re
import time
from collections import Counter
from collections.abc import Iterable, Mapping
from typing import Any

from git_kaizen.errors import BadInput
from git_kaizen.ledgers.columns import ALLOWED, DENIED, Columns, filled_cells
from git_kaizen.ledgers.records import LedgerRecords
from git_kaizen.ledgers.rows import LedgerRow
from git_kaizen.ledgers.secrets import find_secrets, secret_warning
from git_kaizen.ledgers.times import day_comes_first, read_time
from git_kaizen.records import VERSION, encode, timestamp
from git_kaizen.store.executions import content_id
from git_kaizen.store.parse import EVENT_TYPES, VERDICTS, is_self_review
from git_kaizen.text import nearest

_LONGEST = 256
_NOT_TEXT = re.compile("[\x00-\x1f\x7f\ud800-\udfff]")
_FLAGS = {
    **dict.fromkeys(("true", "yes", "y", "1", "pass", "passed", "ok", "success"), True),
    **dict.fromkeys(("false", "no", "n", "0", "fail", "failed", "failure"), False),
}
_MOST_KEYS_SHOWN = 30

Fields = dict[str, Any]


def event_fields(given: Mapping[str, Any]) -> Fields:
    kind = _choice(given, "type", EVENT_TYPES)
    fields: Fields = {"type": kind, "session_id": _plain_text(given, "session_id")}
    if given.get("name") is not None:
        fields["name"] = _plain_text(given, "name")
    if kind == "acceptance" and given.get("passed") is not None:
        fields["passed"] = _FLAGS[_choice(given, "passed", tuple(_FLAGS))]
    return fields


def verdict_fields(given: Mapping[str, Any]) -> Fields:
    fields = {"verdict": _choice(given, "verdict", VERDICTS)}
    fields |= {key: _plain_text(given, key) for key in ("session_id", "reviewer")}
    if given.get("reviewer_session") is not None:
        fields["reviewer_session"] = _plain_text(given, "reviewer_session")
    if is_self_review(fields):
        raise BadInput(
            f"session {fields['session_id']} cannot review itself",
            hint="have a person or another session review it",
        )
    return fields


def read_witness_rows(rows: Iterable[LedgerRow], source: str, columns: Columns) -> LedgerRecords:
    """Each row is an event or a verdict. The same file gives the same ids in every clone."""
    other_keys: Counter[str] = Counter()
    found: list[tuple[int, Fields]] = []
    sessionless: list[int] = []
    # A guard that also logs what it allows has watched every session in its log.
    watches: dict[str, tuple[int, Fields]] = {}
    logs_allowed = False
    invalid: list[str] = []
    picked = [(row, columns.pick(filled_cells(row.fields))) for row in rows]
    day_first = day_comes_first(given.get("timestamp") for _, given in picked)
    for (number, fields, fault), given in picked:
        try:
            if fault:
                raise BadInput(fault)
            if "session_id" not in given:
                sessionless.append(number)
                other_keys.update(filled_cells(fields).keys())
                continue
            decision = str(given.get("type")).strip().lower()
            if decision in ALLOWED or decision in DENIED:
                watch = _content(given | {"type": "watch", "name": None}, day_first)
                watches.setdefault(watch["session_id"], (number, watch))
                logs_allowed |= decision in ALLOWED
                given["type"] = "denial"
            if decision not in ALLOWED:
                found.append((number, _content(given, day_first)))
        except BadInput as error:
            cure = f"; {error.hint}" if error.hint else ""
            invalid.append(f"{source}, line {number}: {error}{cure}")
    faults = [f"{source}, line {number}: no session" for number in sessionless]
    if faults:
        faults[0] += _describe_keys(other_keys, len(faults))
    result = _as_records([*found, *(watches.values() if logs_allowed else ())], source)
    result.faults = faults + invalid
    return result


def _describe_keys(keys: Counter[str], rows: int) -> str:
    listed = ", ".join(f"{key[:40]} ({n:,})" for key, n in keys.most_common(_MOST_KEYS_SHOWN))
    return (
        f". {rows:,} row(s) have none; their keys are: {listed or 'none'}. "
        "If one of these names the session, give --map session_id=KEY"
    )


def _content(given: Fields, day_first: bool | None) -> Fields:
    if "verdict" in given:
        content = {"kind": "verdict", **verdict_fields(given)}
    elif "type" in given:
        content = {"kind": "event", **event_fields(given)}
    else:
        raise BadInput("neither a `verdict` nor an event's `type`", "see --map and --set")
    if "timestamp" in given:
        try:
            content["timestamp"] = timestamp(read_time(given["timestamp"], day_first))
        except ValueError as error:
            raise BadInput(f"`timestamp` {given['timestamp']!r:.60} {error}") from None
    return content


def _as_records(found: list[tuple[int, Fields]], source: str) -> LedgerRecords:
    result = LedgerRecords()
    lines = [encode(content) for _, content in found]
    secrets, repeats, now = find_secrets(lines), Counter[bytes](), time.time()
    for index, (line, (number, content)) in enumerate(zip(lines, found, strict=True)):
        name = content_id(line, repeats[line])
        repeats[line] += 1
        # Rows without a time keep their order, since a resume must follow its stall.
        stamp = content.get("timestamp") or timestamp(now - (len(found) - index) * 1e-5)
        result.records.append({**content, "v": VERSION, "id": name, "timestamp": stamp})
        if index in secrets:
            result.secrets[name] = secret_warning(f"{source}, line {number}", secrets[index])
    return result


def _choice(given: Mapping[str, Any], key: str, choices: tuple[str, ...]) -> str:
    word = str(given.get(key, "")).strip().lower()
    if word not in choices:
        raise BadInput(f"`{key}` cannot be {given.get(key)!r:.60}", nearest(word, list(choices)))
    return word


def _plain_text(given: Mapping[str, Any], key: str) -> str:
    value = given.get(key)
    if value is None:
        raise BadInput(f"`{key}` is missing", f"give --map {key}=COLUMN or --set {key}=VALUE")
    name = str(value).strip()
    if type(value) not in (str, int) or not 0 < len(name) <= _LONGEST:
        raise BadInput(f"`{key}` cannot be {value!r:.60}", f"give 1 to {_LONGEST} characters")
    if _NOT_TEXT.search(name):
        raise BadInput(f"`{key}` cannot be {value!r:.60}", "give UTF-8 text with no control codes")
    return name
