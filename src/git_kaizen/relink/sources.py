"""The sources of a rewrite, and what their notes say about their authors."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Sequence
from typing import NamedTuple

from git_kaizen.git.repository import Repository
from git_kaizen.relink.shares import Shares, shares_on
from git_kaizen.store.claims import counted_claims, records_on
from git_kaizen.store.parse import Record

_AUTHOR_FIELDS = ("session_id", "agent", "flavor", "model", "labels")


class Note(NamedTuple):
    """A commit's claims of authorship, and their shares if it has a `credit` record."""

    claims: Sequence[Record]
    shares: Shares | None = None


class Fold(NamedTuple):
    """`tip` has the changes of `branch`, which is oldest first, on top of `base`.

    Without a `base`, that is the tip's parent. `edited` says that whatever else differs
    between the branch's last commit and `tip` may be the work of whoever made `tip`.
    """

    tip: str
    branch: tuple[str, ...]
    base: str | None = None
    edited: bool = False


def notes_on(repo: Repository, commits: Iterable[str]) -> dict[str, Note]:
    return {
        oid: Note([r for r in records if r.claims_authorship], shares_on(oid, records))
        for oid, records in records_on(repo, commits).items()
    }


def hand_of(claim: Record) -> str:
    """Its session; without one, its agent."""
    return claim.text("session_id") or claim.text("agent") or claim.id


def have_one_author(claims: Collection[Record]) -> bool:
    """Whether the claims count in the same groups of every report."""
    authors = [list(map(claim.fields.get, _AUTHOR_FIELDS)) for claim in counted_claims(claims)]
    return all(author == authors[0] for author in authors)


def is_by_one_author(notes: Sequence[Note]) -> bool:
    """Whether one author claims every line of all these commits."""
    whole = all(note.claims and note.shares is None for note in notes)
    return whole and have_one_author([claim for note in notes for claim in note.claims])
