"""A resumed or forked session costs what it added, and stays in its arm of a trial."""

import json
import shlex
from pathlib import Path

import pytest

from git_kaizen.store.read import read_records
from git_kaizen.usage.sessions import session_costs

SAMPLES = Path(__file__).with_name("samples")


def result(session, usd, tokens):
    fields = {"session_id": session, "total_cost_usd": usd}
    return json.dumps(fields | {"modelUsage": {"m": {"inputTokens": tokens}}})


def run(repo, name, output, *options):
    command = ("sh", "-c", f"echo {shlex.quote(output)}", "claude", *options)
    repo.kaizen("run", "tdd", "--", *command, env={"KAIZEN_SESSION": name})


def dollars(repo):
    costs = session_costs(read_records(repo.open()))
    return {session: round(cost.usd, 7) for session, cost in costs.items()}


@pytest.mark.parametrize(
    ("session", "options"),
    [
        ("parent", "--resume parent"),
        ("fork", "--resume parent --fork-session"),
        ("fork", "--resume=parent"),
        ("fork", "-c --fork-session"),
        ("fork", "exec fork --json parent"),
    ],
)
def test_eleven_dollars_after_ten_are_one_more(repo, session, options):
    run(repo, "first", result("parent", 10, 1000))
    run(repo, "second", result(session, 11, 2000), *options.split())
    assert dollars(repo) == {"first": 10, "second": 1}


def test_a_fork_begins_where_its_parent_then_stood(repo):
    repo.kaizen("metrics", "import", stdin=result("parent", 10, 1000))
    run(repo, "fork", result("fork", 20, 2000), "--resume", "parent", "--fork-session")
    run(repo, "resumed", result("parent", 11, 1100), "--resume", "parent")
    run(repo, "new", result("new", 30, 3000), "-p", "resume the work of parent")
    assert dollars(repo) == {"parent": 10, "fork": 10, "resumed": 1, "new": 30}


def test_an_imported_fork_is_known_by_the_total_that_it_began_with(repo):
    names = "claude-forked.json", "claude-resumed.jsonl", "claude.json"
    repo.kaizen("metrics", "import", *(SAMPLES / name for name in names))
    assert sorted(dollars(repo).values()) == [0.0010875, 0.0032625]
