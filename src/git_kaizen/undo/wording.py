"""What a commit message says about why lines went."""

from __future__ import annotations

import re

from git_kaizen.git.commits import Commit
from git_kaizen.history.message import parse_message

# The start of a message gives its reason. A squash's further pages are about other things.
_OPENING = 600
_TRAILER = re.compile(r"^(?:[\w-]+-(?:by|with|id)|\W*Generated with)\b.*", re.I | re.M)
# Where a subject has a verb: at its start, after a prefix such as `fix:`, or in a new clause.
_CLAUSE = r"(?:^|[:;,\]&+—-] |\band |\bto )(?:\w+ly |just |also )?"


class Phrases:
    """Called with a text, it gives the first of its phrases in there, or nothing."""

    def __init__(self, anywhere: str = "(?!)", verbs: str = "(?!)") -> None:
        self._pattern = rf"\b({anywhere})\b|{_CLAUSE}({verbs})\b"

    def __call__(self, text: str) -> str:
        found = re.search(self._pattern, text[:_OPENING], re.IGNORECASE)
        return " ".join((found[1] or found[2]).lower().split()) if found else ""


rollback = Phrases(
    r"revert\w*|und(?:o|oes|id|one)|roll(?:s|ed|ing)? ?(?:back|forward)"
    r"|back(?:s|ed|ing)? ?out|reset \w+ to"
    r"|reinstat\w+|re-?(?:add|enabl|appl|land|introduc)\w*|downgrad\w+"
    r"|(?:bring|put|roll|go|switch|change|move|take|add)\w* (?:[\w-]+ ){0,3}back|back to",
    verbs=r"restor\w+",
)
comeback = Phrases(verbs=r"re-?(?:add|land|introduc)\w*|bring back")
fault = Phrases(
    r"broke|broken|breaks|caus(?:e|ed|es|ing)|regress\w+|wrong\w*|incorrect\w*|mistake\w*|oops"
    r"|accident\w+|erroneous\w*|unintend\w+|flaky|crash\w*|for now|not ready|premature\w*"
    r"|violat\w+|buggy|problematic|belongs? (?:in|to)"
    r"|(?:does|did|do)(?: not|n'?t) (?:work|help|belong)|not working|should(?: not|n'?t)"
)
removal = Phrases(
    r"remov\w+|without|no longer|clean ?up|get rid|(?:take|took|rip)\w* (?:[\w-]+ ){0,3}out",
    verbs=r"rm|delet\w+|drop\w*|strip\w*|trim\w*|prun\w+|purg\w+|eliminat\w+|disabl\w+|retir\w+"
    r"|clean\w*|tidy|kill|cut|stop|untrack|abandon|scrap|discard|withdraw|don'?t|do not",
)
tidying = Phrases(r"clean(?:ed|ing)? ?up|tidy")
restructuring = Phrases(
    r"refactor\w*|simpl(?:if\w+|er)|instead",
    verbs=r"replac\w+|rewr[io]t\w+|rework\w*|reorgani[sz]\w+|restructur\w+|consolidat\w+|migrat\w+"
    r"|mov(?:e|es|ed|ing)|renam\w+|extract\w*|switch\w*|use|redesign\w*|inline|condense",
)
successor = Phrases(
    r"supersed\w+|obsolete|outdated|is dead|dead (?:\S+ ){0,3}code"
    r"|(?:remov|delet|drop)\w* (?:the |(?:\S+ ){1,3}and )?(?:dead|old|stale|vendored)"
    r"|legacy|deprecated|integrated (?:in)?to"
    r"|no (?:longer|more) (?:need|use|necessary|requir|relevant)\w*|in favou?r of|upstream"
    r"|now that|now at|since .{0,60} now"
    r"|now (?:[\w-]+ )?(?:handled|provided|covered|lives?|unused|built-in)"
    r"|replac(?:e|es|ed|ing)|consolidat\w+|reorgani[sz]\w+|migrat(?:e|ed|ing|ion) (?:\S+ ){0,6}to"
    r"|switch\w* (?:\S+ ){0,2}to (?:the )?(?:new|\S+ package)|fold\w* (?:\S+ ){1,4}into"
    r"|mov(?:e|ed|ing) (?:\S+ ){0,5}to|use (?:\S+ ){1,5}instead",
    verbs=r"moved?",
)
redundant = Phrases(r"redundant")
new_work = Phrases(verbs=r"feat|add\w*|implement\w*|introduc\w+|improv\w+|support|unify|adopt")
dependency_update = Phrases(r"bump \S+ from|update (?:dependency|module)|bump the \S+ group")
duplicate = Phrases(r"duplicat\w+|dedup\w*|dup|dupes?|twice|double")
stale_source = Phrases(
    r"sync(?:ed)? (?:\S+ ){0,3}(?:from|with)|cherry.?pick\w*|recover (?:\S+ ){0,5}from"
    r"|merged? (?:in |with |from )?(?:main|master|upstream|origin|branch)|^rebased?"
    r"|(?:resolv|fix)\w* (?:merge |rebase )conflicts?|copybara import"
    r"|auto-?(?:save|commit)|^\w+ sync(?=: )"
)
for_a_while = Phrases(
    r"temporarily|pending (?:\w+ )?(?:fix|perf\w*)|for now"
    r"|until (?:\S+ ){0,6}(?:ship\w+|lands|is|are|we)"
    r"|temporary(?! (?:file|dir|folder|path))|do not merge|to be (?:reverted|removed)"
    r"|(?:will|then) (?:revert|remove)|(?:revert|remove)[ -](?:me|later)"
    r"|(?:test|demo|dummy) commit|dummy change"
    r"|^(?:demo|test(?:ing)?(?: it| this)?)(?= \(#|$)|^test with|limited time"
    r"|test(?:ing)? page|hack around|test logs?$"
    r"|(?:debug(?:ging)?|diagnostic) (?:log|print|output|statement|step|workflow|script)\w*"
    r"|for (?:debugging|(?:a )?(?:local|manual) test\w*|test(?:ing)?(?:$| purposes))"
    r"|comment(?:ed|ing)? out|this branch|hotfix\b.{0,20}\bpin|^test: trigger"
    r"|trigger (?:\w+ )?(?:ci|build|workflow)|^add\w* (?:more |some )?log(?:s|ging)$",
    verbs=r"(?:add\w* )?te?mp(?! (?:file|dir|folder|path))|debug|diagnose",
)
announcement = Phrases(r"hackathons?|announcement (?:bar|banner)|(?:incident|event|launch) banner")
stopgap_lifted = Phrases(r"work(?:s|ing) again", verbs=r"unpin")
litter = Phrases(
    r"stray|errant|extra cop(?:y|ies)|junk|cruft|left.?overs?|artifacts?"
    r"|(?:build|test|generated) outputs?|pre.?buil[dt]s?"
    r"|(?:cached?|generated|compiled|local) files?|untrack\w*"
    r"|from (?:the )?(?:git|source|repo\w*|version control|tracking)"
    r"|(?:accidentally|mistakenly|unintentionally) (?:committed|checked|bundled|included)"
    r"|(?:accidental(?:ly added)?|unintended|leaked|extra) (?:\S+ ){0,2}files?"
)
untracking = Phrases(r"(?:stop|no longer|do not|don'?t) track(?:ing)? \S*[./]\S*\w")
by_product = Phrases(
    r"auto-?commit", verbs=r"rebuild|regenerate|bump (?:the )?version|release v?\d[\d.]*$"
)
tool_run = Phrases(
    r"(?:apply|applied|run|ran) (?:\S+ ){0,2}(?:formatt(?:er|ing)|prettier|\w*fmt|linter)"
    r"|fix\w* formatting|mod tidy"
    r"|update\w* (?:the )?(?:generated|snapshots?)",
    verbs=r"regenerate\w*|reformat\w*|(?:format|fmt)(?: code)?$",
)
reverted_sync = Phrases(
    r"^revert \W?merge (?:remote-tracking )?branch '(?:\w+/)?(?:main|master)(?=' (?:of|into) )"
)
changed_need = Phrases(r"now|no longer|any ?more")
workaround = Phrases(r"work.?arounds?")
unused = Phrases(r"unused|unreferenced|unreachable")
ended_need = Phrases(r"(?:work.?around|hack)\b.{0,60} (?:now that|no longer|fixed (?:in|upstream))")
served_its_purpose = Phrases(
    r"temp|temporary|one-(?:time|off)|scratch|debug\w*|diagnostic|test logs?"
    r"|(?:for|in) (?:development|testing)|plan(?:ning|s)? (?:doc|file)s?"
    r"|(?:experiment\w*|feature|rollout) (?:flag|setting|toggle|gate)s?|\w+(?-i:Flag)"
)

