"""Handing authorship from commits to the commits that replace them."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from git_kaizen.errors import KaizenError
from git_kaizen.git.hashes import digest
from git_kaizen.git.repository import Repository
from git_kaizen.records import encode, new_record, timestamp
from git_kaizen.store import spool
from git_kaizen.store.append import try_flush
from git_kaizen.store.claims import claims_on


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
