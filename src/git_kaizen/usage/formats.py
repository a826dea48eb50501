"""Find the usage among JSON objects, whichever tool printed them."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import replace

from git_kaizen.usage.ccusage import Ccusage
from git_kaizen.usage.headless import Claude, Codex, Copilot, Fields, Gemini, OpenCode
from git_kaizen.usage.report import Usage

_READERS = (Claude, Codex, Gemini, Copilot, OpenCode, Ccusage)


class UsageFinder:
    """Takes the objects of one file, or of one command's output, in order."""

    def __init__(self) -> None:
        self._readers = [reader() for reader in _READERS]

    def knows(self, row: Fields) -> bool:
        return any(reader.knows(row) for reader in self._readers)

    def read(self, row: Fields) -> list[Usage]:
        """Nothing for an object that no reader knows. Raises InvalidUsage."""
        return next((reader.read(row) for reader in self._readers if reader.knows(row)), [])


def with_copilot_session(usage: Usage, found: Iterable[Usage]) -> Usage:
    """Copilot's tokens and its session id are in two files, which fit if they name one session."""
    if usage.source != "copilot" or usage.session_id:
        return usage
    named = {other.session_id for other in found if other.source == "copilot"} - {None}
    return replace(usage, session_id=named.pop()) if len(named) == 1 else usage


def final_totals(found: Iterable[Usage]) -> list[Usage]:
    """The largest of each running total and of each part. One without tokens says nothing.

    Totals that tell where they began are all kept, since a fork may begin at any of them.
    """
    largest: dict[tuple[object, ...], Usage] = {}
    for usage in sorted(found, key=lambda usage: sum(usage.tokens)):
        if sum(usage.tokens):
            largest[usage.source, usage.session_id, usage.part, usage.earlier] = usage
    return list(largest.values())
