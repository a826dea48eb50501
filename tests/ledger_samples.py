"""Ledgers that the tests of ADR-004 share."""

import json
import time

from git_kaizen.records import timestamp

from scratch import DAY

AGENT = "tdd-workflow"
# The example in ADR-004, which `twelve_runs` adds up to.
SUMMARY = {
    "agent": AGENT,
    "execution_count": 12,
    "success_rate": 0.917,
    "avg_quality_score": 0.82,
    "avg_execution_time_s": 45.3,
    "last_execution": "2026-06-16T12:00:00Z",
    "trend": {"success_rate": "stable", "quality_score": "up"},
}


def twelve_runs():
    runs = [
        {
            "timestamp": f"2026-06-{5 + n:02d}T12:00:00Z",
            "agent": AGENT,
            "session_id": f"job-{n}",
            "execution_time_s": 47.6 if n % 2 else 43.0,
            "success": n != 4,
            "quality_score": round(0.71 + 0.02 * n, 2),
            "primary_metric": {"name": "tests_passing", "value": 1.0, "target": 1.0},
            "metadata": {},
        }
        for n in range(12)
    ]
    runs[-1] |= {"metadata": {"remark": "naïve ✓"}, "helix_session_uid": "codex:77", "tokens": 900}
    return runs


def run(days_ago=1, agent="docs", success=True, **fields):
    moment = int(time.time() - days_ago * DAY)
    return {"timestamp": timestamp(moment), "agent": agent, "success": success, **fields}


def as_lines(rows):
    return "".join(json.dumps(row, ensure_ascii=False) + "\n" for row in rows)


def rows_of(text):
    return [json.loads(line) for line in text.split("\n") if line]


def metrics_file(repo, agent=AGENT, name="executions.jsonl"):
    return repo.path / ".kaizen/metrics" / agent / name


def exported(repo, *agent):
    return rows_of(repo.kaizen("metrics", "export", *agent).stdout)


def bring_in(repo, rows, *options):
    return repo.json("metrics", "import", *options, stdin=as_lines(rows))
