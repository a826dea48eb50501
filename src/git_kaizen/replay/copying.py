"""Whether an attempt repeats the original's own comments, and so has seen or learnt it."""

from __future__ import annotations

import re

from git_kaizen.git.checkouts import Trees
from git_kaizen.replay.edits import Edits, read_edits
from git_kaizen.replay.interface import added_text

# Anyone might write a shorter line. It takes two or so longer ones, unless one is all there is.
_SHORTEST_LINE, _ENOUGH_WORDS, _ENOUGH_IF_ALL = 4, 14, 6


def is_copied(trees: Trees, original: Edits, prompt: str, result: str) -> bool:
    edits = read_edits(trees, trees.edits_between(original.base, result))
    written = _words("\n".join(line for edit in edits for line in edit.added))
    known = _words("\n".join([prompt, *(edit.before for edit in original.product)]))

    def own_lines(text: str) -> dict[str, str]:
        lines = {_words(line): line.strip(" \t#/*\"'") for line in text.split("\n")}
        return {
            w: line
            for w, line in lines.items()
            if len(w.split()) >= _SHORTEST_LINE and w not in known
        }

    comments = own_lines(added_text(original.product, "comment"))
    every = comments | own_lines(added_text(original.product, "docstring"))
    # A licence or a directive stands in other files too.
    repeated = {
        w for w, line in every.items() if w in written and not trees.has_text(original.base, line)
    }
    is_all = bool(comments) and repeated >= comments.keys()
    return sum(len(words.split()) for words in repeated) >= (
        _ENOUGH_IF_ALL if is_all else _ENOUGH_WORDS
    )


def _words(text: str) -> str:
    return " ".join(["", *re.findall(r"\w+", text), ""])
