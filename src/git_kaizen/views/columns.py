"""Lay out text and tables in a given width."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from rich.cells import cell_len, set_cell_size

from git_kaizen.views import figures
from git_kaizen.views.plain import plain

_GAP = "  "
_NARROWEST_NAMES = 12


class Line(NamedTuple):
    text: str
    style: str = ""


def paragraph(text: str, width: int, style: str = "") -> list[Line]:
    return [Line(line, style) for line in figures.wrapped("", text, width)]


def natural_width(rows: Sequence[Sequence[str]]) -> int:
    widths = [max(map(cell_len, column)) for column in zip(*rows, strict=True)]
    return sum(widths) + len(_GAP) * (len(widths) - 1)


def columns(
    rows: Sequence[Sequence[str]], width: int, headings: int = 1, last_is_total: bool = True
) -> list[Line]:
    """Names on the left, shortened to fit. Columns that still do not fit go in a table below."""
    if not rows:
        return []
    cells = [[plain(cell) for cell in row] for row in rows]
    names, *widths = (max(map(cell_len, column)) for column in zip(*cells, strict=True))
    needed = [sum(widths[:n]) + n * len(_GAP) for n in range(1, len(widths) + 1)]
    count = max(1, sum(size + min(names, _NARROWEST_NAMES) <= width for size in needed))
    names = max(1, min(names, width - needed[count - 1]))
    styles = ["dim"] * headings + [""] * (len(rows) - headings - 1) + ["bold" * last_is_total]
    lines = []
    for (name, *rest), style in zip(cells, styles, strict=True):
        padded = (
            " " * (size - cell_len(cell)) + cell
            for cell, size in zip(rest, widths[:count], strict=False)
        )
        lines.append(Line(_GAP.join([_fitted(name, names), *padded]).rstrip(), style))
    if count == len(widths):
        return lines
    others = [[row[0], *row[count + 1 :]] for row in rows]
    return lines + columns(others, width, headings, last_is_total)


def _fitted(name: str, width: int) -> str:
    """Names often differ only at their ends, so it is the middle that goes."""
    if cell_len(name) > width:
        end = name[-(width // 2) :]
        end = end if cell_len(end) <= width // 2 else end[len(end) // 2 + 1 :]
        name = set_cell_size(name, width - cell_len(end) - 1) + "…" + end
    return set_cell_size(name, width)
