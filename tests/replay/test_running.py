"""A plan from its registration to its end: order, budget, outages and interruptions."""

import json
import os
import signal
import subprocess
import time

import jsonschema
import pytest

from git_kaizen.demo.replay import build_replay
from git_kaizen.errors import BadInput
from git_kaizen.replay.plan import read_plan

from published import ROOT
from replays import (
    CONSTANTS,
    add_constants,
    by_name,
    copy_of,
    costing,
    needs_bubblewrap,
    plan_file,
    start_project,
)
from scratch import Repo

pytestmark = needs_bubblewrap


@pytest.fixture(scope="module")
def template(tmp_path_factory):
    repo = Repo.create(tmp_path_factory.mktemp("template") / "repo")
    start_project(repo, test="python3 -S run.py {junit} tests/*")
    add_constants(repo, 5)
    assert len(repo.json("replay", "tasks")["tasks"]) == 5
    return repo


@pytest.fixture
def repo(template, tmp_path):
    return copy_of(template, tmp_path)


def test_the_demos_replay_stops_as_soon_as_it_decides_and_leads_the_report(tmp_path):
    build_replay(tmp_path / "demo")
    repo = Repo(tmp_path / "demo")
    shown = repo.kaizen("replay", "run", "plan.yaml").stdout
    assert shown.split("\n")[0] in (ROOT / "README.md").read_text()
    registered, *attempts = repo.records()
    assert registered["kind"] == "replay" and len(registered["tasks"]) == 17
    assert [one["task"] for one in attempts[::2]] == registered["tasks"][:13]
    schema = json.loads((ROOT / "docs/record.schema.json").read_text())
    for record in (registered, attempts[0]):
        jsonschema.validate(record, schema)

    result = repo.json("replay", "run", "plan.yaml")
    assert len(repo.records()) == 27
    assert [(arm["solved"], arm["traps_avoided"]) for arm in result["arms"]] == [(13, 2), (5, 0)]
    compared, last = result["comparisons"][0], result["tasks"][-1]["attempts"]
    assert (compared["wins"], compared["losses"], compared["winner"]) == (8, 0, "careful")
    assert [attempt["outcome"] for attempt in last] == ["solved", "unsolved"]
    assert 0 < compared["low"] <= compared["difference"] <= compared["high"]
    for advice in (result["recommendation"], repo.json("report")["recommendation"]):
        assert (advice["action"], advice["choice"]) == ("prefer", "careful")


def test_the_budget_holds_with_attempts_in_flight_and_can_be_raised(repo):
    arms = {"one": f"sleep 0.2; {costing(1)}", "other": f"sleep 0.2; {costing(1)}"}
    done = repo.kaizen("replay", "run", plan_file(repo, arms, budget_usd=5.5), "-j4", "--json")
    assert [arm["usd"] for arm in json.loads(done.stdout)["arms"]] == [2, 2]
    assert "budget has no room" in done.stderr
    result = repo.json("replay", "run", plan_file(repo, arms, budget_usd=8), "-j4")
    assert 6 <= sum(arm["usd"] for arm in result["arms"]) <= 8
    assert len({record["replay"] for record in repo.records()}) == 1


def test_an_attempt_is_ended_at_its_cap(repo):
    plan = plan_file(repo, {"spender": f"{costing(3)}; sleep 60"}, attempt_usd=2, max_tasks=1)
    [attempt] = repo.json("replay", "run", plan)["tasks"][0]["attempts"]
    assert (attempt["limit"], attempt["usd"]) == ("cost", 3) and attempt["seconds"] < 30


