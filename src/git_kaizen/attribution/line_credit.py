"""Who wrote which of a commit's added lines, where a `credit` record or git-ai tells."""

from __future__ import annotations

from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import groupby
from operator import itemgetter
from typing import NamedTuple

from git_kaizen.attribution.author import UNATTRIBUTED, Author
from git_kaizen.attribution.authorship import Authorship
from git_kaizen.attribution.git_ai import ForeignSession, parse_ranges
from git_kaizen.git.commits import Commit
from git_kaizen.git.hashes import short_digest
from git_kaizen.history.delta import Delta
from git_kaizen.relink.shares import Shares, encode_shares, file_key, find_claimants, shares_on
from git_kaizen.store.parse import Record

Authors = tuple[Author, ...]


@dataclass
class Portion:
    """What some authors wrote together of one commit. Usually that is one session."""

    # By path, the offsets of its non-blank lines among all that the commit added.
    lines: defaultdict[bytes, list[int]] = field(default_factory=lambda: defaultdict(list))
    # By path, the further lines that another hand replaced before the commit was made. The path
    # is None for files that the commit does not touch.
    replaced: Counter[bytes | None] = field(default_factory=Counter)


class _AddedLines(NamedTuple):
    """A file's added lines: the offset of the first, and the number and hash of each."""

    offset: int
    numbers: list[int]
    hashes: Sequence[int]


class LineCredit:
    """Replaced lines do not count in a file, given by its key, that `is_left_out` for a commit."""

    def __init__(self, authorship: Authorship, is_left_out: Callable[[Commit, str], bool]) -> None:
        self._authorship, self._is_left_out = authorship, is_left_out

    def evidence_digest(self, commit: Commit) -> str | None:
        """It changes if `portions` would. None if all lines are by all the commit's authors."""
        authorship, shares = self._authorship, self._shares(commit)
        if shares is None and not authorship.has_git_ai_note(commit):
            return None
        evidence = authorship.evidence(commit)
        claims = [(author, source.id) for author, source in evidence if isinstance(source, Record)]
        if claims and shares is not None:
            stated = encode_shares(shares)
            keys = sorted(set().union(*shares.values()))
            basis: object = claims, stated, [key for key in keys if self._is_left_out(commit, key)]
        elif any(isinstance(source, ForeignSession) for _, source in evidence):
            basis = evidence
        else:
            return None
        return short_digest(ascii([basis, authorship.marked(commit)]).encode())

    def portions(self, commit: Commit, delta: Delta) -> dict[Authors, Portion]:
        """Each non-blank line that the commit added is in exactly one portion."""
        files = dict(_added_lines(delta))
        evidence = self._authorship.evidence(commit)
        claims = {source.id: author for author, source in evidence if isinstance(source, Record)}
        sessions = [(a, s) for a, s in evidence if isinstance(s, ForeignSession) and s.ranges]
        others = _other_authors(self._authorship, commit)
        portions: defaultdict[Authors, Portion] = defaultdict(Portion)
        if claims and (shares := self._shares(commit)) is not None:
            writers = _by_shares(shares, claims, files)
            paths = {file_key(file.path): file.path for file in delta.files}
            for who, by_file in shares.items():
                authors = _authors(who, claims) if who else others
                for key, share in by_file.items():
                    if authors and share.replaced and not self._is_left_out(commit, key):
                        portions[authors].replaced[paths.get(key)] += share.replaced
        elif sessions:
            writers = _by_ranges(sessions, files)
        else:
            everyone = self._authorship.of(commit)
            writers = {path: [everyone] * len(file.hashes) for path, file in files.items()}
        for path, file in files.items():
            for authors, run in groupby(enumerate(writers[path]), key=itemgetter(1)):
                if offsets := [file.offset + n for n, _ in run if file.hashes[n]]:
                    portions[authors or others].lines[path] += offsets
        return dict(portions)

    def _shares(self, commit: Commit) -> Shares | None:
        records = self._authorship.records.on(commit.oid)
        return shares_on(commit.oid, records) if records else None


def _added_lines(delta: Delta) -> Iterator[tuple[bytes, _AddedLines]]:
    offset = 0
    for file, _, hashes in delta.lines_by_file():
        numbers: list[int] = []
        growth = 0
        for before, removed, added in file.hunks:
            numbers += range(before + growth + 1, before + growth + 1 + added)
            growth += added - removed
        if numbers:
            yield file.path, _AddedLines(offset, numbers, hashes)
        offset += len(numbers)


def _by_shares(
    shares: Shares, claims: Mapping[str, Author], files: Mapping[bytes, _AddedLines]
) -> dict[bytes, list[Authors]]:
    claimants = find_claimants(shares, claims.keys(), {p: file.hashes for p, file in files.items()})
    authors = {who: _authors(who, claims) for lines in claimants.values() for who in set(lines)}
    return {path: [authors[who] for who in lines] for path, lines in claimants.items()}


def _authors(claimants: frozenset[str], claims: Mapping[str, Author]) -> Authors:
    return tuple(dict.fromkeys(author for name, author in claims.items() if name in claimants))


def _by_ranges(
    sessions: Sequence[tuple[Author, ForeignSession]], files: Mapping[bytes, _AddedLines]
) -> dict[bytes, list[Authors]]:
    writers: dict[bytes, list[Authors]] = {p: [()] * len(file.numbers) for p, file in files.items()}
    for author, session in sessions:
        for path, ranges in session.ranges:
            for lines in parse_ranges(ranges) if path in files else ():
                numbers = files[path].numbers
                for n in range(bisect_left(numbers, lines.start), bisect_left(numbers, lines.stop)):
                    if author not in writers[path][n]:
                        writers[path][n] += (author,)
    return writers


def _other_authors(authorship: Authorship, commit: Commit) -> Authors:
    """Whose the remaining lines are, by the commit's own marks.

    A squash repeats the marks of its commits, so the mark of a tool whose lines are known says
    nothing of the rest. An author whose tool is not known may have left any agent's mark.
    """
    tools = {author.flavor for author in authorship.of(commit)}
    # Only the commit's authors have sessions in the index.
    others = (
        author._replace(session_id=None)
        for author in authorship.marked(commit)
        if not author.is_agent or tools.isdisjoint([author.flavor, None])
    )
    return tuple(dict.fromkeys(others)) or (Author(UNATTRIBUTED, "commit"),)
