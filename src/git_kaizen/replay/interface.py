"""What a change's tests take for granted and no solver could know: new names and wordings."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Sequence
from difflib import SequenceMatcher, get_close_matches
from typing import NamedTuple

from git_kaizen.replay.edits import Edits, TextEdit
from git_kaizen.replay.source import Definition, Sort, source_of

_CONSTRUCTORS = "__init__", "constructor", "new", "initialize"
_OPTION = re.compile(r"(?<![\w-])--[a-z][\w-]+")
_PATCHED = re.compile(r"(?:setattr|patch(?:\.object)?|spyOn)\(\s*(?:[\w.]+,\s*)?[\"']([\w.]+)[\"']")
_EXPECTED_ERROR = re.compile(r"(?i:raises|warns|throw)\w*\(\s*(?:\w+\.)*([A-Z]\w+)")
# In characters: of a phrase within one of the product's strings, and of such a string as a whole.
_SHORTEST_PART, _SHORTEST_WHOLE = 5, 3
_MOST_COMPARED = 20


class Interface(NamedTuple):
    # By the path of their file.
    signatures: dict[str, list[str]]
    # Of a command line.
    options: list[str]
    # The types of errors that the change raises and its tests expect.
    errors: list[str]
    # Each phrase, and a string of the tests that holds it.
    wordings: dict[str, str]
    # Strings of the tests, as they were and as they are.
    changed_texts: dict[str, str]
    # Private names that the tests use or replace. Another right solution would not have them.
    internals: list[str]
    # What a test that needs any of this would hold.
    spellings: set[str]

    def unsaid_wordings(self, description: str) -> list[str]:
        said = f" {' '.join(_phrase(description))} "
        return list(dict.fromkeys(t for run, t in self.wordings.items() if f" {run} " not in said))


class _Use:
    """How the lines that a change added to its tests use names."""

    def __init__(self, tests: Sequence[TextEdit]) -> None:
        code = added_text(tests, "code")
        self.words = words_in(code)
        self.members = set(re.findall(r"(?<=[\w)\]?])\s*(?:\.|->|::)(\w+)", code))
        self.keywords = set(re.findall(r"[(,{]\s*(\w+)(?:=(?!=)|:)", code))
        self.patched = {
            n.rpartition(".")[2] for n in _PATCHED.findall(added_text(tests, "code", "string"))
        }
        self.errors = set(_EXPECTED_ERROR.findall(code))
        self.strings = _added_strings(tests)
        own = (d for edit in tests for d in source_of(edit.path, edit.after).definitions)
        assigned = re.findall(r"^\s*(?:const |let |var )?(\w+) :?= ", code, re.MULTILINE)
        self.foreign = self.words - {d.name for d in own if not d.owner} - set(assigned)


def needed_interface(edits: Edits) -> Interface:
    use, signatures, defined = _Use(edits.tests), {}, set[str]()
    for edit in edits.product:
        needed = dict(_needed_definitions(edit, use))
        defined.update(*needed.values())
        if needed:
            signatures[edit.path] = list(dict.fromkeys(map(_spelt, needed)))
    old = "\n".join(edit.before for edit in edits.product)
    written = words_in(added_text(edits.product, "code"))
    replaced, errors = use.patched & written - words_in(old), sorted(use.errors & written - defined)
    internals = sorted(replaced.union(filter(_is_private, defined)))
    strings = _added_strings(edits.product)
    options = _new_options(strings, use.strings, _removed_text(edits.product))
    wordings, changed = _wordings(strings, use.strings, old), dict(_changed_texts(edits.tests))
    spellings = {*defined, *internals, *options, *wordings, *wordings.values()}
    return Interface(signatures, options, errors, wordings, changed, internals, spellings)


def added_text(edits: Iterable[TextEdit], *sorts: Sort) -> str:
    return "\n".join(
        line
        for edit in edits
        for number, line in enumerate(source_of(edit.path, edit.after).lines(*sorts))
        if number in edit.added_numbers
    )


def words_in(text: str) -> set[str]:
    return set(re.findall(r"\w+", text))


def _added_strings(edits: Iterable[TextEdit]) -> list[str]:
    found = (s for e in edits for s in source_of(e.path, e.after).strings_on(e.added_numbers))
    return list(dict.fromkeys(found))


def _removed_text(edits: Iterable[TextEdit]) -> str:
    lines = ((edit.before.split("\n"), edit.hunks) for edit in edits)
    return "\n".join(old[n] for old, hunks in lines for removed, _ in hunks for n in removed)


def _needed_definitions(edit: TextEdit, use: _Use) -> Iterator[tuple[Definition, set[str]]]:
    """Each with the names in it that are new."""
    earlier: dict[tuple[str, str], set[str]] = {}
    for one in source_of(edit.path, edit.before).definitions:
        earlier.setdefault((one.owner, one.name), set()).update(one.parameters)
    for one in source_of(edit.path, edit.after).definitions:
        known = earlier.get((one.owner, one.name))
        is_constructor = one.name in _CONSTRUCTORS
        if is_constructor:
            is_used = one.owner in use.foreign
        elif one.owner:
            is_reachable = one.owner in use.words or not _is_private(one.owner)
            is_used = is_reachable and one.name in use.members | use.keywords
        else:
            is_used = one.name in use.foreign | use.patched
        new = {one.name} if known is None else one.parameters - known
        if known is not None and is_constructor:
            is_used = is_used or not use.keywords.isdisjoint(new)
        if new and is_used and (known is None or one.sort == "function"):
            yield one, new


def _spelt(one: Definition) -> str:
    return f"{one.signature}  (in {one.owner})" if one.owner else one.signature


def _is_private(name: str) -> bool:
    return name.startswith("_") and not name.endswith("__")


def _new_options(ours: Sequence[str], tested: Sequence[str], removed: str) -> list[str]:
    """One counts even if another command had it."""
    added, used = (set(_OPTION.findall("\n".join(texts))) for texts in (ours, tested))
    return sorted((added & used).difference(_OPTION.findall(removed)))


def _wordings(ours: Sequence[str], tested: Sequence[str], old: str) -> dict[str, str]:
    """Each new phrase of the product's strings that a test has, and its shortest such string."""
    phrases = [words for text in ours if (words := _phrase(text))]
    known, found = f" {' '.join(_phrase(old))} ", dict[str, str]()
    for text in sorted(tested, key=len):
        words = _phrase(text)
        for own in (own for own in phrases if not set(own).isdisjoint(words)):
            start, _, size = SequenceMatcher(None, words, own, False).find_longest_match()
            run = " ".join(words[start : start + size])
            is_part = (size > 2 or size == len(words)) and len(run) >= _SHORTEST_PART
            is_whole = size == len(own) and len(run) >= _SHORTEST_WHOLE
            if (is_part or is_whole) and f" {run} " not in known:
                found.setdefault(run, text)
    return found


def _changed_texts(tests: Sequence[TextEdit]) -> Iterator[tuple[str, str]]:
    """The strings of existing tests that were altered a little, as an expected output is."""
    for edit in tests:
        before, after = source_of(edit.path, edit.before), source_of(edit.path, edit.after)
        for removed, added in (hunk for hunk in edit.hunks if all(hunk)):
            old, new = before.strings_on(removed), after.strings_on(added)
            gone = [text for text in old if text not in edit.after and len(text) >= _SHORTEST_PART]
            for text in (text for text in new[:_MOST_COMPARED] if text not in edit.before):
                yield from (
                    (was, text) for was in get_close_matches(text, gone[:_MOST_COMPARED], 1)
                )


def _phrase(text: str) -> list[str]:
    return re.findall(r"[^\W\d]\w*", text.replace("\\n", " "))
