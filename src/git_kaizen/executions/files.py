"""Keep ADR-004's files up to date with the notes.

The files are made from the notes. A line that only a file holds is imported first or, where git
ignores the file, stays in it.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from typing import Any

from git_kaizen.errors import KaizenError
from git_kaizen.executions import files_cache
from git_kaizen.executions.batch import Batch, first_few
from git_kaizen.executions.files_append import append_new_executions
from git_kaizen.executions.folder import (
    ANALYSIS_FILE,
    EXECUTIONS_FILE,
    METRICS_PATH,
    RECOMMENDATIONS_FILE,
    SUMMARY_FILE,
    ChangedSinceRead,
    Folder,
    as_document,
    as_lines,
)
from git_kaizen.executions.summary import TREND_WINDOW, Totals, summary_of
from git_kaizen.gc_pause import gc_paused
from git_kaizen.git.files import ignored_paths
from git_kaizen.git.repository import Repository
from git_kaizen.records import encode
from git_kaizen.store import spool
from git_kaizen.store.append import append, delay_warnings, try_flush
from git_kaizen.store.changes import Position, gained, position
from git_kaizen.store.digests import is_from_digest, sessions_named
from git_kaizen.store.documents import ANALYSIS, RECOMMENDATION, documents
from git_kaizen.store.executions import Execution, Ledger, imported_line, read_ledger
from git_kaizen.store.lock import Lock
from git_kaizen.store.parse import parse_line
from git_kaizen.store.read import RecordSet, read_records

_LOCK_NAME = "execution-files"
_LOCK_WAIT_SECONDS = 60
_ATTEMPTS = 3


@dataclass(frozen=True)
class Imported:
    """How many rows were new, already stored (or pruned, or retracted), and invalid."""

    imported: int
    known: int
    invalid: int
    warnings: list[str]


def refresh(repo: Repository) -> list[str]:
    """Import what only the files hold, then bring them up to date. Failures become warnings."""
    if not repo.work_tree:
        return []
    warnings: list[str] = []
    with _failure_as_warning(warnings), Lock(repo, _LOCK_WAIT_SECONDS, _LOCK_NAME):
        if not append_new_executions(repo, Folder(repo.work_tree)):
            with gc_paused():
                _regenerate(repo, _LoadedRecords(repo, warnings))
    return warnings


def store_batch(repo: Repository, batch: Batch) -> Imported:
    """Store what is new in a batch, all or none, and bring the files up to date."""
    warnings = [f"skipped {fault}" for fault in first_few(batch.faults)]
    if not batch and not batch.faults:
        warnings.append("the input holds no rows")
    with Lock(repo, _LOCK_WAIT_SECONDS, _LOCK_NAME):
        store = _LoadedRecords(repo, warnings)
        count = store.add(batch)
        with _failure_as_warning(warnings):
            _regenerate(repo, store)
    return Imported(count, len(batch) - count, len(batch.faults), warnings)


def store_records(
    repo: Repository, records: list[dict[str, Any]], target: str = spool.UNATTACHED
) -> list[str]:
    """Append records, then bring the files up to date. Returns warnings."""
    return delay_warnings(append(repo, records, target)) + refresh(repo)


def unimported_executions(repo: Repository, records: RecordSet, ledger: Ledger) -> list[Execution]:
    """The executions that only the files hold. Nothing is written."""
    try:
        batches = _read_unimported(Folder(repo.work_tree), ledger) if repo.work_tree else {}
    except OSError:
        return []
    batch = Batch(executions=[row for one in batches.values() for row in one.executions])
    return batch.not_yet_stored(records, ledger).executions if batch else []


@contextmanager
def _failure_as_warning(warnings: list[str]) -> Iterator[None]:
    try:
        yield
    except (KaizenError, OSError) as error:
        cure = error.hint if isinstance(error, KaizenError) else "check its permissions"
        warnings.append(f"{METRICS_PATH} is not up to date: {error}; {cure}")


class _LoadedRecords:
    """All records, read once and then kept current with this process's own imports."""

    def __init__(self, repo: Repository, warnings: list[str]) -> None:
        self._repo, self.warnings = repo, warnings
        self.position: Position = position(repo)
        self.records: RecordSet = read_records(repo)
        self.ledger: Ledger = read_ledger(self.records)
        # A missing note can arrive without any ref moving, which a cache would not notice.
        self.has_every_note = not self.records.unread
        self._imports: list[Execution] = []
        self.lines = [record.line for record in self.records.stored]

    def add(self, batch: Batch) -> int:
        new = batch and batch.not_yet_stored(self.records, self.ledger)
        if not new:
            return 0
        others = [encode(record) for record in new.records]
        lines = [*map(imported_line, new.executions), *others]
        spool.put(self._repo, spool.UNATTACHED, lines)
        self.warnings += delay_warnings(try_flush(self._repo))
        self.warnings += first_few(list(new.secrets.values()))
        self.lines += lines
        self._imports += new.executions
        self.records = _with_lines(self.records, others)
        self.ledger = read_ledger(self.records, self._imports)
        after = position(self._repo)
        arrived = gained(self._repo, self.position, after)
        if arrived is not None and arrived.issubset(self.lines):
            self.position = after
        return len(new)


