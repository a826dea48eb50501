"""Finding the fixes among a branch's commits, and whether each counts against its cause."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from functools import partial

from git_kaizen.fixes.message import says_fix
from git_kaizen.fixes.origins import Past
from git_kaizen.fixes.tracer import Cause, Tracer
from git_kaizen.history.graph import Graph
from git_kaizen.history.message import parse_message
from git_kaizen.history.naming import Namer
from git_kaizen.history.path_names import Kind


def said_fixes(graph: Graph, start: int, stop: int | None = None) -> list[int]:
    """The positions, in that range, of the commits that say they mend a fault."""
    commits = enumerate(graph.commits[start:stop], start)
    return [n for n, commit in commits if len(commit.parents) == 1 and says_fix(commit.message)]


def is_late(graph: Graph, horizon: float, fix: int, cause: int) -> bool:
    return graph.commits[fix].time - graph.landed[cause] > horizon


def find_causes(
    fixes: list[int],
    graph: Graph,
    past: Past,
    kinds: Mapping[bytes, Kind],
    namer: Namer,
    horizon: float,
) -> Iterator[tuple[int, Cause]]:
    tracer = Tracer(past, kinds, partial(is_late, graph, horizon))
    for fix in fixes:
        named, mentioned = _pointed_to(fix, graph, namer)
        if past.is_shallow and named and not any(named):
            continue  # The cause is named, and probably lies beyond the clone's edge.
        for cause in tracer.trace(fix, named, mentioned):
            yield fix, cause


def _pointed_to(fix: int, graph: Graph, namer: Namer) -> tuple[list[set[int]], set[int]]:
    """What the message names as causes, and what it only mentions.

    A merge stands for the commits that it brought in, and an unknown name for none.
    """
    commit = graph.commits[fix]
    named: list[set[int]] = []
    mentioned: set[int] = set()
    message = parse_message(commit.message)
    for ways in [*message.causes, *([mention] for mention in message.mentions)]:
        found = (namer.find_in_history(commit.oid, claim) for claim in ways)
        meant: set[int] = set()
        if naming := next(filter(None, found), None):
            newest, brought = next(iter(naming.candidates.items()))
            is_merge = len(graph.by_id[newest].parents) > 1
            meant = {graph.position[oid] for oid in (brought if is_merge else [newest])}
        if ways[0].named:
            named.append(meant)
        else:
            mentioned |= meant
    return named, mentioned
