"""Telling rework from an undo without a message, by the text of both patches.

Line hashes cannot show that code was written again in other words, or that only comments went.
Few pairs get this far, so their patches are read a second time.
"""

from __future__ import annotations

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence, Set
from dataclasses import replace
from itertools import islice
from typing import NamedTuple
from zlib import crc32

from git_kaizen.git.commits import Commit
from git_kaizen.git.patches import Request, reading_patches
from git_kaizen.git.sandbox import Sandbox
from git_kaizen.history.cache import Cache
from git_kaizen.history.changes import Changes
from git_kaizen.history.patch import changed_lines
from git_kaizen.undo.pairs import DECLARED_SHARE, Pair

_WORD = re.compile(rb"[A-Za-z_]\w{2,}")
_COMMENT = re.compile(rb"\s*(#(?!\w)|//|/\*|\*(\s|/|$))")
_REUSED_SHARE = 1 / 3
# Elsewhere, a few of the same words are a changelog entry or a test.
_FEWEST_IN_PLACE, _FEWEST_ELSEWHERE = 2, 10
_LINES_OF_A_PATTERN = 4
_LARGEST_PATCH = 1 << 20


class _Line(NamedTuple):
    """`text` has no white space, and is what makes two lines equal."""

    path: bytes
    text: bytes
    words: tuple[bytes, ...]
    comment: bool


class _Patch(NamedTuple):
    removed: list[_Line]
    added: list[_Line]


def mark_rework(
    undos: Sequence[Pair], changes: Changes, ignored: Set[bytes], sandbox: Sandbox, cache: Cache
) -> list[Pair]:
    """A pair whose patches cannot be read, or are too large, is taken to be no rework."""
    by_undoer: defaultdict[str, list[Pair]] = defaultdict(list)
    for undo in undos:
        if undo.confirmed:
            by_undoer[undo.undone_by.oid].append(undo)
    doubtful = {
        _key(pairs, changes, ignored): pairs
        for pairs in by_undoer.values()
        if any("message" not in pair.evidence and not _mirrored(pair, changes) for pair in pairs)
        and not any(changes.is_unread(commit.oid) for commit in _commits(pairs))
    }
    known = cache.get("rework", doubtful)
    if unknown := {key: pairs for key, pairs in doubtful.items() if key not in known}:
        fresh = _judge(unknown, ignored, sandbox)
        cache.put("rework", fresh.items())
        known |= fresh
    reworked = {
        (target.decode(), doubtful[key][0].undone_by.oid)
        for key, targets in known.items()
        for target in targets.split()
    }
    return [
        replace(undo, is_rework=True)
        if undo.key in reworked and "message" not in undo.evidence
        else undo
        for undo in undos
    ]


def _judge(
    groups: dict[str, list[Pair]], ignored: Set[bytes], sandbox: Sandbox
) -> dict[str, bytes]:
    """`_reworked` for each group of pairs whose patches git gives."""
    commits = [commit for pairs in groups.values() for commit in _commits(pairs)]
    judged = {}
    with reading_patches(
        sandbox, [Request.of_commit(c.oid, c.parents) for c in commits]
    ) as patches:
        for key, pairs in groups.items():
            parsed = [_parse(patch, ignored) for patch in islice(patches, len(pairs) + 1)]
            if len(parsed) > len(pairs):
                judged[key] = _reworked(pairs, *parsed)
    return judged


def _commits(pairs: Sequence[Pair]) -> list[Commit]:
    return [pairs[0].undone_by, *(pair.target for pair in pairs)]


def _key(pairs: Sequence[Pair], changes: Changes, ignored: Set[bytes]) -> str:
    oids = [commit.oid for commit in _commits(pairs)]
    paths = {file.path for oid in oids for file in changes.deltas[oid].files}
    return " ".join([*oids, str(crc32(b"\0".join(sorted(paths & ignored))))])


def _mirrored(pair: Pair, changes: Changes) -> bool:
    done, undone = changes.deltas[pair.target.oid], changes.deltas[pair.undone_by.oid]
    return (done.removed, done.added) == (undone.added, undone.removed)


def _reworked(pairs: Sequence[Pair], later: _Patch, *targets: _Patch) -> bytes:
    """The ids of those targets which the later commit only reworks."""
    # What the later commit does besides undoing. A target's line that it adds again is part of it.
    rest = _Patch(
        _less(later.removed, [line for target in targets for line in target.added]),
        _less(later.added, [line for target in targets for line in target.removed]),
    )
    return b" ".join(
        pair.target.oid.encode()
        for pair, net in zip(pairs, map(_net, targets), strict=True)
        if _written_again(net, later, rest) or _only_comments_go(net, later)
    )


def _written_again(target: _Patch, later: _Patch, rest: _Patch) -> bool:
    """Whether the words that the target brought come back in the later commit's other code."""
    lines_with = Counter([word for line in target.added for word in set(line.words)])
    # A word on most lines belongs to their pattern, and tells nothing about them.
    most = max(_LINES_OF_A_PATTERN - 1, len(target.added) / 2)
    brought = {word for word, lines in lines_with.items() if lines <= most}
    brought -= _words(target.removed)
    texts = {line.text for line in target.added}
    places = {line.path for line in later.removed if line.text in texts}
    code = [line for line in rest.added if not line.comment]
    in_place = [line for line in code if line.path in places]
    # Words that merely moved with other lines are not the target's.
    brought -= _words([line for line in rest.removed if line.text not in texts])
    return any(
        len(brought & _words(lines)) >= max(least, _REUSED_SHARE * len(brought))
        for lines, least in ((in_place, _FEWEST_IN_PLACE), (code, _FEWEST_ELSEWHERE))
    )


def _only_comments_go(target: _Patch, later: _Patch) -> bool:
    """Whether reversed comments outweigh changed code that mostly stays."""
    changed = [*target.added, *target.removed]
    staying = [*_less(target.added, later.removed), *_less(target.removed, later.added)]
    code, staying_code = (sum([not line.comment for line in ls]) for ls in (changed, staying))
    gone_comments = (len(changed) - code) - (len(staying) - staying_code)
    return gone_comments > code and code - staying_code < DECLARED_SHARE * code


def _parse(patch: bytes | None, ignored: Set[bytes]) -> _Patch:
    parsed = _Patch([], [])
    if patch is None or len(patch) > _LARGEST_PATCH:
        return parsed
    for path, gained, line in changed_lines(patch):
        if path not in ignored and (text := b"".join(line.split())):
            words, comment = tuple(_WORD.findall(line)), bool(_COMMENT.match(line))
            parsed[gained].append(_Line(path, text, words, comment))
    return parsed


def _net(patch: _Patch) -> _Patch:
    return _Patch(_less(patch.removed, patch.added), _less(patch.added, patch.removed))


def _less(lines: Iterable[_Line], others: Iterable[_Line]) -> list[_Line]:
    """Each of the others strikes one equal line, in whichever file."""
    spare, left = Counter([line.text for line in others]), []
    for line in lines:
        spare[line.text] -= 1
        if spare[line.text] < 0:
            left.append(line)
    return left


def _words(lines: Iterable[_Line]) -> set[bytes]:
    return {word for line in lines for word in line.words}
