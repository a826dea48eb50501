"""Write which commits are fixes, and the cause of each."""

from __future__ import annotations

import json
import sqlite3
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager
from itertools import chain

from git_kaizen.fixes.finder import FixSearch
from git_kaizen.index.schema import insert
from git_kaizen.lines.owners import Owner
from git_kaizen.workers import Worker

_FilesBefore = Mapping[int, Sequence[Sequence[Owner]]]

_SHOWN = ("evidence", "clue", "likelihood", "paths")
_FIXES_WORTH_A_WORKER, _MOST_BATCHES = 200, 5


def write_fixes(database: sqlite3.Connection, search: FixSearch, said: Iterable[int]) -> set[int]:
    """Of the commits that say they are fixes. It gives those that are."""
    fixes = list(filter(search.is_borne_out, said))
    insert(database, "fix_commits", [(fix,) for fix in fixes])
    return set(fixes)


@contextmanager
def writing_causes(
    database: sqlite3.Connection, search: FixSearch, fixes: int, apart: bool
) -> Iterator[Callable[[_FilesBefore], None]]:
    """Gives a function that takes fixes with their files, as the history of lines passes them.

    If `apart`, they are traced on other cores meanwhile, in a few batches.
    """
    waiting: dict[int, Sequence[Sequence[Owner]]] = {}
    workers: list[Worker] = []
    to_come = fixes

    def rows() -> Iterator[tuple[int, int, bool, str]]:
        for fix, versions in waiting.items():
            for cause in search.causes(fix, versions):
                shown = json.dumps({name: getattr(cause, name) for name in _SHOWN})
                yield fix, cause.target, cause.is_sure, shown

    def take(files_before: _FilesBefore) -> None:
        nonlocal to_come
        to_come -= len(files_before)
        waiting.update(files_before)
        if not apart:
            insert(database, "causes", list(rows()))
            waiting.clear()
        elif not to_come or len(waiting) > max(_FIXES_WORTH_A_WORKER, fixes / _MOST_BATCHES):
            workers.append(stack.enter_context(Worker(rows, apart)))
            waiting.clear()

    with ExitStack() as stack:
        yield take
        last = list(rows())
        insert(database, "causes", chain(*(worker.results() for worker in workers), last))
