"""Keeping authorship with the change when a commit is rewritten in this clone."""

from __future__ import annotations

from collections.abc import Iterable, Sequence

from git_kaizen.capture import hook_state, rebase
from git_kaizen.capture.commits import NEW_WORK, is_amend, left_by_reset, record_commit
from git_kaizen.capture.hook import PATIENCE
from git_kaizen.capture.identity import Identity, identify
from git_kaizen.errors import KaizenError
from git_kaizen.git.changed_lines import ChangedLines, Line, changed_lines
from git_kaizen.git.reflog import Move, recent_moves
from git_kaizen.git.repository import Repository
from git_kaizen.relink.rewrite import Rewrite, carry, claims_on
from git_kaizen.store.parse import Record

# A reset that leaves more commits behind is a jump to another branch.
_MOST_RESET_COMMITS = 500
_MOST_PICKS = 20
_MAKING = (*NEW_WORK, "commit (amend)")


def after_replay(
    repo: Repository, head: Move, who: Identity | None, noted: list[str], left: list[str]
) -> KaizenError | None:
    """For a commit that may replay others: in a rebase, with noted sources, or after a reset."""
    rewrites = rebase.journalled(repo)
    if any(rewrite.commit == head.oid for rewrite in rewrites):
        return None  # The post-rewrite hook follows.
    rewrite = _origin(repo, head.oid, head.parents, noted, left)
    delay = carry(repo, [*rewrites, rewrite], PATIENCE)
    if who and noted[:1] != ["cherry-pick"]:
        return _credit(repo, head.oid, rewrite.sources, who) or delay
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
    noted = hook_state.take(repo, hook_state.SOURCES)
    return _after_amend(repo, old, new, identify(repo), noted, left_by_reset(repo, moves))


def catch_up(repo: Repository, count: int, who: Identity) -> int:
    """Do for the last moves of HEAD what the hooks would have done; count the commits found.

    The reflog does not name the sources of a rebase or a cherry-pick, so those are left alone.
    """
    moves = recent_moves(repo, count) if count > 0 else []
    made = [n for n, move in enumerate(moves[:count]) if move.action in _MAKING]
    claims = claims_on(repo, [moves[n].oid for n in made])
    missed = [n for n in reversed(made) if not any(map(_is_complete, claims[moves[n].oid]))]
    for n in missed:
        left = left_by_reset(repo, moves[n:])
        if not is_amend(moves[n:]):
            after_replay(repo, moves[n], who, [], left)
        elif moves[n + 1 :]:
            _after_amend(repo, moves[n + 1].oid, moves[n].oid, who, [], left)
    return len(missed)


def _is_complete(claim: Record) -> bool:
    """Where git's hooks do run under Gemini CLI, they may not have known its session."""
    return bool(claim.text("session_id")) or claim.text("flavor") != "gemini"


def _after_amend(
    repo: Repository, old: str, new: str, who: Identity | None, noted: list[str], left: list[str]
) -> KaizenError | None:
    sources = [old, *_origin(repo, new, [old], noted, left).sources]
    delay = carry(repo, [Rewrite(new, sources, "amend")], PATIENCE)
    if who:
        return _credit(repo, new, sources, who) or delay
    return delay


def _origin(
    repo: Repository, commit: str, base: list[str], noted: list[str], left: list[str]
) -> Rewrite:
    """The commits whose changes `commit` adds to `base`; none for new work."""
    how, *words = noted or ["reset"]
    if how == "subject":
        # `cherry-pick --no-commit` leaves only the message of its last pick.
        search = ("--fixed-strings", f"--grep={' '.join(words)}", "--branches", "--remotes")
        picks = repo.run("rev-list", *search, "--not", "HEAD", "--").decode().split()
        sources = _recommitted(repo, commit, [*left, *picks[:_MOST_PICKS]], base)
        return Rewrite(commit, sources, "cherry-pick")
    if how == "reset" and len(base) < 2:
        words = _recommitted(repo, commit, left, base)
    elif how == "squash":
        words = _squashed(repo, commit, words)
    return Rewrite(commit, words, how)


def _squashed(repo: Repository, commit: str, listed: list[str]) -> list[str]:
    """Of the commits that git lists, newest first, those whose changes were not thrown away."""
    changes = changed_lines(repo, [commit, *reversed(listed)])
    if not changes or not (held := _all([changes.pop(commit)])):
        return listed
    # A resolved conflict leaves the file in common, and a rename the lines.
    files, texts = {file for file, _ in held}, {text for _, text in held}
    traced = {
        oid
        for oid, change in changes.items()
        if any(file in files or text in texts for file, text in _all([change]))
    }
    net = _net(changes.values())
    return [oid for oid in changes if oid in traced or (traced and not changes[oid].added & net)]


def _credit(
    repo: Repository, commit: str, sources: Sequence[str], who: Identity
) -> KaizenError | None:
    """The session that rewrites becomes an author only by writing most of the result."""
    if sources:
        for claim in claims_on(repo, [commit])[commit]:
            if (claim.text("session_id"), claim.text("agent")) == (who.session_id, who.agent):
                return None
        if not (changes := changed_lines(repo, [commit, *sources])):
            return None
        written = _written(changes[commit])
        if not _mostly(written, written - _all(changes[source] for source in sources)):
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
    if not (changes := changed_lines(repo, [commit, *dropped])):
        trees = repo.run("rev-parse", f"{commit}^{{tree}}", f"{dropped[-1]}^{{tree}}").split()
        return dropped if trees[0] == trees[1] else []
    result = changes.pop(commit)
    held, net = _all([result]), _net(changes.values())
    is_squash = _mostly(net, held)
    sources = [
        oid
        for oid, change in changes.items()
        if _mostly(_written(change), held)
        or _mostly(_written(result), _all([change]))
        # A squash also holds the commits whose lines its later commits have replaced.
        or (is_squash and change.added & net <= held)
    ]
    if sources and not net <= held:
        hook_state.write(repo, hook_state.SPLIT, [commit, *dropped])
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
