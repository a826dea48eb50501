"""Audit an outside ledger: could it be a metric's source? One pass, in bounded memory."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

from git_kaizen.errors import BadInput
from git_kaizen.ledgers.columns import ALLOWED, DENIED, Columns, filled_cells
from git_kaizen.ledgers.rows import STDIN, LedgerRow, read_lines
from git_kaizen.ledgers.tables import table_rows
from git_kaizen.ledgers.times import day_comes_first, is_ambiguous, read_time
from git_kaizen.metrics.measurement import ENOUGH
from git_kaizen.metrics.sources import STALE_DAYS
from git_kaizen.records import timestamp
from git_kaizen.text import DAY

MOST_SESSIONS = 100_000
_MOST_WAITING_ROWS = 10_000
_MOST_KEYS, _MOST_OUTCOMES = 200, 20
# A field is recent if more than this share of the rows is older than all that carry it.
_RECENT_AFTER = 0.25


class Weakness(NamedTuple):
    """A weakness of the ledger. `status` is the ledger's, if this is the only finding."""

    name: str
    status: str
    text: str
    cure: str


@dataclass
class KeyUse:
    """The rows that carry one key: how many, and the place and time of the first and last."""

    first: int
    last: int = 0
    rows: int = 0
    since: float | None = None


@dataclass
class LedgerAudit:
    """What a ledger holds. `outcomes` counts the rows by their verdict, type or decision."""

    path: str
    exists: bool = True
    rows: int = 0
    broken: int = 0
    first_fault: str = ""
    keys: dict[str, KeyUse] = field(default_factory=dict)
    sessions: set[str] = field(default_factory=set)
    sessionless: int = 0
    outcomes: Counter[str] = field(default_factory=Counter)
    first_time: float | None = None
    last_time: float | None = None
    newest_first: bool = False
    modified: float | None = None
    is_state: bool = False
    findings: list[Weakness] = field(default_factory=list)

    @property
    def status(self) -> str:
        return self.findings[0].status if self.findings else "ok"

    @property
    def last_write(self) -> float | None:
        return self.modified if self.last_time is None else self.last_time


def audit_ledger(
    path: Path | None, columns: Columns, now: float, encoding: str = "utf-8"
) -> LedgerAudit:
    """None is standard input. The findings come in the order of their statuses."""
    audit = LedgerAudit(str(path or STDIN), exists=path is None or path.exists())
    if path and path.is_dir():
        raise BadInput(f"{path} is a folder", hint="name a JSON, JSON Lines or CSV file")
    if audit.exists:
        audit.modified = path.stat().st_mtime if path else None
        is_csv, rows = table_rows(read_lines(path, encoding), columns.known)
        _count_rows(audit, rows, columns)
        is_one_object = not is_csv and audit.rows == 1 and not audit.sessions
        has_nested_keys = any("." in key for key in audit.keys)
        audit.is_state = is_one_object and (has_nested_keys or audit.last_time is None)
    audit.findings = list(_reasons_for_no_source(audit)) or list(_weaknesses(audit, now))
    return audit


def _count_rows(audit: LedgerAudit, rows: Iterator[LedgerRow], columns: Columns) -> None:
    """A date such as 1/7/2026 waits for a later one that shows which part is the day."""
    day_first = None
    waiting: list[tuple[dict[str, Any], dict[str, Any]]] = []
    for row in rows:
        if row.fault:
            audit.broken += 1
            audit.first_fault = audit.first_fault or f"line {row.line}: {row.fault}"
        if not (cells := filled_cells(row.fields)):
            continue
        given = columns.pick(cells)
        waiting.append((cells, given))
        if day_first is None:
            day_first = day_comes_first([given.get("timestamp")])
            must_wait = len(waiting) > 1 or is_ambiguous(given.get("timestamp"))
            if day_first is None and must_wait and len(waiting) < _MOST_WAITING_ROWS:
                continue
        for ready in waiting:
            _count(audit, *ready, day_first)
        waiting.clear()
    for ready in waiting:
        _count(audit, *ready, day_first)


