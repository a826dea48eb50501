"""Write the pairs that the undo search finds, and then their statuses."""

from __future__ import annotations

import json
import sqlite3
from collections.abc import Callable
from dataclasses import fields
from typing import Any

from git_kaizen.history.graph import Graph
from git_kaizen.index.facts import Undo
from git_kaizen.index.schema import insert, read_fields, replace_all
from git_kaizen.undo.finder import Found
from git_kaizen.undo.pairs import Pair
from git_kaizen.undo.relands import Reland
from git_kaizen.undo.status import judge

_PAIR_FIELDS = [field.name for field in fields(Pair) if field.name not in ("target", "undone_by")]
_UNDO_FIELDS = {field.name for field in fields(Undo)}


def read_pairs(database: sqlite3.Connection, graph: Graph) -> list[Pair]:
    return [
        Pair(graph.commits[target], graph.commits[position], **read_fields(text))
        for position, target, text in database.execute("SELECT * FROM pairs ORDER BY rowid")
    ]


def write_found(database: sqlite3.Connection, graph: Graph, found: Found) -> None:
    rows = [(*_positions(graph, pair), json.dumps(_fields(pair))) for pair in found.pairs]
    insert(database, "pairs", rows)
    insert(database, "relands", [(graph.position[by], *pair) for *pair, by in found.relands])


def write_statuses(
    database: sqlite3.Connection,
    graph: Graph,
    same_hand: Callable[[str, str], bool],
    horizon: float,
) -> None:
    """All of them: a new commit or record can change the status of any earlier pair."""

    def is_late(pair: Pair) -> bool:
        return pair.undone_by.time - graph.landed[graph.position[pair.target.oid]] > horizon

    relands = [
        Reland(target, undone_by, graph.commits[position].oid)
        for position, target, undone_by in database.execute("SELECT * FROM relands ORDER BY rowid")
    ]
    rows = []
    for pair, status, relanded_by in judge(
        read_pairs(database, graph), relands, same_hand, is_late
    ):
        shown = {name: value for name, value in _fields(pair).items() if name in _UNDO_FIELDS}
        text = json.dumps(shown | {"status": status, "relanded_by": relanded_by})
        rows.append((*_positions(graph, pair), pair.merge, text))
    replace_all(database, "undos", rows)


def _positions(graph: Graph, pair: Pair) -> tuple[int, int]:
    return graph.position[pair.undone_by.oid], graph.position[pair.target.oid]


def _fields(pair: Pair) -> dict[str, Any]:
    return {name: getattr(pair, name) for name in _PAIR_FIELDS}
