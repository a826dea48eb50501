"""How many of an agent's lines another hand replaced before a pull request landed."""

from __future__ import annotations

from collections.abc import Callable, Sequence, Set
from itertools import repeat

from git_kaizen.history.delta import TEXT, Delta, unpack
from git_kaizen.history.file_numbers import number_files_of
from git_kaizen.history.follower import LineFollower, line_keys
from git_kaizen.pulls.facts import ReviewedLines


def follow_review(
    changes: Sequence[Delta],
    left_out: Set[bytes],
    by_agent: Sequence[bool],
    same_hand: Callable[[int, int], bool],
) -> ReviewedLines:
    """`changes` come parents first, and the other arguments go by position in them."""
    follower, numbers = LineFollower[tuple[int]](), number_files_of(changes)
    for commit, delta in enumerate(changes):
        lost, gained = [], []
        for file in delta.files:
            if file.state == TEXT and file.packed_hunks and file.path not in left_out:
                lost += line_keys(numbers[file.path], unpack(file.lost))
                gained += line_keys(numbers[file.path], unpack(file.gained))
        follower.add_commit(commit, lost, gained, repeat((commit,)))
    kept = sum(by_agent[writer] for (writer,) in follower.remaining())
    replaced = sum(
        by_agent[writer] and not same_hand(writer, remover)
        for (writer,), remover in follower.replaced()
    )
    return ReviewedLines(kept + replaced, replaced)
