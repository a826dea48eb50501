"""An experiment's plan, checked for form. It may come from a file or from a remote's record."""

from __future__ import annotations

import hashlib
import math
import re
from collections.abc import Callable, Mapping
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

from git_kaizen.errors import BadInput
from git_kaizen.ledgers.times import read_time
from git_kaizen.records import encode, timestamp
from git_kaizen.text import DAY, nearest, parse_time, read_text
from git_kaizen.yaml_text import MAX_YAML_BYTES, parse_yaml

ARMS = ("treatment", "control")

_NAME = re.compile(r"[^\W_][\w.-]{0,99}")
# What KAIZEN_LABELS can carry.
_LABEL_KEY, _LABEL_VALUE = re.compile(r"[^,=]{1,256}"), re.compile(r"[^,]{1,256}")
_TIME_OF_DAY = re.compile(r":|\dT\d|\d ?am\b|\d{9}", re.IGNORECASE)
_MOST_SESSIONS = 10**9
_OPTIONAL = {"hypothesis": "", "control": None}


@dataclass(frozen=True)
class Plan:
    """Without `control`, the baseline stands in. `deadline` is a UTC time."""

    name: str
    hypothesis: str
    metric: str
    ledger: str
    treatment: dict[str, str]
    control: dict[str, str] | None
    min_sample: int
    min_improvement: float
    deadline: str

    @property
    def id(self) -> str:
        """The same for the same plan in every clone, so a changed plan is a new experiment."""
        return hashlib.sha256(encode(asdict(self))).hexdigest()[:16]

    @property
    def arms(self) -> dict[str, dict[str, str]]:
        both = zip(ARMS, (self.treatment, self.control), strict=True)
        return {arm: labels for arm, labels in both if labels}

    @property
    def ends(self) -> float:
        return parse_time(self.deadline)

    def arm_of(self, labels: Mapping[str, str]) -> str | None:
        """None also if the labels fit both."""
        fitting = [arm for arm, wanted in self.arms.items() if wanted.items() <= labels.items()]
        return fitting[0] if len(fitting) == 1 else None


def read_plan(path: Path) -> Plan:
    return parse_plan(parse_yaml(read_text(path, MAX_YAML_BYTES), str(path)), str(path))


def parse_plan(document: Any, source: str) -> Plan:
    if not isinstance(document, dict):
        raise BadInput(f"{source} holds no plan", f"write `key: value` lines: {', '.join(_KEYS)}")
    for key in document:
        if key not in _KEYS:
            raise BadInput(f"{source}: unknown key {key!r}", nearest(str(key), list(_KEYS)))
    values: dict[str, Any] = {}
    for key, (read, wanted) in _KEYS.items():
        given = document.get(key)
        if given is None and key not in _OPTIONAL:
            raise BadInput(f"{source}: `{key}` is missing", f"give {wanted}")
        try:
            values[key] = _OPTIONAL[key] if given is None else read(given)
        except (ValueError, OverflowError):
            raise BadInput(f"{source}: `{key}` cannot be {given!r:.80}", f"give {wanted}") from None
    return Plan(**values)


def _text(value: Any) -> str:
    """Only a record's plan holds numbers."""
    if not isinstance(value, str | int | float):
        raise ValueError
    return str(value).strip()


def _keyword(value: Any) -> str:
    return _text(value).lower()


def _name(value: Any) -> str:
    if not _NAME.fullmatch(name := _text(value)):
        raise ValueError
    return name


def _labels(value: Any) -> dict[str, str]:
    if isinstance(value, str):
        value = dict(part.split("=", 1) for part in value.split(","))
    if not isinstance(value, dict) or not value:
        raise ValueError
    labels = {_text(key): _text(label) for key, label in value.items()}
    for key, label in labels.items():
        if not (_LABEL_KEY.fullmatch(key) and _LABEL_VALUE.fullmatch(label)):
            raise ValueError
        if not (key + label).isprintable():
            raise ValueError
    return labels


def _sample(value: Any) -> int:
    number = float(_text(value))
    if not 1 <= number <= _MOST_SESSIONS or number != int(number):
        raise ValueError
    return int(number)


def _improvement(value: Any) -> float:
    text = _text(value)
    number = float(f"{text[:-1].strip()}e-2" if text.endswith("%") else text)
    if not 1e-9 <= number < math.inf:
        raise ValueError
    return number


def _deadline(value: Any) -> str:
    """A day alone includes all of that day."""
    text = _text(value)
    start = read_time(text)
    is_day = start % DAY == 0 and not _TIME_OF_DAY.search(text)
    moment = timestamp(start + (DAY - 1 if is_day else 0))
    parse_time(moment)  # The last second of the year 9999 may round up.
    return moment


_KEYS: dict[str, tuple[Callable[[Any], Any], str]] = {
    "name": (_name, "a name of letters, digits, `.`, `_` and `-`"),
    "hypothesis": (_text, "a sentence"),
    "metric": (_keyword, "a metric's name; `git kaizen audit` lists them"),
    "ledger": (_keyword, "the ledger that the metric reads; `git kaizen audit` shows it"),
    "treatment": (_labels, "session labels without commas, such as {prompt: v2}"),
    "control": (_labels, "session labels without commas, such as {prompt: v1}, or leave it out"),
    "min_sample": (_sample, "a whole number of sessions for each arm, such as 60"),
    "min_improvement": (_improvement, "a number above 0, in the good direction, such as 0.05"),
    "deadline": (_deadline, "a date, such as 2027-03-01"),
}
