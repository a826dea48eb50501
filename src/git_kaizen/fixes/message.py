"""Whether a commit message says that it mends a fault."""

from __future__ import annotations

import re
import string
from functools import lru_cache

from git_kaizen.fixes import vocabulary

_MOST_SUBJECT, _MOST_BODY, _MOST_TOPIC = 300, 4000, 1500
_STEM = 5
_SEPARATORS = bytes.maketrans(string.punctuation.encode(), b" " * len(string.punctuation))
_MENDING = vocabulary.FIX | vocabulary.FAULT
_AREA = r"(?:\[[^\]]*\]\s*|[^\s:]+:\s+|\w+-\d+ - ){0,4}"
_REVERT = re.compile(rf"{_AREA}(?:revert(?:s|ed|ing)?|re-?apply|re-?land)\b")
_OTHER_WORK = re.compile(
    rf"{_AREA}(?:add(?:s|ed)?|implement\w*|introduce\w*|support|refactor\w*|rename\w*|bump\w*"
    r"|release|upgrade\w*|document|clean ?up)\b"
)
_IMPROVING = re.compile(
    r"(?:improve|better|enhance|polish|tweak|relax|simplify|refactor|rename|bump|upgrade"
    r"|(?:un-?)?deprecate)\b"
)
_CONVENTIONAL = re.compile(
    r"\W*(?:(?P<fix>fix|bugfix|hotfix|bug)|feat|feature|docs?|style|refactor|perf|tests?|chore|ci"
    r"|build)(?:\((?P<scope>[^)]*)\))?!?[:\]]\s*"
)
_CAUSE_TRAILER = re.compile(r"^[ \t]*fixes: +(?:commit +)?[0-9a-f]{7,64}\b", re.MULTILINE)
_SQUASHED_SUBJECT = re.compile(r"^\* (.*)", re.MULTILINE)
_CLAUSE_END = re.compile(r"[.;!] |\n\n|\n[ \t]*[*-] |(?:,| and| also) (?=fix)")
_SIGNATURE = re.compile(r"^(?:[\w-]+[- ](?:by|at):|cc:|crs-fixed:|\[.*@).*", re.MULTILINE)


def says_fix(message: str) -> bool:
    """The subject decides where it can. The body is read only when the subject leaves it open."""
    subject, _, body = message.lstrip().lower().partition("\n")
    subject, body = subject[:_MOST_SUBJECT], body[:_MOST_BODY]
    if is_revert(subject):
        return False
    if "fixes:" in body and _CAUSE_TRAILER.search(body):
        return True
    if (verdict := _read_subject(subject)) is not None:
        return verdict
    if "(#" in subject and (first := _SQUASHED_SUBJECT.match(body.lstrip())):
        # The later commits of a pull request mend the pull request itself.
        return bool(_read_subject(first[1][:_MOST_SUBJECT]))
    if any(phrase in body for phrase in vocabulary.FAULT_PHRASES_IN_BODY):
        return True
    return not _MENDING.isdisjoint(words(body)) and _mends(_SIGNATURE.sub("", body))


def is_revert(subject: str) -> bool:
    """For a subject in lower case. Undoing a revert is one too."""
    return bool(_REVERT.match(subject))


def says_one_fault(message: str) -> bool:
    """For a fix: whether it plainly mends one fault.

    A passing "fix" in the body, or "various fixes", often turns out to be other work.
    """
    subject, _, body = message.lstrip().lower().partition("\n")
    subject, body = subject[:_MOST_SUBJECT], body[:_MOST_BODY]
    if vocabulary.VAGUE_FIX.search(subject) or vocabulary.MINOR.search(subject):
        return False
    return bool(
        _read_subject(subject)
        or vocabulary.FIXES_ISSUE.search(body)
        or any(phrase in body for phrase in vocabulary.FAULT_PHRASES_IN_BODY)
        or not vocabulary.FAULT.isdisjoint(words(body))
    )


def topic(text: str) -> frozenset[str]:
    """The stems of the words that say what a text is about."""
    told = words(_SIGNATURE.sub("", text[:_MOST_TOPIC].lower()))
    return frozenset(filter(None, map(_stem, told)))


@lru_cache(maxsize=32_768)
def _stem(word: str) -> str:
    """Empty if the word tells nothing. The cache also lets all topics share their strings."""
    return (
        word[:_STEM] if len(word) > 2 and not (word.isdigit() or word in vocabulary.COMMON) else ""
    )


def words(text: str) -> list[str]:
    # Bytes are translated many times faster than text that is not all ASCII.
    return text.encode(errors="replace").translate(_SEPARATORS).decode().split()


def _read_subject(subject: str) -> bool | None:
    """None if it says neither that the commit is a fix nor that it is something else."""
    if typed := _CONVENTIONAL.match(subject):
        if typed["scope"] in ("deps", "deps-dev"):
            return False  # The type that update bots give a new version.
        rest = subject[typed.end() :]
        if _IMPROVING.match(rest) and _MENDING.isdisjoint(words(rest)):
            return False  # Many projects give this type to any small change.
        return bool(typed["fix"]) and _mends(f"fix {typed['scope'] or ''} {rest}")
    said = set(words(vocabulary.NO_FAULT.sub(" ", subject)))
    if said & vocabulary.FIX:
        return _mends(subject)
    if said & vocabulary.CLEAN_UP or "warning" in subject:
        return False
    if vocabulary.FAULT_PHRASE_IN_SUBJECT.search(subject):
        return True
    if _OTHER_WORK.match(subject):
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
