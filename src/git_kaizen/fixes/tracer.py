"""Tracing one fix to the commits that brought its fault."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import lru_cache, partial
from typing import NamedTuple

from git_kaizen.fixes.clues import ClueFinder, Clues, Hunk, telling_hunks
from git_kaizen.fixes.doubt import Pair, is_sure
from git_kaizen.fixes.involvement import InvolvementFinder
from git_kaizen.fixes.origins import UNKNOWN, Origins, Past
from git_kaizen.fixes.suspects import Profile, likelihoods, signs
from git_kaizen.history.path_names import Kind

# The first of these that a fix changes is traced. Its tests only show the fault in its code.
_TRACED_KINDS: tuple[Kind, ...] = ("code", "config", "test")
_LEAST_LIKELIHOOD = 0.25


class Cause(NamedTuple):
    """`target` is its position, and `paths` are the files in which the fix was traced.

    `clue` is the strongest one in the lines: see `Clues.strongest`. It is None for a commit
    that only the message points to. Only a cause that `is_sure` can count against its writer.
    """

    target: int
    evidence: tuple[str, ...]
    clue: str | None
    likelihood: float
    is_sure: bool
    paths: tuple[str, ...]


class Tracer:
    """`is_late` takes the positions of a fix and a cause. A late pair cannot count, so it is
    not checked for being sure."""

    def __init__(
        self, past: Past, kinds: Mapping[bytes, Kind], is_late: Callable[[int, int], bool]
    ) -> None:
        self._kinds, self._is_late = kinds, is_late
        self._origins = origins = Origins(past)
        self._involvement = InvolvementFinder(past, origins)
        self._profile = lru_cache(maxsize=8192)(lambda n: Profile(past.commit(n), origins.patch(n)))

    def trace(self, fix: int, named: Sequence[set[int]], mentioned: set[int]) -> list[Cause]:
        """Each set in `named` holds the commits that one name may mean, as a pull request's."""
        files = self._origins.patch(fix).files
        if not any(self._kinds[file.path] in _TRACED_KINDS for file in files):
            return []
        hunks = self._hunks(fix)
        suspects = self._suspects(fix, hunks)
        chances = self._chances(fix, len(hunks), suspects, mentioned)
        paths = tuple(dict.fromkeys(os.fsdecode(files[hunk.file].path) for hunk in hunks))

        def likeliest(among: Iterable[int]) -> int:
            return max(among, key=lambda n: (chances.get(n, 0), n), default=UNKNOWN)

        causes = []
        plain = (meant for meant in named if len(meant) == 1 or not meant.isdisjoint(chances))
        for target in dict.fromkeys(map(likeliest, plain)):
            clue = suspects[target].strongest if target in suspects else None
            evidence = ("message", "lines") if clue else ("message",)
            causes.append(Cause(target, evidence, clue, 1.0, True, paths))
        best = likeliest(chances)
        if causes or best == UNKNOWN or chances[best] < _LEAST_LIKELIHOOD:
            return causes
        clues, kind = suspects[best], self._kinds[files[hunks[0].file].path]
        likelihood = round(chances[best], 2)
        traced = [files[n] for n in {hunk.file for hunk in hunks}]
        pair = Pair(self._profile(fix), self._profile(best), clues, likelihood, kind, hunks, traced)
        find_involvement = partial(self._involvement.find, fix, hunks, best)
        sure = not self._is_late(fix, best) and is_sure(pair, find_involvement)
        evidence = ("message", "lines") if best in mentioned else ("lines",)
        return [Cause(best, evidence, clues.strongest, likelihood, sure, paths)]

    def _hunks(self, fix: int) -> list[Hunk]:
        files = self._origins.patch(fix).files
        edited = [n for n, file in enumerate(files) if file.old_path and file.new_path]
        for kind in _TRACED_KINDS:
            of_kind = [n for n in edited if self._kinds[files[n].path] == kind]
            if of_kind and (hunks := telling_hunks(self._origins, fix, of_kind)):
                return hunks
        return []

    def _suspects(self, fix: int, hunks: list[Hunk]) -> dict[int, Clues]:
        finder = ClueFinder(self._origins, lambda n: self._profile(n).only_tidies, fix)
        return {
            n: clues
            for n, clues in sorted(finder.find(hunks).items())
            if n == UNKNOWN or clues.removed or clues.restored or not self._profile(n).is_cosmetic
        }

    def _chances(
        self, fix: int, hunks: int, suspects: Mapping[int, Clues], mentioned: set[int]
    ) -> dict[int, float]:
        found, own = {}, self._profile(fix)
        for n, clues in suspects.items():
            suspect = None if n == UNKNOWN else self._profile(n)
            found[n] = signs(clues, hunks, own, suspect, n in mentioned)
        return likelihoods(found)
