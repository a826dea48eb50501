"""Find the lines that a commit carries over: removed, and added again moved or reformatted."""

from __future__ import annotations

import re
from bisect import bisect_right
from collections.abc import Sequence
from itertools import accumulate, compress, repeat

from git_kaizen.history.delta import PIECE
from git_kaizen.history.punctuation import differ_in_format_only

# Positions among all of a commit's removed lines, and among all of its added ones.
Span = tuple[range, range]

# A shorter run, such as a lone brace, matches somewhere by chance.
_SHORTEST_MOVE = 12
_SHORTEST_REWRAP = 6
# Passages are matched without these, and then checked with them.
_PUNCTUATION = b",;()'\"\\"
_MOST_WORK = 50_000_000
_NEUTRAL = ord(" ")
_ANY_RUN, _RUN = re.compile(rb"[sL][sL ]*"), re.compile(rb"(?:L|s *[sL])[sL ]*")


class Carry:
    """Lines come without white space. `files` lists each file's hunks."""

    def __init__(self, removed: list[bytes], added: list[bytes], files: list[list[Span]]) -> None:
        self._removed, self._added = removed, added
        self.pairs: list[tuple[int, int]] = []
        self.rewrapped_from: set[int] = set()
        self.rewrapped_to: set[int] = set()
        self._carried_from: set[int] = set()
        self._carried_to: set[int] = set()
        if not removed or not added:
            return
        replacing = [hunk for file in files for hunk in file if hunk[0] and hunk[1]]
        if common := set(removed).intersection(added) - {b""}:
            for old, new in replacing:
                if not common.isdisjoint(removed[old.start : old.stop]):
                    self._find_reindented(old, new)
            self._find_moved([new for file in files for _, new in file if new], common)
        if not replacing and all(len(file) < 2 for file in files):
            return
        # A line that is blank or carried is empty in these two.
        before = self._removed_words = _without_punctuation(removed, self._carried_from)
        after = self._added_words = _without_punctuation(added, self._carried_to)
        for old, new in replacing:
            if len(old) > 1 or len(new) > 1 or before[old.start] == after[new.start]:
                self._find_reformatted(old, new)
        for file in files:
            if len(file) > 1:
                # Git may have cut one reformatted passage in two at a line that stayed.
                old = range(file[0][0].start, file[-1][0].stop)
                self._carry_if_same_text(old, range(file[0][1].start, file[-1][1].stop))

    def _carry(self, old: int, new: int) -> None:
        self.pairs.append((old, new))
        self._carried_from.add(old)
        self._carried_to.add(new)

    def _available_by_text(self, old: range, common: set[bytes]) -> dict[bytes, list[int]]:
        """Removed lines that are not yet carried, by text, the first one last."""
        available: dict[bytes, list[int]] = {}
        for position in reversed(_positions_of(self._removed, old, common)):
            if position not in self._carried_from:
                available.setdefault(self._removed[position], []).append(position)
        return available

    def _find_reindented(self, old: range, new: range) -> None:
        common = set(self._removed[old.start : old.stop])
        common.intersection_update(self._added[new.start : new.stop])
        common.discard(b"")
        if common:
            available = self._available_by_text(old, common)
            for position in _positions_of(self._added, new, common):
                if sources := available[self._added[position]]:
                    self._carry(sources.pop(), position)

    def _find_moved(self, hunks: list[range], common: set[bytes]) -> None:
        available = self._available_by_text(range(len(self._removed)), common)
        # A letter for each added line: long or short and maybe moved, new, or blank or carried.
        letter = {text: b"sL"[len(text) >= _SHORTEST_MOVE] for text in available} | {b"": _NEUTRAL}
        letters = bytearray(map(letter.get, self._added, repeat(ord("n"))))
        for position in self._carried_to:
            letters[position] = _NEUTRAL
        for hunk in hunks if available else ():
            whole = letters.find(b"n", hunk.start, hunk.stop) < 0
            for found in (_ANY_RUN if whole else _RUN).finditer(letters, hunk.start, hunk.stop):
                start, stop = found.span()
                texts = self._added[start:stop]
                if sum(map(len, texts)) >= _SHORTEST_MOVE or (whole and any(map(_has_word, texts))):
                    run = [n for n in range(start, stop) if letters[n] != _NEUTRAL]
                    self._carry_run([n for n in run if available[self._added[n]]], available)

    def _carry_run(self, run: list[int], available: dict[bytes, list[int]]) -> None:
        if not run:
            return
        texts = [self._added[position] for position in run]
        # Its longest line tells where the run came from, and so which of equal lines are meant.
        anchor = texts.index(max(texts, key=len))
        shift = available[texts[anchor]][-1] - run[anchor]
        for position, text in zip(run, texts, strict=True):
            sources, source = available[text], position + shift
            in_step = 0 <= source < len(self._removed) and self._removed[source] == text
            if in_step and source not in self._carried_from:
                self._carry(source, position)
            elif sources:
                self._carry(sources[-1], position)
            while sources and sources[-1] in self._carried_from:
                sources.pop()

    def _not_yet_carried(self, old: range, new: range) -> tuple[list[int], list[int]]:
        return (
            [n for n in old if self._removed[n] and n not in self._carried_from],
            [n for n in new if self._added[n] and n not in self._carried_to],
        )

    def _carry_if_same_text(self, old: range, new: range) -> bool:
        """Carry everything that is left, if both sides spell the same."""
        text = b"".join(self._removed_words[old.start : old.stop])
        is_alike = bool(text) and text == b"".join(self._added_words[new.start : new.stop])
        return is_alike and self._carry_rewrapped(*self._not_yet_carried(old, new))

    def _find_reformatted(self, old: range, new: range) -> None:
        olds = self._removed_words[old.start : old.stop]
        news = self._added_words[new.start : new.stop]
        before, after = b"".join(olds), b"".join(news)
        if before == after and self._carry_if_same_text(old, new):
            return
        if (len(olds) + len(news)) * (len(before) + len(after)) > _MOST_WORK:
            return
        if [line for line in olds if len(line) >= _SHORTEST_REWRAP and line in after]:
            wholes, parts = self._not_yet_carried(old, new)
            for one, pieces in _joined_lines(wholes, parts, self._removed_words, self._added_words):
                self._carry_rewrapped([one], pieces)
        if [line for line in news if len(line) >= _SHORTEST_REWRAP and line in before]:
            parts, wholes = self._not_yet_carried(old, new)
            for one, pieces in _joined_lines(wholes, parts, self._added_words, self._removed_words):
                self._carry_rewrapped(pieces, [one])

    def _carry_rewrapped(self, olds: list[int], news: list[int]) -> bool:
        """Each old line lives on in the new line that holds its last character, if they match."""
        before, after = [self._removed[n] for n in olds], [self._added[n] for n in news]
        if not differ_in_format_only(before, after):
            return False
        old_texts = [self._removed_words[n] for n in olds]
        new_texts = [self._added_words[n] for n in news]
        for lines, positions in ((self._removed_words, olds), (self._added_words, news)):
            for position in positions:
                lines[position] = b""
        if old_texts == new_texts:
            for old, new in zip(olds, news, strict=True):
                self._carry(old, new)
            return True
        starts = list(accumulate(map(len, new_texts[:-1]), initial=0))
        for old, end in zip(olds, accumulate(map(len, old_texts)), strict=True):
            self._carry(old, news[bisect_right(starts, max(0, end - 1)) - 1])
        for new in news:
            if new not in self._carried_to:
                self._carry(PIECE, new)
        self.rewrapped_from.update(olds)
        self.rewrapped_to.update(news)
        return True


def _without_punctuation(lines: list[bytes], carried: set[int]) -> list[bytes]:
    # Each piece of a split f-string repeats the prefix.
    text = b"\n".join(lines).replace(b'"\nf"', b"\n")
    words = text.translate(None, _PUNCTUATION).split(b"\n")
    for position in carried:
        words[position] = b""
    return words


def _positions_of(lines: list[bytes], span: range, wanted: set[bytes]) -> list[int]:
    return list(compress(span, map(wanted.__contains__, lines[span.start : span.stop])))


def _has_word(text: bytes) -> bool:
    return text.upper() != text.lower()


def _joined_lines(
    wholes: list[int], parts: list[int], whole_texts: Sequence[bytes], part_texts: Sequence[bytes]
) -> list[tuple[int, list[int]]]:
    """Each line of `wholes` that spells the same as some consecutive `parts`, with those."""
    texts = [part_texts[n] for n in parts]
    joined = b"".join(texts)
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
