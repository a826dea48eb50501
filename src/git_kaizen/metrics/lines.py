"""How many of a commit's lines count, and how many of those survived."""

from __future__ import annotations

from collections import Counter
from collections.abc import Container, Iterable, Sequence
from typing import NamedTuple

from git_kaizen.attribution.hands import same_hand
from git_kaizen.index.facts import IndexedCommit, LineRemoval


class Lines(NamedTuple):
    """Lines that count. `surviving` is None until they have had their time."""

    added: int
    surviving: int | None
    # Who removed how many in that time, the most first.
    removed_by: tuple[tuple[IndexedCommit, int], ...] = ()
    # Lines that the same hand replaced in that time. They are not among `added`.
    replaced: int = 0
    # Lines that a commit from a stale checkout wiped out. They are not among `added` either.
    overwritten: int = 0
    # For survival curves: (seconds after landing, lines, whether they count as removed; if not,
    # they were replaced by the same hand, overwritten, or lost from sight).
    departures: tuple[tuple[int, int, bool], ...] = ()
    # Lines that another hand replaced before a squash. They are among `added`, and are lost.
    replaced_before: int = 0


def after_removals(
    commit: IndexedCommit,
    added: int,
    removals: Iterable[LineRemoval],
    overwriters: Container[int],
    period: int,
) -> Lines:
    """`overwriters` are the positions of the commits that overwrote this one."""
    replaced, overwritten, departures = 0, 0, []
    removed_by: dict[int, tuple[IndexedCommit, int]] = {}
    for age, remover, count in removals:
        is_own = remover is not None and same_hand(commit, remover)
        is_wiped = remover is not None and remover.position in overwriters
        counts = remover is not None and not is_own and not is_wiped
        if age <= period and not counts:
            added -= count
            replaced += count if is_own else 0
            overwritten += count if is_wiped and not is_own else 0
            continue
        departures.append((age, count, counts))
        if remover and age <= period:
            removed_by[remover.position] = (
                remover,
                count + removed_by.get(remover.position, (0, 0))[1],
            )
    removers = tuple(sorted(removed_by.values(), key=lambda pair: -pair[1]))
    surviving = added - sum([count for _, count in removers])
    return Lines(added, surviving, removers, replaced, overwritten, tuple(departures))


def total(parts: Sequence[Lines], *, matured: bool) -> Lines:
    """Of parts of one commit."""
    removed_by: Counter[IndexedCommit] = Counter()
    for part in parts:
        removed_by.update(dict(part.removed_by))
    return Lines(
        sum(part.added for part in parts),
        sum(part.surviving or 0 for part in parts) if matured else None,
        tuple(removed_by.most_common()),
        sum(part.replaced for part in parts),
        sum(part.overwritten for part in parts),
        tuple(departure for part in parts for departure in part.departures),
        sum(part.replaced_before for part in parts),
    )
