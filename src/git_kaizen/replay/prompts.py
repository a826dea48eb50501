"""A task's prompt: what was wanted, in the change's own words, and the interface that it needs."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator, Sequence

from git_kaizen.history.message import parse_message
from git_kaizen.replay.changes import LandedChange
from git_kaizen.replay.edits import Edits, title_of
from git_kaizen.replay.examples import examples
from git_kaizen.replay.interface import Interface, added_text, words_in
from git_kaizen.replay.source import source_of
from git_kaizen.replay.validation import Dropped

_MOST_WORDINGS, _LONGEST_WORDING, _MOST_SIGNATURES = 6, 200, 15
_MOST_TOLD, _MOST_DOCS, _MOST_BEHAVIOURS = 2500, 3500, 15
_WORDS_THAT_NEED_NO_EXAMPLE, _MOST_EXAMPLES = 40, 3
_SHORTEST_CODE_LINE, _FEWEST_TELLING_WORDS = 8, 2
# A larger change needs a longer description.
_LINES_FOR_A_WORD = 6
_EMPTY_WORDS = words_in("""
    a an the and or of to in on for with from at by it its this that these some more few is are be
    fix fixes fixed fixing bug bugs bugfix hotfix issue issues problem thing things stuff misc wip
    update updates updated change changes changed tweak tweaks minor small various cleanup clean up
    work works working progress add adds added test tests code improve improvements refactor typo
    address review comments feedback oops again try temp tmp done make now final quick please
