"""Prune old executions, or retract one record, in the notes and in ADR-004's files."""

from __future__ import annotations

import time
from collections import Counter
from dataclasses import dataclass

from git_kaizen.executions import files
from git_kaizen.executions.read import read_executions
from git_kaizen.git.repository import Repository
from git_kaizen.git.settings import load_config
from git_kaizen.ledgers.secrets import find_secrets, secret_warning
from git_kaizen.records import encode, new_record, timestamp
from git_kaizen.store.read import read_records
from git_kaizen.store.retention import find_retractable, retention_records
from git_kaizen.text import DAY


@dataclass(frozen=True)
class Pruned:
    """`agents` counts each agent's executions that are older than `before`."""

    pruned: int
    agents: dict[str, int]
    before: str
    retention_days: int
    dry_run: bool
    warnings: list[str]


@dataclass(frozen=True)
class Retracted:
    id: str
    kind: str
    already_retracted: bool
    warnings: list[str]


def prune(repo: Repository, agent: str | None = None, *, dry_run: bool = False) -> Pruned:
    days = load_config(repo).retention_days
    before = int(time.time()) - days * DAY
    warnings = [] if dry_run else files.refresh(repo)
    found = read_executions(repo)
    standing = found.ledger.standing if agent is None else found.of(agent)
    expired = [execution for execution in standing if execution.time < before]
    if expired and not dry_run:
        warnings += files.store_records(
            repo, retention_records([execution.id for execution in expired], days)
        )
    agents = dict(sorted(Counter(execution.fields["agent"] for execution in expired).items()))
    return Pruned(len(expired), agents, timestamp(before), days, dry_run, found.warnings + warnings)


def retract(repo: Repository, name: str, reason: str | None = None) -> Retracted:
    records = read_records(repo)
    record = find_retractable(records, name)
    if record.id in records.retracted:
        return Retracted(record.id, record.kind, True, records.warnings)
    warnings = files.store_records(repo, [new_record("retraction", ids=[record.id], reason=reason)])
    suspect = find_secrets([encode(reason)])
    warnings += [secret_warning("the reason", what) for what in suspect.values()]
    return Retracted(record.id, record.kind, False, records.warnings + warnings)
