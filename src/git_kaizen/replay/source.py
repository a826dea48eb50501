"""A source file's code, strings and comments, and what it defines, in any common language."""

from __future__ import annotations

import os
import re
from collections.abc import Collection, Container, Iterator
from functools import cache, cached_property, lru_cache
from itertools import groupby, pairwise
from typing import Any, Literal, NamedTuple

Sort = Literal["code", "string", "comment", "docstring"]

_MODIFIERS = (
    r"(?:(?:export|default|declare|public|protected|private|static|final|abstract|override|async"
    r"|readonly|unsafe|extern|open|data|pub(?:\(\w+\))?)\s+)*"
)
_TYPE = re.compile(rf"{_MODIFIERS}(?:class|struct|enum|trait|interface|type|module|impl)\s+(\w+)")
_FUNCTION = re.compile(
    rf"{_MODIFIERS}(?:(?:def|function\*?|(?:const\s+)?fn|fun|sub|func(?:\s*\([^)]*\))?)\s+(?:self\.)?(\w+)"
    r"|(?:(?:const|let)\s+|(?:module\.)?exports\.)(\w+)"
    r"\s*(?::[^=]+)?=\s*(?:async\s*)?(?:function\b|\([^)]*(?:$|\).*=>))"
    # A method or a function of a language that has no keyword for it.
    r"|(?:[\w:<>\[\],*&]+\s+){0,3}\*?(\w+)\s*(?:<.*>)?\((?:[^;=]*$|.*\)[^;=()]*\{\s*$))"
)
_STATEMENT = re.compile(
    r"\}|(?:if|elif|else|for|while|switch|catch|return|throw|raise|new|await|assert|with|case"
    r"|match|except|yield|super|import|from)\b"
)
_VALUE = re.compile(
    rf"{_MODIFIERS}(?:(?:const|let|var|val|static)\s+|(self\.|this\.))?(\w+)\??\s*(?::|=(?!=))"
)
_SIGNATURE_END = re.compile(r"[(\[{)\]}\n;]|:(?=\s|$)|=>")
_QUOTES = re.compile(r"^[a-zA-Z]{0,2}(\"\"\"|'''|[\"'`])|(?:\"\"\"|'''|[\"'`])$")
_IMPORT = re.compile(r"^(?:import|from|use)\b[^\n({]*(?:[({][^)}]*)?", re.MULTILINE)
_LONGEST_SIGNATURE = 1500
_WITHOUT_BRACES = ".py", ".pyi", ".rb"


class Piece(NamedTuple):
    """Lines count from 0."""

    sort: Sort
    line: int
    text: str


class Definition(NamedTuple):
    """`owner` is the type that holds it. A value's signature is its name."""

    sort: Literal["type", "function", "value"]
    owner: str
    name: str
    signature: str

    @property
    def parameters(self) -> set[str]:
        inside = self.signature.partition(self.name)[2]
        # The commas of a type, as in `dict[str, int]`, part no parameters.
        while (bare := re.sub(r"\[[^][]*\]|<[^<>]*>", "", inside)) != inside:
            inside = bare
        return set(re.findall(r"[(,{]\s*[*.]*(\w+)", inside))


