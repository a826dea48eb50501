"""A commit as the metrics see it: its lines, and what became of them and of it."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace

from git_kaizen.attribution.author import Author
from git_kaizen.config import Config
from git_kaizen.history.kinds import SCORED
from git_kaizen.index.facts import NOWHERE, ChangedFile, IndexedCommit, Place, Undo
from git_kaizen.index.reader import Index
from git_kaizen.metrics.lines import Lines, after_removals, total
from git_kaizen.metrics.portions import FilePortion, credit_by_file, portions
from git_kaizen.statistics.rows import Row
from git_kaizen.text import DAY

# Survival curves end at this age, or at `survival_days` if that is more.
CURVE_DAYS = 90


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
    # The lines that it added or removed, for each of the `SCORED` kinds of file.
    changed_lines: tuple[int, ...]
    # Some or all of its files could not be read. If that leaves no line, `surviving` is None.
    has_unread_lines: bool = False
    place: Place = NOWHERE
    undos: tuple[Undo, ...] = ()
    # Whether it wiped out another hand's work while doing something else.
    overwrites: bool = False
    # The first fix that counts against it, and whether the time for one has passed.
    fixed_by: IndexedCommit | None = None
    past_fix_horizon: bool = False
    # Empty unless the work was read in detail.
    files: Sequence[ChangedFile] = ()
    # Empty unless it was read in detail, or it is known who wrote each line.
    portions: tuple[FilePortion, ...] = ()
    # How the statistics see it, once a metric has asked.
    row: Row | None = field(default=None, init=False)

    @property
    def reverted(self) -> bool:
        return bool(self.undos) and any(undo.status == "counted" for undo in self.undos)

    @property
    def fixed(self) -> bool:
        return self.fixed_by is not None

    @property
    def paths(self) -> tuple[str, ...]:
        return tuple(file.path for file in self.files)

    @property
    def overwriters(self) -> list[int]:
        """The positions of the commits that overwrote it."""
        return [undo.undone_by.position for undo in self.undos if undo.status == "overwritten"]

    def lines_by_authors(self) -> dict[tuple[Author, ...], Lines]:
        """One entry for the whole commit, unless it is known who wrote each line."""
        parts = defaultdict(list)
        for portion in self.portions:
            if portion.lines.added or portion.lines.replaced:
                parts[portion.authors].append(portion.lines)
        matured = self.lines.surviving is not None
        known = {authors: total(own, matured=matured) for authors, own in parts.items()}
        return known or {self.authors: self.lines}

    def of_authors(self, keeps: Callable[[Author], bool]) -> Work:
        """With only the lines and files that such authors wrote, where that is known."""
        if (authors := tuple(filter(keeps, self.authors))) == self.authors:
            return self
        own = [portion for portion in self.portions if any(map(keeps, portion.authors))]
        others = {portion.path for portion in self.portions} - {portion.path for portion in own}
        files = [file for file in self.files if file.path not in others]
        narrowed = self._with_portions(own) if self.portions else self
        return replace(narrowed, authors=authors, files=files)

    def in_files(self, files: Sequence[ChangedFile]) -> Work:
        """With only what it did to some of its `files`, and what happened to them."""
        return self.split_by_files({"": files})[""]

    def split_by_files(self, groups: Mapping[str, Sequence[ChangedFile]]) -> dict[str, Work]:
        """`in_files` for each group, in one pass however many groups there are."""
        group_of = {file.path: name for name, files in groups.items() for file in files}
        own: defaultdict[str | None, list[FilePortion]] = defaultdict(list)
        for portion in self.portions:
            own[group_of.get(portion.path or "")].append(portion)
        undos: defaultdict[str | None, list[Undo]] = defaultdict(list)
        for undo in self.undos:
            for name in set(map(group_of.get, undo.paths)) if undo.paths else groups:
                undos[name].append(undo)
        return {name: self._part(files, own[name], undos[name]) for name, files in groups.items()}

    def _part(
        self, files: Sequence[ChangedFile], own: list[FilePortion], undos: list[Undo]
    ) -> Work:
        if len(files) == len(self.files):
            return self
        lines = Counter[str]()
        for file in files:
            lines[file.kind] += file.added + file.removed
        writers = {author for portion in own for author in portion.authors}
        return replace(
            self._with_portions(own),
            authors=tuple(filter(writers.__contains__, self.authors)) or self.authors,
            files=files,
            changed_lines=tuple(
                min(n, lines[k]) for k, n in zip(SCORED, self.changed_lines, strict=True)
            ),
            undos=tuple(undos),
        )

    def _with_portions(self, own: Sequence[FilePortion]) -> Work:
        lines = total([portion.lines for portion in own], matured=self.lines.surviving is not None)
        return replace(self, lines=lines, portions=tuple(own))


def read_work(
    index: Index,
    span: range,
    undos: Iterable[Undo],
    config: Config,
    known_until: float,
    detail: bool,
) -> list[Work]:
    """The commits at these positions. In `detail`, with their files and their later removals."""
    period, matured_by = config.survival_days * DAY, known_until - config.revert_horizon_days * DAY
    oldest_age = max(period, CURVE_DAYS * DAY) if detail else period
    fixed_by, fix_horizon_start = index.fixed_by(span), known_until - config.fix_horizon_days * DAY
    work, places = {}, index.places(span)
    for commit, readable, code, unread, added, changed in index.work(span):
        matured, lines = commit.landed <= matured_by, Lines(added, added)
        item = Work(commit, commit.authors, readable, code, matured, lines, changed, unread)
        item.place = places.get(commit.position, NOWHERE)
        item.fixed_by = fixed_by.get(commit.position)
        item.past_fix_horizon = commit.landed <= fix_horizon_start
        work[commit.position] = item
    for undo in undos:
        if target := work.get(undo.target.position):
            target.undos += (undo,)
        if undo.status == "overwritten" and (later := work.get(undo.undone_by.position)):
            later.overwrites = True
    for position, removals in index.line_removals(span, oldest_age).items():
        item = work[position]
        item.lines = after_removals(
            item.commit, item.lines.added, removals, item.overwriters, period
        )
    credits = index.line_credit(span)
    for position, files in index.changed_files(span).items() if detail else ():
        if position in work:
            work[position].files = files
            credits.setdefault(position, credit_by_file(work[position].commit, files))
    for position, added_lines in index.added_lines(credits, oldest_age).items():
        item, own = work[position], credits[position]
        item.portions = tuple(portions(item.commit, own, added_lines, item.overwriters, period))
        writers = [
            author for portion in item.portions if portion.lines.added for author in portion.authors
        ]
        if any(credit.authors != item.authors or credit.replaced_before for credit in own):
            item.authors = tuple(dict.fromkeys([*item.authors, *writers]))
            item.lines = total([portion.lines for portion in item.portions], matured=True)
    for item in work.values():
        if known_until - item.commit.landed < period or (
            item.has_unread_lines and not item.lines.added
        ):
            item.lines = item.lines._replace(surviving=None)
            item.portions = tuple(
                p._replace(lines=p.lines._replace(surviving=None)) for p in item.portions
            )
    return list(work.values())
