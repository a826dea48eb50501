"""Pick up the usage that a command prints among its other output."""

from __future__ import annotations

import json
import os
import re
from collections.abc import Sequence
from pathlib import Path

from git_kaizen.agents.usage import InvalidUsage, Usage
from git_kaizen.errors import BadInput
from git_kaizen.text import read_bytes
from git_kaizen.usage.command import forks_named, usage_file
from git_kaizen.usage.formats import (
    FILE_OPTIONS,
    USAGE_WORDS,
    UsageFinder,
    final_totals,
    with_printed_session,
)
from git_kaizen.usage.records import STAND_IN

_MOST_BYTES = 16 << 20
_OBJECT_START = re.compile(r'\{\s*"')
# Each costs a pass over the rest of the line.
_MOST_FALSE_STARTS = 8
_DECODER = json.JSONDecoder()
_USAGE_WORD = re.compile(rf'(?<!\\)"(?:{"|".join(map(re.escape, USAGE_WORDS))})"')
_UNREADABLE = (
    "some usage that the command printed is not stored: other output broke into its JSON, or it "
    f"is cut off or over {_MOST_BYTES >> 20} MiB; keep standard error apart from standard output"
)


class OutputReader:
    """Holds one JSON object at a time: within a line, or from a `{` that ends one to its `}`."""

    def __init__(self, command: Sequence[str]) -> None:
        self._finder = UsageFinder()
        self._found: list[Usage] = []
        self._line, self._object = bytearray(), bytearray()
        self._file, self._forks = usage_file(command), forks_named(command)
        self._file_before = self._file and _changed_at(self._file)
        self._is_valid = True
        self.warnings: list[str] = []

    def feed(self, data: bytes) -> None:
        if not self._object and b"{" not in data and b"{" not in self._line:
            # Most output is no JSON, and going through it line by line would slow the command.
            _, newline, rest = data.rpartition(b"\n")
            self._line = bytearray(rest[:2]) if newline else (self._line + rest)[:2]
            return
        *ended, rest = data.split(b"\n")
        for piece in ended:
            self._take_line(bytes(self._line + piece))
            self._line.clear()
        self._line += rest
        if len(self._line) > _MOST_BYTES:
            self._pass_over(self._line.decode(errors="replace"))
            self._line.clear()

    def finish(self) -> list[Usage]:
        """Call it once the command has ended. Nothing, if any of its usage was invalid."""
        self._take_line(bytes(self._line))
        self._drop_object()
        if self._file and self._file.is_file() and _changed_at(self._file) != self._file_before:
            try:
                self._take(json.loads(read_bytes(self._file, _MOST_BYTES)))
            except (BadInput, ValueError, RecursionError) as error:
                self.warnings.append(f"the usage in {self._file} is not stored: {error}")
        found = [_named(with_printed_session(usage, self._found)) for usage in self._found]
        found = [u._replace(flavor=self._forks.get(u.source, u.flavor)) for u in found]
        return final_totals(found) if self._is_valid else []

    def _take_line(self, line: bytes) -> None:
        if self._object and line.startswith(b"}"):
            self._take_object(bytes(self._object) + b"}")
            # An object may lack its line ending, so more may follow on this line.
            self._take_line(line[1:])
        elif self._object and line[:1].isspace():
            self._object += line
            if len(self._object) > _MOST_BYTES:
                self._drop_object()
        elif line.rstrip().endswith(b"{") and not line.rstrip().endswith(b'": {'):
            self._drop_object()
            self._object = bytearray(b"{")
        elif b'":' in line:
            # It may be a line of the object, which could then parse and lack a count.
            self._drop_object()
            self._take_objects_in(line.decode(errors="replace"))

    def _take_object(self, data: bytes) -> None:
        try:
            self._take(json.loads(data))
            self._object.clear()
        except (ValueError, RecursionError):
            self._drop_object()

    def _take_objects_in(self, line: str) -> None:
        """A progress message may stand before or after one."""
        position = false_starts = 0
        while false_starts < _MOST_FALSE_STARTS and (start := _OBJECT_START.search(line, position)):
            try:
                value, end = _DECODER.raw_decode(line, start.start())
            except (ValueError, RecursionError):
                false_starts, end = false_starts + 1, start.end() - 1
            else:
                self._take(value)
            self._pass_over(line[position : start.start()])
            position = end
        self._pass_over(line[position:])

    def _drop_object(self) -> None:
        self._pass_over(self._object.decode(errors="replace"))
        self._object.clear()

    def _pass_over(self, text: str) -> None:
        if _USAGE_WORD.search(text) and _UNREADABLE not in self.warnings:
            self.warnings.append(_UNREADABLE)

    def _take(self, value: object) -> None:
        try:
            if isinstance(value, dict):
                # A ccusage listing is about other sessions than this one.
                self._found += [u for u in self._finder.read(value) if u.source != "ccusage"]
        except InvalidUsage as error:
            if self._is_valid:
                self.warnings.append(f"the usage that the command gave is not stored: {error}")
            self._is_valid = False


def _named(usage: Usage) -> Usage:
    """Without its id, the session of a usage file is known again by when it started."""
    if usage.source in FILE_OPTIONS and not usage.session_id and usage.time:
        return usage._replace(session_id=f"{STAND_IN}{usage.time:.3f}")
    return usage


def _changed_at(path: Path) -> int | None:
    try:
        return os.stat(path).st_mtime_ns
    except OSError:
        return None
