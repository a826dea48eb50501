"""A commit as the metrics see it: its lines, and what became of them and of it."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from git_kaizen.attribution.author import Author
from git_kaizen.attribution.hands import same_hand
from git_kaizen.config import Config
from git_kaizen.index.facts import ChangedFile, IndexedCommit, LineRemoval, Undo
from git_kaizen.index.reader import Index
from git_kaizen.text import DAY

# Survival curves end at this age, or at `survival_days` if that is more.
CURVE_DAYS = 90


class Lines(NamedTuple):
    """A commit's lines that count. `surviving` is None until they have had their time."""

    added: int
    surviving: int | None
    # Who removed how many in that time, the most first.
    removed_by: tuple[tuple[IndexedCommit, int], ...] = ()
    # Lines that the same hand replaced in that time. They are not among `added`.
    replaced: int = 0
    # For survival curves: (seconds after landing, lines, whether they count as removed; if not,
    # the same hand replaced them or they were lost from sight).
    departures: tuple[tuple[int, int, bool], ...] = ()


@dataclass(slots=True, eq=False)
class Work:
    """A non-merge commit. It has `matured` once the revert horizon has passed since it landed."""

    commit: IndexedCommit
    authors: tuple[Author, ...]
    # False at the edge of a shallow clone, or without its trees: nobody can tell if it was undone.
    readable: bool
    touches_code: bool
    matured: bool
    lines: Lines
    # Some or all of its files could not be read. If that leaves no line, `surviving` is None.
    has_unread_lines: bool = False
    undos: tuple[Undo, ...] = ()
    # Whether it wiped out another hand's work while doing something else.
    overwrites: bool = False
    # Empty unless the work was read in detail.
    files: Sequence[ChangedFile] = ()

    @property
    def reverted(self) -> bool:
        return bool(self.undos) and any(undo.status == "counted" for undo in self.undos)

    @property
    def paths(self) -> tuple[str, ...]:
        return tuple(file.path for file in self.files)


def read_work(
    index: Index, span: range, undos: Iterable[Undo], config: Config, as_of: float, detail: bool
) -> list[Work]:
    """The commits at these positions. In `detail`, with their files and their later removals."""
    period, matured_by = config.survival_days * DAY, as_of - config.revert_horizon_days * DAY
    rows = index.work(span)
    removals = index.line_removals(span, max(period, CURVE_DAYS * DAY) if detail else period)
    work = {}
    for commit, readable, touches_code, unread, added in rows:
        lines = Lines(added, added)
        if commit.position in removals:
            lines = _after_removals(commit, added, removals[commit.position], period)
        if as_of - commit.landed < period or (unread and not lines.added):
            lines = lines._replace(surviving=None)
        matured = commit.landed <= matured_by
        item = Work(commit, commit.authors, readable, touches_code, matured, lines, unread)
        work[commit.position] = item
    for undo in undos:
        if target := work.get(undo.target.position):
            target.undos += (undo,)
        if undo.status == "overwritten" and (later := work.get(undo.undone_by.position)):
            later.overwrites = True
    for position, files in index.changed_files(span).items() if detail else ():
        if position in work:
            work[position].files = files
    return list(work.values())


def _after_removals(
    commit: IndexedCommit, added: int, removals: Iterable[LineRemoval], period: int
) -> Lines:
    replaced, departures = 0, []
    removed_by: Counter[IndexedCommit] = Counter()
    for age, remover, count in removals:
        own = remover is not None and same_hand(commit, remover)
        counts = remover is not None and not own
        if age <= period and not counts:
            added -= count
            replaced += count if own else 0
            continue
        departures.append((age, count, counts))
        if remover and age <= period:
            removed_by[remover] += count
    removers = tuple(removed_by.most_common())
    return Lines(added, added - removed_by.total(), removers, replaced, tuple(departures))
