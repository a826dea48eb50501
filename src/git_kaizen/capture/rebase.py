"""Which commit each step of a running rebase has made."""

from __future__ import annotations

import os

from git_kaizen.git.objects import ObjectReader
from git_kaizen.git.repository import Repository
from git_kaizen.relink.rewrite import Rewrite
from git_kaizen.store.claims import claims_on

# For each command, the states in which a commit is its rewrite. At an `edit` stop the rewrite is
# over, or was a fast-forward; a fixup stops at a conflict.
_REWRITING_STATES = {
    **dict.fromkeys(("pick", "p", "reword", "r", "edit", "e", "merge", "m"), ("running",)),
    **dict.fromkeys(("fixup", "f", "squash", "s"), ("running", "stopped")),
}


def in_rebase(repo: Repository) -> bool:
    return os.path.isdir(os.path.join(repo.git_dir, "rebase-merge"))


def journalled(repo: Repository) -> list[Rewrite]:
    """The rewrites so far, in order, from the journal that the post-commit shim keeps.

    A line is `COMMIT STATE STEP`, and a step's rewrite is the first commit made under it. Or it is
    `COMMIT follows HEAD ID`, and COMMIT amends ID unless that is its parent.
    """
    rows = _rows(repo, "rebase-merge/kaizen-journal", 4)
    if not rows:
        return []
    names: dict[str, list[str]] = {}
    rewritten = set()
    for commit, state, command, *words in rows:
        with_message = words[0] in ("-C", "-c")
        if state == "follows":
            names.setdefault(commit, []).insert(0, words[0])
        elif state in _REWRITING_STATES.get(command, ()) and (with_message or command[0] != "m"):
            if words[with_message] not in rewritten:
                names.setdefault(commit, []).append(words[with_message])
            rewritten.add(words[with_message])
    rewrites = []
    with ObjectReader(repo) as reader:
        asked = ([f"{c}^", *(f"{name}^{{commit}}" for name in names[c])] for c in names)
        found = reader.read_all(name for group in asked for name in group)
        for commit in names:
            parent = next(found)
            sources = [source.oid for _ in names[commit] if (source := next(found))]
            if parent and parent.oid in sources:
                sources.remove(parent.oid)
            rewrites.append(Rewrite(commit, sources, "rebase"))
    return [rewrite for rewrite in rewrites if rewrite.sources]


def applied(repo: Repository) -> list[Rewrite]:
    """The rewrites of `rebase --apply`, which runs no post-commit hook.

    Git pairs a skipped commit with whatever HEAD was: the base, another commit's rewrite, or new
    work that was committed at the stop.
    """
    pairs = _rows(repo, "rebase-apply/rewritten", 2)
    taken = {row[0] for row in _rows(repo, "rebase-apply/onto", 1)}
    for commit, claims in claims_on(repo, [row[1] for row in pairs]).items():
        if any(claim.text("commit") == commit for claim in claims):
            taken.add(commit)
    rewrites = []
    for old, new, *_ in pairs:
        if new not in taken:
            taken.add(new)
            rewrites.append(Rewrite(new, [old], "rebase"))
    return rewrites


def stopped_patch(repo: Repository) -> str | None:
    """The commit that `rebase --apply` has failed to apply."""
    rows = _rows(repo, "rebase-apply/original-commit", 1)
    return rows[0][0] if rows else None


def _rows(repo: Repository, name: str, min_words: int) -> list[list[str]]:
    try:
        with open(os.path.join(repo.git_dir, name), "rb") as file:
            lines = file.read().decode(errors="replace").split("\n")
    except FileNotFoundError:
        return []
    return [row for row in map(str.split, lines) if len(row) >= min_words]
