"""Whether a commit message says that it mends a fault."""

from __future__ import annotations

import re

from git_kaizen.fixes import vocabulary
from git_kaizen.history.message import parse_message
from git_kaizen.history.subject import Subject, parse_subject
from git_kaizen.history.words import words

_MOST_SUBJECT, _MOST_BODY = 300, 4000
_MENDING = vocabulary.FIX | vocabulary.FAULT
_OTHER_WORK = re.compile(
    r"(?:add(?:s|ed)?|implement\w*|introduce\w*|support|refactor\w*|rename\w*|bump\w*"
    r"|release|upgrade\w*|document|clean ?up)\b"
)
_IMPROVING = re.compile(
    r"(?:improve|better|enhance|polish|tweak|relax|simplify|refactor|rename|bump|upgrade"
    r"|(?:un-?)?deprecate)\b"
)
_CAUSE_TRAILER = re.compile(r"(?:commit +)?[0-9a-f]{7,64}\b")
_CLAUSE_END = re.compile(r"[.;!] |\n\n|\n[ \t]*[*-] |(?:,| and| also) (?=fix)")
_SIGNATURE = re.compile(r"^(?:[\w-]+[- ](?:by|at):|cc:|crs-fixed:|\[.*@).*", re.MULTILINE)


def says_fix(text: str) -> bool:
    """The subject decides where it can. The body is read only when the subject leaves it open."""
    message = parse_message(text)
    if message.is_revert:
        return False
    body = message.body[:_MOST_BODY].lower()
    if "fixes:" in body and any(
        trailer.key == "fixes" and _CAUSE_TRAILER.match(trailer.value)
        for trailer in message.trailers
    ):
        return True
    if (verdict := _read_subject(message.subject)) is not None:
        return verdict
    if message.subject.pull_request and body.lstrip().startswith("* "):
        # The later commits of a pull request mend the pull request itself.
        return any(_read_subject(parse_subject(first)) for first in message.listed_subjects[:1])
    if any(phrase in f"\n{body}" for phrase in vocabulary.FAULT_PHRASES_IN_BODY):
        return True
    return not _MENDING.isdisjoint(words(body)) and _mends(_SIGNATURE.sub("", body))


def _read_subject(parsed: Subject) -> bool | None:
    """None if it says neither that the commit is a fix nor that it is something else."""
    scope, summary = parsed.scope.lower(), parsed.summary[:_MOST_SUBJECT].lower()
    if parsed.type:
        if scope.endswith(("deps", "deps-dev")):
            return False  # The type that update bots give a new version.
        if parsed.type != "fix":
            return False
        if _IMPROVING.match(summary) and _MENDING.isdisjoint(words(summary)):
            return None  # Many projects give this type to any small change.
        return _mends(f"{scope} fix {summary}")
    subject = f"{scope} {summary}"
    said = set(words(vocabulary.NO_FAULT.sub(" ", subject)))
    if said & vocabulary.FIX:
        return _mends(subject)
    if said & vocabulary.CLEAN_UP or "warning" in subject:
        return False
    if vocabulary.FAULT_PHRASE_IN_SUBJECT.search(subject):
        return True
    if _OTHER_WORK.match(summary):
        return False
    return bool(said & (vocabulary.FAULT | vocabulary.FAULT_IN_SUBJECT)) or None


def _mends(text: str) -> bool:
    """Whether any clause speaks of a fix or a fault that is more than a clean-up."""
    for clause in _CLAUSE_END.split(text):
        if _MENDING.isdisjoint(words(clause)):
            continue
        said = set(words(vocabulary.NO_FAULT.sub(" ", clause)))
        clean_up = said & vocabulary.CLEAN_UP or vocabulary.CLEAN_UP_PHRASE.search(clause)
        if said & _MENDING and not clean_up:
            return True
    return False
