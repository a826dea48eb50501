"""Read the times in a ledger, as programs and spreadsheets write them."""

from __future__ import annotations

import re
import time
from collections.abc import Iterable
from contextlib import suppress
from datetime import UTC, datetime, timedelta, timezone
from typing import Any

from git_kaizen.text import parse_time

# Seconds, milliseconds, microseconds or nanoseconds. 202606200900 has none of their lengths.
_EPOCH = re.compile(r"(\d{9,10}|\d{13}|\d{16}|\d{19})(\.\d*)?")
_DAY_AND_MONTH = re.compile(r"(?<![\d:./-])(\d\d?)([./-])(\d\d?)\2\d\d")
# Such as 26-06-16. With dots the year is last.
_SHORT_YEAR = re.compile(r"\d\d([/-]?)\d\d\1\d\d(?!\d)")
# dateutil reverses the sign of `UTC+2`, as POSIX does and no spreadsheet means.
_UTC_BEFORE_OFFSET = re.compile(r"(?:UTC|GMT) ?(?=[+-])", re.IGNORECASE)
# They differ in every part of the date, which shows whether the text leaves a part out.
_DEFAULTS = datetime(2000, 1, 1), datetime(2004, 3, 3)
_NO_TIME = "is no time such as 2026-06-16T12:00:00Z"


def is_ambiguous(value: Any) -> bool:
    """Whether its day and month could be either way round. With dots the day is usually first."""
    date = _DAY_AND_MONTH.search(str(value))
    return bool(date and date[2] != "." and 12 >= int(date[1]) != int(date[3]) <= 12)


def day_comes_first(values: Iterable[Any]) -> bool | None:
    """What dates such as 20/6/2026 show of a file. None if none shows it, or they disagree."""
    dates = filter(None, (_DAY_AND_MONTH.search(str(value)) for value in values))
    orders = {int(date[1]) > 12 for date in dates if max(int(date[1]), int(date[3])) > 12}
    return orders.pop() if len(orders) == 1 else None


def read_time(value: Any, day_first: bool | None = None) -> float:
    """Seconds since the epoch. A time without an offset is UTC. Raises ValueError with the reason.

    `day_first` is the order of the file's other dates, which decides 1/7/2026.
    """
    text = str(value).strip()
    if epoch := _EPOCH.fullmatch(text):
        moment = float(text[:30]) / 10.0 ** max(len(epoch[1]) - 10, 0)
        if len(text) == 10 and text.startswith("20") and moment > time.time():
            raise ValueError("could be seconds or a date and hour; write it as 2026-06-16T12:00")
        return moment
    if not text.isdigit():
        # Nearly every row is ISO 8601, which this reads many times faster, and week dates too.
        with suppress(ValueError):
            return parse_time(text)
    return _written_time(_UTC_BEFORE_OFFSET.sub("", text), _is_day_first(text, day_first))


def _is_day_first(text: str, in_file: bool | None) -> bool:
    if in_file is None and is_ambiguous(text):
        raise ValueError("could have the day or the month first; write it as 2026-06-16")
    date = _DAY_AND_MONTH.search(text)
    # dateutil overrules this where one number is over 12, and must not swap 2026/6/1.
    return bool(date) and in_file is not False


def _written_time(text: str, day_first: bool) -> float:
    from dateutil.parser import parse

    try:
        one, other = (parse(text, default=d, dayfirst=day_first, tzinfos=_zone) for d in _DEFAULTS)
        moment = parse_time(one.isoformat())
        year_first = parse_time(parse(text, yearfirst=True, tzinfos=_zone).isoformat())
    except _UnknownZone as error:
        raise ValueError(f"names the time zone {error}; write its offset, as in +02:00") from None
    except (ValueError, ArithmeticError):
        raise ValueError(_NO_TIME) from None
    if one != other:
        raise ValueError(_NO_TIME)
    if _SHORT_YEAR.match(text) and moment < year_first <= time.time():
        raise ValueError("could have the year first or last; write it as 2026-06-16")
    return moment


class _UnknownZone(Exception):
    """An abbreviation such as CST stands for several offsets."""


def _zone(name: str | None, offset: int | None) -> timezone:
    if name and offset is None:
        raise _UnknownZone(name)
    return timezone(timedelta(seconds=offset)) if offset else UTC
