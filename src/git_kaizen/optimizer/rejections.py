"""Changes that were tried and reverted by name, with the reason given."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterator

from git_kaizen.index.facts import Undo
from git_kaizen.optimizer.lesson import Lesson, short_id, touching
from git_kaizen.optimizer.past import Past
from git_kaizen.optimizer.quoting import quoted
from git_kaizen.records import timestamp

_MOST_LESSONS = 5
# A wider revert seldom rejects one idea, and points at much unrelated work.
_MOST_FILES = 3
_QUOTED_SUBJECT = re.compile(r'\W*revert\W*["\u201c]', re.IGNORECASE)
# What git, hosts and agents add to a message.
_BOILERPLATE = re.compile(
    r"this reverts (?:merge )?commit [0-9a-f]+(?:\s+\([^\n]{0,200}\))?"
    r"(?:, reversing\s+changes made to [0-9a-f]+)?[.,]?"
    r"|^\W{0,5}(?:reverts \S*#\d+$|revert\W{1,3}\".*|generated with.*|\w+(?:-\w+)+: .*)",
    re.IGNORECASE | re.MULTILINE,
)


def lessons(past: Past) -> Iterator[Lesson]:
    """Of anybody's work, newest first."""
    by_revert: defaultdict[str, list[Undo]] = defaultdict(list)
    for change in past.changes:
        for undo in change.undos:
            by_revert[undo.undone_by.oid].append(undo)
    rejected = [
        undos[0]
        for undos in by_revert.values()
        if "message" in undos[0].evidence
        and len({path for undo in undos for path in undo.paths}) <= _MOST_FILES
        and past.today(undos[0].paths)
    ]
    rejected.sort(key=lambda undo: -undo.undone_by.position)
    for undo in rejected[:_MOST_LESSONS]:
        yield _lesson(undo, past)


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


def _lesson(undo: Undo, past: Past) -> Lesson:
    target, revert, paths = undo.target, undo.undone_by, tuple(past.today(undo.paths))
    reason = reason_given(past.messages.get(revert.oid, ""))
    because = f"The reason given: {quoted(reason)}." if reason else "No reason was given."
    day = timestamp(revert.time)[:10]
    return Lesson(
        "rejected_change",
        f"Do not repeat commit {short_id(target.oid)} without asking why it was rejected.",
        f"{short_id(revert.oid)} reverted its {undo.lines_changed:,} changed line(s) in "
        f"{', '.join(map(quoted, paths))} on {day}.",
        {"commit": target.oid, "undone_by": revert.oid, "lines": undo.lines_changed},
        touching(paths),
        paths,
        summary=f"A change of {undo.lines_changed:,} line(s) was reverted on {day}.",
        quotes=f"Its subject: {quoted(target.subject)}. {because}",
        quoted_evidence={"paths": list(paths), "reason": reason and reason[:500]},
    )
