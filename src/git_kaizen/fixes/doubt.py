"""How likely a cause must be before it is held against its writer.

Likelihoods only compare suspects. These rules allow for the chance that there was no fault, or
that it is older than all of them.
"""

from __future__ import annotations

from math import inf

from git_kaizen.fixes import vocabulary
from git_kaizen.fixes.message import says_one_fault
from git_kaizen.fixes.suspects import Profile
from git_kaizen.history.path_names import Kind

# Config and tests often change only to keep up with something else.
_NEEDED: dict[Kind, float] = {"code": 0.8, "config": 0.85, "test": 0.85}
_NEEDED_IF_BACKED = 0.5


def likelihood_needed(fix: Profile, suspect: Profile, kind: Kind, explains_all: bool) -> float:
    """`kind` is that of the traced files.

    A suspect `explains_all` if it wrote every line that the fix changes, or removed every line
    that the fix adds to a file.
    """
    if not says_one_fault(fix.message):
        return inf
    if kind != "test" and vocabulary.ABOUT_TESTS.search(fix.subject):
        return inf  # Its changes to the code only serve the tests.
    if fix.says_regression or fix.says_follow_up:
        return _NEEDED_IF_BACKED
    if suspect.is_rewrite:
        return inf
    return _NEEDED_IF_BACKED if explains_all and kind == "code" else _NEEDED[kind]
