"""Git's own blame, for the lines that the index does not follow."""

from __future__ import annotations

import re
from collections.abc import Sequence

from git_kaizen.git.repository import Repository

_GROUP = re.compile(rb"^([0-9a-f]{40,64}) \d+ (\d+) (\d+)$", re.MULTILINE)
_MOST_RANGES = 200


def blamed_commits(
    repo: Repository, commit: str, path: str, numbers: Sequence[int], across_files: bool
) -> dict[int, str]:
    """By line number, at least for these sorted ones. Some are absent if objects are missing.

    Looking for moves `across_files` takes git several times as long.
    """
    if not numbers:
        return {}
    spans = [(n, n) for n in numbers]
    if len(spans) > _MOST_RANGES:
        spans = [(numbers[0], numbers[-1])]
    done = repo.attempt(
        *("blame", "--incremental", "-w", "-M", "--no-textconv", "--no-ignore-revs-file"),
        *["-C"] * across_files,
        *(f"-L{first},{last}" for first, last in spans),
        *(commit, "--", path),
        env={"GIT_NO_REPLACE_OBJECTS": "1"},
    )
    return {
        number: oid.decode()
        for oid, first, count in _GROUP.findall(done.output)
        for number in range(int(first), int(first) + int(count))
    }