def test_an_outage_is_retried_and_never_scored(repo, tmp_path):
    (state := tmp_path / "state").write_text("down")
    command = f"grep -q up {state} || {{ echo 'API Error: 429' >&2; exit 1; }}; {CONSTANTS}"
    arms = {"flaky": {"command": command, "paths": [str(state)]}}
    plan = plan_file(repo, arms, max_tasks=1, retries=1)
    done = repo.kaizen("replay", "run", plan, "--json", status=1)
    [arm] = json.loads(done.stdout)["arms"]
    assert (arm["attempts"], arm["outages"]) == (0, 2) and "could not reach" in done.stderr
    state.write_text("up")
    [arm] = repo.json("replay", "run", plan)["arms"]
    assert (arm["attempts"], arm["solved"]) == (1, 1)


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGKILL])
def test_the_same_command_goes_on_after_an_interruption(repo, stop):
    plan = plan_file(repo, {"slow": f"{costing(1)}; sleep 0.4; {CONSTANTS}"}, max_tasks=3)
    command = ["git-kaizen", "replay", "run", plan]
    with subprocess.Popen(
        command,
        cwd=repo.path,
        stderr=subprocess.PIPE,
        # A shell's background job inherits an ignored SIGINT.
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as process:
        assert b"slow: solved" in process.stderr.readline()
        logs = ".git/kaizen/replay/trial-*/*/slow/output.log"
        while sum(bool(log.stat().st_size) for log in repo.path.glob(logs)) < 2:
            time.sleep(0.01)
        process.send_signal(stop)
        assert stop == signal.SIGKILL or b"the same command goes on" in process.stderr.read()
    # On a busy machine, the second attempt can end before the signal comes.
    finished = repo.records("attempt")
    [arm] = repo.json("replay", "run", plan)["arms"]
    assert (arm["attempts"], arm["solved"]) == (3, 3)
    assert finished and all(record in repo.records("attempt") for record in finished)
    # The attempt that was cut short has cost money too.
    assert arm["usd"] == 3 + arm["outages"]


def test_a_dry_run_shows_the_commands_and_the_most_it_can_cost(repo):
    prices = {"input": 1, "output": 8}
    arms = {name: {"agent": name, "model": "m1"} for name in ("claude", "opencode", "aider")}
    arms |= {name: {"agent": name, "prices": prices} for name in ("codex", "gemini", "copilot")}
    plan = plan_file(repo, arms, budget_usd=150, max_tasks=2)
    shown = repo.json("replay", "run", plan, "--dry-run")
    assert (len(shown["tasks"]), shown["attempts"], shown["most_usd"]) == (2, 12, 75)
    assert all(name in arm["command"] for name, arm in by_name(shown).items())
    assert by_name(shown)["claude"]["command"].endswith("--model m1 --max-budget-usd 5")
    assert not repo.records()


def test_a_missing_program_is_refused_before_anything_is_registered(repo):
    done = repo.kaizen("replay", "run", plan_file(repo, {"mine": "no-such-agent --yes"}), status=1)
    assert "cannot find no-such-agent" in done.stderr and not repo.records()


def test_a_script_beside_the_plan_is_not_in_the_tasks_tree(repo):
    repo.write({"../agent.sh": "true\n"})
    arms = {
        "beside": "./agent.sh",
        "given": {"command": "./bin/agent.sh", "files": {"bin/agent.sh": "agent.sh"}},
        "tracked": "./run.py",
    }
    error = repo.kaizen("replay", "run", plan_file(repo, arms, max_tasks=1), status=1).stderr
    assert "beside cannot find ./agent.sh in the task's tree" in error
    assert error.count("cannot find") == 1 and not repo.records()


def test_without_a_sandbox_it_refuses_unless_told(repo, tmp_path):
    (folder := tmp_path / "bin").mkdir()
    (folder / "bwrap").write_text(
        "#!/bin/sh\necho 'setting up uid map: Permission denied'\nexit 1\n"
    )
    (folder / "bwrap").chmod(0o755)
    env = {"PATH": f"{folder}:{os.environ['PATH']}"}
    plan = plan_file(repo, {"solver": f"setsid sleep 98764 & {CONSTANTS}"}, max_tasks=1)
    error = repo.kaizen("replay", "run", plan, env=env, status=1).stderr
    assert "uid map" in error and "--no-sandbox" in error
    assert repo.json("replay", "run", plan, "--no-sandbox", env=env)["arms"][0]["solved"] == 1
    assert subprocess.run(["pgrep", "-xf", "sleep 98764"], check=False).returncode == 1


@pytest.mark.parametrize(
    ("arm", "keys", "cause"),
    [
        ({"agent": "claude"}, {}, "`budget_usd` is missing"),
        ({"agent": "codex"}, {"budget_usd": 9}, "reports no dollars"),
        ({"agent": "clawd"}, {}, "no built-in arm"),
        ({"agent": "claude", "command": "x"}, {}, "either"),
        ({"command": "x", "args": "--fast"}, {}, "only for an `agent`"),
        ({"command": "x", "files": {"../up": "plan.yaml"}}, {}, "`files` cannot be"),
        ({"command": "x", "files": {"a": "absent.md"}}, {}, "does not exist"),
        ("x", {"margin": 10}, "`margin` cannot be"),
        ("x", {"budget_usd": "nan"}, "`budget_usd` cannot be"),
        ("x", {"name": "../up"}, "`name` cannot be"),
        ("x", {"max_task": 3}, "unknown key"),
        ("x" * 300_000, {}, "larger than the limit"),
    ],
    ids=lambda value: value[:20] if isinstance(value, str) else "",
)
def test_a_wrong_plan_is_refused_with_its_cause(tmp_path, arm, keys, cause):
    with pytest.raises(BadInput, match=cause):
        read_plan(plan_file(Repo(tmp_path / "repo"), {"a": arm}, **keys))
