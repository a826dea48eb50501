"""All of a repository's records, as one set."""

from __future__ import annotations

import copy
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping
from contextlib import contextmanager
from functools import cached_property

from git_kaizen.git.notes import list_notes
from git_kaizen.git.objects import ObjectReader
from git_kaizen.git.promisor import without_promises
from git_kaizen.git.repository import Repository
from git_kaizen.store import spool, staging
from git_kaizen.store.notes import MAX_NOTE_BYTES, NOTES_REF, note_lines
from git_kaizen.store.parse import BrokenLine, OtherVersion, Record, parse_line

# Fetches land here, never in the live ref, where they would erase unpublished records.
FETCHED_REFS = "refs/kaizen/remotes"
# Our own fetches and pushes note a remote's state here instead: a `git fetch` fails if another
# process moves a ref that it is about to update.
EXCHANGED_REFS = "refs/kaizen/exchanged"
MAX_TOTAL_BYTES = 1 << 30
# One blob can be the note of any number of objects, at no cost to whoever pushes it.
_MAX_SHARED_LINES = 100_000

_WARNINGS = {
    "broken": "{} broken note line(s) kept and skipped; see `git log -p refs/notes/kaizen`",
    "version": "{} record(s) of another format version kept and skipped; upgrade git kaizen",
    "clash": "{} record(s) reuse another record's id; the earliest of each id counts",
    "unread": "{} note(s) missing from this clone or past the size limits were not read; "
    "`git kaizen sync` fetches missing ones",
}


class RecordSet:
    """`stored` holds each id once, oldest first, retracted records included."""

    def __init__(self, stored: list[Record], warnings: list[str], unread: int = 0) -> None:
        self.stored, self.warnings = stored, warnings
        # Notes that are missing from this clone, or past the limits.
        self.unread = unread

    @cached_property
    def retracted(self) -> frozenset[str]:
        """Retracting a retraction restores its records. Retractions in a circle all apply."""
        named = {r.id: set(r.fields["ids"]) for r in self.stored if r.kind == "retraction"}
        retracted_by = Counter(i for ids in named.values() for i in ids if i in named)
        standing = [i for i in named if not retracted_by[i]]
        cancelled: set[str] = set()
        for retraction in standing:  # The list grows.
            for undone in [i for i in named[retraction] if i in named and i not in cancelled]:
                cancelled.add(undone)
                for restored in filter(named.__contains__, named[undone]):
                    retracted_by[restored] -= 1
                    if not retracted_by[restored]:
                        standing.append(restored)
        return frozenset(i for by, ids in named.items() if by not in cancelled for i in ids)

    def __iter__(self) -> Iterator[Record]:
        """The records that are not retracted."""
        return (record for record in self.stored if record.id not in self.retracted)

    def of_kind(self, kind: str) -> list[Record]:
        return list(self._by_kind.get(kind, ()))

    def on(self, oid: str) -> list[Record]:
        """The records in one object's note."""
        return list(self._by_holder.get(oid, ()))

    def as_of(self, moment: float) -> RecordSet:
        """Without what was written later. Authorship, and its retraction, always applies."""
        always_apply = {
            r.id for r in self.stored if r.claims_authorship or r.kind in ("link", "credit")
        }
        retractions = [r for r in self.stored if r.kind == "retraction"]
        for record in retractions * 2:  # Twice, for a clock that dated one before its subject.
            if not always_apply.isdisjoint(record.fields["ids"]):
                always_apply.add(record.id)
        kept = [r for r in self.stored if r.time <= moment or r.id in always_apply]
        return RecordSet(kept, self.warnings, self.unread)

    def unchanged_between(self, moment: float) -> tuple[float, float]:
        """From the first time up to the second, `as_of` gives what it gives for this moment."""
        times = [record.time for record in self.stored]
        earlier, later = [t for t in times if t <= moment], [t for t in times if t > moment]
        return max(earlier, default=float("-inf")), min(later, default=float("inf"))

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
    held = [(entry.target, entry.lines) for entry in waiting_entries(repo)]
    notes, unread = read_notes(repo, notes_refs(repo).values())
    return collect([*notes, *held], unread)


def waiting_entries(repo: Repository) -> list[spool.SpoolEntry]:
    """Read these before the notes: a record moves from staging to the spool to the notes."""
    return [*staging.entries(repo), *spool.entries(repo)]


@contextmanager
def note_reader(repo: Repository) -> Iterator[ObjectReader]:
    """For notes that a partial clone may lack. Name objects by id."""
    with without_promises(repo) as objects, ObjectReader(objects, MAX_NOTE_BYTES) as reader:
        yield reader


def notes_refs(repo: Repository) -> dict[str, str]:
    """Name to id, for our notes and then the fetched ones."""
    refs = repo.refs(NOTES_REF, FETCHED_REFS, EXCHANGED_REFS)
    # The refspec is a glob, so it also brings refs such as `refs/notes/kaizen-backup`.
    names = [name for name in refs if name.endswith("/kaizen") and name not in repo.hidden_refs]
    return {name: refs[name] for name in sorted(names, key=lambda name: name != NOTES_REF)}


def private_refs(repo: Repository, refs: Mapping[str, str]) -> frozenset[str]:
    """Those of the `notes_refs` that `sync --no-merge` has left: fetched by us, and not merged."""
    ours = refs.get(NOTES_REF)
    return frozenset(
        name
        for name, oid in refs.items()
        if name.startswith(EXCHANGED_REFS)
        and not (ours and (oid == ours or repo.is_ancestor(oid, ours)))
    )


def without_private_records(repo: Repository) -> Repository:
    """For whoever stores what it makes of the records, and so passes them on."""
    limited = copy.copy(repo)
    limited.hidden_refs = private_refs(repo, notes_refs(repo))
    return limited


def read_notes(
    repo: Repository, commits: Iterable[str]
) -> tuple[list[tuple[str, Collection[bytes]]], int]:
    """Each annotated object with its note's lines, and how many notes could not be read."""
    tips = list(dict.fromkeys(commits))
    if not tips:
        return [], 0
    with note_reader(repo) as reader:
        # One at a time: a remote's tree that names our subtree elsewhere must not hide it.
        listings = [list_notes(reader, [tip], repo.id_length) for tip in tips]
        notes, unread = read_blobs(reader, (note for listed, _ in listings for note in listed))
    return notes, unread + sum(missing for _, missing in listings)


def read_blobs(
    reader: ObjectReader, listed: Iterable[tuple[str, str]]
) -> tuple[list[tuple[str, Collection[bytes]]], int]:
    """As `read_notes`, for (annotated object, note blob) pairs. It stops at the total limit."""
    annotated: dict[str, set[str]] = defaultdict(set)
    for target, blob in listed:
        annotated[blob].add(target)
    notes: list[tuple[str, Collection[bytes]]] = []
    blobs, room = reader.read_all(annotated), MAX_TOTAL_BYTES
    for targets in annotated.values():
        if room > 0 and (found := next(blobs)):
            room -= MAX_NOTE_BYTES if found.data is None else len(found.data)
            if (lines := note_lines(found.data)) is not None:
                kept = sorted(targets)[: 1 + _MAX_SHARED_LINES // max(len(lines), 1)]
                notes += [(target, lines) for target in kept]
    return notes, sum(map(len, annotated.values())) - len(notes)


def collect(notes: Iterable[tuple[str, Collection[bytes]]], unread: int = 0) -> RecordSet:
    """Parse notes into records. The order of the lines and repeats make no difference."""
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
    return RecordSet(list(by_id.values()), warnings, unread)
