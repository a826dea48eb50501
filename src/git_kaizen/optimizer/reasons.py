"""Why a commit took work back, in the words of its message."""

from __future__ import annotations

import re

_QUOTED_SUBJECT = re.compile(r'\W*revert\W*["\u201c]', re.IGNORECASE)
# What git, hosts and agents add to a message.
_BOILERPLATE = re.compile(
    r"this reverts (?:merge )?commit [0-9a-f]+(?:\s+\([^\n]{0,200}\))?"
    r"(?:, reversing\s+changes made to [0-9a-f]+)?[.,]?"
    r"|^\W{0,5}(?:reverts \S*#\d+$|revert\W{1,3}\".*|generated with.*|\w+(?:-\w+)+: .*)",
    re.IGNORECASE | re.MULTILINE,
)


def reason_given(message: str) -> str | None:
    """The first paragraph that says more than what is reverted; else a subject in its own words."""
    # A host's squash lists each commit's message after a star.
    listed = re.split(r"\n\s*\n\* ", message)[1:]
    message = next((one for one in listed if one.lower().startswith("revert")), message)
    subject, *body = re.split(r"\n\s*\n", message.strip())
    for paragraph in body:
        reason = " ".join(_BOILERPLATE.sub("", paragraph).split())
        if any(map(str.isalpha, reason)):
            return reason
    return None if _QUOTED_SUBJECT.match(subject) else " ".join(subject.split())
