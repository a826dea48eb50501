"""Finding the earlier commits whose changes a new commit repeats, by comparing their lines."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from git_kaizen.capture import hook_state
from git_kaizen.git.repository import Repository
from git_kaizen.relink.rewrite import Rewrite

# A reset that leaves more commits behind is a jump to another branch.
_MAX_RESET_COMMITS = 500
_MAX_PICKS = 20
_MAX_PATCH_BYTES = 16 << 20

# A file's number and a line's hash.
_FileLine = tuple[int, int]


class _CommitLines(NamedTuple):
    """Moved lines are in both. A binary or renamed file has one line that stands for it."""

    added: set[_FileLine]
    removed: set[_FileLine]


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
    if not (changes := _read_changes(repo, [commit, *sources])):
        return False
    written = _written(changes[commit])
    return _mostly_in(written, written - _touched(changes[source] for source in sources))


def shares_files(repo: Repository, commit: str, other: str) -> bool:
    """Whether two commits change a file in common; true if that cannot be read."""
    if not (changes := _read_changes(repo, [commit, other])):
        return True
    ours, theirs = ({file for file, _ in _touched([changes[oid]])} for oid in (commit, other))
    return not ours.isdisjoint(theirs)


def _squashed(repo: Repository, commit: str, listed: list[str]) -> list[str]:
    """Of the commits that git lists, newest first, those whose changes were not thrown away."""
    changes = _read_changes(repo, [commit, *reversed(listed)])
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
    if not (changes := _read_changes(repo, [commit, *dropped])):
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


def _read_changes(repo: Repository, commits: Sequence[str]) -> dict[str, _CommitLines] | None:
    """Merges are empty. None if a file's content is missing, or there is too much for a hook."""
    # Most hooks need none of this, and would be slower for loading it.
    from git_kaizen.git.patches import Request, reading_patches
    from git_kaizen.history.delta import stand_in, unpack
    from git_kaizen.history.file_numbers import number_files_of
    from git_kaizen.history.patch import parse_patch

    deltas, room = [], _MAX_PATCH_BYTES
    with reading_patches(repo, [Request.of_commit(oid, ()) for oid in commits]) as patches:
        for patch in patches:
            if patch is None or (room := room - len(patch)) < 0:
                return None
            deltas.append(parse_patch(patch))
    if len(deltas) < len(commits):
        return None
    numbers, changes = number_files_of(deltas), {}
    for oid, delta in zip(commits, deltas, strict=True):
        change = changes[oid] = _CommitLines(set(), set())
        for file, removed, added in delta.lines_by_file():
            if not removed and not added:
                removed, added = [stand_in(file.path + file.old_id)], unpack(file.gained)
            change.removed.update((numbers[file.path], line) for line in removed if line)
            change.added.update((numbers[file.path], line) for line in added if line)
    return changes


def _written(change: _CommitLines) -> set[_FileLine]:
    """Two unrelated edits of a line remove the same text, so removals count only alone."""
    return change.added or change.removed


def _touched(changes: Iterable[_CommitLines]) -> set[_FileLine]:
    return {line for change in changes for line in change.added | change.removed}


def _net_additions(changes: Iterable[_CommitLines]) -> set[_FileLine]:
    """The added lines that no later one of the changes removes."""
    added: set[_FileLine] = set()
    for change in changes:
        added = added - change.removed | change.added
    return added


def _mostly_in(lines: set[_FileLine], among: set[_FileLine]) -> bool:
    return 2 * len(lines & among) > len(lines)
