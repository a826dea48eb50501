"""Import files of executions, events, verdicts or usage. One invalid row refuses them all."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import chain, islice
from pathlib import Path
from typing import Any

from git_kaizen.errors import BadInput
from git_kaizen.executions import files, helix
from git_kaizen.executions.batch import Batch, document_kind
from git_kaizen.executions.checks import check_agent
from git_kaizen.executions.folder import EXECUTIONS_FILE
from git_kaizen.gc_pause import gc_paused
from git_kaizen.git.repository import Repository
from git_kaizen.ledgers import harbor
from git_kaizen.ledgers.columns import Columns, column_key, filled_cells
from git_kaizen.ledgers.rows import STDIN, LedgerRow, read_lines
from git_kaizen.ledgers.tables import table_rows
from git_kaizen.ledgers.witnesses import read_witness_rows
from git_kaizen.usage.importing import SessionFinder, UsageImport, holds_usage

_SAMPLED_ROWS = 50
_EXECUTION_KEYS = {"success", "executiontimes", "qualityscore"}


@gc_paused()
def import_ledgers(
    repo: Repository,
    paths: Iterable[Path | None],
    *,
    agent: str | None,
    skip_invalid: bool,
    columns: Columns | None = None,
    known_sessions_only: bool = False,
    encoding: str = "utf-8",
    replay: str = harbor.DEFAULT_NAME,
    in_history: SessionFinder = lambda _: set(),
) -> files.Imported:
    """Each path is a file, a folder, or None for standard input."""
    if agent is not None:
        check_agent(agent)
    columns = columns or Columns()
    batch, usage = Batch(), UsageImport(agent, columns.defaults.get("session_id"))
    for path in paths:
        if path and (results := harbor.result_files(path)):
            batch.add_records(harbor.read_results(results, replay))
        elif path and (path.is_dir() or path.name == EXECUTIONS_FILE or document_kind(path)):
            batch.add_path(path, agent, encoding)
        else:
            lines = read_lines(path, encoding)
            _add_ledger(batch, usage, lines, str(path or STDIN), agent, columns, replay)
    batch.add_records(usage.records(repo, known_sessions_only, in_history))
    if not skip_invalid:
        batch.refuse_faults()
    result = files.store_batch(repo, batch)
    return replace(result, warnings=usage.warnings + result.warnings)


def _add_ledger(
    batch: Batch,
    usage: UsageImport,
    lines: Iterable[str],
    source: str,
    agent: str | None,
    columns: Columns,
    replay: str,
) -> None:
    is_csv, rest = table_rows(lines, columns.known)
    rest = _unwrap_exports(rest)
    start = list(islice(rest, _SAMPLED_ROWS))
    if any(harbor.is_trial(row.fields) for row in start):
        batch.add_records(harbor.read_trials(chain(start, rest), source, replay))
    elif not is_csv and not columns.mapped and holds_usage(start):
        usage.add_file(chain(start, rest), source)
    elif not _are_executions(start, agent, columns):
        batch.add_records(read_witness_rows(chain(start, rest), source, columns))
    elif is_csv and any(row.fields for row in start):
        raise BadInput(
            f"{source} is CSV, but has no column of verdicts or of events' types",
            hint="name it with --map verdict=COLUMN or --map type=COLUMN; executions must be JSON",
        )
    else:
        batch.add_executions(chain(start, rest), source, agent)


def _unwrap_exports(rows: Iterable[LedgerRow]) -> Iterator[LedgerRow]:
    """`metrics export --json` prints all executions in one object."""
    for row in rows:
        inner: Any = row.fields.get("executions")
        is_export = type(inner) is list and row.fields.keys() == {"schema", "executions"}
        if is_export and all(isinstance(fields, dict) for fields in inner):
            yield from (LedgerRow(row.line, fields) for fields in inner)
        else:
            yield row


def _are_executions(rows: list[LedgerRow], agent: str | None, columns: Columns) -> bool:
    """Whether a ledger holds executions, judged by its first rows."""
    if columns.mapped or columns.defaults:
        return False
    keys = {column_key(key) for row in rows for key in row.fields}
    fields = {field for row in rows for field in columns.pick(filled_cells(row.fields))}
    if keys & _EXECUTION_KEYS or any(helix.is_digest(row.fields) for row in rows):
        return True
    return not fields & {"type", "verdict"} and bool(agent or "agent" in keys or not keys)
