"""The commits that a message points to: as what it reverts, as a fault's cause, or in passing."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import Literal, NamedTuple

from git_kaizen.history.subject import Subject, parse_subject

_MOST_CHARACTERS, _MOST_REFERENCES = 65_536, 200
# Plain substrings rule most messages out far sooner than a pattern does.
_UNDO_HINTS = (
    *("revert", "reappl", "re-appl", "reland", "re-land", "undo", "backout", "rollback"),
    *("back out", "backs out", "backed out", "roll back", "rolls back"),
)
_ID = r"\b[0-9a-f]{7,64}\b"
# A host's revert names its own repository before the number. Elsewhere that is another project.
_NUMBER_ANYWHERE = r"(?:[\w./:-]{0,200}?(?:/pull/|/merge_requests/|[#!])|(?<=\b[pm]r ))\d{1,9}\b"
_NUMBER = r"(?:(?<![\w/])[#!]|/pull/|/merge_requests/|\b[pm]r )\d{1,9}\b"
_REMARK = r"(?:`?\s*\((?:[^()]|\([^()]{0,200}\)){0,400}\))?"
_FILLER = (
    r"(?:[\s:,]+(?:commits?|changesets?|changes?|the|of|from|in|made|introduced|by|parts?|most|all"
    r"|partially|pr|mr|pull|merge|request)\b){0,6}[\s:,`'\"(\[]*"
)
_UNDONE = rf"(?:{_ID}|{_NUMBER_ANYWHERE})"
_UNDOING = re.compile(
    rf"\b(?:revert(?:s|ed|ing)?|undo(?:es)?|back(?:s|ed)? ?out|rolls? ?back)\b{_FILLER}"
    rf"({_UNDONE}{_REMARK}(?:(?:[\s,&*`-]|and\b|commits?\b|pr\b){{1,20}}{_UNDONE}{_REMARK})*)",
    re.IGNORECASE,
)
_ONE_UNDONE = re.compile(rf"({_UNDONE})({_REMARK})", re.IGNORECASE)
# `Fixes #12` closes an issue, so there only an id is a cause.
_BLAMING = re.compile(
    r"\b(?:(?:(?:introduced|caused|broken|broke|regress(?:ed|ion)|bug)\s+"
    rf"(?:in|by|with|from|since|after)|bug ?fix for){_FILLER}(?:https://\S{{0,200}}?)?"
    rf"|fix(?:es|up)?(?: for)?:?\s+(?:commit\s+)?(?={_ID}))"
    rf"({_ID}|{_NUMBER}|(?<=\b[pm]r )\d{{1,9}}\b)({_REMARK})",
    re.IGNORECASE,
)
# The first part only saves time: it rules out most places at once. An id has a digit.
_MENTION = re.compile(
    rf"(?=[0-9a-f]{{7}}|[#!/]|[pm]r )(?:(?=[a-f]*\d){_ID}|{_NUMBER})", re.IGNORECASE
)
_OWN_REPOSITORY_NUMBER = re.compile(r"(?<=\w)[#!]\d{1,9}\b")
# In git's line for a merge, the second id is the parent that was kept.
_KEPT_PARENT = re.compile(rf"reversing\s+changes\s+made\s+to\s+{_ID}")
_UNDO_VERB = re.compile(
    r"(?:partial(?:ly)?\s+)?(?P<verb>re-?apply|re-?land|revert(?:s|ed|ing)?|undo|back ?out"
    r"|roll ?back)(?P<colon>(?:\([^)]*\))?!?:)?\s+(?P<rest>.+)",
    re.IGNORECASE,
)
# A host that shortens the subject cuts the closing quote off too.
_QUOTED = re.compile(r"""(?:(?:commit|of)\s+)?["“'`](.+?(?=(?: \(#?\d*)?…)|.+(?=["”'`]))""")
_SEVERAL_QUOTED = re.compile(r'"(?:,| and|, and) "')
_REFS = re.compile(r"^Refs?:(.*)", re.MULTILINE)
_DATE_AT_END = re.compile(r",\s+\d{4}-\d\d-\d\d$")


class Reference(NamedTuple):
    """A `number` is a pull request's. One that is not `named` only stands in the message."""

    kind: Literal["id", "number", "subject"]
    value: str
    named: bool = True


class Undoing(NamedTuple):
    """A subject that begins by saying that it undoes something, or lands it `again`."""

    what: str
    is_quoted: bool
    has_colon: bool
    again: bool
    # "Undo" and "roll back" can also tell what the program does, unless a quotation follows.
    is_plain: bool


def undoing(subject: Subject) -> Undoing | None:
    """Of `Revert "subject"`, `revert(scope): subject`, `Reapply "subject"` and their kin."""
    if subject.type == "revert":
        rest, verb, has_colon = subject.summary, "revert", True
    elif found := _UNDO_VERB.match(subject.summary):
        rest, verb, has_colon = found["rest"], found["verb"].lower(), bool(found["colon"])
    else:
        return None
    quoted = _QUOTED.match(rest)
    again, is_plain = verb.endswith(("apply", "land")), bool(quoted) or verb.startswith("re")
    return Undoing(quoted[1] if quoted else rest, bool(quoted), has_colon, again, is_plain)


def reverted(text: str, subject: Subject, body: str) -> list[Reference]:
    """What a message says that it undoes, and if it speaks of undoing, all that it mentions."""
    text = text[:_MOST_CHARACTERS]
    if not _speaks_of_undoing(text):
        return []
    text, found = _KEPT_PARENT.sub("", text), []
    for sentence in _UNDOING.finditer(text):
        for target, remark in _ONE_UNDONE.findall(text, *sentence.span(1)):
            found += [_reference(target, named=True), *_remarked(remark, named=False)]
    headline = undoing(subject)
    found += _quoted(headline) if headline else ()
    for line in filter(_speaks_of_undoing, body[:_MOST_CHARACTERS].split("\n")):
        if (said := undoing(parse_subject(line))) and (said.is_quoted or said.has_colon):
            found += _quoted(said)
    for refs in _REFS.findall(body) if headline else ():
        found += [Reference("id", oid) for oid in re.findall(_ID, refs)]
    found += mentioned(text)
    found += [_reference(number, named=False) for number in _OWN_REPOSITORY_NUMBER.findall(text)]
    strongest: dict[tuple[str, str], Reference] = {}
    for reference in sorted(found, key=lambda reference: not reference.named):
        strongest.setdefault(reference[:2], reference)
    return list(strongest.values())[:_MOST_REFERENCES]


def blamed(text: str) -> list[list[Reference]]:
    """For each commit that is named as a fault's cause, the ways to find it, the surest first."""
    causes: dict[str, list[Reference]] = {}
    for target, remark in _BLAMING.findall(text[:_MOST_CHARACTERS]):
        ways = [_reference(target, named=True), *_remarked(remark, named=True)]
        causes.setdefault(ways[0].value, ways if '"' in remark else ways[:1])
    return list(causes.values())[:_MOST_REFERENCES]


def mentioned(text: str) -> list[Reference]:
    """Every id, and every number of this project's."""
    targets = _MENTION.findall(text[:_MOST_CHARACTERS])
    return list(dict.fromkeys(_reference(t, named=False) for t in targets))[:_MOST_REFERENCES]


def _speaks_of_undoing(text: str) -> bool:
    return any(map(text.lower().__contains__, _UNDO_HINTS))


def _reference(target: str, named: bool) -> Reference:
    if len(target) >= 7 and target.isalnum():
        return Reference("id", target.lower(), named)
    return Reference("number", re.split(r"\D", target)[-1], named)


def _remarked(remark: str, named: bool) -> Iterator[Reference]:
    """The subject in brackets after an id, as `git show --format=reference` writes it."""
    if remark:
        subject = _DATE_AT_END.sub("", remark.strip("` \t\n")[1:-1])
        yield Reference("subject", " ".join(subject.split()).strip('"'), named)


def _quoted(said: Undoing) -> list[Reference]:
    if said.again:
        return [Reference("subject", f'Revert "{said.what}"')]
    parts = _SEVERAL_QUOTED.split(said.what) if said.is_quoted else []
    return [Reference("subject", text) for text in dict.fromkeys([said.what, *parts])]
