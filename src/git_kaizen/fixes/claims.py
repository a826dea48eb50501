"""Which commits a fix's message names as the cause of the fault."""

from __future__ import annotations

import re

from git_kaizen.undo.claims import Claim

_MOST_CHARACTERS, _MOST_CLAIMS = 8000, 20
_ID = r"\b(?=[a-f]*\d)[0-9a-f]{7,64}\b"
# A number after the name of another repository is none of ours.
_NUMBER = r"(?:(?<![\w/])#|/pull/|\bpr )\d+\b"
_FILLER = r"(?:[\s:`(\[]|(?:the|commits?|changes?|pr|pull request)\b|https://\S{0,200}?(?:/commit/)?){0,8}"
_QUOTED_SUBJECT = r'(?:`?\s*\("(?P<subject>[^\n]{0,300}?(?:\n[^\n]{0,300}?)?)"\))?'
_BLAMING = re.compile(
    r"\b(?:(?:introduced|caused|broken|broke|regress(?:ed|ion)|bug)\s+(?:in|by|with|from|since|after)"
    rf"|bug ?fix for){_FILLER}(?P<target>{_ID}|{_NUMBER}){_QUOTED_SUBJECT}",
    re.IGNORECASE,
)
# `Fixes #12` closes an issue, so here only an id is a cause.
_FIXING = re.compile(
    rf"\bfix(?:es|up)?(?: for)?:?\s+(?:commit\s+)?(?P<target>{_ID}){_QUOTED_SUBJECT}", re.IGNORECASE
)
# The first part only saves time: it rules out most places at once.
_ANY_TARGET = re.compile(rf"(?=[0-9a-f]{{7}}|#|/p|pr )(?:{_ID}|{_NUMBER})", re.IGNORECASE)
_OWN_NUMBER = re.compile(r"\(#\d+\)$", re.MULTILINE)


def read_causes(message: str) -> list[list[Claim]]:
    """For each commit, the ways in which the message points to it, the surest first.

    A claim that is not `named` is only a mention, and needs the lines to bear it out.
    """
    message = _OWN_NUMBER.sub("", message[:_MOST_CHARACTERS], count=1)
    mentions = _ANY_TARGET.findall(message)
    if not mentions:
        return []
    causes: dict[str, list[Claim]] = {}
    for found in (*_FIXING.finditer(message), *_BLAMING.finditer(message)):
        ways = [_claim(found["target"], named=True)]
        if found["subject"]:
            ways.append(Claim("subject", " ".join(found["subject"].split())))
        causes.setdefault(ways[0].value, ways)
    for target in mentions:
        claim = _claim(target, named=False)
        causes.setdefault(claim.value, [claim])
    return list(causes.values())[:_MOST_CLAIMS]


def _claim(target: str, named: bool) -> Claim:
    if target.isalnum():
        return Claim("id", target.lower(), named)
    return Claim("number", re.split(r"\D", target)[-1], named)
