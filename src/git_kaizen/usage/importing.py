"""Import files of usage."""

from __future__ import annotations

import os
import re
from collections.abc import Iterable
from dataclasses import replace

from git_kaizen.git.repository import Repository
from git_kaizen.ledgers.records import LedgerRecords
from git_kaizen.ledgers.rows import Row
from git_kaizen.store.read import read_records
from git_kaizen.usage.formats import UsageFinder, final_totals, with_copilot_session
from git_kaizen.usage.records import usage_record
from git_kaizen.usage.report import InvalidUsage, Usage, name_in

_NO_USAGE = (
    "it holds no usage; the run may have been cut off, "
    "and Copilot writes its tokens only to the file of --usage-output-file"
)


def holds_usage(rows: Iterable[Row]) -> bool:
    """Whether a file is an agent's output, judged by its first rows."""
    finder = UsageFinder()
    # An execution may carry any further fields, also these.
    return any("success" not in row.fields and finder.knows(row.fields) for row in rows)


class UsageImport:
    """The usage in all the files of one import. `session_id` is for usage that names none."""

    def __init__(self, agent: str | None, session_id: str | None) -> None:
        self._agent, self._session_id = agent, session_id
        self._found: list[tuple[str, Usage]] = []
        self._faults: list[str] = []
        self.warnings: list[str] = []

    def add_file(self, rows: Iterable[Row], source: str) -> None:
        finder, place = UsageFinder(), source
        before = len(self._found) + len(self._faults)
        for number, fields, fault in rows:
            place = f"{source}, line {number}"
            try:
                if fault:
                    raise InvalidUsage(fault)
                self._found += [(place, usage) for usage in finder.read(fields)]
            except InvalidUsage as error:
                self._faults.append(f"{place}: {error}")
        if len(self._found) + len(self._faults) == before:
            self._faults.append(f"{place}: {_NO_USAGE}")

    def records(self, repo: Repository, known_sessions_only: bool) -> LedgerRecords:
        result, named = LedgerRecords(faults=list(self._faults)), []
        copilot = [usage for _, usage in self._found if usage.source == "copilot"]
        for place, found in self._found:
            usage = with_copilot_session(found, copilot)
            try:
                session = usage.session_id or name_in(
                    {"session_id": self._session_id}, "session_id"
                )
                if not session:
                    raise InvalidUsage("it names no session; give --set session_id=ID")
                if usage.source == "copilot" and not any(sum(other.tokens) for other in copilot):
                    raise InvalidUsage(_NO_USAGE)
                named.append(replace(usage, session_id=session))
            except InvalidUsage as error:
                result.faults.append(f"{place}: {error}")
        kept = self._of_this_repository(repo, final_totals(named), known_sessions_only)
        result.records = [usage_record(usage, agent=self._agent, imported=True) for usage in kept]
        return result

    def _of_this_repository(
        self, repo: Repository, found: list[Usage], known_only: bool
    ) -> list[Usage]:
        """ccusage lists the sessions of every project on the machine."""
        doubtful = [usage for usage in found if known_only or usage.source == "ccusage"]
        if not doubtful:
            return found
        names = "session_id", "tool_session_id"
        known = {record.text(name) for record in read_records(repo) for name in names}
        unknown = [usage for usage in doubtful if usage.session_id not in known]
        skipped = {u.session_id for u in unknown if known_only or _is_other_project(repo, u)}
        if skipped:
            why = "no record here names them" if known_only else "they ran in other folders"
            self.warnings.append(f"left out the usage of {len(skipped):,} session(s): {why}")
        if unplaced := sum(u.session_id not in skipped and not u.project for u in unknown):
            self.warnings.append(
                f"{unplaced:,} of ccusage's sessions are in no record here, and count as work that "
                "landed nothing; it lists other projects' too, which --known-sessions leaves out"
            )
        return [usage for usage in found if usage.session_id not in skipped]


def _is_other_project(repo: Repository, usage: Usage) -> bool:
    """Claude Code names a project by its path, with a dash for every other character."""
    if not usage.project or not usage.project.startswith(("-", "/")):
        return False
    roots = {repo.work_tree or repo.common_dir, repo.common_dir.removesuffix(f"{os.sep}.git")}
    return not _dashed(usage.project).startswith(tuple(map(_dashed, roots)))


def _dashed(path: str) -> str:
    return re.sub(r"[^A-Za-z0-9]", "-", path) + "-"
