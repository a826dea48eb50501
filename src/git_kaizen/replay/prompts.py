"""A task's prompt: what was wanted, in the change's own words, and the interface that it needs."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator, Sequence

from git_kaizen.history.message import parse_message
from git_kaizen.replay.changes import Change
from git_kaizen.replay.edits import Edits, title_of
from git_kaizen.replay.interface import Interface, added_text, words_in
from git_kaizen.replay.validation import Dropped

_MOST_WORDINGS, _LONGEST_WORDING, _MOST_SIGNATURES = 6, 200, 15
_MOST_TOLD, _MOST_DOCS, _MOST_BEHAVIOURS = 2500, 3500, 15
_SHORTEST_CODE_LINE, _FEWEST_TELLING_WORDS = 8, 2
_EMPTY_WORDS = words_in("""
    a an the and or of to in on for with from at by it its this that these some more few is are be
    fix fixes fixed fixing bug bugs bugfix hotfix issue issues problem thing things stuff misc wip
    update updates updated change changes changed tweak tweaks minor small various cleanup clean up
    work works working progress add adds added test tests code improve improvements refactor typo
    address review comments feedback oops again try temp tmp done make now final quick please
""")
_REFERENCE = re.compile(
    r"(?i)[,;]? *\(?(?:\b(?:clos|fix|resolv|ref|see|follow[ -]?up)\w*:? (?:on |to )?)?"
    r"(?:https?://\S+/(?:issues|pull|commit)/[^\s)]+|(?<![\w&])#\d+\b|[{:](?:issue|pr)[}:]`[^`]*`)\)?"
)
_CODE_WORD = re.compile(r"`+([^`]+)`+|(\b\w+_\w+|\b_\w+|\b[a-z]+[A-Z]\w+|\b\w+(?=\())")
_ABOUT_THE_WORK = re.compile(
    r"(?i)\W*(?:(?:also )?(?:add|update|fix|remove)\w* (?:\w+ ){0,3}"
    r"(?:tests?|changelog|docs|comments?)\b"
    r"|(?:regression )?tests? (?:plan|added|cover)|merge (?:branch|remote)|apply suggest)"
)
_BLOCK_END = re.compile(r"\n\s*\n|\n(?=[ \t]*[-*] )")
_SENTENCE_END = re.compile(r"(?<=[.!?])\s+(?=[A-Z`])")


def describe(change: Change, edits: Edits) -> str:
    """The messages and what the change added to the docs, without what tells how it was done."""
    is_code, tells_how = _finder_of_code(edits), _finder_of_internals(edits)
    title, *blocks = _message_blocks(change)
    told = ["" if is_code(title) else title]
    for block in blocks:
        kept = [
            sentence
            for sentence in _SENTENCE_END.split(block)
            if not (is_code(sentence) or tells_how(sentence) or _ABOUT_THE_WORK.match(sentence))
        ]
        if words_in(text := " ".join(kept).lower()) - words_in(" ".join(told).lower()):
            told.append(" ".join(kept))
    text = _shortened(told, _MOST_TOLD)
    docs = [block for block in _docs_blocks(edits) if not is_code(block)]
    if len(words_in(" ".join([text, *docs]).lower()) - _EMPTY_WORDS) < _FEWEST_TELLING_WORDS:
        raise Dropped("vague")
    if docs:
        text += f"\n\nThe documentation will say:\n\n{_shortened(docs, _MOST_DOCS)}"
    return text.strip()


def check_interface(interface: Interface) -> None:
    """Raises Dropped if a prompt that gave all of it would be the solution, or too long."""
    if interface.internals:
        raise Dropped("internals", ", ".join(sorted(set(interface.internals))))
    longest = max(map(len, interface.wordings), default=0)
    if len(interface.wordings) > _MOST_WORDINGS or longest > _LONGEST_WORDING:
        raise Dropped("wording")
    if sum(map(len, interface.signatures.values())) > _MOST_SIGNATURES:
        raise Dropped("too_large")


def write_prompt(description: str, interface: Interface, edits: Edits, tests: Sequence[str]) -> str:
    parts = [description]
    if behaviours := _behaviours(edits, tests):
        parts.append(_listed("The work will be checked for these cases:", behaviours))
    for path, signatures in interface.signatures.items():
        parts.append(_listed(f"The tests need these definitions in {path}:", signatures))
    for heading, texts in (
        ("The tests use these names:", interface.names),
        ("The tests hold these texts, so keep to their wording:", interface.wordings),
    ):
        if unsaid := [f"`{text}`" for text in texts if text not in description]:
            parts.append(_listed(heading, unsaid))
    parts.append(
        "Make this change to the code in this repository. Keep the other behaviour as it is."
    )
    return "\n\n".join(parts) + "\n"


def _message_blocks(change: Change) -> Iterator[str]:
    """Paragraphs and items, a title first. A merge's own subject seldom says anything."""
    messages = [parse_message(c.message) for c in dict.fromkeys([change.head, *change.commits])]
    blocks = []
    for message in messages:
        is_merge = message is messages[0] and len(change.head.parents) > 1
        if (
            not (is_merge and message.subject.title.lower().startswith("merge"))
            and not message.fixup_of
        ):
            blocks.append(message.subject.title)
        blocks += _BLOCK_END.split(re.sub(r"(?m)^# Conflicts:(?:\n#.*)*", "", message.prose))
    cleaned = (_REFERENCE.sub("", block).strip("\n").rstrip() for block in blocks)
    yield from [block for block in cleaned if re.search(r"\w", block)] or [""]


