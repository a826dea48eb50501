"""Whether an undo counts against its target."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple

from git_kaizen.git.commits import Commit
from git_kaizen.history.message import parse_message
from git_kaizen.history.references import undoing
from git_kaizen.undo.pairs import KINDS, UndoPair
from git_kaizen.undo.relands import Reland

# Each status with its meaning. The first that fits applies.
STATUSES = {
    "unconfirmed": "the message says so, but nothing is reversed",
    "partial": "the message says so, but under half is reversed",
    "reapply": "the target is itself a declared revert",
    "self": "the same hand undid it",
    "in_review": "both came in one topic branch, so the work never shipped",
    "housekeeping": "only state, notes or versions went back, or it was planned",
    "overwritten": "a commit about something else wiped it out, and is charged",
    "superseded": "it went with a larger removal, or was replaced",
    "late": "after the revert horizon",
    "relanded": "somebody else put it back, and it stayed",
    "doubtful": "the lines went back, but the evidence does not tell why",
    "counted": "counts against the target",
}


class Judged(NamedTuple):
    pair: UndoPair
    status: str
    relanded_by: str | None


def judge(
    pairs: Sequence[UndoPair],
    relands: Iterable[Reland],
    same_hand: Callable[[str, str], bool],
    shared_statuses: Callable[[UndoPair], dict[str, bool]],
) -> list[Judged]:
    """`pairs` are in the order of their undoing commits. `same_hand` takes two commits' ids.

    `shared_statuses` tells whether `self`, `in_review` and `late` fit.
    """
    put_back = defaultdict(list)
    for reland in relands:
        put_back[reland.target, reland.undone_by].append(reland.relanded_by)
    gone: set[str] = set()
    judged = []
    # Newest first, so that it is known whether a commit that put a change back stayed.
    for pair in reversed(pairs):
        target = pair.target.oid
        first_key = pair.copy_of or target, pair.undone_by.oid
        stayed = [oid for oid in put_back.get(first_key, ()) if oid not in gone]
        if pair.confirmed and not stayed:
            gone.add(target)
        by_other = next((oid for oid in stayed if not same_hand(target, oid)), None)
        fits = {
            "unconfirmed": not pair.share,
            "partial": not pair.confirmed,
            "reapply": _is_declared_revert(pair.target),
            **shared_statuses(pair),
            **{kind: pair.kind == kind for kind in KINDS},
            "relanded": by_other is not None,
            "counted": True,
        }
        judged.append(Judged(pair, next(status for status in STATUSES if fits[status]), by_other))
    return judged[::-1]


def _is_declared_revert(commit: Commit) -> bool:
    """By its message alone, since what it reverts can be of any age, or on no branch."""
    message = parse_message(commit.message)
    said = undoing(message.subject)
    if said and (said.is_quoted or said.has_colon):
        return True
    return any(r.named and (said or r.kind == "id") for r in message.reverts)