""")
_NUMBER = (
    r"(?:https?://\S+/(?:issues|pull|commit)/[^\s)]+|#\d+\b|\[#\d+\](?:\(\S+?\))?"
    r"|[{:](?:issue|pr)[}:]`[^`]*`)"
)
_KEYWORD = r"\b(?:clos|fix|resolv|ref|see|follow[ -]?up|issue)\w*:? (?:on |to )?"
_NUMBERS = rf"{_NUMBER}(?:[,\s]+{_NUMBER})*"
# One in the middle of a sentence stays, or the sentence would break.
_REFERENCE = re.compile(
    rf"(?im) *\((?:{_KEYWORD})?{_NUMBERS}\)"
    rf"|(?:[,;]? *{_KEYWORD}|(?:(?<=[.)])|^)\s*){_NUMBERS}\.? *$"
)
_CODE_WORD = re.compile(r"`+([^`]+)`+|(\b\w+_\w+|\b_\w+|\b[a-z]+[A-Z]\w+|\b\w+(?=\())")
_ABOUT_THE_WORK = re.compile(
    r"(?i)^\W*(?:(?:also )?(?:add|update|fix|remove)\w* (?:\w+ ){0,3}(?:tests?|changelog)\b"
    r"|(?:regression )?tests? (?:plan|added|cover)|merge (?:branch|remote)|apply suggest"
    r"|(?:style|chore|test|ci)(?:\(\w+\))?: |(?:for more information, see https://)?pre-commit\.ci"
    r"|(?:this|the) (?:fix|patch|solution) (?:adds|uses|is|moves|wraps|replaces|switches)\b"
    r"|(?:fix|fixed|solved?|implemented) (?:it |this )?by\b)"
)
_INSTRUCTION = "Make this change to the code in this repository. Keep other behaviour as it is."
_BLOCK_END = re.compile(r"\n\s*\n|\n(?=[ \t]*[-*] )")
_SENTENCE_END = re.compile(r"(?<=[.!?])\s+(?=[A-Z`])")


def describe(change: LandedChange, edits: Edits) -> str:
    """The messages and what the change added to the docs, without what tells how it was done."""
    is_code, tells_how = _finder_of_code(edits), _finder_of_internals(edits)
    title, *blocks = _message_blocks(change, edits)
    told = ["" if is_code(title) else title]
    for block in blocks:
        kept = [
            sentence
            for sentence in _SENTENCE_END.split(block)
            if not (is_code(sentence) or tells_how(sentence) or _ABOUT_THE_WORK.search(sentence))
        ]
        if words_in(" ".join(kept).lower()) - words_in(" ".join(told).lower()) - _EMPTY_WORDS:
            told.append(" ".join(kept))
    text = _shortened(told, _MOST_TOLD)
    docs = [block for block in _docs_blocks(edits) if not is_code(block)]
    telling = words_in(" ".join([text, *docs]).lower()) - _EMPTY_WORDS
    added = len(added_text(edits.product, "code").split("\n"))
    if len(telling) < max(_FEWEST_TELLING_WORDS, added / _LINES_FOR_A_WORD):
        raise Dropped("vague")
    if docs:
        text += f"\n\nThe documentation will say:\n\n{_shortened(docs, _MOST_DOCS)}"
    return text.strip()


def check_interface(interface: Interface, description: str) -> None:
    """Raises Dropped if a prompt that gave all of it would be the solution, or too long."""
    if interface.internals:
        raise Dropped("internals", ", ".join(interface.internals))
    wordings = interface.unsaid_wordings(description)
    if len(wordings) > _MOST_WORDINGS or any(len(text) > _LONGEST_WORDING for text in wordings):
        raise Dropped("wording")
    if sum(map(len, interface.signatures.values())) > _MOST_SIGNATURES:
        raise Dropped("too_large")


def write_prompt(description: str, interface: Interface, edits: Edits, tests: Sequence[str]) -> str:
    is_code, changed = _finder_of_code(edits), interface.changed_texts
    pairs = [
        f"`{was}` is now `{now}`" for was, now in changed.items() if len(now) <= _LONGEST_WORDING
    ]
    wordings = [
        text for text in interface.unsaid_wordings(description) if text not in changed.values()
    ]
    options = [option for option in interface.options if option not in description]
    errors = [error for error in interface.errors if error not in description]
    lists = {
        "The work will be checked for these cases:": _behaviours(edits, tests),
        **{
            f"The tests need these definitions in {path}:": own
            for path, own in interface.signatures.items()
        },
        "The tests use these options:": [f"`{option}`" for option in options],
        "The tests expect these errors:": [f"`{error}`" for error in errors],
        "The tests hold these texts, so keep to their wording:": [f"`{text}`" for text in wordings],
        "Texts in the existing tests change, such as:": [p for p in pairs if not is_code(p)][
            :_MOST_WORDINGS
        ],
    }
    listed = ["\n- ".join([heading, *items]) for heading, items in lists.items() if items]
    if len(description.split()) < _WORDS_THAT_NEED_NO_EXAMPLE:
        cases = (_without_lines(text, is_code) for text in examples(edits, tests))
        listed += [text for text in cases if not is_code(text)][:_MOST_EXAMPLES]
    return "\n\n".join([description, *listed, _INSTRUCTION]) + "\n"


def _message_blocks(change: LandedChange, edits: Edits) -> Iterator[str]:
    """Paragraphs and items, a title first. A merge's own subject seldom says anything."""
    commits = dict.fromkeys([change.head, *edits.touching_the_product(change.commits)])
    messages = [parse_message(commit.message) for commit in commits]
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
    seen = words_in("\n".join(line for edit in [*edits.tests, *edits.docs] for line in edit.added))
    inner = words_in(added_text(edits.product, "code")) - seen

    def tells_how(text: str) -> bool:
        named = " ".join(quoted or word for quoted, word in _CODE_WORD.findall(text))
        return not inner.isdisjoint(words_in(named))

    return tells_how


def _behaviours(edits: Edits, tests: Sequence[str]) -> list[str]:
    """What the new tests say of themselves: how their docstrings begin, or else their titles."""
    found, is_code, tells_how = [], _finder_of_code(edits), _finder_of_internals(edits)
    sources = [source_of(edit.path, edit.after) for edit in edits.tests]
    for test in sorted(edits.new_among(tests)):
        title = title_of(test)
        told = max((source.docstring_of(title) for source in sources), default="").split("\n\n")[0]
        if not title.isidentifier():
            title = test.partition("::")[2].replace(" > ", ": ")
        elif told and not is_code(told) and not tells_how(told):
            title = " ".join(told.split())
        else:
            title = re.sub(r"(?<=[a-z])(?=[A-Z])|_+", " ", title).lower().removeprefix("test")
        if len(title.split()) > 2 and not is_code(title):
            found.append(_REFERENCE.sub("", title).strip())
    return list(dict.fromkeys(found))[:_MOST_BEHAVIOURS]


def _without_lines(text: str, is_code: Callable[[str], bool]) -> str:
    lines = (re.sub(r"\S.*", "...", line) if is_code(line) else line for line in text.split("\n"))
    return "\n".join(lines)


def _shortened(blocks: Sequence[str], most: int) -> str:
    text = "\n\n".join(dict.fromkeys(filter(None, blocks)))
    return text if len(text) <= most else text[:most].rpartition("\n\n")[0] or text[:most]
