"""Numbers that name a line by the commit that added it."""

from __future__ import annotations

from collections.abc import Sequence

# A line id holds the commit's position, then the line's offset among all that the commit added.
OFFSET_BITS = 20
OFFSET_MASK = (1 << OFFSET_BITS) - 1
# The added lines that one line of a file stands for. None if it is blank, left out or older than
# the history; several if lines were joined or restored.
Owner = int | tuple[int, ...] | None
# The owner of a further piece of a line that was split. Like None it is false, as it has no id.
SPLIT_OFF = 0
_MOST_OWNERS = 64


def first_id(position: int) -> int:
    """The id of a commit's first added line. No id is 0, so that every owner is true."""
    return (position + 1) << OFFSET_BITS


def position_of(line_id: int) -> int:
    return (line_id >> OFFSET_BITS) - 1


def line_ids(owner: Owner) -> Sequence[int]:
    return owner if isinstance(owner, tuple) else (owner,) if owner else ()


def joined(one: Owner, other: Owner) -> Owner:
    return (*line_ids(one), *line_ids(other))[-_MOST_OWNERS:] if one and other else one or other
