"""A document as lines of text. Every command loads this, so it loads no library."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from typing import assert_never

from git_kaizen.views import figures
from git_kaizen.views.document import (
    Block,
    Clipped,
    Code,
    Command,
    Details,
    Document,
    Entry,
    Facts,
    Flag,
    Items,
    Listing,
    Paragraph,
    RowChart,
    Section,
    Span,
    Status,
    Table,
    Text,
    TimeChart,
    Wordings,
    is_number,
    spans,
)
from git_kaizen.views.plain import plain
from git_kaizen.views.render.columns import aligned, natural_width

_BOLD, _DIM, _GREEN, _YELLOW = "1", "2", "32", "33"
_STYLES = {"body": "", "lead": _BOLD, "note": _DIM, "action": _BOLD}
_MARKS = {"too_few": "*", "saturated": "^", "stale": "~"}
_INDENT = "  "
_SHORTEST_CLIPPED = 12


def render(
    document: Document, width: int = figures.WIDTH, *, full: bool = False, colour: bool = False
) -> str:
    writer = _Writer(width, full, colour)
    lines = writer.spaced(document.blocks)
    # An empty note explains the marks that no other did.
    lines += writer.block(Paragraph("", "note"), "")
    return "".join(f"{line}\n" for line in lines)


class _Writer:
    def __init__(self, width: int, full: bool, colour: bool) -> None:
        self._width, self._full, self._colour = width, full, colour
        # The statuses whose marks were printed since the last note, which explains them.
        self._flagged: set[str] = set()

    def spaced(self, blocks: Iterable[Block], indent: str = "") -> list[str]:
        """With an empty line between blocks."""
        parts = filter(None, (list(self.block(block, indent)) for block in blocks))
        return [line for part in parts for line in ("", *part)][1:]

    def block(self, block: Block, indent: str) -> Iterator[str]:
        match block:
            case Paragraph(text, role):
                if role == "note":
                    text = self._after_marks_explained(text)
                yield from self._text(text, indent, _STYLES[role])
            case Items(items):
                for item in items:
                    yield from self._text(item, indent)
            case Facts(rows):
                yield from self._facts(rows, indent)
            case Listing(lines):
                yield from (indent + plain(line) for line in lines)
            case Table():
                yield from self._text(block.caption, indent, _DIM)
                yield from self._table(block, indent)
                if self._full:
                    yield from self.block(Paragraph(block.note, "note"), indent)
            case Entry(title, blocks, aside):
                title = [*spans(title), f" ({aside})" if aside else ""]
                yield from self._text(title, indent, "" if indent else _BOLD)
                for inner in blocks:
                    yield from self.block(inner, indent + _INDENT)
            case Section(blocks, title):
                if lines := [line for inner in blocks for line in self.block(inner, indent)]:
                    yield from self._text(title if self._full else "", indent, _BOLD)
                    yield from lines
            case Details(summary, blocks):
                if self._full and (lines := self.spaced(blocks, indent)):
                    yield from (*self._text(summary, indent, _BOLD), "", *lines)
            case RowChart() | TimeChart():
                pass
            case _:
                assert_never(block)

    def _after_marks_explained(self, note: Text) -> Text:
        flagged, self._flagged = self._flagged, set()
        key = [f"{m} {Flag(status).text}. " for status, m in _MARKS.items() if status in flagged]
        return [*key, *spans(note)]

    def _facts(self, rows: Sequence[tuple[str, Text]], indent: str) -> Iterator[str]:
        size = max((len(label) for label, _ in rows), default=0) + 1
        for label, text in rows:
            padded = label.rjust(size) if is_number(label) else label.ljust(size)
            yield from self._text(text, f"{indent}{plain(padded)} ")

    def _text(self, text: Text, label: str, style: str = "") -> Iterator[str]:
        """Beside its label, in as many lines as it needs."""
        parts, room = spans(text), self._width - len(label)
        line = self._line(parts)
        if len(line) > room:
            line = self._shortened(parts, room)
        if len(line) <= room or any(isinstance(span, Command) for span in parts):
            lines = [label + line.rstrip()] if line else []
        else:
            lines = figures.wrapped(label, line, self._width)
        return (self._styled(line, style) for line in lines)

    def _shortened(self, parts: list[Span], room: int) -> str:
        def shorter(span: Span) -> str:
            left = room - len(self._line([other for other in parts if other is not span]))
            if isinstance(span, Clipped):
                return plain(span.cut_to(max(left, _SHORTEST_CLIPPED)))
            if isinstance(span, Wordings) and not self._full:
                choices = list(map(self._line, span.choices))
                return next((one for one in choices if len(one) <= left), choices[-1])
            return self._line(span)

        return "".join(map(shorter, parts))

    def _line(self, text: Text, *, is_brief: bool = False) -> str:
        return plain("".join(self._span(span, is_brief) for span in spans(text)))

    def _span(self, span: Span, is_brief: bool) -> str:
        if isinstance(span, Code):
            return f"`{span.text}`"
        if isinstance(span, Flag):
            self._flagged.add(span.status)
            return _MARKS.get(span.status, "")
        if isinstance(span, Wordings):
            return self._line(span.choices[-1 if is_brief else 0])
        return span if isinstance(span, str) else span.text

    def _table(self, table: Table, indent: str) -> Iterator[str]:
        kinds = [k if k not in table.kinds[:n] else "" for n, k in enumerate(table.kinds)]
        headings: list[Sequence[Text]] = [kinds, table.headings] if kinds else [table.headings]
        rows, room = [*headings, *table.rows], self._width - len(indent)
        cells = [[self._line(cell) for cell in row] for row in rows]
        if natural_width(cells) > room and not table.is_wide:
            cells = [[self._line(cell, is_brief=True) for cell in row] for row in rows]
        styles = [_DIM] * len(headings) + [""] * len(table.rows)
        if table.has_total:
            styles[-1] = _BOLD
        room = natural_width(cells) if table.is_wide else room
        for part in aligned(cells, room, table.word_columns):
            for padded, row, style in zip(part, rows, styles, strict=True):
                colours = {c.text: _colour(c) for c in row if isinstance(c, Status)}
                if any(map(str.strip, padded)):
                    yield indent + self._row(padded, colours, style)

    def _row(self, cells: list[str], colours: dict[str, str], style: str) -> str:
        """`colours` are by the text of the cells that have one."""
        while not cells[-1].strip():
            cells = cells[:-1]
        cells = [*cells[:-1], cells[-1].rstrip()]
        return "".join(self._styled(cell, colours.get(cell.strip(), style)) for cell in cells)

    def _styled(self, text: str, style: str) -> str:
        return f"\x1b[{style}m{text}\x1b[0m" if style and self._colour else text


def _colour(status: Status) -> str:
    return _GREEN if status.is_good else _YELLOW
