"""Find the usage among JSON objects, whichever tool printed them."""

from __future__ import annotations

from collections.abc import Iterable, Sequence

from git_kaizen.agents.known import AGENTS
from git_kaizen.agents.usage import Fields, Usage
from git_kaizen.usage.ccusage import Ccusage

_OUTPUTS = {name: agent.output for name, agent in AGENTS.items() if agent.output}
USAGE_WORDS = [word for output in _OUTPUTS.values() for word in output.usage_words]
# The tools that write their tokens to a file, each with the option that names it.
FILE_OPTIONS = {name: output.file_option for name, output in _OUTPUTS.items() if output.file_option}


class UsageFinder:
    """Takes the objects of one file, or of one command's output, in order."""

    def __init__(self) -> None:
        self._readers = [*(output() for output in _OUTPUTS.values()), Ccusage()]

    def knows(self, row: Fields) -> bool:
        return any(reader.knows(row) for reader in self._readers)

    def read(self, row: Fields) -> list[Usage]:
        """Nothing for an object that no reader knows. Raises InvalidUsage."""
        return next((reader.read(row) for reader in self._readers if reader.knows(row)), [])


def with_printed_session(usage: Usage, found: Iterable[Usage]) -> Usage:
    """Tokens in a file belong to the session that their tool printed, if it printed one."""
    if usage.source not in FILE_OPTIONS or usage.session_id:
        return usage
    named = {other.session_id for other in found if other.source == usage.source} - {None}
    return usage._replace(session_id=named.pop()) if len(named) == 1 else usage


def final_totals(found: Sequence[Usage]) -> list[Usage]:
    """The largest of each running total and of each part. One without tokens says nothing.

    Totals that tell where they began are all kept, since a fork may begin at any of them.
    """
    incomplete = {(usage.source, usage.session_id) for usage in found if usage.is_incomplete}
    largest: dict[tuple[object, ...], Usage] = {}
    for usage in sorted(found, key=lambda usage: sum(usage.tokens)):
        if sum(usage.tokens):
            key = usage.source, usage.session_id, usage.part, usage.earlier
            largest[key] = usage._replace(is_incomplete=key[:2] in incomplete)
    return list(largest.values())
