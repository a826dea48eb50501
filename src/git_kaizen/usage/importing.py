"""Import files of usage."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from functools import cache

from git_kaizen.agents.usage import InvalidUsage, Usage, name_in
from git_kaizen.git.repository import Repository
from git_kaizen.ledgers.records import LedgerRecords
from git_kaizen.ledgers.rows import LedgerRow
from git_kaizen.store.read import read_records
from git_kaizen.usage.formats import FILE_OPTIONS, UsageFinder, final_totals, with_printed_session
from git_kaizen.usage.projects import Projects
from git_kaizen.usage.records import known_sessions, usage_record

# Gives the sessions that made a repository's commits, by their marks or by other tools' notes.
SessionFinder = Callable[[Repository], set[str]]

_NOT_SHOWN = "no folder, record or commit shows them to be this repository's"
_NO_USAGE = "it holds no usage; the run may have been cut off" + "".join(
    f", and {tool} writes its tokens only to the file of {option}"
    for tool, option in FILE_OPTIONS.items()
)


def holds_usage(rows: Iterable[LedgerRow]) -> bool:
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

    def add_file(self, rows: Iterable[LedgerRow], source: str) -> None:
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

    def records(
        self, repo: Repository, known_sessions_only: bool, in_history: SessionFinder
    ) -> LedgerRecords:
        result, named = LedgerRecords(faults=list(self._faults)), []
        in_files = [usage for _, usage in self._found if usage.source in FILE_OPTIONS]
        lacking_tokens = FILE_OPTIONS.keys() - {u.source for u in in_files if sum(u.tokens)}
        for place, found in self._found:
            usage = with_printed_session(found, in_files)
            try:
                session = usage.session_id or name_in(
                    {"session_id": self._session_id}, "session_id"
                )
                if not session:
                    raise InvalidUsage("it names no session; give --set session_id=ID")
                if usage.source in lacking_tokens:
                    raise InvalidUsage(_NO_USAGE)
                named.append(usage._replace(session_id=session))
            except InvalidUsage as error:
                result.faults.append(f"{place}: {error}")
        found_totals = self._without_folders(final_totals(named))
        kept = self._of_this_repository(repo, found_totals, known_sessions_only, in_history)
        result.records = [usage_record(usage, agent=self._agent, imported=True) for usage in kept]
        return result

    def _without_folders(self, found: list[Usage]) -> list[Usage]:
        """Such a row would publish a path, and count again what its sessions cost."""
        sessions = [usage for usage in found if not (usage.session_id or "").startswith(("-", "/"))]
        if count := len(found) - len(sessions):
            self.warnings.append(
                f"left out {count:,} row(s) that add up a folder and name no session, as "
                "ccusage 18's do; ccusage 20 lists the sessions"
            )
        return sessions

    def _of_this_repository(
        self, repo: Repository, found: list[Usage], known_only: bool, in_history: SessionFinder
    ) -> list[Usage]:
        """ccusage lists every project on the machine, so its sessions need evidence."""
        unshown = [usage for usage in found if known_only or usage.source == "ccusage"]
        if not unshown:
            return found
        skipped = {usage.session_id for usage in unshown} - known_sessions(read_records(repo))
        if not known_only:
            is_ours = cache(Projects(repo).is_ours)
            skipped -= {
                usage.session_id
                for usage in found
                if usage.source != "ccusage" or is_ours(usage.project or "")
            }
            skipped -= in_history(repo) if skipped else set()
        if skipped:
            why = "no record here names them" if known_only else _NOT_SHOWN
            self.warnings.append(f"left out the usage of {len(skipped):,} session(s): {why}")
        return [usage for usage in found if usage.session_id not in skipped]
