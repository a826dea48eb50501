"""Recording the commits that ran no hook: git's with its hooks off, and those of tools like jj."""

from __future__ import annotations

from collections.abc import Collection, Iterable
from typing import NamedTuple

from git_kaizen.agents.known import HOOK_SETTINGS
from git_kaizen.capture.hook_state import NO_COMMIT
from git_kaizen.capture.identity import Identity
from git_kaizen.capture.other_tools import Snapshot, is_by_other_tool
from git_kaizen.capture.resets import left_by_reset
from git_kaizen.capture.rewrites import after_amend, after_possible_rewrite
from git_kaizen.git.reflog import NEW_WORK, head_before, is_amend, recent_moves
from git_kaizen.git.repository import Repository
from git_kaizen.store.claims import claims_on
from git_kaizen.store.parse import Record

_COMMITTING_ACTIONS = (*NEW_WORK, "commit (amend)")
_FOLLOWED_BY_SHELL = [
    n for n, hooks in HOOK_SETTINGS.items() if "after-shell" in hooks.events.values()
]


class Missed(NamedTuple):
    """A commit that ran no hook. `left` are arguments for rev-list: the commits it may repeat."""

    oid: str
    parents: list[str]
    amended: str | None
    left: list[str]


def missed_commits(
    repo: Repository, count: int, hooked: Collection[str] = (), before: Snapshot | None = None
) -> list[Missed]:
    """The commits of HEAD's last `count` moves that have no record, oldest first.

    `hooked` is from a `Watch`. Other tools' commits are found only with a snapshot from `before`.
    The reflog does not name the sources of a rebase or a cherry-pick, so those are left alone.
    """
    moves = recent_moves(repo, count) if count > 0 else []
    missed: dict[str, Missed] = {}
    ran_hooks = set()
    for n, move in reversed(list(enumerate(moves[:count]))):
        if (head_before(moves[n:]) or NO_COMMIT) in hooked:
            ran_hooks.add(move.oid)
        previous = [earlier.oid for earlier in moves[n + 1 : n + 2]]
        if move.action in _COMMITTING_ACTIONS and (previous or not is_amend(moves[n:])):
            amended = previous[0] if is_amend(moves[n:]) else None
            left = left_by_reset(repo, moves[n:])
            missed[move.oid] = Missed(move.oid, move.parents, amended, left)
        elif before and is_by_other_tool(move.subject):
            for commit in before.new_commits(move.oid):
                left = [*previous, *before.earlier_versions(commit)]
                missed.setdefault(commit.oid, Missed(commit.oid, [*commit.parents], None, left))
    claims = claims_on(repo, missed)
    return [missed[oid] for oid in missed if _lacks_record(claims[oid], ran_hooks=oid in ran_hooks)]


def catch_up(repo: Repository, missed: Iterable[Missed], who: Identity) -> None:
    """Do for each commit what the hooks would have done."""
    for commit in missed:
        if commit.amended:
            after_amend(repo, commit.amended, commit.oid, who, [], commit.left)
        else:
            after_possible_rewrite(repo, commit.oid, commit.parents, who, [], commit.left)


def _lacks_record(claims: list[Record], *, ran_hooks: bool) -> bool:
    if not claims:
        return not ran_hooks
    # Where git's hooks do run under such an agent, they may not have known its session.
    return all(c.text("flavor") in _FOLLOWED_BY_SHELL and not c.text("session_id") for c in claims)
