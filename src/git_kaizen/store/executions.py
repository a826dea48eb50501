"""ADR-004's executions as records, and which of them count."""

from __future__ import annotations

import hashlib
import re
from collections import Counter
from collections.abc import Iterable, Mapping, Set
from dataclasses import dataclass
from functools import lru_cache
from typing import Any, NamedTuple

from git_kaizen.records import VERSION, encode
from git_kaizen.store.digests import is_from_digest, session_in, sessions_named
from git_kaizen.store.parse import Record
from git_kaizen.store.read import RecordSet

# Fields with a meaning of their own in a record. Those that a user gives are kept under `given`.
RESERVED = frozenset({"v", "id", "kind", "commit", "imported", "given"})
# The metadata of an execution whose source did not say when it ran.
UNDATED = {"timestamp_source": "import"}

_NAME = re.compile(r"[^\W_][\w.-]*")
_NAMES_IN_USE = ("optimizer", "config.json")
_MAX_NAME_BYTES = 128


class Execution(NamedTuple):
    """`fields` are those that were given; `line` is their line in `executions.jsonl`."""

    time: float
    line: bytes
    id: str
    fields: dict[str, Any]


@dataclass(frozen=True)
class Ledger:
    """The executions that count, and those that are withdrawn or copies.

    `known` holds the ids that an import must not add: see `content_id`. `copies` are those of
    the imports that repeat another record. A digest is also hidden by its session's execution.
    """

    standing: list[Execution]
    hidden: list[Execution]
    known: set[str]
    copies: Set[str] = frozenset()

    def by_agent(self) -> dict[str, list[Execution]]:
        """Each agent's standing executions, oldest first."""
        agents: dict[str, list[Execution]] = {}
        for execution in self.standing:
            agents.setdefault(execution.fields["agent"], []).append(execution)
        return dict(sorted(agents.items()))


def is_plain_name(agent: object) -> bool:
    """Whether an agent's name is safe as the name of its folder."""
    return (
        isinstance(agent, str)
        and _NAME.fullmatch(agent) is not None
        and len(agent.encode()) <= _MAX_NAME_BYTES
        and agent.lower() not in _NAMES_IN_USE
    )


def content_id(line: bytes, repeat: int = 0) -> str:
    """The id that importing a line gives it in every clone. `repeat` counts equal lines before."""
    # Tools that rewrite JSON, such as jq, turn 41.0 into 41.
    content = line.replace(b".0,", b",").replace(b".0}", b"}")
    return hashlib.sha256(b"%d %s" % (repeat, content)).hexdigest()[:32]


def as_record(execution: Execution, **envelope: Any) -> dict[str, Any]:
    record = execution.fields
    if not RESERVED.isdisjoint(record):
        given = {name: record[name] for name in RESERVED.intersection(record)}
        record = {name: record[name] for name in record.keys() - RESERVED} | {"given": given}
    return {**record, "v": VERSION, "id": execution.id, "kind": "execution", **envelope}


def imported_line(execution: Execution) -> bytes:
    """Its record's line. Inserting fields into `line` is quicker than encoding it again."""
    line, places = execution.line, _envelope_places(tuple(execution.fields))
    # A nested key of the same name would make a place uncertain.
    if not places or any(key and line.count(key) != 1 for key in places):
        return encode(as_record(execution, imported=True))
    for key, members in places.items():
        at = line.index(key) if key else -1
        line = line[:at] + members.replace(b"ID", execution.id.encode()) + line[at:]
    return line


@lru_cache(maxsize=256)
def _envelope_places(names: tuple[str, ...]) -> dict[bytes, bytes]:
    """The record's own members, by the key that they sort before; none if a name is reserved."""
    places: dict[bytes, bytes] = {}
    if RESERVED.isdisjoint(names):
        for own, value in sorted(as_record(Execution(0, b"", "ID", {}), imported=True).items()):
            later = min((name for name in names if name > own), default=None)
            successor = b"" if later is None else b",%s:" % encode(later)
            places[successor] = places.get(successor, b"") + b",%s:%s" % (
                encode(own),
                encode(value),
            )
    return places


def from_record(record: Record) -> Execution:
    fields = {name: value for name, value in record.fields.items() if name not in RESERVED}
    if isinstance(given := record.fields.get("given"), dict):
        fields.update({name: given[name] for name in RESERVED.intersection(given)})
    return Execution(record.time, encode(fields), record.id, fields)


def read_ledger(records: RecordSet, imports: Iterable[Execution] = ()) -> Ledger:
    """The executions that are neither pruned nor retracted, each run once, oldest first.

    `imports` are executions that were stored after `records` was read.
    """
    pruned = {i for record in records.of_kind("retention") for i in record.fields["ids"]}
    withdrawn = records.retracted | pruned
    recorded: list[Execution] = []
    imported = list(imports)
    for record in records.stored:
        if record.kind == "execution" and is_plain_name(record.fields["agent"]):
            is_import = record.fields.get("imported") is True
            (imported if is_import else recorded).append(from_record(record))
    # A clone may import a teammate's file before it has fetched the records behind the file.
    reimported = _reimported(recorded)
    copies = reimported | _undated_copies(imported)
    left_out = records.retracted | copies
    repeated = _repeated_digests(records, recorded, imported, left_out)
    standing: list[Execution] = []
    hidden: list[Execution] = []
    for execution in (*recorded, *imported):
        is_hidden = execution.id in withdrawn or execution.id in copies or execution.id in repeated
        (hidden if is_hidden else standing).append(execution)
    standing.sort()
    known = {e.id for e in (*standing, *hidden)} | reimported | withdrawn
    return Ledger(standing, hidden, known, copies)


def undated_content(fields: Mapping[str, Any]) -> bytes | None:
    """All that identifies an execution whose timestamp is only the time of its import."""
    metadata = fields.get("metadata")
    if metadata and isinstance(metadata, dict) and UNDATED.items() <= metadata.items():
        return encode({**fields, "timestamp": None})
    return None


def _reimported(recorded: list[Execution]) -> set[str]:
    """The ids that these executions would get if they were exported and imported again."""
    lines = Counter(execution.line for execution in recorded)
    return {content_id(line, repeat) for line, count in lines.items() for repeat in range(count)}


def _repeated_digests(
    records: RecordSet, recorded: list[Execution], imported: list[Execution], left_out: Set[str]
) -> set[str]:
    """The digests of sessions that have an execution of their own, or a later digest."""
    digests = sorted(e for e in imported if is_from_digest(e.fields) and e.id not in left_out)
    if not digests:
        return set()
    digest_ids = {digest.id for digest in digests}
    others = (e for e in (*recorded, *imported) if e.id not in digest_ids and e.id not in left_out)
    told = {session for execution in others for session in sessions_named(execution.fields)}
    # The execution of a `run` has our id, and its other records give the tool's.
    wrapping = (sessions_named(r.fields) for r in records if r.text("tool_session_id"))
    told.update(*[names for names in wrapping if names & told])
    latest = {session_in(digest.fields["helix_session_uid"]): digest.id for digest in digests}
    return digest_ids - {latest[session] for session in latest.keys() - told}


def _undated_copies(imported: list[Execution]) -> set[str]:
    first: dict[bytes, str] = {}
    undated = sorted((e, content) for e in imported if (content := undated_content(e.fields)))
    return {e.id for e, content in undated if first.setdefault(content, e.id) != e.id}
