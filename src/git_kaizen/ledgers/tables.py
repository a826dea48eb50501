"""The rows of a ledger that may be JSON or a spreadsheet's CSV."""

from __future__ import annotations

import csv
import re
from collections.abc import Iterable, Iterator, Set
from itertools import chain, islice

from git_kaizen.ledgers.columns import column_key
from git_kaizen.ledgers.rows import NOT_TEXT, LedgerRow, json_rows
from git_kaizen.text import find_undecoded

_DELIMITERS = ",;\t|"
_LINES_BEFORE_HEADER = 40
# A brace alone is not enough: spreadsheets write ids as {3F2C9A1E-...}.
_JSON_OBJECT = re.compile(r"""[\[\s]*\{\s*(?:["'}]|$)""")


def table_rows(lines: Iterable[str], known: Set[str]) -> tuple[bool, Iterator[LedgerRow]]:
    """Whether it is CSV, and its rows. `known` are the column keys that mark a header."""
    rest = iter(lines)
    start = list(islice(rest, _LINES_BEFORE_HEADER))
    texts = [text for line in start if (text := line.strip("\ufeff\x1e \t\r\n"))]
    if texts and not any(map(_JSON_OBJECT.match, texts)):
        named, width, before, delimiter = max(_headers(start, known), key=lambda h: h[:2])
        if named or (width > 1 and texts[0][0] not in "[{"):
            return True, _csv_rows(chain(start[before:], rest), before, delimiter)
    return False, json_rows(chain(start, rest))


def _headers(start: list[str], known: Set[str]) -> Iterator[tuple[int, int, int, str]]:
    """For each line and delimiter: the counts of known names and of cells, then the two."""
    for index, line in enumerate(start):
        for delimiter in _DELIMITERS:
            try:
                cells = next(csv.reader([line], delimiter=delimiter, skipinitialspace=True), [])
            except csv.Error:
                cells = []
            names = {column_key(cell) for cell in cells} - {""}
            yield len(names & known), len(names), index, delimiter


def _csv_rows(lines: Iterable[str], before: int, delimiter: str) -> Iterator[LedgerRow]:
    reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=True, strict=True)
    header: list[str] = []
    while True:
        number = before + reader.line_num + 1
        try:
            cells = [cell.strip() for cell in next(reader)]
        except StopIteration:
            return
        except csv.Error as error:
            yield LedgerRow(number, {}, f"not CSV: {error}")
            continue
        if (lines_before := find_undecoded("".join(cells))) is not None:
            yield LedgerRow(number + lines_before, {}, NOT_TEXT)
            if not header:
                return
        elif not header:
            header = cells
            names = [name for name in map(column_key, header) if name]
            if twice := next((name for name in names if names.count(name) > 1), None):
                yield LedgerRow(number, {}, f"two columns are named {twice!r}")
                return
        elif any(cells[len(header) :]):
            yield LedgerRow(number, {}, f"{len(cells)} cells, but the header has {len(header)}")
        elif any(cells) and cells != header and not _is_comment(cells):
            pairs = zip(header, cells, strict=False)
            yield LedgerRow(number, {name: cell for name, cell in pairs if name and cell})


def _is_comment(cells: list[str]) -> bool:
    return cells[0].startswith(("# ", "```"))
