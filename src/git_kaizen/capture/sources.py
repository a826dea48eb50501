"""Finding the earlier commits whose changes a new commit repeats, by comparing their lines."""

from __future__ import annotations

from collections.abc import Iterable, Sequence

from git_kaizen.capture import hook_state
from git_kaizen.git.changed_lines import ChangedLines, Line, changed_lines
from git_kaizen.git.repository import Repository
from git_kaizen.relink.rewrite import Rewrite

# A reset that leaves more commits behind is a jump to another branch.
_MAX_RESET_COMMITS = 500
_MAX_PICKS = 20


def find_sources(
    repo: Repository, commit: str, base: list[str], noted: list[str], left: list[str]
) -> Rewrite:
    """The commits whose changes `commit` adds to `base`; none for new work.

    `noted` is what prepare-commit-msg wrote down, and `left` is from `left_by_reset`.
    """
    how, *words = noted or ["reset"]
    if how == "subject":
        # `cherry-pick --no-commit` leaves only the message of its last pick.
        search = ("--fixed-strings", f"--grep={' '.join(words)}", "--branches", "--remotes")
        picks = repo.run("rev-list", *search, "--not", "HEAD", "--").decode().split()
        sources = _recommitted(repo, commit, [*left, *picks[:_MAX_PICKS]], base)
        return Rewrite(commit, sources, "cherry-pick")
    if how == "reset" and len(base) < 2:
        words = _recommitted(repo, commit, left, base)
    elif how == "squash":
        words = _squashed(repo, commit, words)
    return Rewrite(commit, words, how)


def is_mostly_new(repo: Repository, commit: str, sources: Sequence[str]) -> bool:
    """Whether more than half of the commit's lines are in none of its sources."""
    if not (changes := changed_lines(repo, [commit, *sources])):
        return False
    written = _written(changes[commit])
    return _mostly_in(written, written - _touched(changes[source] for source in sources))


def shares_files(repo: Repository, commit: str, other: str) -> bool:
    """Whether two commits change a file in common; true if that cannot be read."""
    if not (changes := changed_lines(repo, [commit, other])):
        return True
    ours, theirs = ({file for file, _ in _touched([changes[oid]])} for oid in (commit, other))
    return not ours.isdisjoint(theirs)


def _squashed(repo: Repository, commit: str, listed: list[str]) -> list[str]:
    """Of the commits that git lists, newest first, those whose changes were not thrown away."""
    changes = changed_lines(repo, [commit, *reversed(listed)])
    if not changes or not (in_commit := _touched([changes.pop(commit)])):
        return listed
    # A resolved conflict leaves the file in common, and a rename the lines.
    files, texts = {file for file, _ in in_commit}, {text for _, text in in_commit}
    found = {
        oid
        for oid, change in changes.items()
        if any(file in files or text in texts for file, text in _touched([change]))
    }
    net = _net_additions(changes.values())
    return [oid for oid in changes if oid in found or (found and not changes[oid].added & net)]


def _recommitted(repo: Repository, commit: str, left: list[str], base: list[str]) -> list[str]:
    """Of the commits that resets left behind, those whose change is in `commit`.

    The reflog does not tell a soft reset from a hard one, so content decides.
    """
    if not left:
        return []
    walk = ("rev-list", "--no-merges", "--reverse", "--ignore-missing", *left, "--not", *base, "--")
    dropped = [oid for oid in repo.run(*walk).decode().split() if oid != commit]
    if not 0 < len(dropped) <= _MAX_RESET_COMMITS:
        return []
    if not (changes := changed_lines(repo, [commit, *dropped])):
        trees = repo.run("rev-parse", f"{commit}^{{tree}}", f"{dropped[-1]}^{{tree}}").split()
        return dropped if trees[0] == trees[1] else []
    result = changes.pop(commit)
    in_commit, net = _touched([result]), _net_additions(changes.values())
    is_squash = _mostly_in(net, in_commit)
    sources = [
        oid
        for oid, change in changes.items()
        if _mostly_in(_written(change), in_commit)
        or _mostly_in(_written(result), _touched([change]))
        # A squash also holds the commits whose lines its later commits have replaced.
        or (is_squash and change.added & net <= in_commit)
    ]
    if sources and not net <= in_commit:
        hook_state.write(repo, hook_state.SPLIT, [commit, *dropped])
    return sources


def _written(change: ChangedLines) -> set[Line]:
    """Two unrelated edits of a line remove the same text, so removals count only alone."""
    return change.added or change.removed


def _touched(changes: Iterable[ChangedLines]) -> set[Line]:
    return {line for change in changes for line in change.added | change.removed}


def _net_additions(changes: Iterable[ChangedLines]) -> set[Line]:
    """The added lines that no later one of the changes removes."""
    added: set[Line] = set()
    for change in changes:
        added = added - change.removed | change.added
    return added


def _mostly_in(lines: set[Line], among: set[Line]) -> bool:
    return 2 * len(lines & among) > len(lines)
