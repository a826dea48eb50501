"""Which ancestors a message's claims point to."""

from __future__ import annotations

import json
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import cached_property
from typing import NamedTuple

from git_kaizen.git.commits import Commit, read_commits
from git_kaizen.git.sandbox import Sandbox
from git_kaizen.history.graph import Graph
from git_kaizen.history.message import Message, parse_message
from git_kaizen.history.references import Reference
from git_kaizen.history.subject import LONGEST_LINE, Subject, parse_subject

# Old id to the commits that were rewritten from it.
Rewrites = Mapping[str, Sequence[str]]
# How a claim was read, and the commits that fit.
_Reading = tuple[str, Sequence[str]]

_MOST_CANDIDATES = 8
# Hosts and people cut long subjects short when they quote them.
_SHORTEST_OPENING = 24


class Naming(NamedTuple):
    """Commits that one claim may mean, newest first; content picks among them.

    Each comes with the commits it brought in, which only a merge has. `how` is `id`, `words` for
    a subject or number, or `mention`.
    """

    how: str
    candidates: dict[str, list[str]]


class _ByPrefix:
    def __init__(self, commits: Mapping[str, Sequence[str]]) -> None:
        self._commits, self._sorted = commits, sorted(commits)

    def __getitem__(self, prefix: str) -> list[str]:
        start, stop = (
            bisect_left(self._sorted, prefix),
            bisect_left(self._sorted, prefix + "\U0010ffff"),
        )
        return [value for oid in self._sorted[start:stop] for value in self._commits[oid]]


class Namer:
    """Reads what each message from `start` on says that it reverts, and resolves that on demand."""

    def __init__(self, sandbox: Sandbox, graph: Graph, rewrites: Rewrites, start: int) -> None:
        self._graph, self._rewrites = graph, rewrites
        said = (
            (c.oid, parse_message(c.message).reverts)
            for c in graph.commits[start:]
            if len(c.parents) == 1
        )
        self._claims = {oid: claims for oid, claims in said if claims}
        self._resolved: dict[str, list[Naming]] = {}
        ids = {c.value for claims in self._claims.values() for c in claims if c.kind == "id"}
        asked = [f"{oid}^{{commit}}" for oid in sorted(ids)]
        present = sandbox.sizes(asked)
        # Whether the clone has each named commit, which may be on no branch.
        self.objects = {name: name in present for name in asked}
        options = ("--no-walk", "--ignore-missing")
        named = read_commits(sandbox, list(present), *options) if present else []
        self._first_rewrites = _ByPrefix(rewrites)
        self._subject_of = _ByPrefix({commit.oid: [commit.subject] for commit in named})

    def namings(self, start: int) -> dict[str, list[Naming]]:
        """For the commits from that position on whose messages claim anything."""
        wanted = [oid for oid in self._claims if self._graph.position[oid] >= start]
        for oid in wanted:
            if oid not in self._resolved:
                found = (self._find(oid, claim) for claim in self._claims[oid])
                self._resolved[oid] = [naming for naming in found if naming]
        return {oid: self._resolved[oid] for oid in wanted}

    def outside_facts(self) -> dict[str, str]:
        """By commit, what its namings rest on besides its ancestors, as a text to compare."""
        return {
            oid: json.dumps(names)
            for oid, claims in self._claims.items()
            if (names := [self._other_names(claim) for claim in claims if claim.kind == "id"])
        }

    def _other_names(self, claim: Reference) -> tuple[list[str], list[str]]:
        """The ids that a named commit was rewritten to, and its subject if it still exists."""
        if claim.kind != "id":
            return [], []
        later = self._first_rewrites[claim.value]
        for oid in later:
            later += [new for new in self._rewrites.get(oid, ()) if new not in later]
        return later, self._subject_of[claim.value]

    def find_in_history(self, oid: str, claim: Reference) -> Naming | None:
        """By the commit's ancestors alone, whatever else the clone and the records hold."""
        return self._first_fit(oid, claim, self._readings(claim, [], []))

    def _find(self, oid: str, claim: Reference) -> Naming | None:
        return self._first_fit(oid, claim, self._readings(claim, *self._other_names(claim)))

    def _first_fit(self, oid: str, claim: Reference, readings: Iterable[_Reading]) -> Naming | None:
        for how, found in readings:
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

    def _readings(
        self, claim: Reference, rewritten: list[str], subjects: list[str]
    ) -> Iterable[_Reading]:
        """From the surest reading to the loosest."""
        if claim.kind == "number":
            yield "words", self._words.get(f"#{claim.value}", ())
            return
        if claim.kind == "id":
            yield "id", self._ids[claim.value]
            yield "id", rewritten + self._picked[claim.value]
        else:
            subjects = [claim.value]
        for subject in subjects:
            parsed = parse_subject(subject)
            alike = self._words.get(_loosely(parsed), ())
            by_id = self._graph.by_id
            yield "words", [oid for oid in alike if by_id[oid].subject[:LONGEST_LINE] == subject]
            yield "words", alike
            if claim.named:
                yield "words", self._squashed.get(subject, ())
                yield "words", self._words.get(f"#{parsed.pull_request}", ())
                if len(opening := _loosely(parsed)) > _SHORTEST_OPENING:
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
        return _ByPrefix(self._listed(lambda message: message.picked_from))

    @cached_property
    def _squashed(self) -> dict[str, list[str]]:
        return self._listed(lambda message: message.listed_subjects)

    def _listed(self, read: Callable[[Message], list[str]]) -> dict[str, list[str]]:
        index = defaultdict(list)
        for commit in self._graph.commits:
            for text in read(Message(commit.message)) if len(commit.parents) < 2 else ():
                index[text].append(commit.oid)
        return index

    @cached_property
    def _words(self) -> dict[str, list[str]]:
        """By loose subject, and by `#number`. The parsed messages are not kept."""
        index = defaultdict(list)
        for commit in self._graph.commits:
            message = Message(commit.message)
            subject = message.subject
            names = {_loosely(subject), _loosely(subject._replace(title=subject.summary))}
            if message.pull_request is not None:
                names.add(f"#{message.pull_request}")
                if commit.parents[1:]:
                    # A host puts the pull request's title here, and quotes it in a revert.
                    names.add(_loosely(parse_subject(message.body.partition("\n")[0])))
            for name in names:
                index[name].append(commit.oid)
        return index


def _loosely(subject: Subject) -> str:
    """Marked with a space, so that it is never taken for a number."""
    return " " + subject.title.rstrip(".").casefold()
