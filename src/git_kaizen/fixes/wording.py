"""Whether a fix's message tells of a fault, or only of a wish that is called a fix."""

from __future__ import annotations

import re
from typing import NamedTuple

from git_kaizen.fixes import vocabulary
from git_kaizen.fixes.message import words
from git_kaizen.history.message import parse_message

# A body tells what went wrong before it lists what was changed.
_MOST_SUBJECT, _MOST_BODY = 300, 600
_FEW_WORDS = 2
_NUMBER = re.compile(r"#\d")
_TRAILER = re.compile(r"^[\w-]+: .*", re.MULTILINE)


class Wording(NamedTuple):
    symptom_in_subject: bool
    symptom_in_body: bool
    mending_verb: bool
    # The subject says what the change is to prevent, or why it is needed.
    gives_reason: bool
    subject_lacks_fix: bool
    # The subject asks for other behaviour or other looks, and names no symptom; nor is an
    # issue said to be fixed.
    wish: bool
    says_little: bool
    # The subject names an issue or a pull request, so someone else saw the fault or the fix.
    has_number: bool


def read_wording(message: str) -> Wording:
    subject, _, body = message.lstrip().lower().partition("\n")
    fixes_issue = bool(vocabulary.FIXES_ISSUE.search(body[:_MOST_BODY]))
    subject, body = subject[:_MOST_SUBJECT], _TRAILER.sub("", body[:_MOST_BODY])
    said = set(words(subject))
    verb = next(iter(words(parse_message(message).subject.summary.lower())), "")
    symptom = bool(said & vocabulary.SYMPTOM or vocabulary.SYMPTOM_PHRASE.search(subject))
    wish = verb in vocabulary.WISH_VERBS or bool(said & vocabulary.LOOKS)
    if verb == "add" and said & vocabulary.GUARD:
        verb, wish = "guard", False
    told = [word for word in said - vocabulary.FIX if word.isalpha()]
    return Wording(
        symptom_in_subject=symptom,
        symptom_in_body=bool(vocabulary.SYMPTOM_IN_BODY.search(body)),
        mending_verb=verb in vocabulary.MENDING_VERBS,
        gives_reason=bool(vocabulary.REASON.search(subject)),
        subject_lacks_fix=said.isdisjoint(vocabulary.FIX),
        wish=wish and not (symptom or fixes_issue),
        says_little=len(told) <= _FEW_WORDS and not body.strip() and not symptom,
        has_number=bool(_NUMBER.search(subject)),
    )
