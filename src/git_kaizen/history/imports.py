"""Recognise an import of existing code. Its committer wrote none of it."""

from __future__ import annotations

import re
from collections.abc import Callable

from git_kaizen.history.delta import Delta
from git_kaizen.history.graph import Graph

# A host's first commit often holds only a README or a licence, and the code follows.
_FIRST_COMMITS = 5
_MANY_FILES, _MANY_LINES = 10, 1000
_SAYS_IMPORT = re.compile(
    r"\b(?:initial (?:\w+ )?(?:commit|import|release)|open.?sourc"
    r"|import (?:of |the )?(?:existing|from|code|sources?)"
    r"|(?:vendor(?:ed|ing)?|cop(?:y|ied) over|subtree|into (?:the )?monorepo)\b)",
    re.IGNORECASE,
)


def is_import(graph: Graph, position: int, read_delta: Callable[[], Delta | None]) -> bool:
    commit = graph.commits[position]
    if not commit.parents:
        return True
    says_so = bool(_SAYS_IMPORT.search(commit.subject))
    is_early = position < _FIRST_COMMITS
    if not (is_early or says_so) or not (delta := read_delta()):
        return False
    new = [file.added for file in delta.files if not file.old_path]
    is_large = len(new) >= _MANY_FILES and sum(new) >= _MANY_LINES
    return is_large or bool(is_early and says_so and new)
