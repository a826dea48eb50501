"""Changes that a host may have rewritten: single commits, and branches as a whole.

A `fingerprint` record stands in for such a change in clones that do not have its commits.
"""

from __future__ import annotations

import hashlib
import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field

from git_kaizen.git.branches import MAX_BRANCH_COMMITS, Branches, branch_heads, guess_trunk
from git_kaizen.git.commits import Commit
from git_kaizen.git.objects import object_id
from git_kaizen.git.repository import Repository
from git_kaizen.git.sandbox import Sandbox
from git_kaizen.history.message import parse_message
from git_kaizen.history.same_change.spans import Span, SpanReader
from git_kaizen.relink.credit import Folds
from git_kaizen.relink.rewrite import content_record
from git_kaizen.relink.shares import Shares, decode_shares, encode_shares
from git_kaizen.relink.sources import Fold, Note, is_by_one_author, notes_on
from git_kaizen.store.append import write_notes
from git_kaizen.store.lock import Lock
from git_kaizen.store.parse import Record

_MOST_MARKED_COMMITS = 10
# Stored marks were made without these, so this pattern must not change.
_DECORATION = re.compile(r"^[*-] +| +\([#!]\d+\)$")


@dataclass(frozen=True)
class OriginalChange:
    """The change from `base` to the first of `commits`, last written at `time`.

    `marks` are digests of its authors' names and its subjects. The digests `paths` and `patch`
    are set if it comes from a fingerprint, as are the `shares` of a branch by several hands.
    """

    base: str
    commits: tuple[str, ...]
    time: float
    marks: frozenset[str]
    paths: str | None = None
    patch: str | None = None
    shares: Shares | None = field(default=None, compare=False)

    @property
    def span(self) -> Span:
        return Span(self.base, self.commits[0])

    @classmethod
    def of_commits(cls, base: str, commits: Sequence[Commit]) -> OriginalChange:
        ends = [*commits[:_MOST_MARKED_COMMITS], commits[-1]]
        words = (word for c in ends for word in (c.author_name, c.author_email, c.subject))
        written = max(commit.author_time for commit in commits)
        return cls(base, tuple(c.oid for c in commits), written, _marks(words))

    @classmethod
    def of_record(cls, record: Record) -> OriginalChange:
        fields = record.fields
        commits = tuple(fields["commits"][:MAX_BRANCH_COMMITS])
        marks = frozenset(fields["marks"])
        shares = decode_shares(fields.get("shares") or []) or None
        digests = fields["paths"], fields["patch"]
        return cls(fields["base"], commits, record.time, marks, *digests, shares)


def marks_of(commit: Commit) -> frozenset[str]:
    """Digests of the names and lines that a host carries over from a branch."""
    message = parse_message(commit.message)
    lines = [message.subject.title, *commit.message.split("\n")[: 4 * MAX_BRANCH_COMMITS]]
    co_authors = (trailer.value for trailer in message.trailers if trailer.key == "co-authored-by")
    addresses = (person.rpartition("<")[2].removesuffix(">") for person in co_authors)
    return _marks([commit.author_name, commit.author_email, *lines, *addresses])


def candidates(
    branches: Branches, tips: Iterable[str], claimed: Collection[str]
) -> Iterator[OriginalChange]:
    """The branches that end at `tips` and hold a claimed commit, and each such commit alone."""
    singles: dict[str, Commit] = {}
    for tip in tips:
        for base, commits in branches.forks(tip):
            wanted = {commit.oid: commit for commit in commits if commit.oid in claimed}
            singles |= wanted
            if wanted and len(commits) > 1:
                yield OriginalChange.of_commits(base, commits)
        if tip in claimed:
            singles[tip] = branches.commits[tip]
    for commit in singles.values():
        if len(commit.parents) == 1:
            yield OriginalChange.of_commits(commit.parents[0], [commit])


def record_fingerprints(
    repo: Repository, remote: str, tips: Collection[str] | None, patience: float
) -> None:
    """Store fingerprints of the branches at `tips`; by default, of the pushed local ones."""
    heads = branch_heads(repo)
    pushed = {oid for name, oid in heads.items() if name.startswith("refs/remotes/")}
    if tips is None:
        tips = pushed & {oid for name, oid in heads.items() if name.startswith("refs/heads/")}
    trunk = guess_trunk(heads, remote)
    if not trunk or set(tips) <= {trunk}:
        return
    branches = Branches(repo, trunk, pushed, tips)
    own = branches.ancestors(tips) & branches.off_trunk.keys()
    newest = sorted(own, key=branches.rank)[: 4 * MAX_BRANCH_COMMITS]
    notes = defaultdict(lambda: Note(()), notes_on(repo, newest))
    claimed = {oid for oid, note in notes.items() if note.claims}
    if not claimed:
        return
    branches.read_trunk(min(branches.commits[oid].author_time for oid in claimed))
    found = list(candidates(branches, own.intersection(tips), claimed))
    with Sandbox(repo) as sandbox:
        reader = SpanReader(sandbox)
        outlines = reader.outlines(candidate.span for candidate in found)
        digests = reader.digests(span for span in outlines if outlines[span].file_names)
        shares = _branch_shares(found, notes, reader)
    lines = [
        _fingerprint(c, outlines[c.span].paths, digests[c.span], shares.get(c))
        for c in found
        if c.span in digests
    ]
    # Each is a note that annotates itself, so writing it again adds nothing.
    additions = {object_id(repo, b"blob", line + b"\n"): [line] for line in lines}
    with Lock(repo, patience):
        write_notes(repo, additions)


def _branch_shares(
    found: Iterable[OriginalChange], notes: Mapping[str, Note], reader: SpanReader
) -> dict[OriginalChange, Shares | None]:
    """The shares that a squash of each branch would have."""
    mixed = {
        c: Fold(c.span.tip, c.commits[::-1], c.base)
        for c in found
        if len(c.commits) > 1 and not is_by_one_author([notes[oid] for oid in c.commits])
    }
    folds = Folds(reader, mixed.values())
    return {c: folds.shares(fold, notes) for c, fold in mixed.items() if folds.can_read(fold)}


def _fingerprint(candidate: OriginalChange, paths: str, patch: str, shares: Shares | None) -> bytes:
    return content_record(
        "fingerprint",
        candidate.time,
        base=candidate.base,
        commits=sorted(candidate.commits, key=lambda oid: (oid != candidate.span.tip, oid)),
        marks=sorted(candidate.marks),
        paths=paths,
        patch=patch,
        shares=encode_shares(shares) if shares else None,
    )


def _marks(words: Iterable[str]) -> frozenset[str]:
    plain = {_DECORATION.sub("", " ".join(word.lower().split())) for word in words} - {""}
    return frozenset(hashlib.sha256(word.encode()).hexdigest()[:8] for word in plain)
