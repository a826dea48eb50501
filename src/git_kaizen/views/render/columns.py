"""Align a table's cells in a given width."""

from __future__ import annotations

from collections.abc import Collection, Iterator, Sequence
from itertools import accumulate

_GAP = "  "
_NARROWEST_NAMES = 12


def cell_width(text: str) -> int:
    if text.isascii():
        return len(text)
    from rich.cells import cell_len

    return cell_len(text)


def natural_width(rows: Sequence[Sequence[str]]) -> int:
    widths = _widths(rows)
    return sum(widths) + len(_GAP) * (len(widths) - 1)


def aligned(
    rows: Sequence[Sequence[str]], width: int, word_columns: Collection[int] = ()
) -> Iterator[list[list[str]]]:
    """Parts of the table that fit: each has the names, shortened if need be, and some columns.

    Every cell is padded, so that a row's cells only need to be joined.
    """
    names, *widths = _widths(rows)
    done = 0
    while True:
        needed = [0, *accumulate(len(_GAP) + size for size in widths[done:])]
        fitting = sum(size + min(names, _NARROWEST_NAMES) <= width for size in needed[1:])
        count = min(max(1, fitting), len(widths) - done)
        room = max(1, min(names, width - needed[count]))
        columns = range(done + 1, done + count + 1)
        yield [
            [_padded(_shortened(row[0], room), room, on_right=True)]
            + [_GAP + _padded(row[n], widths[n - 1], on_right=n in word_columns) for n in columns]
            for row in rows
        ]
        done += count
        if done == len(widths):
            return


def _widths(rows: Sequence[Sequence[str]]) -> list[int]:
    return [max(map(cell_width, column)) for column in zip(*rows, strict=True)]


def _padded(cell: str, width: int, *, on_right: bool) -> str:
    padding = " " * (width - cell_width(cell))
    return cell + padding if on_right else padding + cell


def _shortened(name: str, width: int) -> str:
    """Names often differ only at their ends, so it is the middle that goes."""
    if cell_width(name) <= width:
        return name
    end = _start(name[::-1], width // 2)[::-1]
    return _start(name, width - cell_width(end) - 1) + "…" + end


def _start(text: str, width: int) -> str:
    return text[: sum(used <= width for used in accumulate(map(cell_width, text)))]
