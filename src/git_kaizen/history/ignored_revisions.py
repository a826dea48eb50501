"""Commits that `.git-blame-ignore-revs` lists: they write no line, whatever they change."""

from __future__ import annotations

from git_kaizen.history.delta import PIECE, Delta, pack, unpack

IGNORED_REVISIONS_PATH = ".git-blame-ignore-revs"


def listed_revisions(text: str) -> set[str]:
    return {line.partition("#")[0].strip().lower() for line in text.split("\n")} - {""}


def as_reformatting(delta: Delta) -> Delta:
    """Each line that is not known to have moved lives on at about its place in its hunk."""
    pairs = list(delta.moves())
    left, arrived = {old for old, _ in pairs}, {new for _, new in pairs}
    removed, added = unpack(delta.removed), unpack(delta.added)
    old_end = new_end = 0
    for _, taken, given in (hunk for file in delta.files for hunk in file.hunks):
        olds = [n for n in range(old_end, old_end + taken) if removed[n] and n not in left]
        news = [n for n in range(new_end, new_end + given) if added[n] and n not in arrived]
        old_end, new_end = old_end + taken, new_end + given
        own = [(old, news[n * len(news) // len(olds)]) for n, old in enumerate(olds) if news]
        pairs += own + [(PIECE, new) for new in sorted(set(news) - {new for _, new in own})]
    return delta._replace(
        files=[file._replace(lost=b"", gained=b"") for file in delta.files],
        carried_from=pack([old for old, _ in pairs]),
        carried_to=pack([new for _, new in pairs]),
    )