def _docs_blocks(edits: Edits) -> Iterator[str]:
    """The paragraphs that gained a line, and of a listing only those lines. Short files first."""
    for edit in sorted(edits.docs, key=lambda edit: edit.size):
        lines = edit.after.split("\n")
        moved = {line.strip() for line in edit.before.split("\n")}
        for _, added in edit.hunks:
            own = "\n".join(lines[n] for n in added)
            for block in _BLOCK_END.split(_REFERENCE.sub("", own)):
                is_new = not moved.issuperset(line.strip() for line in block.split("\n"))
                if is_new and len(words_in(block)) > 1 and not block.startswith(".. "):
                    yield block.strip("\n").rstrip()


def _finder_of_code(edits: Edits) -> Callable[[str], bool]:
    """Whether a text holds a line that the change added to the product's code."""
    code = added_text(edits.product, "code", "string").split("\n")
    bare = added_text(edits.product, "code").split("\n")
    lines = {
        "".join(line.split()).rstrip(";")
        for line, without_strings in zip(code, bare, strict=True)
        if re.search(r"\w.*\W.*\w", without_strings.strip()) or re.search(r"\w\W", without_strings)
        if not re.match(
            r"\s*(?:export |pub |async )*(?:def|class|func|fn|function)\b.*[:{(]\s*$", line
        )
    }
    telling = [line for line in lines if len(line) >= _SHORTEST_CODE_LINE]
    return lambda text: any(map("".join(text.split()).__contains__, telling))


def _finder_of_internals(edits: Edits) -> Callable[[str], bool]:
    """Whether a text names something that the solution uses, and that its tests do not."""
    seen = words_in("\n".join(edit.after for edit in [*edits.tests, *edits.docs]))
    inner = words_in(added_text(edits.product, "code")) - seen

    def tells_how(text: str) -> bool:
        named = " ".join(quoted or word for quoted, word in _CODE_WORD.findall(text))
        return not inner.isdisjoint(words_in(named))

    return tells_how


def _behaviours(edits: Edits, tests: Sequence[str]) -> list[str]:
    """The titles of the new tests, as words."""
    found = []
    for test in sorted(edits.new_among(tests)):
        if (title := title_of(test)).isidentifier():
            spaced = re.sub(r"(?<=[a-z])(?=[A-Z])|_+", " ", title).lower()
            title = spaced.removeprefix("test").strip()
        else:
            title = _REFERENCE.sub("", test.partition("::")[2]).replace(" > ", ": ")
        if len(title.split()) > 2:
            found.append(title)
    return list(dict.fromkeys(found))[:_MOST_BEHAVIOURS]


def _listed(heading: str, items: Sequence[str]) -> str:
    return "\n".join([heading, *(f"- {item}" for item in items)])


def _shortened(blocks: Sequence[str], most: int) -> str:
    text = "\n\n".join(dict.fromkeys(filter(None, blocks)))
    return text if len(text) <= most else text[:most].rpartition("\n\n")[0] or text[:most]
