"""Cases from a change's tests, as a bug report would give them: up to the first thing expected."""

from __future__ import annotations

import re
import textwrap
from collections.abc import Iterator, Sequence

from git_kaizen.replay.edits import Edits, TextEdit, title_of
from git_kaizen.replay.source import source_of

_MOST_LINES = 30
_CHECK = re.compile(r"(?i)\bassert|\bexpect\(|raises\(|\.should\b|\brequire\.|\bt\.(?!Run)\w+\(")
_HAS_VALUE = re.compile(r"[\"'`\d]")
_IMPORT = re.compile(r"(?:import|from|use)\b|.*\b(?:from |require\()[\"']")


def examples(edits: Edits, tests: Sequence[str]) -> Iterator[str]:
    """The new ones among these tests. Then, for the others, what their files gained."""
    titles, shown = set(map(title_of, tests)), set[tuple[str, int]]()
    for title in sorted(set(map(title_of, edits.new_among(tests)))):
        for edit in edits.tests:
            source = source_of(edit.path, edit.after)
            block, code = source.block_of(title), source.lines("code")
            is_test = any(_CHECK.search(code[number]) for number in block)
            if is_test and edit.added_numbers.issuperset(block[:2]):
                titles.discard(title)
                around = source.with_heading(block)
                case = [n for n in around if n in block or n in edit.added_numbers]
                shown.update((edit.path, number) for number in case)
                yield f"One case, in part:\n\n{_opening(edit, case)}"
    hunks = [(edit, *hunk) for edit in edits.tests for hunk in edit.hunks] if titles else []
    # What is only added is more often a case than what replaces something.
    for edit, removed, added in sorted(hunks, key=lambda hunk: bool(hunk[1])):
        text = _opening(edit, [number for number in added if (edit.path, number) not in shown])
        if _HAS_VALUE.search(text):
            yield f"From {edit.path}, to be put near line {removed.start + 1}:\n\n{text}"


def _opening(edit: TextEdit, numbers: Sequence[int]) -> str:
    """Without comments, which may tell how the change was made."""
    source, lines = source_of(edit.path, edit.after), list[str]()
    whole, code = source.lines("code", "string"), source.lines("code")
    has_check, depth = False, 0
    for number in numbers:
        if not whole[number].strip() or _IMPORT.match(whole[number]):
            continue
        lines.append(whole[number].rstrip())
        has_check = has_check or bool(_CHECK.search(code[number]))
        if has_check:
            depth += sum(map(code[number].count, "([{")) - sum(map(code[number].count, ")]}"))
            is_in_string = sum(line.count('"""') for line in lines) % 2
            if depth <= 0 and not is_in_string and not code[number].rstrip().endswith(":"):
                break
    lines = textwrap.dedent("\n".join(lines)).split("\n")
    if len(lines) > _MOST_LINES:
        lines[_MOST_LINES // 2 : -_MOST_LINES // 2] = ["..."]
    return textwrap.indent("\n".join(lines), "    ")
