"""The words by which a message tells a fix from other work. All are in lower case."""

from __future__ import annotations

import re


def _words(listed: str) -> frozenset[str]:
    return frozenset(listed.split())


def _phrases(listed: str) -> re.Pattern[str]:
    """One pattern a line, each matched as whole words."""
    patterns = (line.strip() for line in listed.strip().splitlines())
    return re.compile(rf"\b(?:{'|'.join(patterns)})\b")


FIX = _words("fix fixes fixed fixing fixup fixups bugfix bugfixes hotfix quickfix")
FAULT = _words("""
    bug bugs buggy regression regressions crash crashes crashed segfault segfaults segv sigsegv
    deadlock deadlocks leak leaks leaked leaking corrupted corruption broke broken breakage
    incorrect incorrectly wrong wrongly erroneous erroneously mistakenly corrected
""")
# In a body these describe the new code as often as the old.
FAULT_IN_SUBJECT = _words("""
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
CLEAN_UP = _words("""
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
FIXES_ISSUE = re.compile(r"\bfix(?:e[sd])?:? +(?:issue )?(?:\S*#|[a-z]+-|https://)\w")
ABOUT_TESTS = re.compile(r"^\w+\((?:tests?|e2e)\)|\bfix\w*:? (?:\S+ )?tests?\b|\bflak(?:y|iness)")
VAGUE_FIX = re.compile(r"(?:\w fixes|^fix\w*:? (?:\w+ )?tests)(?: \(#\d+\)|$| and )")
# Such a fix is as often a clean-up or upkeep.
MINOR = _phrases(r"""
    unnecessary|redundant|obsolete|dead code|typing|type (?:hint|annotation)s?|refactor\w*|upgrade
    consistent|consistency|(?:minor|small|tiny) fix\w*|styling|type.?check\w*|type errors?
    remove (?:\S+ ){0,2}log(?:s|ging)?
""")
# What went wrong, or the input or the system on which it did.
SYMPTOM = (
    FAULT
    | FAULT_IN_SUBJECT
    | _words("""
    panic panics break breaks accidental misplaced fail failed failing failure failures hang hangs
    hanging freeze freezes freezing stuck infinite mismatch invalid malformed missing duplicate
    duplicated twice collision collisions injection spurious undefined nil null none empty zero
    negative lost loss throw throws throwing ignored windows macos linux wsl
""")
)
SYMPTOM_PHRASE = _phrases(r"""
    \w+error|\w*exception|off.by.one|false.(?:positive|negative)s?|not \w+ing
    out.of.(?:bounds|range)
""")
SYMPTOM_IN_BODY = _phrases(r"""
    caus(?:ed|es|ing)|crash\w*|panic\w*|broken?|incorrectly|wrong|fail(?:s|ed|ing)|hang(?:s|ing)?
    silently|regression(?! test| cover)|(?:was|were)(?:n't| not| never| missing)|bug|\w+error
    result(?:ed|ing) in|preventing
""")
REASON = _phrases("to (?:prevent|avoid|fix)|so|because")
MENDING_VERBS = FIX | _words("""
    prevent avoid handle guard correct respect preserve restore resolve ensure escape pass honor
    honour check skip tolerate ignore
""")
WISH_VERBS = _words("""
    add show allow enable disable remove drop change make support implement offer replace switch
    default address clarify improve polish refine redesign rename simplify tweak adjust unify align
    harden tighten increase reduce raise lower bump upgrade mention note label hide surface expose
    move update display warn log sync document
""")
# To add one of these is to mend.
GUARD = _words("guard guards check checks validation")
# What is usually changed as a matter of taste.
LOOKS = _words("""
    wording label labels hint hints guidance spacing padding color colors colour colours style
    styles styling ux feedback review polish better tooltip tooltips toast toasts notice log logs
    logging warning warnings debug wip
""")
# A commit with such a subject brought code from elsewhere, with the faults that it had.
COPYING = re.compile(r"\b(?:port|copy|copied|fork|import)\b.* from\b|\bported\b")
# A commit with such a subject has often only passed on a fault that was there before it.
REWRITING = _phrases(r"""
    refactor\w*|clean ?ups?|perf|simplif\w+|move[sd]?|migrat\w+|reorgani\w+|restructur\w+|extract
    unify|consolidate|rewrite|restore|bump version|version bump|tree.?wide|speed ?up|stop using
""")
# A commit with such a subject is passed over for the one that wrote a line before it.
RESTRUCTURING = re.compile(r"\b(?:refactor|clean ?up)")
# One with such a subject is blamed only for lines of its own, or for lines that it removed.
COSMETIC = re.compile(
    r"^style\b|\b(?:renam|reformat|formatting|lint|clippy|typo|spelling|coding style|whitespace)"
)
# A fix with such a message says that something used to work.
REGRESSION = re.compile(r"regress|broke|introduced|recent|no longer")
# One with such a message is about a commit that everyone still has in mind.
FOLLOW_UP = re.compile(
    r"bug ?fix for|fixup|follow.?up|(?:previous|last) (?:commit|patch|change|fix)"
    r"|review (?:feedback|findings)"
)
# Two messages share these without sharing a topic.
COMMON = _words("""
    fix fixes fixed add adds added the for and with from when not use support feat that this into
    now all new
""")
