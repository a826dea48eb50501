"""Give each line of a squash to the claims of the commit that wrote it."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Sequence, Set
from typing import NamedTuple

from git_kaizen.history.delta import PIECE, Delta, unpack
from git_kaizen.history.file_numbers import number_files_of
from git_kaizen.history.follower import HASH_BITS, LineFollower, line_keys, removed_and_added
from git_kaizen.relink.shares import Claimants, FileShare, Shares, file_key, find_claimants
from git_kaizen.relink.sources import Note, hand_of


class Step(NamedTuple):
    """A commit of the squashed branch, and the hands that made it.

    Without a `note` it is the difference between the branch and the squash. The lines that this
    adds may be the trunk's, so they have no writer.
    """

    delta: Delta
    note: Note | None
    hands: Set[str]


class _Writer(NamedTuple):
    claimants: Claimants
    file_number: int


def share_out(squash: Delta, steps: Sequence[Step], otherwise: Claimants | None) -> Shares:
    """`steps` are oldest first. Lines that none wrote go to `otherwise`, or else in no share."""
    deltas = [*(step.delta for step in steps), squash]
    numbers = number_files_of(deltas)
    follower, movers = _follow(steps, numbers)
    shares: defaultdict[Claimants, defaultdict[str, FileShare]]
    shares = defaultdict(lambda: defaultdict(FileShare))
    owners = iter(follower.owners(removed_and_added(squash, numbers)[1]))
    for file, removed, added in squash.lines_by_file():
        name, old_lines, who = file_key(file.path), set(removed), otherwise
        keys = line_keys(numbers[file.path], added)
        for line, key, owner in zip(added, keys, owners, strict=False):
            if not line:
                continue
            if writer := owner or movers.get(key):
                who = writer.claimants
            elif line not in old_lines:  # Else it is an old line, and goes with its neighbour.
                who = otherwise
            if who is not None:
                shares[who][name].lines += 1
                shares[who][name].hashes.append(line)

    notes = [step.note for step in steps if step.note]
    hands = {claim.id: hand_of(claim) for note in notes for claim in note.claims}
    last_names = {numbers[f.path]: file_key(f.path) for delta in deltas for f in delta.files}
    for writer, remover in follower.replaced():
        wrote, removed_it = {hands[claim] for claim in writer.claimants}, steps[remover].hands
        if wrote != removed_it and wrote.isdisjoint(removed_it):
            shares[writer.claimants][last_names[writer.file_number]].replaced += 1
    for who, files in (pair for note in notes for pair in (note.shares or {}).items()):
        for name in (name for name in files if files[name].replaced):
            shares[who][name].replaced += files[name].replaced
    return {who: dict(files) for who, files in shares.items()}


def _follow(
    steps: Sequence[Step], numbers: dict[bytes, int]
) -> tuple[LineFollower[_Writer], dict[int, _Writer]]:
    """Also, by a line's key, who last moved it. A squash adds an old line that was moved."""
    follower, movers = LineFollower[_Writer](), dict[int, _Writer]()
    for position, (delta, note, _) in enumerate(steps):
        removed, added = removed_and_added(delta, numbers)
        moves = list(_moves(delta))
        writers = []
        if note:
            claimed = zip(_claimants(delta, note), added, strict=True)
            writers = [_Writer(who, key >> HASH_BITS) for who, key in claimed]
            movers |= {added[new]: writers[new] for _, new in moves}
        follower.add_commit(position, removed, added, writers, moves)
    return follower, movers


def _claimants(delta: Delta, note: Note) -> list[Claimants]:
    """Of each added line. A commit has shares of its own if it is a squash itself."""
    claims = frozenset(claim.id for claim in note.claims)
    if note.shares is None:
        return [claims] * len(unpack(delta.added))
    added = {file.path: lines for file, _, lines in delta.lines_by_file() if lines}
    return [who for lines in find_claimants(note.shares, claims, added).values() for who in lines]


def _moves(delta: Delta) -> Iterator[tuple[int, int]]:
    """Every piece of a split line keeps the line's writer. Pieces are listed after that line."""
    source = 0
    for old, new in delta.moves():
        source = source if old == PIECE else old
        yield source, new
