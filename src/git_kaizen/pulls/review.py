"""How many of an agent's lines another hand replaced before a pull request landed."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Sequence, Set

from git_kaizen.history.delta import TEXT, Delta, unpack
from git_kaizen.pulls.facts import Review


def follow_review(
    changes: Sequence[Delta],
    left_out: Set[bytes],
    by_agent: Sequence[bool],
    same_hand: Callable[[int, int], bool],
) -> Review:
    """`changes` come parents first, and the other arguments go by position in them.

    The commits need not form a chain, so lines are followed by file and content.
    """
    writers: defaultdict[bytes, dict[int, list[int]]] = defaultdict(dict)
    written = replaced = 0
    for commit, delta in enumerate(changes):
        for file in delta.files:
            if file.state != TEXT or file.path in left_out:
                continue
            lines = writers[file.path] = writers.pop(file.old_path, {})
            for line in unpack(file.lost) if lines else ():
                if lines.get(line) and by_agent[writer := lines[line].pop()]:
                    if same_hand(writer, commit):
                        written -= 1
                    else:
                        replaced += 1
            gained = unpack(file.gained) if file.packed_hunks else ()
            for line in gained:
                lines.setdefault(line, []).append(commit)
            written += len(gained) if by_agent[commit] else 0
    return Review(written, replaced)
