"""Reading who claims to have made some commits, without reading every note."""

from __future__ import annotations

from collections.abc import Collection, Iterable

from git_kaizen.git.notes import find_notes
from git_kaizen.git.repository import Repository
from git_kaizen.store import spool
from git_kaizen.store.notes import note_lines
from git_kaizen.store.parse import Record
from git_kaizen.store.read import collect, note_reader, notes_refs, private_refs


def claims_on(repo: Repository, commits: Iterable[str]) -> dict[str, list[Record]]:
    """The claims of authorship in some commits' notes, without reading any other note."""
    held = records_on(repo, commits)
    return {oid: [record for record in held[oid] if record.claims_authorship] for oid in held}


def counted_claims(claims: Collection[Record]) -> list[Record]:
    """An execution that claims a commit adds nothing to its own session's commit record."""
    hooked = {claim.text("session_id") for claim in claims if claim.kind == "commit"} - {None}
    return [c for c in claims if c.kind == "commit" or c.text("session_id") not in hooked]


def records_on(repo: Repository, commits: Iterable[str]) -> dict[str, list[Record]]:
    """Without private records, because a rewrite copies these into the notes that are published."""
    held: dict[str, list[Record]] = {oid: [] for oid in commits}
    if not held:
        return held
    notes = [(e.target, e.lines) for e in spool.entries(repo) if e.target in held]
    refs = notes_refs(repo)
    tips = {refs[name] for name in refs.keys() - private_refs(repo, refs)}
    with note_reader(repo) as reader:
        blobs = list({pair for tip in tips for pair in find_notes(reader, tip, held)})
        for (oid, _), note in zip(blobs, reader.read_all(blob for _, blob in blobs), strict=True):
            if note and note.kind == b"blob":
                notes.append((oid, list(note_lines(note.data) or ())))
    for record in collect(notes).stored:
        for holder in record.holders:
            held[holder].append(record)
    return held
