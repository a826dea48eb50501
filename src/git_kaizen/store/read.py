"""All of a repository's records, as one set."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property

from git_kaizen.git.notes import list_notes
from git_kaizen.git.objects import ObjectReader
from git_kaizen.git.repository import Repository
from git_kaizen.store import spool
from git_kaizen.store.append import NOTES_REF
from git_kaizen.store.lines import BrokenLine, OtherVersion, Record, parse_line

# Fetches land here, never in the live ref, where they would erase unpublished records.
FETCHED_REFS = "refs/kaizen/remotes"
MAX_NOTE_BYTES = 64 << 20

_WARNINGS = {
    "broken": "{} broken note line(s) kept and skipped; see `git log -p refs/notes/kaizen`",
    "version": "{} record(s) of another format version kept and skipped; upgrade git kaizen",
    "clash": "{} record(s) reuse another record's id; the earliest of each id counts",
    "unread": "{} note(s) missing from this clone or over 64 MiB were not read; "
    "`git kaizen sync` fetches missing ones",
}


@dataclass(frozen=True)
class RecordSet:
    """`stored` holds each id once, oldest first, retracted records included."""

    stored: list[Record]
    warnings: list[str]

    @cached_property
    def retracted(self) -> frozenset[str]:
        return frozenset(i for r in self.stored if r.kind == "retraction" for i in r.fields["ids"])

    def __iter__(self) -> Iterator[Record]:
        """The records that stand."""
        return (record for record in self.stored if record.id not in self.retracted)

    def of_kind(self, kind: str) -> list[Record]:
        return list(self._by_kind.get(kind, ()))

    def on(self, oid: str) -> list[Record]:
        """The records in one object's note."""
        return list(self._by_holder.get(oid, ()))

    def as_of(self, moment: float) -> RecordSet:
        """Without what was written later. Authorship, and its retraction, always applies."""
        timeless = {r.id for r in self.stored if r.claims_authorship or r.kind == "link"}
        kept = [
            record
            for record in self.stored
            if record.time <= moment
            or record.id in timeless
            or (record.kind == "retraction" and not timeless.isdisjoint(record.fields["ids"]))
        ]
        return RecordSet(kept, self.warnings)

    @cached_property
    def _by_kind(self) -> dict[str, list[Record]]:
        index = defaultdict(list)
        for record in self:
            index[record.kind].append(record)
        return index

    @cached_property
    def _by_holder(self) -> dict[str, list[Record]]:
        index = defaultdict(list)
        for record in self:
            for holder in record.holders:
                index[holder].append(record)
        return index


def read_records(repo: Repository) -> RecordSet:
    """The notes, the notes fetched from remotes, and the spool, in two git processes."""
    # The spool comes first: a record that leaves it meanwhile is in the ref by then.
    held = [(entry.target, entry.lines) for entry in spool.entries(repo)]
    notes, unread = read_notes(repo, repo.refs(NOTES_REF, FETCHED_REFS).values())
    return collect([*notes, *held], unread)


def read_notes(
    repo: Repository, commits: Iterable[str]
) -> tuple[list[tuple[str, list[bytes]]], int]:
    """Each annotated object with its note's lines, and how many notes could not be read."""
    tips = sorted(set(commits))
    if not tips:
        return [], 0
    notes = []
    with ObjectReader(repo, MAX_NOTE_BYTES) as reader:
        listed, unread = list_notes(reader, tips, repo.id_length)
        blobs = reader.read_all(blob for _, blob in listed)
        for (target, _), blob in zip(listed, blobs, strict=True):
            if blob is None or blob.data is None:
                unread += 1
            else:
                notes.append((target, blob.data.split(b"\n")))
    return notes, unread


def collect(notes: Iterable[tuple[str, list[bytes]]], unread: int = 0) -> RecordSet:
    """The same lines give the same set, in whatever order and however often they come."""
    parsed: dict[bytes, Record | None] = {}
    faults = Counter(unread=unread)
    for target, lines in notes:
        for line in filter(None, map(bytes.strip, lines)):
            if line not in parsed:
                try:
                    parsed[line] = parse_line(line)
                except (BrokenLine, OtherVersion) as fault:
                    parsed[line] = None
                    faults["broken" if isinstance(fault, BrokenLine) else "version"] += 1
            if record := parsed[line]:
                record.holders.append(target)
    by_id: dict[str, Record] = {}
    for record in sorted(filter(None, parsed.values()), key=lambda r: (r.time, r.line)):
        first = by_id.setdefault(record.id, record)
        if first is record or first.fields == record.fields:
            first.holders = sorted({*first.holders, *record.holders} - {spool.UNATTACHED})
        else:
            faults["clash"] += 1
    warnings = [text.format(faults[fault]) for fault, text in _WARNINGS.items() if faults[fault]]
    return RecordSet(list(by_id.values()), warnings)
