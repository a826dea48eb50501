"""Text and times as people save and type them. Every file reader starts here."""

from __future__ import annotations

import codecs
import io
import os
import re
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import UTC, datetime
from pathlib import Path
from typing import IO

from git_kaizen.errors import BadInput

DAY = 86_400
# Of a file that a person writes, and of one that programs append to.
MAX_TEXT_BYTES, MAX_LEDGER_BYTES = 4 << 20, 256 << 20

# UTF-32's little-endian mark begins with UTF-16's.
_MARKED_ENCODINGS = {
    "utf-32": (codecs.BOM_UTF32_LE, codecs.BOM_UTF32_BE),
    "utf-16": (codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE),
    "utf-8-sig": (codecs.BOM_UTF8,),
}
# No text holds a NUL, so it can stand for a stray byte. It also shows UTF-16 without its mark.
_AS_NUL = "git-kaizen-nul"
codecs.register_error(_AS_NUL, lambda error: ("\0", error.end))
# Python alone reads `12.30` as 12:00:00.3, takes an offset after a date for a time, and skips
# any text between a fraction and an offset.
_ISO_TIME = re.compile(
    r"\d{4}-?(?:\d\d-?\d\d|W\d\d-?\d?)"
    r"(?:[T _]\d\d(?::?\d\d(?::?\d\d(?:[.,]\d+)?)?)? ?(?:Z|[+-][\d:]+)?)?",
    re.ASCII,
)


def check_size(size: int, source: str, limit: int) -> None:
    if size > limit:
        shown = f"{limit >> 20} MiB" if limit >> 20 else f"{limit >> 10} KiB"
        raise BadInput(
            f"{source} is larger than the limit of {shown}",
            hint="check that it is the right file; split a ledger, and shorten any other",
        )


def read_stream(stream: IO[bytes], source: str, limit: int) -> bytes:
    check_size(os.fstat(stream.fileno()).st_size, source, limit)
    # A pipe or a device has no size.
    data = stream.read(limit + 1)
    check_size(len(data), source, limit)
    return data


@contextmanager
def open_file(path: Path) -> Iterator[IO[bytes]]:
    try:
        with path.open("rb") as stream:
            yield stream
    except OSError as error:
        raise BadInput(
            f"cannot read {path}: {error.strerror}", hint="check the path and its permissions"
        ) from None


def read_bytes(path: Path, limit: int = MAX_TEXT_BYTES) -> bytes:
    with open_file(path) as stream:
        return read_stream(stream, str(path), limit)


def read_text(path: Path, limit: int = MAX_TEXT_BYTES) -> str:
    return decode(read_bytes(path, limit), str(path))


def decode(data: bytes, source: str) -> str:
    """The text, without a byte-order mark and with LF line endings."""
    text = text_stream(io.BytesIO(data)).read()
    if (before := find_undecoded(text)) is not None:
        raise BadInput(f"{source}, line {before + 1}: not UTF-8 text", "save the file as UTF-8")
    return text


def text_stream(stream: IO[bytes], encoding: str = "utf-8") -> IO[str]:
    """Of a seekable stream. A byte-order mark outranks `encoding`.

    A stray byte is left for `find_undecoded`, so that it need only spoil its own line.
    """
    start = stream.read(4)
    stream.seek(-len(start), os.SEEK_CUR)
    marked = (name for name, marks in _MARKED_ENCODINGS.items() if start.startswith(marks))
    try:
        return io.TextIOWrapper(stream, next(marked, encoding), _AS_NUL)
    except LookupError:
        raise BadInput(
            f"no encoding named {encoding!r}", hint="give one such as cp1252, cp1251 or utf-16-le"
        ) from None


def find_undecoded(text: str) -> int | None:
    """How many lines come before the first byte that could not be decoded, if there is one."""
    return text.count("\n", 0, text.index("\0")) if "\0" in text else None


def parse_time(text: str) -> float:
    """Seconds since the epoch for an ISO 8601 date or time, UTC unless it has an offset.

    Raises ValueError, so that the caller can name the field.
    """
    spelling = text.strip().upper()
    if not _ISO_TIME.fullmatch(spelling):
        raise ValueError(f"{text!r} is no ISO 8601 time")
    moment = datetime.fromisoformat(spelling)
    try:
        return moment.replace(tzinfo=moment.tzinfo or UTC).astimezone(UTC).timestamp()
    except OverflowError:
        raise ValueError(f"{text!r} is out of range") from None


def nearest(word: str, choices: list[str]) -> str:
    """A hint for a misspelt name: the closest choice, or all of them."""
    import difflib

    close = difflib.get_close_matches(word.lower(), choices, n=1)
    return f"did you mean `{close[0]}`?" if close else f"choose from: {', '.join(choices)}"
