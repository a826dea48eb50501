"""Which ancestors a message's claims point to."""

from __future__ import annotations

import json
import re
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property
from typing import NamedTuple

from git_kaizen.git.commits import Commit, read_commits, read_history, shallow_commits
from git_kaizen.git.repository import Repository
from git_kaizen.git.sandbox import Sandbox
from git_kaizen.history.cache import Cache
from git_kaizen.history.graph import Graph
from git_kaizen.undo.claims import LONGEST_LINE, Claim, without_number

# Old id to the commits that were rewritten from it.
Rewrites = Mapping[str, Sequence[str]]

_MOST_CANDIDATES = 8
# Hosts and people cut long subjects short when they quote them.
_SHORTEST_OPENING = 24
_NUMBERED = re.compile(r"\(#(\d+)\)(?=(?:\s*\(#\d+\))*$)|^Merge pull request #(\d+)")
_MERGE_REQUEST = re.compile(r"^See merge request \S*!(\d+)", re.MULTILINE)
_PICKED = re.compile(r"\(cherry picked from commit ([0-9a-f]{40,64})\)")
_BULLET = re.compile(r"^(?:\* |    )(\S.*)", re.MULTILINE)
_CONVENTIONAL = re.compile(r"^\w+(?:\([^)]*\))?!?:\s+")


class Naming(NamedTuple):
    """Commits that one claim may mean, newest first; content picks among them.

    Each comes with the commits it brought in, which only a merge has. `how` is `id`, `words` for
    a subject or number, or `mention`.
    """

    how: str
    candidates: dict[str, list[str]]


def resolve_claims(
    repo: Repository,
    sandbox: Sandbox,
    graph: Graph,
    cut_short: bool,
    claims: Mapping[str, list[Claim]],
    rewrites: Rewrites,
) -> dict[str, list[Naming]]:
    """If the graph is `cut_short`, all messages are read once for claims that lead outside it."""
    ids = {claim.value for listed in claims.values() for claim in listed if claim.kind == "id"}
    present = sandbox.sizes(f"{oid}^{{commit}}" for oid in sorted(ids)) if ids else {}
    named = read_commits(sandbox, list(present), "--no-walk", "--ignore-missing") if present else []
    index = _Index(graph, named, rewrites)
    namings = {oid: [index.find(oid, claim) for claim in listed] for oid, listed in claims.items()}
    if cut_short:
        # What lies behind a commit never changes, but a clone's knowledge of it does.
        depth = min(shallow_commits(repo), default="")
        keys = {
            oid: json.dumps([oid, depth, [index.other_names(c) for c in claims[oid]]])
            for oid, found in namings.items()
            if not all(found)
        }
        cache = Cache(repo)
        known = cache.get("naming", keys.values())
        if unknown := [oid for oid, key in keys.items() if key not in known]:
            everything = Graph(read_history(repo, graph.commits[-1].oid, None)[0])
            index = _Index(everything, named, rewrites)
            fresh = {
                keys[oid]: json.dumps([index.find(oid, claim) for claim in claims[oid]]).encode()
                for oid in unknown
            }
            cache.put("naming", fresh.items())
            known |= fresh
        for oid, key in keys.items():
            namings[oid] = [Naming(*row) for row in json.loads(known[key]) if row]
    return {oid: [naming for naming in found if naming] for oid, found in namings.items()}


class _ByPrefix:
    def __init__(self, commits: Mapping[str, Sequence[str]]) -> None:
        self._commits, self._sorted = commits, sorted(commits)

    def __getitem__(self, prefix: str) -> list[str]:
        start, stop = (
            bisect_left(self._sorted, prefix),
            bisect_left(self._sorted, prefix + "\U0010ffff"),
        )
        return [value for oid in self._sorted[start:stop] for value in self._commits[oid]]


