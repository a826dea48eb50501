"""Keeping ADR-004's files and the notes in step. The files are views, but lose no line."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

from git_kaizen.errors import BadInput, KaizenError
from git_kaizen.executions import view_cache
from git_kaizen.executions.batch import Batch, shortened
from git_kaizen.executions.folder import (
    ANALYSIS_FILE,
    EXECUTIONS_FILE,
    METRICS_PATH,
    RECOMMENDATIONS_FILE,
    SUMMARY_FILE,
    Folder,
    Overtaken,
    as_document,
    as_lines,
)
from git_kaizen.executions.summary import TREND_WINDOW, Totals, summary_of
from git_kaizen.executions.view_updates import extend
from git_kaizen.gc_pause import without_collector
from git_kaizen.git.repository import Repository
from git_kaizen.records import encode
from git_kaizen.store import spool
from git_kaizen.store.append import append, delay_warnings, try_flush
from git_kaizen.store.changes import Position, gained, position
from git_kaizen.store.documents import ANALYSIS, RECOMMENDATION, documents
from git_kaizen.store.executions import Execution, Ledger, imported_line, read_ledger
from git_kaizen.store.lock import Lock
from git_kaizen.store.parse import parse_line
from git_kaizen.store.read import RecordSet, read_records

_PATIENCE = 60
_ATTEMPTS = 3


@dataclass(frozen=True)
class Imported:
    """How many rows were new, already stored (or pruned, or retracted), and invalid."""

    imported: int
    known: int
    invalid: int
    warnings: list[str]


def refresh(repo: Repository) -> list[str]:
    """Import what only the files hold, then bring them up to date. Gives warnings, not errors."""
    if not repo.work_tree:
        return []
    warnings: list[str] = []
    with _files_may_fail(warnings), Lock(repo, _PATIENCE, "views"):
        if not extend(repo, Folder(repo.work_tree)):
            with without_collector():
                _regenerate(repo, _Store(repo, warnings))
    return warnings


def store_batch(repo: Repository, batch: Batch) -> Imported:
    """Store what is new in a batch, all or none, and bring the files up to date."""
    warnings = [f"skipped {fault}" for fault in shortened(batch.faults)]
    if not batch and not batch.faults:
        warnings.append("the input holds no rows")
    with Lock(repo, _PATIENCE, "views"):
        store = _Store(repo, warnings)
        count = store.add(batch)
        with _files_may_fail(warnings):
            _regenerate(repo, store)
    return Imported(count, len(batch) - count, len(batch.faults), warnings)


def store_records(
    repo: Repository, records: list[dict[str, Any]], target: str = spool.UNATTACHED
) -> list[str]:
    """Append records that bear on the files, and bring those up to date. Gives warnings."""
    return delay_warnings(append(repo, records, target)) + refresh(repo)


def unimported(repo: Repository, records: RecordSet, ledger: Ledger) -> list[Execution]:
    """The executions that only the files hold. Nothing is written."""
    try:
        batch = _read_strays(Folder(repo.work_tree), ledger)[0] if repo.work_tree else None
    except OSError:
        return []
    return batch.lacking_in(records, ledger).executions if batch else []


@contextmanager
def _files_may_fail(warnings: list[str]) -> Iterator[None]:
    try:
        yield
    except (KaizenError, OSError) as error:
        cure = error.hint if isinstance(error, KaizenError) else "check its permissions"
        warnings.append(f"{METRICS_PATH} is not up to date: {error}; {cure}")


class _Store:
    """All records, read once and then kept current with this process's own imports."""

    def __init__(self, repo: Repository, warnings: list[str]) -> None:
        self._repo, self.warnings = repo, warnings
        self.position: Position = position(repo)
        self.records: RecordSet = read_records(repo)
        self.ledger: Ledger = read_ledger(self.records)
        # A missing note can arrive without any ref moving, which a cache would not notice.
        self.is_whole = not self.records.unread
        self._imports: list[Execution] = []
        self.lines = [record.line for record in self.records.stored]

    def add(self, batch: Batch) -> int:
        new = batch.lacking_in(self.records, self.ledger)
        if not new:
            return 0
        others = [encode(record) for record in new.records]
        lines = [*map(imported_line, new.executions), *others]
        spool.put(self._repo, spool.UNATTACHED, lines)
        self.warnings += delay_warnings(try_flush(self._repo))
        self.warnings += shortened(list(new.secrets.values()))
        self.lines += lines
        self._imports += new.executions
        stored = [*self.records.stored, *map(parse_line, others)]
        self.records = RecordSet(sorted(stored, key=lambda r: (r.time, r.line)), [])
        self.ledger = read_ledger(self.records, self._imports)
        after = position(self._repo)
        arrived = gained(self._repo, self.position, after)
        if arrived is not None and arrived.issubset(self.lines):
            self.position = after
        return len(new)


