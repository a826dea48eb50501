"""Replays and their attempts as records. All clones that hold the same ones agree."""

from __future__ import annotations

import hashlib
import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from git_kaizen.agents.usage import is_amount
from git_kaizen.errors import BadInput
from git_kaizen.records import new_record
from git_kaizen.store.parse import Record
from git_kaizen.store.read import RecordSet
from git_kaizen.text import nearest

NAME = re.compile(r"[^\W_][\w.-]{0,99}")
SCORED = "solved", "unsolved", "copied"
OUTCOMES = *SCORED, "outage", "interrupted"
DEFAULT_MARGIN = 0.1
MOST_ARMS, MOST_TASKS = 16, 1000

_ID, _COMMIT = re.compile(r"[0-9a-f]{16}"), re.compile(r"[0-9a-f]{40}(?:[0-9a-f]{24})?")
_SHORTEST_ID = 6


class Attempt(NamedTuple):
    """`limit` is `time` or `cost` if one ended it. Traps count only in a solved task."""

    id: str
    arm: str
    task: str
    outcome: str
    seconds: float | None = None
    usd: float | None = None
    tokens: int | None = None
    limit: str | None = None
    traps: int = 0
    traps_avoided: int = 0
    exit_status: int | None = None

    @property
    def is_solved(self) -> bool:
        return self.outcome == "solved"

    def record(self, replay: str) -> dict[str, Any]:
        return new_record("attempt", replay=replay, **self._asdict())


@dataclass
class Replay:
    """`arms` give each arm's agent and model. `tasks` are in the order in which they are run."""

    id: str
    name: str
    arms: dict[str, dict[str, str]]
    tasks: list[str]
    margin: float = DEFAULT_MARGIN
    # What one attempt may spend, in `usd` and in `tokens`.
    caps: dict[str, float] = field(default_factory=dict)
    # It ran elsewhere, so its tasks came in no order.
    is_imported: bool = False
    # Oldest first, with those that are not scored.
    attempts: list[Attempt] = field(default_factory=list)
    # Of its newest record.
    time: float = 0.0

    def record(self) -> dict[str, Any]:
        plan = {name: getattr(self, name) for name in ("name", "arms", "tasks", "margin", "caps")}
        return new_record("replay", replay=self.id, imported=self.is_imported or None, **plan)

    def scored(self) -> dict[str, dict[str, Attempt]]:
        """By task and arm. The first that was scored stands."""
        found: dict[str, dict[str, Attempt]] = {task: {} for task in self.tasks}
        for attempt in self.attempts:
            if attempt.outcome in SCORED and attempt.task in found and attempt.arm in self.arms:
                found[attempt.task].setdefault(attempt.arm, attempt)
        return found


class Replays(NamedTuple):
    """`replays` are oldest first."""

    replays: list[Replay]
    warnings: list[str]

    def find(self, name: str) -> Replay:
        """By id; or by name, the one that was last worked on."""
        by_name = [one for one in self.replays if one.name == name]
        by_id = [one for one in self.replays if one.id.startswith(name)]
        if by_name or (len(by_id) == 1 and len(name) >= _SHORTEST_ID):
            return (by_name or by_id)[-1]
        names = sorted({one.name for one in self.replays})
        cure = nearest(name, names) if names else "`git kaizen replay run PLAN` makes one"
        raise BadInput(f"no replay named {name!r}", cure)


def seeded_order(names: Iterable[str], seed: object) -> list[str]:
    """Two names keep their order, whatever others are added."""
    return sorted(names, key=lambda name: hashlib.sha256(f"{seed} {name}".encode()).digest())


def read_replays(records: RecordSet) -> Replays:
    """A later registration of the same replay gives it more tasks; an import also more arms."""
    found: dict[str, Replay] = {}
    skipped = 0
    for record in records.of_kind("replay"):
        if not (new := _replay(record)):
            skipped += 1
        elif (known := found.setdefault(new.id, new)).is_imported:
            known.arms |= dict(list(new.arms.items())[: MOST_ARMS - len(known.arms)])
            known.tasks = seeded_order({*known.tasks, *new.tasks}, 0)[:MOST_TASKS]
        else:
            known.tasks = new.tasks
    for record in records.of_kind("attempt"):
        if not (attempt := _attempt(record)):
            skipped += 1
        elif replay := found.get(record.text("replay") or ""):
            replay.attempts.append(attempt)
            replay.time = max(replay.time, record.time)
    warnings = [f"{skipped:,} malformed replay or attempt record(s) kept and skipped"]
    return Replays(sorted(found.values(), key=lambda one: one.time), warnings if skipped else [])


def _replay(record: Record) -> Replay | None:
    fields = record.fields
    arms, tasks, margin = fields.get("arms"), fields.get("tasks"), fields.get("margin", 0)
    caps = fields.get("caps", {})
    if not (isinstance(arms, dict) and isinstance(tasks, list) and isinstance(caps, dict)):
        return None
    is_valid = (
        _fits(_ID, [fields.get("replay")])
        and _fits(NAME, [fields.get("name"), *arms])
        and _fits(_COMMIT, tasks)
        and 0 < len(arms) <= MOST_ARMS
        and len(set(tasks)) == len(tasks) <= MOST_TASKS
        and all(map(_is_description, arms.values()))
        and all(map(is_amount, [margin, *caps.values()]))
        and 0 < margin < 1
    )
    if not is_valid:
        return None
    plan = fields["replay"], fields["name"], dict(arms), tasks, margin, caps
    return Replay(*plan, is_imported=fields.get("imported") is True, time=record.time)


def _attempt(record: Record) -> Attempt | None:
    given = {name: record.fields[name] for name in Attempt._fields if name in record.fields}
    amounts = [given.get(name) or 0 for name in ("seconds", "usd", "tokens")]
    traps, avoided = given.get("traps", 0), given.get("traps_avoided", 0)
    is_valid = (
        _fits(NAME, [given.get("arm")])
        and _fits(_COMMIT, [given.get("task")])
        and given.get("outcome") in OUTCOMES
        and given.get("limit") in (None, "time", "cost")
        and type(given.get("exit_status") or 0) is int
        and all(map(is_amount, [*amounts, traps]))
        and type(traps) is type(avoided) is int
        and 0 <= avoided <= traps
    )
    return Attempt(**given) if is_valid else None


def _fits(pattern: re.Pattern[str], values: Iterable[Any]) -> bool:
    return all(isinstance(value, str) and pattern.fullmatch(value) for value in values)


def _is_description(value: Any) -> bool:
    return isinstance(value, Mapping) and all(isinstance(text, str) for text in value.values())
