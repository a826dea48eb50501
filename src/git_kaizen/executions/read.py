"""Reading agents' executions. It writes nothing, so it works in a read-only clone."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from git_kaizen.errors import BadInput
from git_kaizen.executions import files
from git_kaizen.executions.checks import check_agent
from git_kaizen.executions.folder import METRICS_PATH
from git_kaizen.executions.memory import AGENTS_PATH
from git_kaizen.gc_pause import gc_paused
from git_kaizen.git.repository import Repository
from git_kaizen.store.executions import Execution, Ledger, is_plain_name, read_ledger
from git_kaizen.store.read import RecordSet, read_records
from git_kaizen.text import nearest


@dataclass(frozen=True)
class Executions:
    """`known` are the agents that any record or folder names."""

    records: RecordSet
    ledger: Ledger
    known: set[str]
    warnings: list[str]

    @cached_property
    def by_agent(self) -> dict[str, list[Execution]]:
        return self.ledger.by_agent()

    def of(self, agent: str) -> list[Execution]:
        """The agent's executions. An unknown name is refused, since it is probably misspelt."""
        if check_agent(agent) not in self.known:
            cure = f"`git kaizen metrics record {agent} --success` stores its first execution"
            hint = nearest(agent, sorted(self.known)) if self.known else cure
            raise BadInput(f"nothing is recorded of an agent named {agent!r}", hint)
        return self.by_agent.get(agent, [])


def read_executions(repo: Repository, as_of: float | None = None) -> Executions:
    """`as_of` hides later executions from the ledger; `records` are always all."""
    with gc_paused():
        records = read_records(repo)
        ledger = read_ledger(records)
        unimported = files.unimported_executions(repo, records, ledger)
        if as_of is not None:
            ledger = read_ledger(records.as_of(as_of))
    named = {record.text("agent") or "" for record in records.stored}
    for place in (METRICS_PATH, AGENTS_PATH) if repo.work_tree else ():
        named.update(folder.name for folder in Path(repo.work_tree or "", place).glob("*/"))
    warnings = list(records.warnings)
    if unimported:
        warnings.append(
            f"{len(unimported):,} execution(s) in {METRICS_PATH} are not in the notes yet; "
            f"`git kaizen metrics import {METRICS_PATH}` brings them in"
        )
    with_executions = {record.fields["agent"] for record in records.of_kind("execution")}
    if unsafe := sum(not is_plain_name(agent) for agent in with_executions):
        warnings.append(f"the executions of {unsafe} agent(s) without a plain name are left out")
    return Executions(records, ledger, set(filter(is_plain_name, named)), warnings)
