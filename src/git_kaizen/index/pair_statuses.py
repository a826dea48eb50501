"""Write the status of every undo and fix. A new commit or record can change any of them."""

from __future__ import annotations

import json
import sqlite3
from collections.abc import Callable
from dataclasses import fields

from git_kaizen.config import Config
from git_kaizen.fixes.status import STATUSES as FIX_STATUSES
from git_kaizen.history.graph import Graph
from git_kaizen.history.topic_branches import TopicBranches
from git_kaizen.index.facts import Undo
from git_kaizen.index.schema import replace_all
from git_kaizen.index.undo_rows import read_pairs, read_relands
from git_kaizen.text import DAY
from git_kaizen.undo.pairs import UndoPair
from git_kaizen.undo.status import judge

_SHOWN = [f.name for f in fields(UndoPair)[2:] if f.name in {own.name for own in fields(Undo)}]


def write(
    database: sqlite3.Connection,
    graph: Graph,
    config: Config,
    same_hand: Callable[[str, str], bool],
) -> None:
    topics = TopicBranches(graph)

    def shared_statuses(target: int, later: int, horizon_days: int) -> dict[str, bool]:
        """Whether each of the statuses that both kinds of pair have fits."""
        return {
            "self": same_hand(graph.commits[target].oid, graph.commits[later].oid),
            "in_review": topics.came_together(target, later),
            "late": graph.commits[later].time - graph.landed[target] > horizon_days * DAY,
        }

    def positions(pair: UndoPair) -> tuple[int, int]:
        return graph.position[pair.target.oid], graph.position[pair.undone_by.oid]

    undos = []
    for pair, status, relanded_by in judge(
        read_pairs(database, graph),
        read_relands(database, graph),
        same_hand,
        lambda pair: shared_statuses(*positions(pair), config.revert_horizon_days),
    ):
        shown = {name: getattr(pair, name) for name in _SHOWN}
        text = json.dumps(shown | {"status": status, "relanded_by": relanded_by})
        undos.append((*reversed(positions(pair)), pair.merge, text))
    replace_all(database, "undos", undos)

    fixes = []
    for position, target, is_sure, text in database.execute(
        "SELECT * FROM causes ORDER BY 1, rowid"
    ):
        fits = shared_statuses(target, position, config.fix_horizon_days)
        fits |= {"doubtful": not is_sure, "counted": True}
        fixes.append((position, target, next(filter(fits.get, FIX_STATUSES)), is_sure, text))
    replace_all(database, "fixes", fixes)
