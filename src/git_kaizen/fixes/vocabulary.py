"""The words by which a message tells a fix from other work. All are in lower case."""

from __future__ import annotations

import re

from git_kaizen.history.words import Phrases, word_set


def _phrases(listed: str) -> re.Pattern[str]:
    """One pattern a line, each matched as whole words."""
    patterns = (line.strip() for line in listed.strip().splitlines())
    return re.compile(rf"\b(?:{'|'.join(patterns)})\b")


FIX = word_set("fix fixes fixed fixing fixup fixups bugfix bugfixes hotfix quickfix")
FAULT = word_set("""
    bug bugs buggy regression regressions crash crashes crashed segfault segfaults segv sigsegv
    deadlock deadlocks leak leaks leaked leaking corrupted corruption broke broken breakage
    incorrect incorrectly wrong wrongly erroneous erroneously mistakenly corrected
""")
# In a body these describe the new code as often as the old.
FAULT_IN_SUBJECT = word_set("""
    correct corrects correctly correction properly repair repairs repaired unbreak forgot forgotten
    overflow race npe npes fails mistake mistakes workaround crashing accidentally uninitialized
    uninitialised
""")
FAULT_PHRASE_IN_SUBJECT = _phrases(r"""
    not working|does(?:n't| not) work|work around|off.by.one|use.after.free|double.free
    infinite loop|(?:add|adds|added) (?:a |the )?missing|and (?:correct|repair)
    (?:prevent|avoid|(?:re)?solve|handle)\w* (?:\S+ ){0,4}(?:error|exception|failure|problem)s?
""")
# Plain substrings, because a pattern is too slow for every body of a long history.
FAULT_PHRASES_IN_BODY = (
    *("this problem", "the problem", "root cause", "can cause", "race condition", "data race"),
    *("work correctly", "\nreported-by:", "\ncc: stable", "\ncc: <stable"),
)
CLEAN_UP = word_set("""
    typo typos typographical spelling misspelling misspellings misspelled grammar wording
    doc docs documentation docstring docstrings javadoc javadocs godoc readme changelog
    comment comments whitespace whitespaces indent indentation formatting cosmetic nit nits
    fmt gofmt rustfmt prettier isort lint lints linter linters linting eslint pylint cpplint golint
    golangci clippy ruff flake8 pep8 pyflakes checkstyle rubocop mypy pyright errcheck
    gosec staticcheck unparam unused
""")
CLEAN_UP_PHRASE = _phrases(r"""
    cod(?:e|ing) ?style|style (?:fix\w*|issues?)|fix\w* (?:style|format|spacing)$|white space
    (?:fix\w*|silence|avoid)(?: (?:an?|the|some|few|all|more))*(?: \S+)? warnings?|warnings? fix\w*
    (?:compil\w+|build|gcc|clang|sparse|deprecation|checkpatch\S*) (?:warning|issue)s?|warnings$
    (?:update|align|adjust) (?:\S+ ){0,4}(?:tests?|snapshots?|expectations?)|fix (?:test )?coverage
    line endings|release notes|80 (?:column|character)s?|(?:merge|rebase|fix\w*) conflicts?
""")
# Uses of the words above that report no fault.
NO_FAULT = re.compile(
    r"\b(?:fixed[ -](?:sized?|point|width|length|number|rate|height|position|value|set|list)"
    r"|(?:an?|the|with|to|of|use) fixed\b"
    r"|(?:not?|non|without)[ -](?:an? |real |known )?(?:bug|fix|regression)\w*"
    r"|regression[ -]tests?|bug[ -](?:reports?|tracker)|bug ?fix\?\W*no|quick fixes|auto-fix\w*"
    r"|pr fixes\*|bug=.*|https?://\S+|\w*fix\w*(?:\.\w|\(\)))"
    r"|--fix\b|`[^`\n]*`"
)
# What went wrong, or the input or the system on which it did.
SYMPTOM = (
    FAULT
    | FAULT_IN_SUBJECT
    | word_set("""
    panic panics break breaks fail failed failing failure failures hang hangs hanging freeze stuck
    infinite mismatch invalid malformed missing duplicate twice undefined nil null none empty zero
    negative lost loss ignored windows macos linux
""")
)
SYMPTOM_PHRASE = Phrases("*error, *exception, off-by-one, off by one, false positive*, not *ing")
SYMPTOM_IN_BODY = Phrases("""
    caused, causes, causing, crash*, panic*, broke*, incorrectly, wrong, fails, failed, failing,
    silently, wasn't, was not, was never, were not, bug, *error, resulting in, preventing
""")
MENDING_VERBS = FIX | word_set("""
    prevent avoid handle guard correct respect preserve restore resolve ensure escape pass honor
    check skip tolerate ignore
""")
# A fix with such a subject mostly changes what worked as it was meant to.
PREFERENCE = Phrases("""
    harden*, clarif*, reduce, relax, prefer, improve*, instead of, rather than, feedback, minor,
    warning*, verbos*, logging, noise, pin, unpin
""")
# A commit with such a subject is passed over for the one that wrote a line before it.
RESTRUCTURING = Phrases("refactor*, cleanup*, clean up*")
# One with such a subject has often only passed on a fault that was there before it.
REWRITING = Phrases("""
    refactor*, cleanup*, clean up*, perf, simplif*, move*, migrat*, extract, rewrite, port, revert
""")
# One with such a subject is blamed only for lines of its own, or for lines that it removed.
COSMETIC = Phrases(
    "style, renam*, reformat*, formatting, lint*, clippy, typo*, spelling, whitespace"
)
# A fix with such a message says that something used to work.
REGRESSION = Phrases("regress*, broke*, introduced, recent*, no longer")
# One with such a message is about a commit that everyone still has in mind.
FOLLOW_UP = Phrases("""
    bugfix for, bug fix for, fixup, follow-up, followup, follow up, previous commit, previous patch,
    previous change, previous fix, last commit, review feedback
""")
