"""Handing authorship from commits to the commits that replace them."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from typing import TYPE_CHECKING, Any, NamedTuple

from git_kaizen.errors import KaizenError
from git_kaizen.git.hashes import short_digest
from git_kaizen.git.repository import Repository
from git_kaizen.records import encode, new_record, timestamp
from git_kaizen.relink.shares import Shares, encode_shares
from git_kaizen.relink.sources import Fold, Note, hand_of, is_by_one_author, notes_on
from git_kaizen.store import spool
from git_kaizen.store.append import try_flush

if TYPE_CHECKING:
    from git_kaizen.history.same_change.spans import SpanReader
    from git_kaizen.relink.credit import Folds


class Rewrite(NamedTuple):
    """`commit` holds the changes of `sources`, which are oldest first. All ids are full."""

    commit: str
    sources: Sequence[str]
    how: str
    # For a rewrite that several clones may find: with it, they write the same records.
    time: int | None = None
    # All the commits that it holds, if there are more than `sources`. Oldest first.
    branch: Sequence[str] = ()
    # From a fingerprint, for a branch that this clone lacks.
    shares: Shares | None = None
    # Whether `commit --amend` made it during a rebase.
    amended: bool = False

    @property
    def folded(self) -> Sequence[str]:
        return self.branch or self.sources

    def link(self) -> bytes:
        sources = sorted(set(self.sources))
        record = new_record("link", commit=self.commit, sources=sources, how=self.how)
        if self.time is not None:
            name = short_digest(" ".join([self.how, self.commit, *sources]).encode())
            record |= {"id": name, "timestamp": timestamp(self.time)}
        return encode(record)


def carry(
    repo: Repository,
    rewrites: Iterable[Rewrite],
    patience: float = 10.0,
    *,
    rewriter: str | None = None,
    reader: SpanReader | None = None,
) -> KaizenError | None:
    """Copy the sources' claims of authorship to each new commit's note, with a `link` record.

    A commit with lines of several hands also gets a `credit` record. `rewriter` is the session
    that made the new commits, or its agent if it has no id.

    A source may be an earlier rewrite's commit. A rewrite that brings no new claim writes
    nothing. Do not hold the `Lock`. The result is that of `append`.
    """
    rewrites = list(rewrites)
    notes = notes_on(repo, {oid for r in rewrites for oid in (r.commit, *r.sources, *r.branch)})
    lines: defaultdict[str, list[bytes]] = defaultdict(list)
    for rewrite in rewrites:
        note = notes[rewrite.commit]
        held = {claim.line for claim in note.claims}
        if new := {
            c.line: c for s in rewrite.sources for c in notes[s].claims if c.line not in held
        }:
            lines[rewrite.commit] += [*new, rewrite.link()]
            notes[rewrite.commit] = note._replace(claims=[*note.claims, *new.values()])
    uncredited = [r for r in _joined(rewrites) if r.commit in lines and not notes[r.commit].shares]
    for rewrite, shares in _find_shares(repo, uncredited, notes, rewriter, reader):
        fields = {"commit": rewrite.commit, "shares": encode_shares(shares)}
        lines[rewrite.commit].append(content_record("credit", rewrite.time, **fields))
    for commit, added in lines.items():
        spool.put(repo, commit, added)
    return try_flush(repo, patience) if lines else None


def content_record(kind: str, time: float | None, **fields: Any) -> bytes:
    """A record whose id is a digest of the rest, so that writing it twice adds nothing."""
    record = new_record(kind, id="", timestamp=timestamp(time), **fields)
    return encode(record | {"id": short_digest(encode(record))})


def _joined(rewrites: Sequence[Rewrite]) -> list[Rewrite]:
    """One for each commit: a rebase reports a fixup and the commit that it amends separately."""
    joined: dict[str, Rewrite] = {}
    for rewrite in rewrites:
        earlier = joined.pop(rewrite.commit, rewrite)
        branch = dict.fromkeys([*earlier.folded, *rewrite.folded])
        joined[rewrite.commit] = rewrite._replace(branch=tuple(branch))
    return list(joined.values())


def _find_shares(
    repo: Repository,
    rewrites: Sequence[Rewrite],
    notes: dict[str, Note],
    rewriter: str | None,
    reader: SpanReader | None,
) -> Iterator[tuple[Rewrite, Shares]]:
    """The rewrites that need a `credit` record. Keeps `notes` up to date for later ones."""
    to_follow: dict[str, Rewrite] = {}
    may_have_shares: set[str] = set()
    for rewrite in rewrites:
        sources = [notes[oid] for oid in rewrite.folded]
        mixed = not is_by_one_author(sources) or not may_have_shares.isdisjoint(rewrite.folded)
        if rewrite.shares is None and _needs_own_shares(rewrite, sources, mixed, rewriter):
            to_follow[rewrite.commit] = rewrite
        if mixed or rewrite.shares or rewrite.commit in to_follow:
            may_have_shares.add(rewrite.commit)
    folds = _read_folds(repo, to_follow.values(), reader) if to_follow else None
    for rewrite in rewrites:
        shares = rewrite.shares
        if folds and rewrite.commit in to_follow and folds.can_read(fold := _fold(rewrite)):
            shares = folds.shares(fold, notes, rewriter)
        elif shares is None and len(rewrite.folded) == 1:
            shares = notes[rewrite.folded[0]].shares
        if shares:
            notes[rewrite.commit] = notes[rewrite.commit]._replace(shares=shares)
            yield rewrite, shares


def _needs_own_shares(
    rewrite: Rewrite, sources: Sequence[Note], mixed: bool, rewriter: str | None
) -> bool:
    """Whether the shares may differ from those of a single source."""
    if mixed and len(sources) > 1:
        return True
    may_add_lines = rewrite.how in ("amend", "reset") or _is_edited(rewrite)
    return may_add_lines and (mixed or hand_of(sources[0].claims[0]) != rewriter)


def _is_edited(rewrite: Rewrite) -> bool:
    """After a reset, the lines that a commit leaves out may be meant for the next one."""
    is_amend = rewrite.how == "amend" or rewrite.amended
    return rewrite.how == "squash" or (is_amend and len(rewrite.folded) == 1)


def _fold(rewrite: Rewrite) -> Fold:
    return Fold(rewrite.commit, tuple(rewrite.folded), edited=_is_edited(rewrite))


def _read_folds(repo: Repository, rewrites: Iterable[Rewrite], reader: SpanReader | None) -> Folds:
    # Most rewrites need none of this, and the hooks would be slower for loading it.
    from git_kaizen.git.sandbox import Sandbox
    from git_kaizen.history.same_change.spans import SpanReader
    from git_kaizen.relink.credit import Folds

    with Sandbox(repo) as sandbox:
        return Folds(reader or SpanReader(sandbox), map(_fold, rewrites))
