"""The parts of a commit's subject, in the ways that people and hosts write them."""

from __future__ import annotations

import re
from functools import lru_cache
from typing import NamedTuple

LONGEST_LINE = 1000
_MOST_PREFIXES = 6

_TICKET = r"(?:[A-Z][A-Z\d]+-\d+|[A-Za-z]*#\d+|[a-z]+-\d+(?=\s*[:|)\]]))"
_SEPARATOR = r"(?:\s*[:|,/\u2013\u2014-]\s*|\s+)"
# These say nothing about the change: a host's number, a ticket, a bullet or an emoji.
_LABEL = re.compile(
    rf"(?i:merged pr|pull request|pr) [#!]?(?P<number>\d{{1,9}})(?:\s*:\s*| - )"
    rf"|[\[(]{_TICKET}(?:, ?{_TICKET})*[\])]{_SEPARATOR}?|{_TICKET}{_SEPARATOR}"
    r"|:\w+:\s*|[^\w\s\[(\"'`\u201c#./]+\s*"
)
_TYPE = re.compile(
    r"\[?(?P<type>fix|bugfix|hotfix|bug|feat|feature|docs?|style|refactor|perf|tests?|chore|ci"
    r"|build|revert)(?:\s?[(\[](?P<scope>[^)\]]*)[)\]])?!?"
    r"(?:\s?[:\uff1a]\s*|\]:?\s*| [|\u2013\u2014-] |(?<=\)) )"
    # A host makes a title of a branch's name.
    r"|(?P<branch>fix|bugfix|hotfix|feat|feature|chore|refactor)/(?!\S*:)",
    re.IGNORECASE,
)
_AREA = re.compile(r"\[(?P<bracketed>[^\]]{0,80})\]:?\s*|(?P<named>[^\s:\"]{1,80}):\s+")
_SAME_TYPE = {"bugfix": "fix", "hotfix": "fix", "bug": "fix", "feature": "feat", "doc": "docs"}
_TRAILING_NUMBERS = re.compile(r"(?:\s*\([#!](\d{1,9})\))+\s*$")
_MERGE = re.compile(r"Merge pull request #(\d{1,9})\b")


class Subject(NamedTuple):
    """`Merged PR 12: fix(cli): stop early (#7)` has all of these parts."""

    # What a host or a team put before it: `Merged PR 12: `.
    prefix: str
    # Without that, and without the numbers that a host appended: `fix(cli): stop early`.
    title: str
    # A conventional type in lower case, or empty: `fix`.
    type: str
    # The type's scope and any areas, such as `[core]` or `net:`, in one text: `cli`.
    scope: str
    # What remains: `stop early`.
    summary: str
    # Of several numbers, as a backport has, the last is the commit's own.
    pull_request: int | None


@lru_cache(maxsize=16_384)
def parse_subject(line: str) -> Subject:
    line = line[:LONGEST_LINE].strip()
    number = merge[1] if (merge := _MERGE.match(line)) else None
    if line.endswith(")") and (trailing := _TRAILING_NUMBERS.search(line)):
        line, number = line[: trailing.start()], number or trailing[1]
    kind, scopes, title_start, start = "", list[str](), 0, 0
    for _ in range(_MOST_PREFIXES):
        if found := _LABEL.match(line, start):
            number = number or found["number"]
            title_start = found.end() if title_start == start else title_start
        elif not kind and (found := _TYPE.match(line, start)):
            kind = (found["type"] or found["branch"]).lower()
            scopes += filter(None, [found["scope"]])
        elif kind != "revert" and (found := _AREA.match(line, start)):
            scopes += filter(None, found.groups())
        else:
            break
        start = found.end()
        if kind == "revert":
            break  # The rest is another commit's subject.
    return Subject(
        prefix=line[:title_start],
        title=line[title_start:],
        type=_SAME_TYPE.get(kind, kind),
        scope=" ".join(scopes),
        summary=line[start:],
        pull_request=int(number) if number else None,
    )