def _regenerate(repo: Repository, store: _Store) -> None:
    if not repo.work_tree:
        return
    for _ in range(_ATTEMPTS):
        folder = Folder(repo.work_tree)
        try:
            _adopt(folder, store)
            totals = _write_all(folder, store)
        except Overtaken:
            continue
        if store.is_whole:
            cache = view_cache.ViewCache(store.position, folder.stamps, totals)
            cache.remember(store.ledger.known | {r.id for r in store.records.stored}, store.lines)
            view_cache.save(repo, cache)
        return
    raise KaizenError("another program keeps writing there", hint="run `git kaizen sync` later")


def _adopt(folder: Folder, store: _Store) -> None:
    """Import the lines that only the files hold, and keep a copy of a file with invalid ones."""
    batch, faults = _read_strays(folder, store.ledger)
    for name, found in faults.items():
        copy = folder.keep_copy(name)
        store.warnings += [*shortened(found), f"the file as it was is kept in {copy}"]
    if batch and (count := store.add(batch)):
        store.warnings.append(f"imported {count} line(s) that only {METRICS_PATH} held")


def _read_strays(folder: Folder, ledger: Ledger) -> tuple[Batch, dict[str, list[str]]]:
    """The rows of every file that may hold a line that the notes lack, and each file's faults."""
    batch, faults = Batch(), {}
    names = [name for name in folder.stamps if not name.endswith(SUMMARY_FILE)]
    ours = Counter(e.line for e in (*ledger.standing, *ledger.hidden)) if names else Counter()
    for name in names:
        if name.endswith(EXECUTIONS_FILE):
            held = Counter((folder.read(name) or b"").splitlines())
            if all(count <= ours[line] for line, count in held.items()):
                continue
        try:
            batch.add_path(folder.path / name)
        except BadInput as error:
            batch.faults.append(str(error))
        if batch.faults:
            faults[name], batch.faults = batch.faults, []
    return batch, faults


def _write_all(folder: Folder, store: _Store) -> dict[str, Totals]:
    totals = {}
    emptied: dict[str, list[Execution]] = {agent: [] for agent in folder.agents()}
    for agent, executions in (emptied | store.ledger.by_agent()).items():
        totals[agent] = Totals().add(executions)
        newest = [execution.fields for execution in executions[-TREND_WINDOW:]]
        summary = summary_of(agent, totals[agent], newest)
        folder.write(f"{agent}/{EXECUTIONS_FILE}", as_lines(e.line for e in executions))
        folder.write(f"{agent}/{SUMMARY_FILE}", as_document(summary))
    analyses = documents(store.records, ANALYSIS)
    advice = documents(store.records, RECOMMENDATION)
    if analyses:
        folder.write(ANALYSIS_FILE, as_document(analyses[-1]))
    else:
        folder.remove(ANALYSIS_FILE)
    if analyses or advice or RECOMMENDATIONS_FILE in folder.stamps:
        folder.write(RECOMMENDATIONS_FILE, as_lines(map(encode, advice)))
    return totals
