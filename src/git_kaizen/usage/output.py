"""Pick up the usage that a command prints among its other output."""

from __future__ import annotations

import json
import os
import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from git_kaizen.usage.formats import UsageFinder, final_totals, with_copilot_session
from git_kaizen.usage.records import STAND_IN
from git_kaizen.usage.report import InvalidUsage, Usage

_MOST_BYTES = 16 << 20
_FORMAT_OPTION = re.compile(
    r"(?:^|\s)(?:--json|(?:--output-format|--format|-o)[ =](?:stream-)?json)\b"
)
_COPILOT_FILE = "--usage-output-file"


def asks_for_json(command: Sequence[str]) -> bool:
    return bool(_FORMAT_OPTION.search(" ".join(command)))


class OutputReader:
    """Holds one JSON object at a time: a line, or the lines from a lone `{` to its `}`."""

    def __init__(self, command: Sequence[str]) -> None:
        self._finder = UsageFinder()
        self._found: list[Usage] = []
        self._line, self._object = bytearray(), bytearray()
        self._file = _usage_file(command)
        self._file_before = self._file and _changed_at(self._file)
        self._is_valid = True
        self.warnings: list[str] = []

    def feed(self, data: bytes) -> None:
        if not self._object and b"{" not in self._line[:2] and b"{" not in data:
            # Most output is no JSON, and going through it line by line would slow the command.
            _, newline, rest = data.rpartition(b"\n")
            self._line = bytearray(rest[:2]) if newline else (self._line + rest)[:2]
            return
        *ended, rest = data.split(b"\n")
        for piece in ended:
            self._take_line(bytes(self._line + piece))
            self._line.clear()
        if len(self._line) < _MOST_BYTES:
            self._line += rest

    def finish(self) -> list[Usage]:
        """Call it once the command has ended. Nothing, if any of its usage was invalid."""
        self._take_line(bytes(self._line))
        if self._file and self._file.is_file() and _changed_at(self._file) != self._file_before:
            with suppress(OSError), self._file.open("rb") as file:
                self._take_json(file.read(_MOST_BYTES))
        copilot = [usage for usage in self._found if usage.source == "copilot"]
        found = [_named(with_copilot_session(usage, copilot)) for usage in self._found]
        return final_totals(found) if self._is_valid else []

    def _take_line(self, line: bytes) -> None:
        if line.rstrip() == b"{":
            self._object = bytearray(line)
        elif line.startswith((b"{", b"[{")):
            self._object.clear()
            self._take_json(line)
        elif self._object and line.startswith(b"}"):
            # Gemini ends its object without a line ending, so more may follow on this line.
            self._take_json(bytes(self._object) + b"}")
            self._object.clear()
            self._take_line(line[1:])
        elif self._object and line[:1].isspace() and len(self._object) < _MOST_BYTES:
            self._object += line

    def _take_json(self, text: bytes) -> None:
        try:
            value = json.loads(text)
        except (ValueError, RecursionError):
            return
        try:
            for row in value if isinstance(value, list) else [value]:
                if isinstance(row, dict):
                    # A ccusage listing is about other sessions than this one.
                    self._found += [u for u in self._finder.read(row) if u.source != "ccusage"]
        except InvalidUsage as error:
            if self._is_valid:
                self.warnings.append(f"the usage that the command gave is not stored: {error}")
            self._is_valid = False


def _named(usage: Usage) -> Usage:
    """Without its id, a Copilot session is known again by when it started."""
    if usage.source == "copilot" and not usage.session_id and usage.time:
        return replace(usage, session_id=f"{STAND_IN}{usage.time:.3f}")
    return usage


def _usage_file(command: Sequence[str]) -> Path | None:
    for word, following in zip(command, [*command[1:], ""], strict=True):
        option, equals, value = word.partition("=")
        if option == _COPILOT_FILE:
            return Path(value if equals else following)
    return None


def _changed_at(path: Path) -> int | None:
    try:
        return os.stat(path).st_mtime_ns
    except OSError:
        return None
