"""The commits that a fix's message points to."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from git_kaizen.history.graph import Graph
from git_kaizen.history.message import parse_message
from git_kaizen.history.naming import Namer
from git_kaizen.history.references import Reference


class NamedCauses(NamedTuple):
    """By position. Each of `named` holds the commits that one name may mean: none if unknown."""

    named: list[set[int]]
    # Those that an id names, unlike the number of a pull request.
    by_id: set[int]
    mentioned: set[int]


def named_causes(fix: int, graph: Graph, namer: Namer) -> NamedCauses:
    commit = graph.commits[fix]

    def meant(ways: Sequence[Reference]) -> set[int]:
        """A merge stands for the commits that it brought in."""
        naming = next(filter(None, (namer.find_in_history(commit.oid, way) for way in ways)), None)
        if not naming:
            return set()
        newest, brought = next(iter(naming.candidates.items()))
        is_merge = len(graph.by_id[newest].parents) > 1
        return {graph.position[oid] for oid in (brought if is_merge else [newest])}

    message = parse_message(commit.message)
    mentioned = {position for mention in message.mentions for position in meant([mention])}
    named = list(map(meant, message.causes))
    with_ways = zip(named, message.causes, strict=True)
    by_id = {n for found, ways in with_ways if ways[0].kind == "id" for n in found}
    return NamedCauses(named, by_id, mentioned)
