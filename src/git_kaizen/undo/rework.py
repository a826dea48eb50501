"""Tell rework from an undo without a message, by the text of both patches.

Line hashes cannot show that code was written again in other words, or that only comments went.
"""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterable, Sequence

from git_kaizen.undo.pairs import DECLARED_SHARE
from git_kaizen.undo.patch_text import PatchLine, PatchText, less

_WORD = re.compile(rb"[A-Za-z_]\w{2,}")
_REUSED_SHARE = 1 / 3
# Elsewhere, a few of the same words are a changelog entry or a test.
_FEWEST_IN_PLACE, _FEWEST_ELSEWHERE = 2, 10
_LINES_OF_A_PATTERN = 4


def are_rework(later: PatchText, targets: Sequence[PatchText]) -> list[bool]:
    """For each target, whether the later commit only reworks it."""
    # What the later commit does besides undoing. A target's line that it adds again is part of it.
    rest = PatchText(
        less(later.removed, [line for target in targets for line in target.added]),
        less(later.added, [line for target in targets for line in target.removed]),
    )
    return [
        _written_again(net, later, rest) or _only_comments_go(net, later)
        for net in map(PatchText.without_moves, targets)
    ]


def _written_again(target: PatchText, later: PatchText, rest: PatchText) -> bool:
    """Whether the words that the target brought come back in the later commit's other code."""
    lines_with = Counter([word for line in target.added for word in _words([line])])
    # A word on most lines belongs to their pattern, and tells nothing about them.
    most = max(_LINES_OF_A_PATTERN - 1, len(target.added) / 2)
    brought = {word for word, lines in lines_with.items() if lines <= most}
    brought -= _words(target.removed)
    texts = {line.text for line in target.added}
    places = {line.path for line in later.removed if line.text in texts}
    code = [line for line in rest.added if not line.is_comment]
    in_place = [line for line in code if line.path in places]
    # Words that merely moved with other lines are not the target's.
    brought -= _words([line for line in rest.removed if line.text not in texts])
    return any(
        len(brought & _words(lines)) >= max(least, _REUSED_SHARE * len(brought))
        for lines, least in ((in_place, _FEWEST_IN_PLACE), (code, _FEWEST_ELSEWHERE))
    )


def _only_comments_go(target: PatchText, later: PatchText) -> bool:
    """Whether reversed comments outweigh changed code that mostly stays."""
    changed = [*target.added, *target.removed]
    staying = [*less(target.added, later.removed), *less(target.removed, later.added)]
    code, staying_code = (sum([not line.is_comment for line in ls]) for ls in (changed, staying))
    gone_comments = (len(changed) - code) - (len(staying) - staying_code)
    return gone_comments > code and code - staying_code < DECLARED_SHARE * code


def _words(lines: Iterable[PatchLine]) -> set[bytes]:
    return set(_WORD.findall(b" ".join([line.written for line in lines])))