class SourceFile:
    def __init__(self, path: str, text: str) -> None:
        self._suffix, self._text = os.path.splitext(path)[1], text

    @cached_property
    def pieces(self) -> list[Piece]:
        """Together they are the whole text."""
        lexer = _lexer(self._suffix)
        tokens = lexer.get_tokens_unprocessed(self._text) if lexer else [(0, (), self._text)]
        found: list[Piece] = []
        line = 0
        for sort, run in groupby(tokens, key=lambda token: _sort_of(token[1])):
            text = "".join(token[2] for token in run)
            is_docstring = sort == "string" and _stands_alone(
                text, found[-1].text if found else "\n"
            )
            found.append(Piece("docstring" if is_docstring else sort, line, text))
            line += text.count("\n")
        return found

    def lines(self, *sorts: Sort) -> list[str]:
        """Each line of the file, with only its pieces of these sorts."""
        kept = (p.text if p.sort in sorts else "\n" * p.text.count("\n") for p in self.pieces)
        return "".join(kept).split("\n")

    def strings_on(self, numbers: Container[int]) -> list[str]:
        """Each line of each string on these lines, without quotes and split at placeholders."""
        return [
            line.strip()
            for piece in self.pieces
            if piece.sort == "string"
            for number, line in enumerate(_QUOTES.sub("", piece.text).split("\n"), piece.line)
            if number in numbers and line.strip()
        ]

    def imports_any(self, names: Collection[str]) -> bool:
        """At the top of the file, so that none of it runs without them."""
        found = _IMPORT.findall("\n".join(self.lines("code")))
        return not set(re.findall(r"\w+", " ".join(found))).isdisjoint(names)

    def block_of(self, title: str) -> range:
        """The line on which this text first stands, and those that are indented below it."""
        own = rf"^(?P<indent>[ \t]*)[^\n]*\b{re.escape(title)}(?!\w)[^\n]*\n"
        found = re.search(rf"(?m){own}(?:(?P=indent)[ \t)][^\n]*\n|[ \t\r]*\n)*", self._text)
        start, stop = (
            (self._text.count("\n", 0, place) for place in found.span()) if found else (0, 0)
        )
        return range(start, stop)

    def with_heading(self, block: range) -> range:
        """From the blank line above it, since parameters may stand there."""
        lines = self._text.split("\n")
        start = next((n for n in range(block.start, 0, -1) if not lines[n].strip()), 0)
        return range(start, block.stop)

    def text_around(self, title: str) -> str:
        lines = self._text.split("\n")
        return "\n".join(lines[n] for n in self.with_heading(self.block_of(title)))

    def docstring_of(self, function: str) -> str:
        for before, piece in pairwise(self.pieces):
            if piece.sort == "docstring" and re.findall(r"\bdef (\w+)", before.text)[-1:] == [
                function
            ]:
                return _QUOTES.sub("", piece.text.strip()).strip()
        return ""

    @cached_property
    def definitions(self) -> list[Definition]:
        """Those that other files can reach: none from inside a function, but for attributes."""
        return list(self._definitions())

    def _definitions(self) -> Iterator[Definition]:
        shown, code = self.lines("code", "string"), self.lines("code")
        around: list[tuple[int, Definition]] = []
        resume = 0
        for number, line in enumerate(code):
            if number < resume or not (body := line.strip()):
                continue
            indent = len(line) - len(line.lstrip())
            around = [(depth, outer) for depth, outer in around if depth < indent]
            owner = next((outer.name for _, outer in around if outer.sort == "type"), "")
            is_local = any(outer.sort != "type" for _, outer in around)
            if not is_local and (named := self._named_by(body, owner)):
                signature = self._signature(shown[number : number + 60])
                resume = number + signature.count("\n") + 1
                around.append(
                    (indent, Definition(named[0], owner, named[1], _on_one_line(signature)))
                )
                yield around[-1][1]
            elif (value := _VALUE.match(body)) and (
                value[1] or not (is_local or _STATEMENT.match(body))
            ):
                around.append((indent, Definition("value", owner, value[2], value[2])))
                yield around[-1][1]

    def _named_by(self, line: str, owner: str) -> tuple[Literal["type", "function"], str] | None:
        if found := _TYPE.match(line):
            return "type", found[1]
        found = None if _STATEMENT.match(line) else _FUNCTION.match(line)
        may_be_call = self._suffix in _WITHOUT_BRACES or not (owner or line.endswith("{"))
        if not found or (found[3] and may_be_call):
            return None
        return "function", found[found.lastindex or 0]

    def _signature(self, lines: list[str]) -> str:
        """Up to where its body begins, which may be on the same line."""
        text, depth = "\n".join(lines).lstrip()[:_LONGEST_SIGNATURE], 0
        for mark in _SIGNATURE_END.finditer(text):
            is_type_follows = mark[0] == ":" and self._suffix not in _WITHOUT_BRACES
            if not depth and mark[0] not in "([" and not is_type_follows:
                return text[: mark.start()].rstrip()
            depth += (mark[0] in "([{") - (mark[0] in ")]}")
        return lines[0].strip()


@lru_cache(maxsize=64)
def source_of(path: str, text: str) -> SourceFile:
    return SourceFile(path, text)


@cache
def _lexer(suffix: str) -> Any:
    from pygments.lexers import find_lexer_class_for_filename

    found = find_lexer_class_for_filename(f"file{suffix}")
    return found() if found else None


def _sort_of(token: tuple[str, ...]) -> Sort:
    if token[:1] == ("Comment",) and not {"Preproc", "PreprocFile"} & set(token):
        return "comment"
    if token[:2] != ("Literal", "String") or "Interpol" in token:
        return "code"
    return "docstring" if "Doc" in token else "string"


def _stands_alone(string: str, before: str) -> bool:
    """Whether it has triple quotes, and begins a statement."""
    starts_line = before.rstrip(" \t").endswith("\n") and not before.rstrip().endswith(
        tuple("([{,=+\\")
    )
    return starts_line and string.lstrip("rRuU").startswith(('"""', "'''"))


def _on_one_line(signature: str) -> str:
    return re.sub(r"(?<=[(\[]) |,? (?=[)\]])", "", " ".join(signature.split()))
