"""Write who wrote each line, for the commits of which a `credit` record or git-ai tells."""

from __future__ import annotations

import json
import os
import sqlite3
from collections.abc import Iterator, Mapping, Sequence

from git_kaizen.attribution.line_credit import Authors, LineCredit, Portion
from git_kaizen.history.deltas import Deltas
from git_kaizen.history.graph import Graph
from git_kaizen.index.facts import Credit
from git_kaizen.index.schema import insert


def write(
    database: sqlite3.Connection,
    graph: Graph,
    first_read: int,
    credit: LineCredit,
    deltas: Deltas,
) -> None:
    """A row stays for as long as the evidence that it came from is the same."""
    evidence = {
        position: digest
        for position, commit in enumerate(graph.commits[first_read:], first_read)
        if len(commit.parents) < 2 and (digest := credit.evidence_digest(commit))
    }
    stored = dict(database.execute("SELECT position, evidence FROM line_credit"))
    outdated = [(position,) for position in stored if stored[position] != evidence.get(position)]
    database.executemany("DELETE FROM line_credit WHERE position = ?", outdated)
    new = {n: graph.commits[n] for n, digest in evidence.items() if stored.get(n) != digest}
    if new:
        deltas.load(list(new.values()))
    rows = (
        (position, evidence[position], json.dumps(list(_credits(credit.portions(commit, delta)))))
        for position, commit in new.items()
        if (delta := deltas.by_id.get(commit.oid))
    )
    insert(database, "line_credit", rows)


def _credits(portions: Mapping[Authors, Portion]) -> Iterator[Credit]:
    for authors, portion in portions.items():
        for path in dict.fromkeys([*portion.lines, *portion.replaced]):
            runs = _runs(portion.lines.get(path, ())) if path else ()
            yield Credit(authors, os.fsdecode(path) if path else None, runs, portion.replaced[path])


def _runs(offsets: Sequence[int]) -> tuple[tuple[int, int], ...]:
    """Sorted offsets as ranges."""
    runs: list[tuple[int, int]] = []
    for offset in offsets:
        start = runs.pop()[0] if runs and runs[-1][1] == offset else offset
        runs.append((start, offset + 1))
    return tuple(runs)
