"""A document for a pull request, an issue or a job summary."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Sequence
from typing import assert_never
from urllib.parse import quote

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
    Link,
    Listing,
    Paragraph,
    RowChart,
    Section,
    Span,
    Table,
    Text,
    TimeChart,
    is_number,
    spans,
    unabridged,
    with_code,
    words,
)
from git_kaizen.views.plain import plain

# Hosts limit the length of a comment.
_MOST_WARNINGS = 20
_IN_HTML = str.maketrans({"&": "&amp;", "<": "&lt;", ">": "&gt;", "|": "&#124;", "$": "&#36;"})
_IN_MARKDOWN = _IN_HTML | {ord(mark): "\\" + mark for mark in "\\`*_[]~"}
_INVISIBLE = "&#8203;"
# Hosts make links, mentions and emoji of these even after an escape; an invisible space stops them.
_LIVE = re.compile(r"(?<=[@#!%~:])(?=[^\s,.;)])|(?<=www)(?=\.)|(?<=\bGH)(?=-\d)", re.IGNORECASE)
_STARTS_A_BLOCK = re.compile(r"[-+#]|\d+[.)](?!\d)")


def render(document: Document, *, full: bool = False) -> str:
    title = [f"## {_line(document.title)}"] if document.title else []
    parts = _blocks([*document.blocks, *_warnings(document.warnings)], full)
    return "\n\n".join([*title, *parts]) + "\n"


def _warnings(warnings: Sequence[str]) -> Iterator[Block]:
    items: list[Text] = [with_code(warning) for warning in warnings[:_MOST_WARNINGS]]
    if more := len(warnings) - len(items):
        items.append(f"and {figures.plural(more, 'more warning')}")
    if items:
        yield Entry("Warnings", [Items(items)])


def _blocks(blocks: Iterable[Block], full: bool) -> list[str]:
    return [part for block in blocks for part in _block(block, full) if part]


def _block(block: Block, full: bool) -> Iterator[str]:
    match block:
        case Paragraph(text, role):
            yield _bold(_line(text)) if role == "lead" else _line(text)
        case Items(items):
            yield "\n".join(f"- {_line(item)}" for item in items)
        case Facts(rows):
            labelled = (
                [label, " " if is_number(label) else ": ", *spans(text)]
                for label, text in rows
                if words(text)
            )
            yield from _block(Items(list(labelled)), full)
        case Listing(lines):
            text = "\n".join(map(plain, lines))
            yield f"{_fence(text, 3)}\n{text}\n{_fence(text, 3)}"
        case Table():
            yield from (_line(block.caption), _table(block), _line(block.note))
        case Entry(title, blocks, aside):
            yield _bold(_line(title)) + (f" ({_line(aside)})" if aside else "")
            yield from _blocks(blocks, full)
        case Section(blocks, title):
            if parts := _blocks(blocks, full):
                yield from (f"### {_line(title)}" if title else "", *parts)
        case Details(summary, blocks):
            if parts := _blocks(blocks, full):
                yield f"<details{' open' * full}><summary>{_escaped(summary, _IN_HTML)}</summary>"
                yield from (*parts, "</details>")
        case RowChart() | TimeChart():
            pass
        case _:
            assert_never(block)


def _table(table: Table) -> str:
    headings = [_cell(heading) for heading in table.headings]
    for column, kind in enumerate(table.kinds[1:], 1):
        headings[column] += f" ({_cell(kind)})" if kind else ""
    sides = [":--" if n in (0, *table.word_columns) else "--:" for n in range(len(headings))]
    rows = [[_cell(cell) for cell in row] for row in table.rows]
    if table.has_total:
        rows[-1][0] = _bold(rows[-1][0])
    return "\n".join(f"| {' | '.join(row)} |" for row in [headings, sides, *rows])


def _cell(text: Text) -> str:
    # A bar ends a cell even inside a code span.
    return _inline(Clipped(text) if isinstance(text, str) else text).replace("|", "\\|")


def _line(text: Text) -> str:
    line = _inline(text)
    return _INVISIBLE + line if _STARTS_A_BLOCK.match(line) else line


def _inline(text: Text) -> str:
    line = ""
    for part in filter(None, map(_span, unabridged(text))):
        # Two spans must not join into a mention, an image or a longer run of backticks.
        would_join = line.endswith(tuple("`!@#%~:")) and part[0] not in " ,.;)"
        line += _INVISIBLE * would_join + part
    return line.strip()


def _span(span: Span) -> str:
    if isinstance(span, Code | Command):
        code = plain(span.text)
        fence, space = _fence(code, 1), " " * ("`" in code)
        return code and f"{fence}{space}{code}{space}{fence}"
    text = _escaped(words(span), _IN_MARKDOWN)
    if isinstance(span, Link) and span.is_web_page:
        return f"[{text}]({quote(plain(span.url), safe='%/:?=#+')})"
    return f", {text}" if isinstance(span, Flag) else text


def _escaped(text: str, escapes: dict[int, str]) -> str:
    return _INVISIBLE.join(part.translate(escapes) for part in _LIVE.split(plain(text)))


def _fence(code: str, shortest: int) -> str:
    return "`" * max([shortest, *(len(run) + 1 for run in re.findall("`+", code))])


def _bold(line: str) -> str:
    return line and f"**{line}**"
