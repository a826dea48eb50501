"""Tracing one fix to the commits that brought its fault.

Whether a cause is sure is decided among the commits within reach alone, so a report needs no older
patch. A fix without a sure cause can then be traced through all of history, and that never counts.
"""

from __future__ import annotations

import os
from collections.abc import Iterable, Mapping, Sequence
from itertools import islice
from typing import NamedTuple

from git_kaizen.fixes.clues import OLDER, ClueFinder, Clues
from git_kaizen.fixes.fix_confidence import FixEvidence, is_sure
from git_kaizen.fixes.hunks import FixHunk, telling_hunks
from git_kaizen.fixes.named_causes import NamedCauses
from git_kaizen.fixes.past import EarlierCommits
from git_kaizen.fixes.suspects import likelihoods, suspect_signals
from git_kaizen.history.delta import Delta
from git_kaizen.history.imports import is_import
from git_kaizen.history.path_names import Kind
from git_kaizen.lines.owners import Owner

# The first of these that a fix changes is traced. Its tests only show the fault in its code.
TRACED_KINDS: tuple[Kind, ...] = ("code", "config", "test")
_LEAST_LIKELIHOOD = 0.25
_MOST_EDITS_COUNTED = 3
_CLOSE_CLUES = ("removed", "restored", "other_form", "beside")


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
    """For the fix at `position`. `versions` are the files of its `delta` as it found them."""

    def __init__(
        self,
        past: EarlierCommits,
        position: int,
        delta: Delta,
        versions: Sequence[Sequence[Owner]],
        pointed_to: NamedCauses,
    ) -> None:
        self._past, self._position, self._files = past, position, delta.files
        self._versions, self._pointed_to = versions, pointed_to
        self._kind, self._hunks = self._first_kind_changed(delta)
        paths = (os.fsdecode(delta.files[hunk.file].path) for hunk in self._hunks)
        self._paths = tuple(dict.fromkeys(paths))

    def sure_causes(self, earliest: int, first_in_time: int) -> list[Cause]:
        """Those that the message names, else the likeliest from `earliest` on, if it is sure.

        One from before `first_in_time` cannot count, so it is left to `likeliest_causes`.
        """
        suspects, chances = self._weigh(earliest)
        causes = []
        for meant in self._pointed_to.named:
            if len(meant) == 1 or not meant.isdisjoint(chances):
                target = _likeliest(meant, chances)
                clue = suspects[target].strongest if target in suspects else None
                evidence = ("message", "lines") if clue else ("message",)
                # Agents often blame the wrong pull request, so the lines must not speak against it.
                is_borne_out = clue in _CLOSE_CLUES or not self._hunks
                is_meant = target in self._pointed_to.by_id or is_borne_out
                sure = is_meant and not self._is_import(target)
                causes.append(Cause(target, evidence, clue, 1.0, sure, self._paths))
        if causes:
            return list(dict.fromkeys(causes))
        cause = self._by_lines(suspects, chances)
        if not cause or cause.target < first_in_time or self._is_import(cause.target):
            return []
        return [cause._replace(is_sure=True)] if self._is_sure(cause, suspects) else []

    def likeliest_causes(self) -> list[Cause]:
        """Among all earlier commits."""
        cause = self._by_lines(*self._weigh(earliest=0))
        return [cause] if cause else []

    def _first_kind_changed(self, delta: Delta) -> tuple[Kind, list[FixHunk]]:
        paths, reached = self._past.paths, self._past.graph.reached[self._position]
        kinds = [f.old_path and f.new_path and paths.at(f.path, reached) for f in delta.files]
        for kind in filter(kinds.__contains__, TRACED_KINDS):
            files = {number for number, own in enumerate(kinds) if own == kind}
            if hunks := telling_hunks(delta, files):
                return kind, hunks
        return "code", []

    def _weigh(self, earliest: int) -> tuple[dict[int, Clues], dict[int, float]]:
        profile = self._past.profile
        finder = ClueFinder(self._past, self._position, earliest, self._files, self._versions)
        suspects = {
            n: clues
            for n, clues in sorted(finder.find(self._hunks).items())
            if n == OLDER or clues.removed or clues.restored or not profile(n).is_cosmetic
        }
        fix, hunks = profile(self._position), len(self._hunks)
        signals = {
            n: suspect_signals(clues, hunks, fix, None if n == OLDER else profile(n))
            for n, clues in suspects.items()
        }
        return suspects, likelihoods(signals, self._pointed_to.mentioned)

    def _by_lines(
        self, suspects: Mapping[int, Clues], chances: Mapping[int, float]
    ) -> Cause | None:
        best = _likeliest(chances, chances)
        if best == OLDER or chances[best] < _LEAST_LIKELIHOOD:
            return None
        evidence = ("message", "lines") if best in self._pointed_to.mentioned else ("lines",)
        likelihood = round(chances[best], 2)
        return Cause(best, evidence, suspects[best].strongest, likelihood, False, self._paths)

    def _is_sure(self, cause: Cause, suspects: Mapping[int, Clues]) -> bool:
        past, path = self._past, self._files[self._hunks[0].file].old_path
        since = islice(past.edits(self._position, path, cause.target + 1), _MOST_EDITS_COUNTED)
        fix, target = past.profile(self._position), past.profile(cause.target)
        traced = [self._files[number] for number in {hunk.file for hunk in self._hunks}]
        lines = sum([file.lines_changed for file in traced])
        clues, edits = suspects[cause.target], len(list(since))
        return is_sure(
            FixEvidence(fix, target, clues, cause.likelihood, self._kind, self._hunks, lines, edits)
        )

    def _is_import(self, position: int) -> bool:
        return is_import(self._past.graph, position, lambda: self._past.delta(position))


def _likeliest(among: Iterable[int], chances: Mapping[int, float]) -> int:
    return max(among, key=lambda n: (chances.get(n, 0), n), default=OLDER)
