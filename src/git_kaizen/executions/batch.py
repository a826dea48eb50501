"""Rows from ADR-004's files and Helix digests, checked and ready to store."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from git_kaizen.errors import BadInput
from git_kaizen.executions import helix
from git_kaizen.executions.checks import InvalidFields, check_execution, checked_line
from git_kaizen.executions.folder import (
    ANALYSIS_FILE,
    EXECUTIONS_FILE,
    METRICS_PATH,
    RECOMMENDATIONS_FILE,
)
from git_kaizen.ledgers.records import LedgerRecords
from git_kaizen.ledgers.rows import LedgerRow, json_rows, read_lines
from git_kaizen.ledgers.secrets import find_secrets, secret_warning
from git_kaizen.records import VERSION
from git_kaizen.store.documents import ANALYSIS, RECOMMENDATION, document_record
from git_kaizen.store.executions import (
    Execution,
    Ledger,
    content_id,
    undated_content,
)
from git_kaizen.store.read import RecordSet

_DOCUMENTS = {ANALYSIS_FILE: ANALYSIS, RECOMMENDATIONS_FILE: RECOMMENDATION}
_MOST_SHOWN = 20


@dataclass
class Batch(LedgerRecords):
    """Everything that one import has read. `records` are of the kinds other than executions."""

    executions: list[Execution] = field(default_factory=list)

    def __len__(self) -> int:
        return len(self.executions) + len(self.records)

    def add_batch(self, other: Batch) -> None:
        self.add_records(other)
        self.executions += other.executions

    def add_path(self, path: Path, agent: str | None = None, encoding: str = "utf-8") -> None:
        """Read one file, or all of ADR-004's files in a project or in its metrics folder."""
        for file in _ledgers_in(path) if path.is_dir() else [path]:
            rows = json_rows(read_lines(file, encoding))
            if kind := document_kind(file):
                self._add_documents(rows, str(file), kind)
            else:
                self.add_executions(rows, str(file), agent)

    def add_executions(
        self, rows: Iterable[LedgerRow], source: str, agent: str | None = None
    ) -> None:
        """`agent` is for rows that name none. Equal rows in one source are separate runs."""
        numbers: list[int] = []
        found: list[Execution] = []
        repeats: dict[str, int] = {}
        for number, fields, fault in rows:
            try:
                if fault:
                    raise InvalidFields(fault)
                if helix.is_digest(fields):
                    fields = helix.as_execution(fields, agent)
                elif agent and fields.get("agent") is None:
                    fields["agent"] = agent
                moment, line = check_execution(fields)
            except InvalidFields as error:
                self.faults.append(f"{source}, line {number}: {error}")
                continue
            name = content_id(line)
            repeat = repeats[name] = repeats.get(name, -1) + 1
            name = content_id(line, repeat) if repeat else name
            found.append(Execution(moment, line, name, fields))
            numbers.append(number)
        for index, what in find_secrets([execution.line for execution in found]).items():
            place = f"{source}, line {numbers[index]}"
            self.secrets[found[index].id] = secret_warning(place, what)
        self.executions += found

    def _add_documents(self, rows: Iterable[LedgerRow], source: str, kind: str) -> None:
        repeats: Counter[bytes] = Counter()
        for number, fields, fault in rows:
            try:
                if fault:
                    raise InvalidFields(fault)
                line = checked_line(fields)
            except InvalidFields as error:
                self.faults.append(f"{source}, line {number}: {error}")
                continue
            record = document_record(kind, fields, repeats[line])
            repeats[line] += 1
            self.records.append(record)
            for what in find_secrets([line]).values():
                self.secrets[record["id"]] = secret_warning(f"{source}, line {number}", what)

    def refuse_faults(self) -> None:
        if self.faults:
            raise BadInput(
                "\n".join(first_few(self.faults)),
                hint="nothing was stored; correct the lines, or store the rest with --skip-invalid",
            )

    def not_yet_stored(self, records: RecordSet, ledger: Ledger) -> Batch:
        """The rows that are neither stored, pruned nor retracted, without repeats."""
        taken = ledger.known | {record.id for record in records.stored}
        undated = {undated_content(e.fields) for e in (*ledger.standing, *ledger.hidden)}
        new = Batch()
        for execution in self.executions:
            content = undated_content(execution.fields)
            if execution.id in taken or (content and content in undated):
                continue
            if "kind" in execution.fields and _stored_id(execution.fields) in taken:
                continue
            taken.add(execution.id)
            undated.add(content)
            new.executions.append(execution)
        new.records = list({r["id"]: r for r in self.records if r["id"] not in taken}.values())
        if self.secrets:
            ids = {e.id for e in new.executions} | {record["id"] for record in new.records}
            new.secrets = {name: text for name, text in self.secrets.items() if name in ids}
        return new


def document_kind(file: Path) -> str | None:
    """The kind of record that one of the optimizer's files holds."""
    return _DOCUMENTS.get("/".join(file.absolute().parts[-2:]))


def first_few(messages: list[str]) -> list[str]:
    rest = len(messages) - _MOST_SHOWN
    return [*messages[:_MOST_SHOWN], f"and {rest} more"] if rest > 1 else messages


def _stored_id(fields: dict[str, Any]) -> str | None:
    """The id of a row that was copied out of a note."""
    is_record = fields["kind"] == "execution" and fields.get("v") == VERSION
    return str(fields.get("id")) if is_record else None


def _ledgers_in(folder: Path) -> list[Path]:
    for root in (folder / METRICS_PATH, folder, folder / Path(METRICS_PATH).name):
        named = [root / EXECUTIONS_FILE, *root.glob(f"*/{EXECUTIONS_FILE}")]
        if found := sorted(f for f in (*named, *map(root.joinpath, _DOCUMENTS)) if f.is_file()):
            return found
    raise BadInput(
        f"{folder} holds no {EXECUTIONS_FILE}",
        hint=f"name a file, a project or its {METRICS_PATH} folder",
    )
