"""The rows of a JSON ledger, however it was saved: lines, an array or pretty-printed objects."""

from __future__ import annotations

import io
import json
import os
import re
import stat
import sys
from collections.abc import Iterable, Iterator
from contextlib import nullcontext
from pathlib import Path
from typing import Any, NamedTuple

from git_kaizen.errors import BadInput
from git_kaizen.text import (
    MAX_LEDGER_BYTES,
    check_size,
    find_undecoded,
    open_file,
    read_stream,
    text_stream,
)

STDIN = "standard input"
NOT_TEXT = "not UTF-8 text; save the file as UTF-8, or import it with its --encoding"

_DECODER = json.JSONDecoder()
_BETWEEN_ROWS = re.compile(r"[\s,\ufeff\x1e]*")
_TOKEN = re.compile(r'"(?:[^"\\]|\\.)*+"?|[\[\]{}]')
_KINDS = {list: "a list", str: "text", bool: "true or false", type(None): "null"}


class LedgerRow(NamedTuple):
    """The object that begins on `line`; or no fields, and the `fault` that was found there.

    Numbers may be NaN or infinite, so that whoever checks the fields can name the culprit.
    """

    line: int
    fields: dict[str, Any]
    fault: str = ""


def read_lines(path: Path | None, encoding: str = "utf-8") -> Iterator[str]:
    """The lines of a file, or of standard input, one at a time."""
    source = str(path or STDIN)
    with open_file(path) if path else nullcontext(sys.stdin.buffer) as stream:
        status = os.fstat(stream.fileno())
        check_size(status.st_size, source, MAX_LEDGER_BYTES)
        if not stat.S_ISREG(status.st_mode):
            # All of a pipe is taken first, so that too much is refused before any is parsed.
            stream = io.BytesIO(read_stream(stream, source, MAX_LEDGER_BYTES))
        try:
            yield from text_stream(stream, encoding)
        except UnicodeError as error:
            raise BadInput(f"{source}: {error}", hint="give another --encoding") from None


def json_rows(lines: Iterable[str]) -> Iterator[LedgerRow]:
    """Every row, in one pass. A broken row affects no other, unless both are on one line."""
    parser = _Parser()
    for number, line in enumerate(lines, 1):
        if not parser.pending and line[:1] == "{" and line.isascii():
            try:
                fields, end = _DECODER.raw_decode(line)
            except (ValueError, RecursionError):
                pass
            else:
                if not line[end:].strip():
                    yield LedgerRow(number, fields)
                    continue
        yield from parser.feed(number, line)
    yield from parser.finish()


class _Parser:
    """Collects the lines of an object until its brackets close."""

    def __init__(self) -> None:
        self.pending: list[str] = []
        self._first = self._depth = self._indent = self._open_arrays = self._last = 0

    def feed(self, number: int, line: str) -> Iterator[LedgerRow]:
        self._last = number
        if self.pending and self._begins_another_row(line):
            yield self._row()
        position = 0
        while True:
            if not self.pending:
                between = _BETWEEN_ROWS.match(line, position)
                position = between.end() if between else position
                if position == len(line):
                    return
                if line[position] == "[" or (line[position] == "]" and self._open_arrays):
                    self._open_arrays += 1 if line[position] == "[" else -1
                    position += 1
                    continue
                self._first, self._depth = number, 0
                self._indent = len(line) - len(line.lstrip())
                if line[position] != "{":
                    self.pending.append(line[position:].rstrip().removesuffix(","))
                    yield self._row()
                    self._open_arrays -= bool(self._open_arrays and line.rstrip()[-1] == "]")
                    return
            end = self._closing(line, position)
            self.pending.append(line[position:end])
            if end is None:
                return
            yield self._row()
            position = end

    def finish(self) -> Iterator[LedgerRow]:
        if self.pending:
            yield self._row()
        elif self._open_arrays:
            yield LedgerRow(self._last, {}, "the array is cut off: it has no closing `]`")

    def _begins_another_row(self, line: str) -> bool:
        """An object that is indented no further than the pending one cannot be a part of it."""
        body = line.lstrip()
        if not body.startswith("{") or len(line) - len(body) > self._indent:
            return False
        is_unindented_print = self.pending[0].strip() == "{"
        return not (is_unindented_print and self.pending[-1].rstrip().endswith(("[", ":", "},")))

    def _closing(self, line: str, position: int) -> int | None:
        for token in _TOKEN.finditer(line, position):
            self._depth += (token[0] in "[{") - (token[0] in "]}")
            if not self._depth:
                return token.end()
        return None

    def _row(self) -> LedgerRow:
        text, self.pending = "".join(self.pending), []
        if (before := find_undecoded(text)) is not None:
            return LedgerRow(self._first + before, {}, NOT_TEXT)
        try:
            value = _DECODER.decode(text)
        except json.JSONDecodeError as error:
            if self._depth:
                return LedgerRow(self._first, {}, "the JSON object is cut off")
            problem = error.msg.removesuffix(" at").lower()
            return LedgerRow(self._first + error.lineno - 1, {}, f"not JSON: {problem}")
        except (ValueError, RecursionError):
            return LedgerRow(self._first, {}, "a number is too long or the nesting too deep")
        if isinstance(value, dict):
            return LedgerRow(self._first, value)
        return LedgerRow(
            self._first, {}, f"{_KINDS.get(type(value), 'a number')}, not a JSON object"
        )
