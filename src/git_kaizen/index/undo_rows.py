"""Write the pairs that the undo search finds."""

from __future__ import annotations

import json
import sqlite3
from dataclasses import fields
from typing import Any

from git_kaizen.history.delta import pack
from git_kaizen.history.graph import Graph
from git_kaizen.index.schema import insert, read_fields
from git_kaizen.undo.finder import Found
from git_kaizen.undo.pairs import UndoPair
from git_kaizen.undo.relands import Reland

_PAIR_FIELDS = [
    field.name for field in fields(UndoPair) if field.name not in ("target", "undone_by")
]


def read_pairs(database: sqlite3.Connection, graph: Graph) -> list[UndoPair]:
    return [
        UndoPair(graph.commits[target], graph.commits[position], **read_fields(text))
        for position, target, text in database.execute("SELECT * FROM pairs ORDER BY rowid")
    ]


def write_found(database: sqlite3.Connection, graph: Graph, found: Found) -> None:
    rows = [(*_positions(graph, pair), json.dumps(_fields(pair))) for pair in found.pairs]
    insert(database, "pairs", rows)
    restored = found.restored_lines.items()
    insert(database, "restored_lines", [(graph.position[oid], pack(own)) for oid, own in restored])
    insert(database, "relands", [(graph.position[by], *pair) for *pair, by in found.relands])


def read_relands(database: sqlite3.Connection, graph: Graph) -> list[Reland]:
    return [
        Reland(target, undone_by, graph.commits[position].oid)
        for position, target, undone_by in database.execute("SELECT * FROM relands ORDER BY rowid")
    ]


def _positions(graph: Graph, pair: UndoPair) -> tuple[int, int]:
    return graph.position[pair.undone_by.oid], graph.position[pair.target.oid]


def _fields(pair: UndoPair) -> dict[str, Any]:
    return {name: getattr(pair, name) for name in _PAIR_FIELDS}
