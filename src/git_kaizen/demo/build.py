"""Building the demo: its history, then the records that hooks, guards and reviewers would leave."""

from __future__ import annotations

import shutil
import time
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from random import Random
from typing import Any, NamedTuple

from git_kaizen.demo.cast import PAUSE, DemoSession, cast
from git_kaizen.demo.files import REGISTERED, first_files
from git_kaizen.demo.history import invent_history
from git_kaizen.demo.pulls import invent_pulls, write_heads
from git_kaizen.demo.replay import REPLAY_FOLDER, build_replay
from git_kaizen.demo.usage import usage_records
from git_kaizen.errors import BadInput
from git_kaizen.executions.files import refresh
from git_kaizen.experiments.plan import read_plan
from git_kaizen.experiments.registration import admit
from git_kaizen.experiments.registry import experiment_record
from git_kaizen.git.repository import Repository
from git_kaizen.metrics.analysis import analyse
from git_kaizen.metrics.window import Query
from git_kaizen.records import encode, new_record, timestamp
from git_kaizen.store.append import append, write_notes
from git_kaizen.store.lock import Lock
from git_kaizen.text import DAY

_SEED = 906
_VERDICTS = {"broken": 2, "suspect": 24, "good": 174}
_DENIALS = 12
_AGE_DAYS, _REGISTERED_DAYS = 31, 30

Fields = dict[str, Any]


class Demo(NamedTuple):
    path: str
    commits: int
    sessions: int


def build_demo(folder: Path) -> Demo:
    """If it fails, the folder is left as empty as it was."""
    if folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
        raise BadInput(f"{folder} is not an empty folder", hint="name a new or an empty one")
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise BadInput(f"cannot make {folder}: {error.strerror}", "name another folder") from None
    try:
        return _build(folder)
    except BaseException:
        for entry in folder.iterdir():
            shutil.rmtree(entry) if entry.is_dir() else entry.unlink()
        raise


def _build(folder: Path) -> Demo:
    chance, tip = Random(_SEED), (int(time.time()) // DAY - _AGE_DAYS) * DAY + DAY * 3 // 4
    runs = cast(chance, tip)
    history = invent_history(chance, runs, tip, first_files(tip))
    heads = invent_pulls(history, runs)
    repo = history.write(folder)
    outside = _outside_records(chance, runs, tip)
    notes: defaultdict[str, list[bytes]] = defaultdict(list)
    head = next(run.made[0] for run in runs if run.made)
    for run in runs:
        for number, head in enumerate(run.made):
            claim = _record("commit", run, run.start + number * PAUSE, commit=head, **_who(run))
            notes[head].append(encode(claim))
        notes[head] += map(encode, [_execution(chance, run), *outside[run], *usage_records(run)])
    for run, dropped, _ in (one for one in heads if not one.landed):
        notes[dropped].append(
            encode(_record("commit", run, run.start, commit=dropped, **_who(run)))
        )
    with Lock(repo, 10):
        write_notes(repo, notes)
    _register(repo, folder, tip - _REGISTERED_DAYS * DAY)
    write_heads(repo, heads)
    refresh(repo)
    build_replay(folder / REPLAY_FOLDER)
    Path(repo.git_dir, "info").mkdir(exist_ok=True)
    Path(repo.git_dir, "info/exclude").write_text(f"/{REPLAY_FOLDER}/\n")
    return Demo(str(folder), history.length, len(runs))


def _record(kind: str, run: DemoSession, moment: int, **fields: Any) -> Fields:
    return new_record(kind, timestamp=timestamp(moment), session_id=run.id, **fields)


def _who(run: DemoSession) -> Fields:
    agent = run.agent
    return {"agent": agent.name, "flavor": agent.flavor, "model": agent.model, "labels": run.labels}


def _execution(chance: Random, run: DemoSession) -> Fields:
    quality = min(1.0, round(chance.gauss(run.agent.quality, 0.05), 2))
    return _record(
        "execution",
        run,
        run.end,
        **_who(run),
        success=chance.random() < run.agent.quality + 0.06,
        quality_score=quality,
        execution_time_s=run.end - run.start + round(chance.uniform(20, 200), 1),
        metadata={"synthetic": True},
    )


def _outside_records(
    chance: Random, runs: list[DemoSession], tip: int
) -> dict[DemoSession, list[Fields]]:
    """The reviewer sees only sessions that passed. The guard never says whom it watched."""
    records: defaultdict[DemoSession, list[Fields]] = defaultdict(list)
    for run, verdict in _reviewed(chance, [run for run in runs if not run.idle]):
        moment = min(tip, run.end + 3600)
        records[run].append(_record("verdict", run, moment, verdict=verdict, reviewer="auditor"))
    for run in chance.sample(runs, _DENIALS):
        records[run].append(_record("event", run, run.start, type="denial", name="power-rule"))
    return records


def _reviewed(chance: Random, free: list[DemoSession]) -> Iterator[tuple[DemoSession, str]]:
    for verdict, count in _VERDICTS.items():
        for _ in range(count):
            weights = None if verdict == "good" else [run.reworked for run in free]
            run = chance.choices(free, weights)[0]
            free.remove(run)
            yield run, verdict


def _register(repo: Repository, folder: Path, moment: int) -> None:
    """As `experiment register` would have done at that time."""
    analysis = analyse(repo, Query(as_of=timestamp(moment)))
    plans = [read_plan(folder / path) for path in REGISTERED]
    forecasts = {plan.id: admit(plan, analysis, allow_self_witnessed=False) for plan in plans}
    since = analysis.window.since or 0
    records = [
        experiment_record(plan, forecasts[plan.id].baseline, since, moment) for plan in plans
    ]
    append(repo, records, analysis.window.tip.oid)
