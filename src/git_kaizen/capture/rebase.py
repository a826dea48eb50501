"""Which commit each step of a running rebase has made."""

from __future__ import annotations

from pathlib import Path

from git_kaizen.git.objects import ObjectReader
from git_kaizen.git.repository import Repository
from git_kaizen.relink.rewrite import Rewrite

_REPLAYING_STATES = {
    **dict.fromkeys(("pick", "p", "reword", "r", "edit", "e", "merge", "m"), ("running",)),
    **dict.fromkeys(("fixup", "f", "squash", "s"), ("running", "stopped")),
}


def in_rebase(repo: Repository) -> bool:
    return Path(repo.git_dir, "rebase-merge").is_dir()


def journalled(repo: Repository) -> list[Rewrite]:
    """The replays so far, from the journal that the post-commit shim keeps.

    A line is `COMMIT STATE STEP`. A step's replay is the first commit made under it. At an
    `edit` stop the replay is over, or was a fast-forward; a fixup stops at a conflict.
    """
    steps: dict[str, str] = {}
    journal = Path(repo.git_dir, "rebase-merge", "kaizen-journal")
    for commit, state, command, *words in _rows(journal, 4):
        with_message = words[0] in ("-C", "-c")
        if state in _REPLAYING_STATES.get(command, ()) and (with_message or command[0] != "m"):
            steps.setdefault(words[with_message], commit)
    if not steps:
        return []
    with ObjectReader(repo) as reader:
        sources = reader.read_all(f"{name}^{{commit}}" for name in steps)
        made = zip(steps.values(), sources, strict=True)
        return [Rewrite(commit, [source.oid], "rebase") for commit, source in made if source]


def applied(repo: Repository) -> list[Rewrite]:
    """The replays of `rebase --apply`, which runs no post-commit hook.

    Git pairs a skipped commit with whatever HEAD was: the base, or another commit's replay.
    """
    folder = Path(repo.git_dir, "rebase-apply")
    taken = {row[0] for row in _rows(folder / "onto", 1)}
    rewrites = []
    for old, new, *_ in _rows(folder / "rewritten", 2):
        if new not in taken:
            taken.add(new)
            rewrites.append(Rewrite(new, [old], "rebase"))
    return rewrites


def _rows(path: Path, least: int) -> list[list[str]]:
    text = path.read_bytes().decode(errors="replace") if path.exists() else ""
    return [row for row in map(str.split, text.split("\n")) if len(row) >= least]
