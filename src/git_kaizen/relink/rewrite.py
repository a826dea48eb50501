"""Handing authorship from commits to the commits that replace them."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from git_kaizen.errors import KaizenError
from git_kaizen.git.hashes import digest
from git_kaizen.git.objects import ObjectReader
from git_kaizen.git.promisor import without_promises
from git_kaizen.git.repository import Repository
from git_kaizen.records import encode, new_record, timestamp
from git_kaizen.store import spool
from git_kaizen.store.append import try_flush
from git_kaizen.store.notes import MAX_NOTE_BYTES, note_lines
from git_kaizen.store.parse import Record
from git_kaizen.store.read import collect, notes_refs

# Four levels of fan-out hold 256**5 notes.
_DEPTHS = range(5)


class Rewrite(NamedTuple):
    """`commit` holds the changes of `sources`. All ids are full.

    Give `time` for a rewrite that several clones may find: they then write the same link.
    """

    commit: str
    sources: Sequence[str]
    how: str
    time: int | None = None

    def link(self) -> bytes:
        sources = sorted(set(self.sources))
        record = new_record("link", commit=self.commit, sources=sources, how=self.how)
        if self.time is not None:
            name = digest("sha256", " ".join([self.how, self.commit, *sources]).encode())
            record |= {"id": name.hex()[:32], "timestamp": timestamp(self.time)}
        return encode(record)


def carry(
    repo: Repository, rewrites: Iterable[Rewrite], patience: float = 10.0
) -> KaizenError | None:
    """Copy the sources' claims of authorship to each new commit's note, with a `link` record.

    A source may be an earlier rewrite's commit. A rewrite that brings no new claim writes
    nothing. Do not hold the `Lock`. The result is that of `append`.
    """
    rewrites = list(rewrites)
    claims = claims_on(repo, {oid for r in rewrites for oid in (r.commit, *r.sources)})
    held = {oid: {record.line for record in records} for oid, records in claims.items()}
    spooled = False
    for rewrite in rewrites:
        if new := {line for oid in rewrite.sources for line in held[oid]} - held[rewrite.commit]:
            spool.put(repo, rewrite.commit, [*new, rewrite.link()])
            held[rewrite.commit] |= new
            spooled = True
    return try_flush(repo, patience) if spooled else None


def claims_on(repo: Repository, commits: Iterable[str]) -> dict[str, list[Record]]:
    """The claims of authorship in some commits' notes, without reading any other note."""
    claims: dict[str, list[Record]] = {oid: [] for oid in commits}
    if not claims:
        return claims
    notes = [(e.target, e.lines) for e in spool.entries(repo) if e.target in claims]
    tips = set(notes_refs(repo).values())
    places = [(oid, f"{tip}:{_path(oid, n)}") for oid in claims for tip in tips for n in _DEPTHS]
    with without_promises(repo) as objects, ObjectReader(objects, MAX_NOTE_BYTES) as reader:
        found = reader.read_all(name for _, name in places)
        for (oid, _), note in zip(places, found, strict=True):
            if note and note.kind == b"blob":
                notes.append((oid, list(note_lines(note.data) or ())))
    for record in collect(notes).stored:
        if record.claims_authorship:
            for holder in record.holders:
                claims[holder].append(record)
    return claims


def _path(oid: str, depth: int) -> str:
    return "/".join([*(oid[2 * n : 2 * n + 2] for n in range(depth)), oid[2 * depth :]])
