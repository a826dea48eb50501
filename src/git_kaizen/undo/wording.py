"""What a commit message says about why lines went."""

from __future__ import annotations

import os
import re
from typing import NamedTuple

from git_kaizen.history.message import parse_message
from git_kaizen.history.words import Phrases, topic
from git_kaizen.undo.pairs import UndoPair

# The start of a body gives its reason. A squash's further pages are about other things.
_OPENING = 600
_PATHS_OF_A_TOPIC = 5

REVERT = Phrases("revert*, undo, roll back, rollback, back out")
RESTORE = Phrases("restor*, bring back, go back, put back, scope to, out of scope, unrelated")
FAULT = Phrases("""
    broke, broken, breaks, caused, causing, fail*, regress*, wrong*, mistake*, accident*, flaky,
    crash*, for now, not work*
""")
REMOVAL = Phrases("remov*, delet*, drop*, clean*")
SUCCESSOR = Phrases("""
    supersed*, obsolete, outdated, dead, old, legacy, unused, redundant, no longer, replac*,
    consolidat*, migrat*, move*
""")
LITTER = Phrases("tracking, temp, temporary, debug*, duplicate*")
FOR_A_WHILE = Phrases("""
    temporar*, temp, for now, for today, until, for testing, debug*, dummy, do not merge, revert me,
    revert-me, rebuild, regenerate*, to bump, to trigger
""")
SYNC = Phrases("sync, merge main, merge master, recover")
_REVERTED_PULL = re.compile(r"merge (?:remote-tracking )?branch '(?:\w+/)?(?:main|master)' ", re.I)


class Wording(NamedTuple):
    """Each text is the phrase that says so, or empty."""

    # In the later subject.
    revert: str
    restore: str
    removal: str
    litter: str
    sync: str
    # In that, or in the start of its body.
    fault: str
    successor: str
    # In the target's subject.
    for_a_while: str
    # Whoever reverts a pull of the main branch means the merge, and not the work in it.
    reverts_a_pull: bool
    # The later subject has words of its own, unlike "fixes" or "wip".
    has_topic: bool
    # The later message speaks neither of the target's subject nor of the files that went back.
    is_unrelated: bool


def read_wording(pair: UndoPair) -> Wording:
    later, target = parse_message(pair.undone_by.message), parse_message(pair.target.message)
    subject, body = later.subject.title, later.prose[:_OPENING]
    names = [os.path.basename(path).split(".")[0] for path in pair.paths[:_PATHS_OF_A_TOPIC]]
    about, own = topic(" ".join([target.subject.summary, *names])), topic(later.subject.summary)
    return Wording(
        revert=REVERT.find(subject),
        restore=RESTORE.find(subject),
        removal=REMOVAL.find(subject),
        litter=LITTER.find(subject),
        sync=SYNC.find(subject),
        fault=FAULT.find(f"{subject} {body}"),
        successor=SUCCESSOR.find(f"{subject} {body}"),
        for_a_while=FOR_A_WHILE.find(target.subject.title),
        reverts_a_pull=later.is_revert and bool(_REVERTED_PULL.search(subject)),
        has_topic=len(own) > 1,
        is_unrelated=about.isdisjoint(own) and len(about & topic(body)) <= 1,
    )
