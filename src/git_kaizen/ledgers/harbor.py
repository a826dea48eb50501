"""Harbor's results on exported tasks, as the attempts of one replay."""

from __future__ import annotations

import re
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from typing import Any

from git_kaizen.agents.usage import Fields, InvalidUsage, amount, digest, inner, moment, name_in
from git_kaizen.errors import BadInput
from git_kaizen.ledgers.records import LedgerRecords
from git_kaizen.ledgers.rows import LedgerRow, json_rows
from git_kaizen.records import timestamp
from git_kaizen.store.replays import NAME, Attempt, Replay
from git_kaizen.text import open_file, read_text, text_stream

TASK_PREFIX = "git-kaizen/"
DEFAULT_NAME = "harbor"
MAX_RESULT_BYTES = 64 << 20

_RESULT, _KEY_OF_A_JOB, _START_CHARACTERS = "result.json", "n_total_trials", 4096
_TASK = re.compile(re.escape(TASK_PREFIX) + r"([0-9a-f]{40}(?:[0-9a-f]{24})?)")
_OUT_OF_TIME = "AgentTimeoutError"


def is_trial(fields: Fields) -> bool:
    return {"task_name", "trial_name", "agent_info"} <= fields.keys()


def result_files(path: Path) -> list[Path]:
    """Of a trial, a job or a folder of jobs. A job's own result stands for its folder."""
    if path.name == _RESULT and path.is_file() and _is_harbors(path):
        path = path.parent
    patterns = (f"{'*/' * depth}{_RESULT}" for depth in range(3) if path.is_dir())
    files = sorted(file for pattern in patterns for file in path.glob(pattern) if file.is_file())
    return files if any(map(_is_harbors, files)) else []


def read_results(files: Iterable[Path], name: str) -> LedgerRecords:
    found = LedgerRecords()
    for file in files:
        rows = _rows(file) or [LedgerRow(1, {}, "the file is empty")]
        trials = [row for row in rows if _KEY_OF_A_JOB not in row.fields]
        found.add_records(read_trials(trials, str(file), name, _traps(file.parent)))
    return found


def read_trials(
    rows: Iterable[LedgerRow], source: str, name: str, traps: tuple[int, int] = (0, 0)
) -> LedgerRecords:
    if not NAME.fullmatch(name):
        raise BadInput(
            f"a replay cannot be named {name!r}", "use letters, digits, `.`, `_` and `-`"
        )
    found = LedgerRecords()
    for line, fields, fault in rows:
        try:
            if fault:
                raise InvalidUsage(fault)
            found.records += _records(fields, name, traps)
        except InvalidUsage as error:
            found.faults.append(f"{source}, line {line}: {error}")
    return found


def _records(trial: Fields, name: str, traps: tuple[int, int]) -> list[dict[str, Any]]:
    """The attempt, and the record that gives the replay its arm and its task."""
    if not (task := _TASK.fullmatch(name_in(trial, "task_name") or "")):
        raise InvalidUsage("`task_name` is no task of `git kaizen replay export`")
    info, used = inner(trial, "agent_info"), inner(trial, "agent_result")
    described = {
        "agent": name_in(info, "name"),
        "model": name_in(inner(info, "model_info"), "name"),
    }
    who = {key: value for key, value in described.items() if value}
    arm = re.sub(r"[^\w.-]+", "-", "-".join(who.values()))[:100]
    if not NAME.fullmatch(arm):
        raise InvalidUsage("`agent_info` has no `name`")
    outcome, limit = _outcome(trial)
    began, ended = (
        moment(inner(trial, "agent_execution"), k) for k in ("started_at", "finished_at")
    )
    tokens = [amount(used, key) for key in ("n_input_tokens", "n_output_tokens")]
    replay = Replay(digest(["harbor", name]), name, {arm: who}, [task[1]], is_imported=True)
    attempt = Attempt(
        digest([replay.id, name_in(trial, "id"), name_in(trial, "trial_name")]),
        arm,
        task[1],
        outcome,
        round(ended - began, 1) if began and ended and began <= ended else None,
        amount(used, "cost_usd") or None,
        round(sum(filter(None, tokens))) or None,
        limit,
        *(traps if outcome == "solved" else (0, 0)),
    )
    finished = moment(trial, "finished_at")
    dated = {"timestamp": timestamp(finished)} if finished else {}
    listed = replay.record() | {"id": digest([replay.id, arm, task[1]])}
    return [listed | dated, attempt.record(replay.id) | dated]


def _outcome(trial: Fields) -> tuple[str, str | None]:
    """A trial without a reward, or with any error but its time limit, is an outage."""
    reward = amount(inner(inner(trial, "verifier_result"), "rewards"), "reward")
    error = name_in(inner(trial, "exception_info"), "exception_type")
    if reward is None or error not in (None, _OUT_OF_TIME):
        return "outage", None
    return "solved" if reward >= 1 else "unsolved", "time" if error else None


def _is_harbors(file: Path) -> bool:
    """Other programs call their output result.json too."""
    with open_file(file) as stream:
        start = text_stream(stream).read(_START_CHARACTERS)
    return any(f'"{key}"' in start for key in ("trial_name", _KEY_OF_A_JOB))


def _rows(file: Path) -> list[LedgerRow]:
    return list(json_rows(read_text(file, MAX_RESULT_BYTES).splitlines(keepends=True)))


def _traps(trial: Path) -> tuple[int, int]:
    with suppress(BadInput, ValueError):
        [(_, fields, _)] = _rows(trial / "verifier/traps.json")
        traps, avoided = (int(amount(fields, key) or 0) for key in ("traps", "traps_avoided"))
        return traps, min(traps, avoided)
    return 0, 0
