"""Which of a commit's added lines are its removed lines again: moved, reindented or rewrapped."""

from __future__ import annotations

from bisect import bisect_right
from collections.abc import Sequence
from itertools import accumulate

from git_kaizen.undo.delta import PIECE

# Positions among all of a commit's removed lines, and among all of its added ones.
Span = tuple[range, range]

# A shorter run, such as a lone brace, matches somewhere by chance.
_SHORTEST_MOVE = 12
_SHORTEST_REWRAP = 6
# What formatters add, drop or swap besides white space.
_PUNCTUATION = b",;()'\"\\"
_MOST_SEARCH_WORK = 20_000_000


class Carry:
    """Lines come without white space. `files` lists each file's hunks."""

    def __init__(self, removed: list[bytes], added: list[bytes], files: list[list[Span]]) -> None:
        self._removed, self._added = removed, added
        self.pairs: list[tuple[int, int]] = []
        self.rewrapped_from: set[int] = set()
        self.rewrapped_to: set[int] = set()
        self._left: set[int] = set()
        self._arrived: set[int] = set()
        if not removed or not added:
            return
        hunks = [hunk for file in files for hunk in file]
        replacing = [(old, new) for old, new in hunks if old and new]
        if common := set(removed).intersection(added) - {b""}:
            for old, new in replacing:
                self._reindent(old, new, common)
            self._move([new for _, new in hunks if new], common)
        self._bare_removed, self._bare_added = _bare(removed), _bare(added)
        for old, new in replacing:
            self._reformat(old, new)
        for file in files:
            if len(file) > 1:
                # Git may have cut one reformatted passage in two at a line that stayed.
                self._align(
                    range(file[0][0].start, file[-1][0].stop),
                    range(file[0][1].start, file[-1][1].stop),
                )

    def _link(self, old: int, new: int) -> None:
        self.pairs.append((old, new))
        self._left.add(old)
        self._arrived.add(new)

    def _waiting(self, old: range, common: set[bytes]) -> dict[bytes, list[int]]:
        """Removed lines that are not yet carried, by text, the first one last."""
        waiting: dict[bytes, list[int]] = {}
        for position in reversed(old):
            if (text := self._removed[position]) in common and position not in self._left:
                waiting.setdefault(text, []).append(position)
        return waiting

    def _reindent(self, old: range, new: range, common: set[bytes]) -> None:
        if waiting := self._waiting(old, common):
            for position in new:
                if sources := waiting.get(self._added[position]):
                    self._link(sources.pop(), position)

    def _move(self, hunks: list[range], common: set[bytes]) -> None:
        waiting = self._waiting(range(len(self._removed)), common)
        for hunk in hunks:
            run: list[int] = []
            whole = True
            for position in hunk:
                text = self._added[position]
                if waiting.get(text) and position not in self._arrived:
                    run.append(position)
                elif text and position not in self._arrived:
                    whole = False
                    if run:
                        self._move_run(run, waiting, whole)
                        run = []
            self._move_run(run, waiting, whole)

    def _move_run(self, run: list[int], waiting: dict[bytes, list[int]], whole: bool) -> None:
        texts = [self._added[position] for position in run]
        if sum(map(len, texts)) < _SHORTEST_MOVE and not (whole and any(map(_has_word, texts))):
            return
        # Its longest line tells where the run came from, and so which of equal lines are meant.
        anchor = max(range(len(run)), key=lambda n: len(texts[n]))
        shift = waiting[texts[anchor]][-1] - run[anchor]
        for position, text in zip(run, texts, strict=True):
            sources, source = waiting[text], position + shift
            in_step = 0 <= source < len(self._removed) and self._removed[source] == text
            if in_step and source not in self._left:
                self._link(source, position)
            elif sources:
                self._link(sources[-1], position)
            while sources and sources[-1] in self._left:
                sources.pop()

    def _open(self, old: range, new: range) -> tuple[list[int], list[int]]:
        return (
            [n for n in old if self._removed[n] and n not in self._left],
            [n for n in new if self._added[n] and n not in self._arrived],
        )

    def _align(self, old: range, new: range) -> bool:
        """Carry everything that is left, if both sides spell the same."""
        olds, news = self._open(old, new)
        text = b"".join([self._bare_removed[n] for n in olds])
        if not text or text != b"".join([self._bare_added[n] for n in news]):
            return False
        self._rewrap(olds, news)
        return True

    def _reformat(self, old: range, new: range) -> None:
        if len(old) == len(new) == 1 and self._bare_removed[old[0]] != self._bare_added[new[0]]:
            return
        if self._align(old, new):
            return
        for one, pieces in _joins(*self._open(old, new), self._bare_removed, self._bare_added):
            self._rewrap([one], pieces)
        olds, news = self._open(old, new)
        for one, pieces in _joins(news, olds, self._bare_added, self._bare_removed):
            self._rewrap(pieces, [one])

    def _rewrap(self, olds: list[int], news: list[int]) -> None:
        """Each old line lives on in the new line that holds its first character."""
        old_texts = [self._bare_removed[n] for n in olds]
        new_texts = [self._bare_added[n] for n in news]
        if old_texts == new_texts:
            for old, new in zip(olds, news, strict=True):
                self._link(old, new)
            return
        starts = list(accumulate(map(len, new_texts[:-1]), initial=0))
        for old, offset in zip(olds, accumulate(map(len, old_texts), initial=0), strict=False):
            self._link(old, news[bisect_right(starts, offset) - 1])
        for new in news:
            if new not in self._arrived:
                self._link(PIECE, new)
        self.rewrapped_from.update(olds)
        self.rewrapped_to.update(news)


def _bare(lines: list[bytes]) -> list[bytes]:
    return b"\n".join(lines).translate(None, _PUNCTUATION).split(b"\n")


def _has_word(text: bytes) -> bool:
    return text.upper() != text.lower()


def _joins(
    wholes: list[int], parts: list[int], whole_texts: Sequence[bytes], part_texts: Sequence[bytes]
) -> list[tuple[int, list[int]]]:
    """Each line of `wholes` that spells the same as some consecutive `parts`, with those."""
    texts = [part_texts[n] for n in parts]
    joined = b"".join(texts)
    if len(wholes) * len(joined) > _MOST_SEARCH_WORK:
        return []
    found, after = [], 0
    ends: list[int] = []
    for whole in wholes:
        text = whole_texts[whole]
        if len(text) < _SHORTEST_REWRAP or (start := joined.find(text, after)) < 0:
            continue
        ends = ends or list(accumulate(map(len, texts)))
        first, stop = bisect_right(ends, start), bisect_right(ends, start + len(text))
        if ends[first] - len(texts[first]) == start and ends[stop - 1] == start + len(text):
            found.append((whole, parts[first:stop]))
            after = start + len(text)
    return found
