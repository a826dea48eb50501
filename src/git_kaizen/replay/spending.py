"""What an arm's output and files tell: what it has spent, and whether it reached its model."""

from __future__ import annotations

import os
import re
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from git_kaizen.agents.headless import Ended
from git_kaizen.agents.usage import InvalidUsage, Tokens, Usage
from git_kaizen.errors import BadInput
from git_kaizen.ledgers.rows import json_rows, read_lines
from git_kaizen.replay.plan import Arm
from git_kaizen.usage.output import OutputReader

_TAIL_BYTES, _LAST_WORDS = 1 << 18, 1000
# EX_TEMPFAIL, by which a command says that it should be tried again.
_TRY_AGAIN = 75
_OUTAGE = re.compile(
    r"(?i)(?:error|status|http|code)\W{0,4}(?:40[13]|429|50[0234]|529)\b|too many requests"
    r"|rate.limit|overloaded|unauthorized|invalid.{1,3}api.key|authentication.(?:error|failed)"
    r"|quota.exceeded|service unavailable|not logged in"
)


class Spending(NamedTuple):
    usd: float | None = None
    tokens: int | None = None

    def reaches(self, caps: Mapping[str, float]) -> bool:
        return any((getattr(self, unit) or 0) >= cap for unit, cap in caps.items())


class Meter:
    """It can be read while the arm runs."""

    def __init__(self, arm: Arm, output: Path, home: Path | None) -> None:
        self._arm, self._output, self._home = arm, output, home

    def read(self) -> Spending:
        usages = self._in_files() or self._printed()
        if not (total := sum(sum(usage.tokens) for usage in usages)):
            return Spending()
        if self._arm.prices:
            return Spending(
                round(self._arm.price(Tokens.added(u.tokens for u in usages)), 6), total
            )
        prices = [usage.usd for usage in usages]
        return Spending(None if None in prices else round(sum(filter(None, prices)), 6), total)

    def _printed(self) -> list[Usage]:
        reader = OutputReader([])
        with suppress(FileNotFoundError), self._output.open("rb") as file:
            while data := file.read(1 << 20):
                reader.feed(data)
        return reader.finish()

    def _in_files(self) -> list[Usage]:
        headless, found = self._arm.headless, []
        if not (self._home and headless and headless.usage_files):
            return []
        for path in self._home.glob(headless.usage_files):
            # The agent could leave a link to one of this machine's files, or a pipe.
            if path.is_file() and path.resolve().is_relative_to(self._home.resolve()):
                with suppress(InvalidUsage, BadInput):
                    found += headless.read_usage_file(
                        [r.fields for r in json_rows(read_lines(path))]
                    )
        return found


def is_outage(arm: Arm, status: int | None, output: Path, errors: Path, *, did_work: bool) -> bool:
    """`did_work` is whether it changed a file or used a token."""
    text = _tail(output)
    rows = [row.fields for line in text.split("\n") if line[:1] == "{" for row in json_rows([line])]
    ended = Ended(status, rows, text)
    if arm.headless:
        return arm.headless.is_outage(ended) or (status is not None and not did_work)
    said = f"{text[-_LAST_WORDS:]}\n{_tail(errors)[-_LAST_WORDS:]}"
    return status == _TRY_AGAIN or bool(status and not did_work and _OUTAGE.search(said))


def _tail(path: Path) -> str:
    with path.open("rb") as file:
        file.seek(max(0, os.fstat(file.fileno()).st_size - _TAIL_BYTES))
        return file.read().decode(errors="replace")
