"""How likely a cause must be before it is held against its writer.

Likelihoods only compare suspects. These rules allow for the chance that there was no fault, or
that it is older than all of them.
"""

from __future__ import annotations

from math import inf

from git_kaizen.fixes import vocabulary
from git_kaizen.fixes.message import says_fix, says_one_fault
from git_kaizen.fixes.suspects import Profile
from git_kaizen.history.path_names import Kind

# Config and tests often change only to keep up with something else.
_NEEDED: dict[Kind, float] = {"code": 0.8, "config": 0.85, "test": 0.85}
_NEEDED_IF_ALL_EXPLAINED, _NEEDED_IF_BACKED = 0.5, 0.75
# An earlier fix in the same place has the same lines and words, though it only left the fault in.
_NEEDED_OF_A_FIX = 0.95


def likelihood_needed(fix: Profile, suspect: Profile, kind: Kind, explains_all: bool) -> float:
    """`kind` is that of the traced files.

    A suspect `explains_all` if it wrote every line that the fix changes, or removed every line
    that the fix adds to a file.
    """
    if not says_one_fault(fix.message):
        return inf
    if kind != "test" and vocabulary.ABOUT_TESTS.search(fix.subject):
        return inf  # Its changes to the code only serve the tests.
    is_backed = fix.says_regression or fix.says_follow_up
    if suspect.is_rewrite and not is_backed:
        return inf
    if says_fix(suspect.message) or suspect.subject.startswith("revert"):
        return _NEEDED_OF_A_FIX
    if explains_all and kind == "code":
        return _NEEDED_IF_ALL_EXPLAINED
    return _NEEDED_IF_BACKED if is_backed else _NEEDED[kind]