class _Index:
    def __init__(self, graph: Graph, named: list[Commit], rewrites: Rewrites) -> None:
        self._graph, self._rewrites = graph, rewrites
        self._first_rewrites = _ByPrefix(rewrites)
        self._subject_of = _ByPrefix({commit.oid: [commit.subject] for commit in named})

    def other_names(self, claim: Claim) -> tuple[list[str], list[str]]:
        """The ids that a named commit was rewritten to, and its subject if it still exists."""
        if claim.kind != "id":
            return [], []
        later = self._first_rewrites[claim.value]
        for oid in later:
            later += [new for new in self._rewrites.get(oid, ()) if new not in later]
        return later, self._subject_of[claim.value]

    def find(self, oid: str, claim: Claim) -> Naming | None:
        for how, found in self._readings(claim):
            position = self._graph.position
            ancestors = {c for c in found if c in position and self._graph.descends(oid, c)}
            newest = sorted(ancestors, key=position.__getitem__, reverse=True)[:_MOST_CANDIDATES]
            commits = [self._graph.by_id[c] for c in newest]
            # Merges repeat their words: each fork has its "pull request #1". Their diffs are huge.
            vague = sum(len(commit.parents) > 1 for commit in commits) > 1
            if commits and (claim.named or not vague):
                candidates = {commit.oid: self._brought(commit) for commit in commits}
                return Naming(how if claim.named else "mention", candidates)
        return None

    def _readings(self, claim: Claim) -> Iterable[tuple[str, Sequence[str]]]:
        """From the surest reading to the loosest."""
        if claim.kind == "number":
            yield "words", self._words.get(f"#{claim.value}", ())
            return
        rewritten, subjects = self.other_names(claim)
        if claim.kind == "id":
            yield "id", self._ids[claim.value]
            yield "id", rewritten + self._picked[claim.value]
        else:
            subjects = [claim.value]
        for subject in subjects:
            yield "words", self._words.get(subject, ())
            yield "words", self._words.get(_loosely(subject), ())
            if claim.named:
                yield "words", self._squashed.get(subject, ())
                if number := re.search(r"\((#\d+)\)$", subject):
                    yield "words", self._words.get(number[1], ())
                if len(opening := _loosely(subject)) > _SHORTEST_OPENING:
                    yield "words", self._openings[opening]

    def _brought(self, commit: Commit) -> list[str]:
        return [c.oid for c in self._graph.brought_in(commit)] if commit.parents[1:] else []

    @cached_property
    def _ids(self) -> _ByPrefix:
        return _ByPrefix({oid: (oid,) for oid in self._graph.by_id})

    @cached_property
    def _openings(self) -> _ByPrefix:
        return _ByPrefix(self._words)

    @cached_property
    def _picked(self) -> _ByPrefix:
        return _ByPrefix(self._by_line(_PICKED))

    @cached_property
    def _squashed(self) -> dict[str, list[str]]:
        return self._by_line(_BULLET)

    def _by_line(self, pattern: re.Pattern[str]) -> dict[str, list[str]]:
        index = defaultdict(list)
        for commit in self._graph.commits:
            for text in pattern.findall(commit.message) if len(commit.parents) < 2 else ():
                index[text.strip()].append(commit.oid)
        return index

    @cached_property
    def _words(self) -> dict[str, list[str]]:
        """By subject, exact and loose, and by `#number`."""
        index = defaultdict(list)
        for commit in self._graph.commits:
            subject = commit.subject[:LONGEST_LINE]
            names = {subject, _loosely(subject), _loosely(_CONVENTIONAL.sub("", subject))}
            numbers = ["".join(n) for n in _NUMBERED.findall(subject)] if "#" in subject else []
            if commit.parents[1:]:
                numbers += _MERGE_REQUEST.findall(commit.message)
                if numbers:
                    # A host puts the pull request's title here, and quotes it in a revert.
                    names.add(_loosely(commit.message.partition("\n\n")[2].partition("\n")[0]))
            for name in [*names, *(f"#{number}" for number in numbers)]:
                index[name].append(commit.oid)
        return index


def _loosely(subject: str) -> str:
    """Marked with a space, so that it is never taken for an exact subject."""
    return " " + without_number(subject.strip()).rstrip(".").casefold()