def _regenerate(repo: Repository, store: _LoadedRecords) -> None:
    if not repo.work_tree:
        return
    for _ in range(_ATTEMPTS):
        folder = Folder(repo.work_tree)
        folder.remove_drafts()
        try:
            local = _import_from_files(repo, folder, store)
            totals = _write_all(folder, store, local)
        except ChangedSinceRead:
            continue
        # Appending could not tell a new execution from one that only a file holds.
        if store.has_every_note and not local:
            cache = files_cache.FilesCache(store.position, folder.stamps, totals)
            cache.remember(store.ledger.known | {r.id for r in store.records.stored}, store.lines)
            digests = (e.fields for e in store.ledger.standing if is_from_digest(e.fields))
            cache.remember((name for fields in digests for name in sessions_named(fields)), [])
            files_cache.save(repo, cache)
        return
    raise KaizenError("another program keeps writing there", hint="run `git kaizen sync` later")


def _import_from_files(repo: Repository, folder: Folder, store: _LoadedRecords) -> Batch:
    """Import the lines that only the files hold, and keep a copy of a file with invalid ones.

    Records are published, so the lines of files that git ignores are returned instead.
    """
    batches = _read_unimported(folder, store.ledger)
    ignored = ignored_paths(repo, [f"{METRICS_PATH}/{name}" for name in batches])
    shared, local = Batch(), Batch()
    for name, batch in batches.items():
        (local if f"{METRICS_PATH}/{name}" in ignored else shared).add_batch(batch)
        if batch.faults:
            copy = folder.keep_copy(name)
            store.warnings += [*first_few(batch.faults), f"the file as it was is kept in {copy}"]
    if count := store.add(shared):
        store.warnings.append(f"imported {count} line(s) that only {METRICS_PATH} held")
    if local := local and local.not_yet_stored(store.records, store.ledger):
        store.warnings.append(
            f"{len(local):,} line(s) are only in {METRICS_PATH}, which git ignores; they stay "
            f"there, and `git kaizen metrics import {METRICS_PATH}` counts and publishes them"
        )
    return local


def _read_unimported(folder: Folder, ledger: Ledger) -> dict[str, Batch]:
    """The rows of each file that may hold a line that the notes lack."""
    batches = {}
    names = [name for name in folder.stamps if not name.endswith(SUMMARY_FILE)]
    ours = Counter(e.line for e in (*ledger.standing, *ledger.hidden)) if names else Counter()
    for name in names:
        if name.endswith(EXECUTIONS_FILE):
            held = Counter((folder.read(name) or b"").splitlines())
            if all(count <= ours[line] for line, count in held.items()):
                continue
        batches[name] = Batch()
        batches[name].add_path(folder.path / name)
    return batches


def _write_all(folder: Folder, store: _LoadedRecords, local: Batch) -> dict[str, Totals]:
    """`local` are the rows that only the files hold."""
    totals = {}
    emptied: dict[str, list[Execution]] = {agent: [] for agent in folder.agents()}
    ledger = replace(store.ledger, standing=sorted([*store.ledger.standing, *local.executions]))
    for agent, executions in (emptied | ledger.by_agent()).items():
        totals[agent] = Totals().add(executions)
        newest = [execution.fields for execution in executions[-TREND_WINDOW:]]
        summary = summary_of(agent, totals[agent], newest)
        folder.write(f"{agent}/{EXECUTIONS_FILE}", as_lines(e.line for e in executions))
        folder.write(f"{agent}/{SUMMARY_FILE}", as_document(summary))
    records = _with_lines(store.records, map(encode, local.records))
    analyses, advice = documents(records, ANALYSIS), documents(records, RECOMMENDATION)
    if any(row["kind"] == ANALYSIS and row["content"] != analyses[-1] for row in local.records):
        store.warnings.append(f"the earlier analysis is kept in {folder.keep_copy(ANALYSIS_FILE)}")
    if analyses:
        folder.write(ANALYSIS_FILE, as_document(analyses[-1]))
    else:
        folder.remove(ANALYSIS_FILE)
    if analyses or advice or RECOMMENDATIONS_FILE in folder.stamps:
        folder.write(RECOMMENDATIONS_FILE, as_lines(map(encode, advice)))
    return totals


def _with_lines(records: RecordSet, lines: Iterable[bytes]) -> RecordSet:
    if not (more := list(map(parse_line, lines))):
        return records
    return RecordSet(sorted([*records.stored, *more], key=lambda r: (r.time, r.line)), [])
