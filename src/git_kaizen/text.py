"""Text and times as people save and type them. Every file reader starts here."""

from __future__ import annotations

import io
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from git_kaizen.errors import BadInput

DAY = 86_400

# Other code pages are left out: a short file is too little evidence to tell them from cp1252.
_ENCODINGS = ("ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1252")
NOT_TEXT = "not UTF-8, UTF-16 or Windows-1252 text"


def encoding_of(data: bytes) -> str:
    """The encoding of a file that begins with `data`."""
    import chardet

    found = chardet.detect(data, max_bytes=len(data) + 1, include_encodings=_ENCODINGS)["encoding"]
    return "utf-8" if found is None or found == "ascii" else found


def decode(data: bytes, source: str) -> str:
    """The text, without a byte-order mark and with LF line endings."""
    try:
        return io.TextIOWrapper(io.BytesIO(data), encoding_of(data)).read()
    except UnicodeError:
        raise BadInput(f"{source} is {NOT_TEXT}", hint="save the file as UTF-8") from None


def read_text(path: Path) -> str:
    try:
        return decode(path.read_bytes(), str(path))
    except OSError as error:
        raise BadInput(
            f"cannot read {path}: {error.strerror}", hint="check the path and its permissions"
        ) from None


def parse_yaml(text: str, source: str) -> Any:
    from ruamel.yaml import YAML
    from ruamel.yaml.error import YAMLError

    try:
        return YAML(typ="safe", pure=True).load(text)
    except (YAMLError, ValueError, TypeError, RecursionError) as error:
        mark = getattr(error, "problem_mark", None)
        place = f"{source}, line {mark.line + 1}" if mark else source
        problem = getattr(error, "problem", None) or str(error).partition("\n")[0]
        raise BadInput(
            f"{place}: broken YAML: {problem}",
            hint="correct it; indent with spaces, and quote values that hold `:` or begin with `*`",
        ) from None


def parse_time(text: str) -> float:
    """Seconds since the epoch for an ISO 8601 date or time, UTC unless it has an offset.

    Raises ValueError, so that the caller can name the field.
    """
    moment = datetime.fromisoformat(text.strip().upper())
    try:
        return moment.replace(tzinfo=moment.tzinfo or UTC).astimezone(UTC).timestamp()
    except OverflowError:
        raise ValueError(f"{text!r} is out of range") from None


def nearest(word: str, choices: list[str]) -> str:
    """A hint for a misspelt name: the closest choice, or all of them."""
    import difflib

    close = difflib.get_close_matches(word.lower(), choices, n=1)
    return f"did you mean `{close[0]}`?" if close else f"choose from: {', '.join(choices)}"
