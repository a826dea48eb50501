"""A table for a spreadsheet. The rest of a document has no place in one."""

from __future__ import annotations

import csv
import io
import re

from git_kaizen.views.document import Document, Table, Text, words
from git_kaizen.views.plain import plain

# Where the list separator is a semicolon, a spreadsheet starts a new cell after each one.
_FORMULA = re.compile(r'(?:^|(?<=;))(?=[\s"]*[-=+@\uff0d\uff1d\uff0b\uff20])')
_NEGATIVE_NUMBER = re.compile(r"-[0-9]+(\.[0-9]+)?")


def render(document: Document) -> str:
    """The first table that stands at the document's top level."""
    table = next(block for block in document.blocks if isinstance(block, Table))
    text = io.StringIO()
    rows = (map(_cell, row) for row in [table.headings, *table.rows])
    csv.writer(text, lineterminator="\n").writerows(rows)
    return text.getvalue()


def _cell(text: Text) -> str:
    cell = plain(words(text))
    return cell if _NEGATIVE_NUMBER.fullmatch(cell) else _FORMULA.sub("'", cell)
