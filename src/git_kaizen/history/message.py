"""A commit's message, parsed. Everything that reads a message reads it through this."""

from __future__ import annotations

import re
from collections.abc import Iterable
from functools import cached_property, lru_cache
from typing import NamedTuple

from git_kaizen.history import references
from git_kaizen.history.references import Reference
from git_kaizen.history.subject import LONGEST_LINE, Subject, parse_subject

# Git's own parser reads the last paragraph only, and misses a sixth of agents' trailers.
_LINE = r"\n[^\w\n>]{{0,12}}_{{0,2}}{key}[ \t]*(.{{0,500}}).*"
_TRAILER = re.compile(_LINE.format(key=r"([A-Za-z][\w-]{0,40}):"))
# Trailers, and the lines with which tools sign or git explains.
_NO_PROSE = re.compile(
    r"^[ \t]*(?:\w+(?:-\w+)+:|cc:|\W*generated with|this reverts commit).*", re.I | re.MULTILINE
)
_HOSTS_NUMBER = re.compile(
    r"^(?:See merge request \S*!|(?:Reviewed-on|PR-URL|Pull Request resolved): \S+/pulls?/)"
    r"(\d{1,9})\s*$",
    re.MULTILINE,
)
PICK_PHRASE = "(cherry picked from commit "
_PICKED = re.compile(re.escape(PICK_PHRASE) + r"([0-9a-f]{40,64})\)")
_FIXUP = re.compile(r"(?:(?:fixup|squash|amend)! )+(.+)")
# As ghstack and spr word it.
_STACK_BASE = re.compile(
    r'Update base for .* on "|.*\(base update\)$'
    r"|\[.{3}\] changes (?:to \S+ this commit is based on|introduced through rebase)"
)
_LISTED_SUBJECT = re.compile(r"^(?:\* |    )(\S.*)", re.MULTILINE)
_LONGEST_PROSE = 4000


class Trailer(NamedTuple):
    """`key` is in lower case. `start` and `end` are its line's place in the body."""

    key: str
    value: str
    start: int
    end: int


class Message:
    """Each part is read when it is first asked for."""

    def __init__(self, text: str) -> None:
        self.text = text
        # Git joins the first paragraph into the subject, but some leave out the blank line.
        self.body = text.lstrip().partition("\n")[2].lstrip("\n")

    @cached_property
    def subject(self) -> Subject:
        return parse_subject(" ".join(self.text.lstrip().partition("\n\n")[0].split()))

    @cached_property
    def prose(self) -> str:
        """The start of the body, without trailers and signatures."""
        return _NO_PROSE.sub("", self.body[:_LONGEST_PROSE]).strip()

    @cached_property
    def trailers(self) -> list[Trailer]:
        """Every line of the body that has the form `Key: value`."""
        return self.lines(_TRAILER)

    def lines(self, beginnings: re.Pattern[str]) -> list[Trailer]:
        """The lines of the body that begin in one of the ways given to `line_beginnings`."""
        # Searching for a line ending is several times quicker than for `^`.
        found = beginnings.finditer(f"\n{self.body}")
        return [Trailer(f[1].lower(), f[2].strip(), f.start(), f.end() - 1) for f in found]

    @cached_property
    def pull_request(self) -> int | None:
        """The one that a host says it merged with this commit."""
        if self.subject.pull_request is not None:
            return self.subject.pull_request
        found = _HOSTS_NUMBER.search(self.body)
        return int(found[1]) if found else None

    @cached_property
    def is_revert(self) -> bool:
        """Whether its subject says that it undoes another commit, or lands one again."""
        said = references.undoing(self.subject)
        return said is not None and said.is_plain

    @cached_property
    def reverts(self) -> list[Reference]:
        return references.reverted(self.text, self.subject, self.body)

    @cached_property
    def causes(self) -> list[list[Reference]]:
        """What it blames for a fault: for each commit, the ways in which it points to it."""
        return references.blamed(self.text) if self.mentions else []

    @cached_property
    def mentions(self) -> list[Reference]:
        """The ids and numbers in it, but for that of its own pull request."""
        own = "number", str(self.pull_request)
        return [found for found in references.mentioned(self.text) if found[:2] != own]

    @cached_property
    def numbers(self) -> set[int]:
        """Those of all the pull requests and issues in it."""
        mentioned = {int(found.value) for found in self.mentions if found.kind == "number"}
        return mentioned if self.pull_request is None else mentioned | {self.pull_request}

    @cached_property
    def picked_from(self) -> list[str]:
        """The ids that `git cherry-pick -x` noted."""
        return list(dict.fromkeys(_PICKED.findall(self.text)))

    @cached_property
    def fixup_of(self) -> str | None:
        """The start of the subject or id that `git commit --fixup` named."""
        found = _FIXUP.fullmatch(self.subject.title)
        return found[1] if found else None

    @cached_property
    def is_stack_base(self) -> bool:
        """Whether a tool made the commit to hold what lies below a stacked pull request."""
        return bool(_STACK_BASE.match(self.text[:LONGEST_LINE].partition("\n")[0]))

    @cached_property
    def listed_subjects(self) -> list[str]:
        """Those of the commits in a squash, as hosts and git list them."""
        return [line.strip() for line in _LISTED_SUBJECT.findall(self.body)]


def line_beginnings(keys: Iterable[str]) -> re.Pattern[str]:
    """For `Message.lines`. A key is any text, in any case; that of a trailer ends in a colon."""
    return re.compile(_LINE.format(key=f"({'|'.join(map(re.escape, keys))})"), re.IGNORECASE)


@lru_cache(maxsize=16_384)
def parse_message(text: str) -> Message:
    return Message(text)
