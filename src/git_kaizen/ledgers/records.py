"""The result of reading an outside ledger."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Any


@dataclass
class LedgerRecords:
    """Records that are ready to store, and a message in `faults` for each invalid row."""

    records: list[dict[str, Any]] = field(default_factory=list)
    faults: list[str] = field(default_factory=list)
    # A warning for each record that seems to hold a secret, by the record's id.
    secrets: dict[str, str] = field(default_factory=dict)

    def add_records(self, other: LedgerRecords) -> None:
        self.records += other.records
        self.faults += other.faults
        self.secrets |= other.secrets
