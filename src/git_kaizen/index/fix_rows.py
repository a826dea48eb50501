"""Write which commits are fixes, and the cause of each."""

from __future__ import annotations

import json
import sqlite3
from collections.abc import Iterable, Mapping, Sequence

from git_kaizen.fixes.finder import FixSearch
from git_kaizen.index.schema import insert
from git_kaizen.lines.owners import Owner

_SHOWN = ("evidence", "clue", "likelihood", "paths")


def write_fixes(database: sqlite3.Connection, search: FixSearch, said: Iterable[int]) -> set[int]:
    """Of the commits that say they are fixes. It gives those that are."""
    fixes = list(filter(search.is_borne_out, said))
    insert(database, "fix_commits", [(fix,) for fix in fixes])
    return set(fixes)


def write_causes(
    database: sqlite3.Connection,
    search: FixSearch,
    files_before: Mapping[int, Sequence[Sequence[Owner]]],
) -> None:
    rows = [
        (fix, cause.target, cause.is_sure, json.dumps({n: getattr(cause, n) for n in _SHOWN}))
        for fix, versions in files_before.items()
        for cause in search.causes(fix, versions)
    ]
    insert(database, "causes", rows)
