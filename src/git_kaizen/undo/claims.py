"""What a commit message says that it undoes."""

from __future__ import annotations

import re
from typing import NamedTuple

_MOST_CLAIMS = 200
LONGEST_LINE = 1000
_MOST_CHARACTERS = 65_536
_HINTS = ("revert", "reappl", "re-appl", "reland", "re-land", "undo", "backout", "rollback")
_PHRASES = ("back out", "backs out", "backed out", "roll back", "rolls back")
_VERB = (
    r"\b(?:revert(?:s|ed|ing)?|undo(?:es)?|back(?:s|ed)? ?out|rolls? ?back)\b"
    r"(?:[\s:,]+(?:commits?|changesets?|changes?|the|of|from|in|made|introduced|by|parts?|most|all"
    r"|partially|pr|mr|pull|merge|request)\b){0,6}[\s:,`'\"(\[]*"
)
_ID = r"\b[0-9a-f]{7,64}\b"
_NUMBER = r"(?:[\w./:-]{0,200}?(?:/pull/|/merge_requests/|[#!])|(?<=\b[PpMm][Rr] ))\d+\b"
_TARGET = rf"(?:{_ID}|{_NUMBER})"
_REMARK = r"(?:\s*\((?:[^()]|\([^()]{0,200}\)){0,400}\))?"
_NAMING = re.compile(
    rf"{_VERB}({_TARGET}{_REMARK}(?:(?:[\s,&*`-]|and\b|commits?\b|pr\b){{1,20}}{_TARGET}{_REMARK})*)",
    re.IGNORECASE,
)
_TARGET_AND_REMARK = re.compile(rf"({_TARGET})({_REMARK})", re.IGNORECASE)
_ANY_TARGET = re.compile(rf"{_ID}|(?:#|/pull/)\d+\b")
# In git's line for a merge, the second id is the parent that was kept.
_KEPT_PARENT = re.compile(rf"reversing\s+changes\s+made\s+to\s+{_ID}")
_HEADLINE = re.compile(
    r"[\s*-]*(?P<prefix>(?:\[[^\]]*\]\s*|[\w./()!-]+:\s+)*?)(?:partial(?:ly)?\s+)?"
    r"(?P<verb>revert(?:s|ed|ing)?|undo|back ?out|roll ?back|re-?apply|re-?land)"
    r"(?P<colon>(?:\([^)]*\))?!?:)?\s+(?P<rest>.+)",
    re.IGNORECASE,
)
# A host that shortens the subject cuts the closing quote off too.
_QUOTED = re.compile(r"""(?:(?:commit|of)\s+)?["“'`](.+?(?=(?: \(#?\d*)?…)|.+(?=["”'`]))""")
_PULL_REQUEST = re.compile(r"(?:\s*\(#\d+\))+\s*$")
_REFS = re.compile(r"^Refs?:(.*)", re.MULTILINE)


class Claim(NamedTuple):
    """`kind` is `id`, `number` (of a pull request) or `subject`.

    A claim that is not `named` only stands in a message that speaks of undoing.
    """

    kind: str
    value: str
    named: bool = True


def read_claims(message: str) -> list[Claim]:
    message = message[:_MOST_CHARACTERS]
    lowered = message.lower()
    if not any(map(lowered.__contains__, _HINTS + _PHRASES)):
        return []
    claims = []
    message = _KEPT_PARENT.sub("", message)
    for sentence in _NAMING.finditer(message):
        for target, remark in _TARGET_AND_REMARK.findall(message, *sentence.span(1)):
            claims.append(_claim(target, named=True))
            if remark:
                subject = re.sub(r",\s+\d{4}-\d\d-\d\d$", "", remark.strip()[1:-1])
                claims.append(Claim("subject", " ".join(subject.split()).strip('"'), named=False))
    first, _, body = message.lstrip().partition("\n\n")
    headline = _headline_claims(" ".join(first.split()), is_subject=True)
    claims += headline
    for line in body.split("\n"):
        claims += _headline_claims(line, is_subject=False)
    if headline:
        for refs in _REFS.findall(body):
            claims += [Claim("id", oid) for oid in re.findall(_ID, refs)]
    claims += [_claim(target, named=False) for target in _ANY_TARGET.findall(message)]
    strongest: dict[tuple[str, str], Claim] = {}
    for claim in sorted(claims, key=lambda claim: not claim.named):
        strongest.setdefault((claim.kind, claim.value), claim)
    return list(strongest.values())[:_MOST_CLAIMS]


def without_number(subject: str) -> str:
    """The subject less the pull-request numbers that a host appends."""
    return _PULL_REQUEST.sub("", subject[:LONGEST_LINE]) if subject.endswith(")") else subject


def _claim(target: str, named: bool) -> Claim:
    if len(target) >= 7 and target.isalnum():
        return Claim("id", target.lower(), named)
    return Claim("number", re.split(r"\D", target)[-1], named)


def _headline_claims(line: str, is_subject: bool) -> list[Claim]:
    """`Revert "subject"`, `revert(scope): subject`, `Reapply "subject"` and their kin."""
    found = _HEADLINE.match(line[:LONGEST_LINE])
    if not found:
        return []
    rest = found["rest"].strip()
    if quoted := _QUOTED.match(rest):
        subject = quoted[1]
    elif found["colon"] or is_subject:
        subject = without_number(rest)
    else:
        return []
    if found["verb"].lower().endswith(("apply", "land")):
        return [Claim("subject", f'Revert "{subject}"')]
    claims = [Claim("subject", subject)]
    if quoted and (several := re.split(r'"(?:,| and|, and) "', subject))[1:]:
        claims += [Claim("subject", part) for part in several]
    return claims
