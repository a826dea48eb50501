"""An incident: one undoing or fixing commit, with all that it hit."""

from __future__ import annotations

import math
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from git_kaizen.index.facts import Fix, IndexedCommit, Undo
from git_kaizen.metrics.analysis import Analysis
from git_kaizen.text import DAY

# An overwrite counts against the later commit.
COUNTING = ("counted", "overwritten")
# Undoing a line says more than changing one.
_FIX_WEIGHT = 0.5


class Incident(NamedTuple):
    """`pairs` are all undos or all fixes, the largest first."""

    commit: IndexedCommit
    pairs: Sequence[Undo | Fix]
    # How much it matters, once ranked.
    weight: float = 0

    @property
    def kind(self) -> str:
        if isinstance(self.pairs[0], Fix):
            return "fix"
        return "overwrite" if all(pair.status == "overwritten" for pair in self.pairs) else "undo"

    @property
    def lines_reversed(self) -> int:
        return sum(map(_lines_reversed, self.pairs))

    @property
    def seconds_on_branch(self) -> int:
        """Of the oldest work that it hit."""
        return max(0, self.commit.landed - min(pair.target.landed for pair in self.pairs))


def incidents(pairs: Iterable[Undo | Fix]) -> list[Incident]:
    """In the order of their first pairs."""
    groups: dict[tuple[IndexedCommit, type], list[Undo | Fix]] = {}
    for pair in pairs:
        later = pair.undone_by if isinstance(pair, Undo) else pair.fixed_by
        groups.setdefault((later, type(pair)), []).append(pair)
    return [
        Incident(commit, sorted(own, key=_lines_reversed, reverse=True))
        for (commit, _), own in groups.items()
    ]


def ranked_incidents(analysis: Analysis) -> list[Incident]:
    """Those that count, by how much they matter. It needs an analysis in detail."""
    changed = {item.commit.oid: sum(item.changed_lines) for item in analysis.work}
    pairs: list[Undo | Fix] = [*analysis.undos, *analysis.fixes]
    found = incidents(pair for pair in pairs if pair.status in COUNTING)
    found = [one._replace(weight=_weight(one, changed.get(one.commit.oid, 0))) for one in found]
    return sorted(found, key=lambda one: -one.weight)


def _weight(incident: Incident, lines_changed: int) -> float:
    """A rule of thumb: it grows with the commits hit, the lines, and the time that they stood."""
    is_fix = incident.kind == "fix"
    lines = lines_changed if is_fix else incident.lines_reversed
    days = incident.seconds_on_branch / DAY
    size = math.sqrt(len(incident.pairs)) * math.log2(2 + lines) * (1 + math.log10(1 + days))
    return size * _FIX_WEIGHT if is_fix else size


def _lines_reversed(pair: Undo | Fix) -> int:
    return pair.lines_reversed if isinstance(pair, Undo) else 0
