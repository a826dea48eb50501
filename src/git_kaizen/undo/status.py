"""Whether an undo counts against its target."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple

from git_kaizen.git.commits import Commit
from git_kaizen.history.message import parse_message
from git_kaizen.history.references import undoing
from git_kaizen.undo.pairs import KINDS, Pair
from git_kaizen.undo.relands import Reland

# Each status with its meaning. The first that fits applies.
STATUSES = {
    "unconfirmed": "the message says so, but nothing is reversed",
    "partial": "the message says so, but under half is reversed",
    "reapply": "the target is itself a declared revert",
    "self": "the same hand undid it",
    "housekeeping": "only state, notes or versions went back, or it was planned",
    "overwritten": "a commit about something else wiped it out, and is charged",
    "superseded": "it went with a larger removal, or was replaced",
    "late": "after the revert horizon",
    "relanded": "somebody else put it back, and it stayed",
    "counted": "counts against the target",
}


class Judged(NamedTuple):
    pair: Pair
    status: str
    relanded_by: str | None


def judge(
    pairs: Sequence[Pair],
    relands: Iterable[Reland],
    same_hand: Callable[[str, str], bool],
    is_late: Callable[[Pair], bool],
) -> list[Judged]:
    """`pairs` are in the order of their undoing commits. `same_hand` takes two commits' ids."""
    pairs = [pair for pair in pairs if not pair.is_rework]
    declared_reverts, put_back = _declared_reverts(pairs), defaultdict(list)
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
            "reapply": target in declared_reverts,
            "self": same_hand(*pair.key),
            **{kind: pair.kind == kind for kind in KINDS},
            "late": is_late(pair),
            "relanded": by_other is not None,
            "counted": True,
        }
        judged.append(Judged(pair, next(status for status in STATUSES if fits[status]), by_other))
    return judged[::-1]


def _declared_reverts(pairs: Sequence[Pair]) -> set[str]:
    """Commits that say they are reverts, unless their content contradicts them."""
    said = [pair for pair in pairs if pair.declared]
    checked = {pair.undone_by.oid for pair in said}
    unchecked = {pair.target for pair in pairs if pair.target.oid not in checked}
    return {pair.undone_by.oid for pair in said if pair.confirmed} | {
        commit.oid for commit in unchecked if _calls_itself_revert(commit)
    }


def _calls_itself_revert(commit: Commit) -> bool:
    """For a commit whose target is not on the branch, as when a squash left it out."""
    said = undoing(parse_message(commit.message).subject)
    return said is not None and (said.is_quoted or said.has_colon)
