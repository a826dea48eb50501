"""What a change's tests take for granted and no solver could know: new names and wordings."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Sequence
from difflib import SequenceMatcher
from typing import NamedTuple

from git_kaizen.replay.edits import Edits, TextEdit
from git_kaizen.replay.source import Definition, Sort, source_of

_CONSTRUCTORS = "__init__", "constructor", "new", "initialize"
_OPTION = re.compile(r"(?<![\w-])--[a-z][\w-]+")
_KEY = re.compile(r"[A-Za-z][\w.-]{2,}")
_PATCHED = re.compile(r"(?:setattr|patch(?:\.object)?|spyOn)\(\s*(?:[\w.]+,\s*)?[\"']([\w.]+)[\"']")
_SHORTEST_WORDING = 8


class Interface(NamedTuple):
    # By the path of their file.
    signatures: dict[str, list[str]]
    # Options, and strings that are one word.
    names: list[str]
    # As the tests spell them.
    wordings: list[str]
    # Private names that the tests use or replace. Another right solution would not have them.
    internals: list[str]

    def __bool__(self) -> bool:
        return any(self)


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
        self.strings = _added_strings(tests)
        own = (d for edit in tests for d in source_of(edit.path, edit.after).definitions)
        assigned = re.findall(r"^\s*(?:const |let |var )?(\w+) :?= ", code, re.MULTILINE)
        self.foreign = self.words - {d.name for d in own if not d.owner} - set(assigned)


def needed_interface(edits: Edits) -> Interface:
    use, signatures, internals = _Use(edits.tests), {}, []
    for edit in edits.product:
        needed = list(_needed_definitions(edit, use))
        internals += [one.name for one in needed if _is_private(one.name)]
        if needed:
            signatures[edit.path] = list(dict.fromkeys(map(_spelt, needed)))
    old = "\n".join(edit.before for edit in edits.product)
    internals += use.patched & words_in(added_text(edits.product, "code")) - words_in(old)
    strings = _added_strings(edits.product)
    names = _new_names(strings, use.strings, old, _removed_text(edits.product))
    return Interface(signatures, names, list(_wordings(strings, use.strings, old)), internals)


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


def _needed_definitions(edit: TextEdit, use: _Use) -> Iterator[Definition]:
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
        if known is None:
            is_new = True
        else:
            added = one.parameters - known
            is_new = one.sort == "function" and bool(added)
            is_used = is_used or (is_constructor and not use.keywords.isdisjoint(added))
        if is_new and is_used:
            yield one


def _spelt(one: Definition) -> str:
    return f"{one.signature}  (in {one.owner})" if one.owner else one.signature


def _is_private(name: str) -> bool:
    return name.startswith("_") and not name.endswith("__")


def _new_names(ours: Sequence[str], tested: Sequence[str], old: str, removed: str) -> list[str]:
    """An option counts even if another command had it. A word counts only if it is new here."""
    options = set(_OPTION.findall("\n".join(ours))) & set(_OPTION.findall("\n".join(tested)))
    keys = {text for text in ours if _KEY.fullmatch(text) and text in tested}
    unknown = {key for key in keys if not re.search(rf"\b{re.escape(key)}\b", old)}
    return sorted(options.difference(_OPTION.findall(removed)) | unknown)


def _wordings(ours: Sequence[str], tested: Sequence[str], old: str) -> Iterator[str]:
    """The tests' strings that share a new phrase with one of the product's."""
    phrases = [(text, words) for text in ours if len(words := _phrase(text)) > 1]
    known = f" {' '.join(_phrase(old))} "
    for text in tested:
        words = _phrase(text)
        for _, own in phrases:
            if len(shared := set(words).intersection(own)) < min(2, len(words)) or not shared:
                continue
            start, _, size = SequenceMatcher(None, words, own, False).find_longest_match()
            run = " ".join(words[start : start + size])
            is_telling = size > 2 or size in (len(words), len(own))
            if is_telling and len(run) >= _SHORTEST_WORDING and f" {run} " not in known:
                yield text
                break


def _phrase(text: str) -> list[str]:
    return re.findall(r"[^\W\d]\w*", text)