# Copybara and ShipIt mark what they copy from a repository that may lack the newest commits.
_EXPORT = re.compile(r"^(?:\w+Origin-RevId:|COPYBARA_\w+=|fbshipit-source-id:)", re.M)
_WORD = re.compile(r"[A-Z]?[a-z]{3,}|[A-Z]{3,}(?![a-z])")
_STEM = 5
# A subject with fewer words of its own, such as "Update app.py", gives no other reason.
WORDS_OF_A_PURPOSE = 3
_COMMON = """
    the and for with from into when that this not now all are was has have only also via per out
    new add added adds adding fix fixed fixes feat chore update updated updates change changed
    changes use using make more some other instead after before commit merge pull request test
    tests src internal lib file files code support improve implement wip minor misc work
    progress
"""


def opening(commit: Commit) -> str:
    return " ".join(_TRAILER.sub("", commit.message[:_OPENING]).split())


def is_export(commit: Commit) -> bool:
    return _EXPORT.search(commit.message) is not None


def headline(commit: Commit) -> str:
    return parse_message(commit.message).subject.summary


def topic(text: str) -> set[str]:
    """The stems of the words that say what a text is about."""
    return set(map(_stem, _WORD.findall(text))) - _COMMON_STEMS


def _stem(word: str) -> str:
    return word[:_STEM].lower().removesuffix("s")


_COMMON_STEMS = set(map(_stem, _COMMON.split()))
