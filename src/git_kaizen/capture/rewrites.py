"""Keeping authorship with the change when a commit is rewritten in this clone."""

from __future__ import annotations

from collections.abc import Iterable

from git_kaizen.capture import rebase, scraps
from git_kaizen.capture.commits import left_by_reset, record_commit
from git_kaizen.capture.hook import PATIENCE
from git_kaizen.capture.identity import Identity, identify
from git_kaizen.errors import KaizenError
from git_kaizen.git.changed_lines import ChangedLines, Line, changed_lines
from git_kaizen.git.reflog import Move, recent_moves
from git_kaizen.git.repository import Repository
from git_kaizen.store.rewrite import Rewrite, carry, claims_on

# A reset that leaves more commits behind is a jump to another branch.
_MOST_RESET_COMMITS = 500


def after_replay(
    repo: Repository, head: Move, who: Identity | None, noted: list[str], left: list[str]
) -> KaizenError | None:
    """For a commit that may replay others: in a rebase, with noted sources, or after a reset."""
    rewrites = rebase.journalled(repo)
    if any(rewrite.commit == head.oid for rewrite in rewrites):
        return None  # The post-rewrite hook follows.
    how, *sources = noted or ["reset"]
    if not noted and len(head.parents) < 2:
        sources = _recommitted(repo, head.oid, left, head.parents)
    delay = carry(repo, [*rewrites, Rewrite(head.oid, sources, how)], PATIENCE)
    if who and how != "cherry-pick":
        return _credit(repo, head.oid, sources, who) or delay
    return delay


def after_rewrite(repo: Repository, command: str, listing: str) -> KaizenError | None:
    """The post-rewrite hook. `listing` is its input, which some hook managers withhold."""
    if command != "amend":
        return carry(repo, rebase.journalled(repo) + rebase.applied(repo), PATIENCE)
    moves = recent_moves(repo)
    pair = listing.split()[:2] or [move.oid for move in moves[1::-1]]
    if len(pair) < 2:
        return None
    old, new = pair
    if rebase.in_rebase(repo):
        return carry(repo, [*rebase.journalled(repo), Rewrite(new, [old], "rebase")], PATIENCE)
    left = left_by_reset(repo, moves)
    folded = scraps.take(repo, scraps.SOURCES)[1:] or _recommitted(repo, new, left, [old])
    sources = [old, *folded]
    delay = carry(repo, [Rewrite(new, sources, "amend")], PATIENCE)
    if who := identify(repo):
        return _credit(repo, new, sources, who) or delay
    return delay


def _credit(repo: Repository, commit: str, sources: list[str], who: Identity) -> KaizenError | None:
    """The session that rewrites becomes an author only by writing most of the result."""
    if sources:
        for claim in claims_on(repo, [commit])[commit]:
            if (claim.text("session_id"), claim.text("agent")) == (who.session_id, who.agent):
                return None
        changes = changed_lines(repo, [commit, *sources])
        result = changes[commit]
        if not _mostly(_written(result), _written(result) - _all(changes[s] for s in sources)):
            return None
    return record_commit(repo, commit, who)


def _recommitted(repo: Repository, commit: str, left: list[str], base: list[str]) -> list[str]:
    """Of the commits that resets left behind, those whose change is in `commit`.

    The reflog does not tell a soft reset from a hard one, so content decides.
    """
    if not left:
        return []
    walk = ("rev-list", "--no-merges", "--reverse", "--ignore-missing", *left, "--not", *base, "--")
    dropped = [oid for oid in repo.run(*walk).decode().split() if oid != commit]
    if not 0 < len(dropped) <= _MOST_RESET_COMMITS:
        return []
    changes = changed_lines(repo, [commit, *dropped])
    result = changes.pop(commit)
    if _mostly(_net(changes.values()), _all([result])):
        return dropped
    written = _written(result)
    sources = [
        oid
        for oid, change in changes.items()
        if _mostly(_written(change), _all([result])) or _mostly(written, _all([change]))
    ]
    if sources:
        scraps.write(repo, scraps.SPLIT, [commit, *left])
    return sources


def _written(change: ChangedLines) -> set[Line]:
    """Two unrelated edits of a line remove the same text, so removals count only alone."""
    return change.added or change.removed


def _all(changes: Iterable[ChangedLines]) -> set[Line]:
    return {line for change in changes for line in change.added | change.removed}


def _net(changes: Iterable[ChangedLines]) -> set[Line]:
    added: set[Line] = set()
    for change in changes:
        added = added - change.removed | change.added
    return added


def _mostly(lines: set[Line], among: set[Line]) -> bool:
    return 2 * len(lines & among) > len(lines)
