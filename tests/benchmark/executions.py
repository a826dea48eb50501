"""Importing a large ledger, and recording into one. Each case gives (our seconds, reference's)."""

import json
import random
import statistics
import subprocess
import sys
import time
from pathlib import Path

from git_kaizen.records import timestamp

RECORDS = 100_000


def import_ledger(scratch: Path) -> tuple[float, float]:
    """The whole `metrics import` process, against `json.loads` on each line."""
    ledger = _write_ledger(scratch)
    lines = ledger.read_text().splitlines()
    ours, reference = [], []
    for attempt in range(3):
        repo = _new_repository(scratch / f"import-{attempt}")
        ours.append(_time_metrics(repo, "import", ledger))
        _expect_count(repo, RECORDS)
        start = time.perf_counter()
        for line in lines:
            json.loads(line)
        reference.append(time.perf_counter() - start)
    return statistics.median(ours), statistics.median(reference)


def record_into_full_store(scratch: Path) -> tuple[float, float]:
    """`metrics record` for the agent that has all the records, against an empty store."""
    full = _new_repository(scratch / "full")
    _time_metrics(full, "import", _write_ledger(scratch))
    record = ("record", "tdd-workflow", "--success", "--time", "40", "--session-id", "new")
    ours, reference = [], []
    for attempt in range(11):
        ours.append(_time_metrics(full, *record))
        reference.append(_time_metrics(_new_repository(scratch / f"empty-{attempt}"), *record))
    _expect_count(full, RECORDS + len(ours))
    return statistics.median(ours), statistics.median(reference)


def _write_ledger(scratch: Path) -> Path:
    chance = random.Random(4)
    rows = (
        {
            "timestamp": timestamp(1_750_000_000 + 60 * number),
            "agent": "tdd-workflow",
            "session_id": f"run-{number}",
            "execution_time_s": round(chance.uniform(5, 600), 1),
            "success": chance.random() < 0.9,
            "quality_score": round(chance.random(), 2),
            "primary_metric": {"name": "test_pass_rate", "value": 1.0, "target": 1.0},
            "metadata": {},
        }
        for number in range(RECORDS)
    )
    path = scratch / "ledger.jsonl"
    path.write_text("".join(json.dumps(row) + "\n" for row in rows))
    return path


def _new_repository(path: Path) -> Path:
    subprocess.run(["git", "init", "-q", path], check=True)
    identity = ["-c", "user.name=Dev", "-c", "user.email=dev@example.com"]
    subprocess.run(["git", *identity, "commit", "-qm", "a", "--allow-empty"], cwd=path, check=True)
    return path


def _time_metrics(repo: Path, *args: str | Path) -> float:
    start = time.perf_counter()
    command = [sys.executable, "-m", "git_kaizen", "metrics", *args]
    subprocess.run(command, cwd=repo, check=True, stdout=subprocess.DEVNULL)
    return time.perf_counter() - start


def _expect_count(repo: Path, count: int) -> None:
    folder = repo / ".kaizen/metrics/tdd-workflow"
    assert json.loads((folder / "summary.json").read_text())["execution_count"] == count
    assert (folder / "executions.jsonl").read_bytes().count(b"\n") == count