def _count(
    audit: LedgerAudit, cells: dict[str, Any], given: dict[str, Any], day_first: bool | None
) -> None:
    moment = _note_time(audit, given.get("timestamp"), day_first)
    for key in cells:
        use = audit.keys.get(key)
        if use is None and len(audit.keys) < _MOST_KEYS:
            use = audit.keys[key] = KeyUse(audit.rows)
        if use:
            use.rows, use.last = use.rows + 1, audit.rows
            if moment is not None and (use.since is None or moment < use.since):
                use.since = moment
    audit.rows += 1
    if "session_id" not in given:
        audit.sessionless += 1
    elif len(audit.sessions) < MOST_SESSIONS:
        audit.sessions.add(str(given["session_id"]).strip()[:256])
    if (outcome := given.get("verdict", given.get("type"))) is not None:
        word = str(outcome).strip().lower()[:40]
        has_room = word in audit.outcomes or len(audit.outcomes) < _MOST_OUTCOMES
        audit.outcomes[word if has_room else "other"] += 1


def _note_time(audit: LedgerAudit, value: Any, day_first: bool | None) -> float | None:
    with suppress(ValueError):
        moment = read_time(value, day_first) if value is not None else None
        if moment is not None:
            if audit.first_time is None or moment < audit.first_time:
                audit.newest_first, audit.first_time = audit.first_time is not None, moment
            if audit.last_time is None or moment > audit.last_time:
                audit.newest_first, audit.last_time = False, moment
        return moment
    return None


def _reasons_for_no_source(audit: LedgerAudit) -> Iterator[Weakness]:
    append = "have its writer append one row for each event, with a time and a session id"
    if not audit.exists:
        yield Weakness("missing", "no_source", "it does not exist", f"check the path; {append}")
    elif audit.broken and not audit.rows:
        text = f"none of it can be read; {audit.first_fault}"
        yield Weakness("unreadable", "no_source", text, "save it as JSON Lines or CSV")
    elif not audit.rows:
        yield Weakness("empty", "no_source", "it exists and holds nothing", append)
    elif audit.is_state:
        text = "it is a state cache: one object that is overwritten, with no history"
        yield Weakness("state_cache", "no_source", text, append)


def _weaknesses(audit: LedgerAudit, now: float) -> Iterator[Weakness]:
    add_session = "have its writer add a `session_id`, or name the key with --map session_id=KEY"
    if not audit.sessions:
        text = f"none of its {len(audit.keys):,} keys names a session"
        yield Weakness("no_session_key", "no_denominator", text, add_session)
    elif audit.outcomes and audit.outcomes.keys() <= {"denial", *DENIED}:
        text = "it holds denials alone, so the sessions that had none are invisible"
        yield Weakness("no_watch", "no_denominator", text, "log a `watch` row for every session")
    yield from _too_few(audit)
    last = audit.last_write
    if last is not None and now - last > STALE_DAYS * DAY:
        text = f"its last write was on {timestamp(last)[:10]}, over {STALE_DAYS} days ago"
        # A file that was just made of old rows is an export, and says nothing of their writer.
        is_export = now - (audit.modified or now) <= STALE_DAYS * DAY
        yield Weakness("idle", "ok" if is_export else "stale", text, "check that its writer runs")
    if audit.sessions and audit.sessionless:
        text = f"{audit.sessionless:,} of {audit.rows:,} rows name no session"
        yield Weakness("rows_without_session", "ok", text, add_session)
    for key, use in audit.keys.items():
        older = audit.rows - 1 - use.last if audit.newest_first else use.first
        # A field that is merely rare is also absent from a long run of rows.
        is_usual = use.rows > 1 and 2 * use.rows >= audit.rows - older
        if is_usual and older > _RECENT_AFTER * audit.rows:
            since = "" if use.since is None else f", since {timestamp(use.since)[:10]}"
            text = f"only recent rows carry `{key[:40]}`: {use.rows:,} of {audit.rows:,}{since}"
            yield Weakness("recent_field", "ok", text, "take rates over those rows alone")
    if audit.broken:
        text = f"{audit.broken:,} row(s) cannot be read; the first is on {audit.first_fault}"
        yield Weakness("broken_rows", "ok", text, "correct them, or import with --skip-invalid")


def _too_few(audit: LedgerAudit) -> Iterator[Weakness]:
    not_counted = sum(audit.outcomes[word] for word in ("watch", *ALLOWED))
    events = audit.outcomes.total() - not_counted if audit.outcomes else audit.rows
    cure = "let it collect more before a decision rests on it"
    if events < ENOUGH:
        text = f"it holds {events:,} event(s) to count, and a rate needs {ENOUGH}"
        yield Weakness("too_few_events", "too_few", text, cure)
    elif 0 < len(audit.sessions) < ENOUGH:
        text = f"it covers {len(audit.sessions):,} session(s), and a rate needs {ENOUGH}"
        yield Weakness("too_few_sessions", "too_few", text, cure)
