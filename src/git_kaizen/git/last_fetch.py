"""Until when a clone knows what happened in the repository that it came from."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path

from git_kaizen.git.repository import Repository

# Git writes these when it makes a clone. Some are written again later, so the oldest tells.
_MADE_WITH_A_CLONE = (
    "description",
    "HEAD",
    "config",
    "packed-refs",
    "logs/refs/remotes/origin/HEAD",
)


def last_fetch(repo: Repository) -> float | None:
    """None if the repository has never had anything from a remote."""
    if not repo.run("remote").strip():
        return None
    home = Path(repo.common_dir)
    fetches = list(_times([home / "FETCH_HEAD", *home.glob("worktrees/*/FETCH_HEAD")]))
    # A push moves these too, and only succeeds if the remote had nothing newer.
    place = "refs/remotes" if repo.work_tree else "refs/heads"
    dates = repo.run("for-each-ref", "--format=%(committerdate:unix)", place).split()
    if not (fetches or dates):
        return None
    created = min(_times(home / name for name in _MADE_WITH_A_CLONE))
    return max([created, *fetches, *map(float, dates)])


def _times(paths: Iterable[Path]) -> Iterator[float]:
    """A fetch that fails leaves an empty file."""
    for path in paths:
        with suppress(OSError):
            if (status := path.stat()).st_size:
                yield status.st_mtime
