"""A trial of the brief from end to end: the plan, the agent's hook, commits and the decision."""

import itertools
import json
import time

import pytest
from briefed import start_session
from sessions import add_sessions

from git_kaizen.capture.briefs import arm_of_session
from git_kaizen.records import timestamp

from scratch import DAY, Repo, numbered

SAMPLE = 10
PLAN = f"""\
name: brief
metric: line_survival
ledger: history
treatment: {{brief: shown}}
control: {{brief: withheld}}
min_sample: {SAMPLE}
min_improvement: 0.1
deadline: 2999-01-01
"""


def register(repo, plan=PLAN):
    (path := repo.path.parent / "plan.yaml").write_text(plan)
    return repo.kaizen("experiment", "register", path)


def ids_in(arm):
    names = (f"session-{n}" for n in itertools.count())
    return (name for name in names if arm_of_session(name) == arm)


@pytest.fixture
def trial(repo):
    add_sessions(repo, 40, wiped=20)
    repo.init("--agent", "claude", "--brief")
    register(repo)
    repo.now = int(time.time()) + 60
    return repo


def test_a_planted_effect_is_found_and_none_where_none_was_planted(trial, tmp_path):
    got_brief = {}
    for pair in itertools.islice(zip(ids_in("treatment"), ids_in("control"), strict=True), SAMPLE):
        for session in pair:
            got_brief[session] = bool(start_session(trial, session))
            trial.write({f"{session}.py": numbered(session.replace("-", "_"), 8)})
            trial.git("add", "-A")
            trial.git("commit", "-m", "work", env={"CLAUDE_CODE_SESSION_ID": session})
    labels = {s: {"brief": "shown" if got else "withheld"} for s, got in got_brief.items()}
    assert {r["session_id"]: r["labels"] for r in trial.records("session")} == labels
    assert {r["session_id"]: r["labels"] for r in trial.records("commit")[40:]} == labels

    def decide(repo, lost):
        repo.now = trial.now + DAY
        repo.commit({f"{session}.py": None for session in lost})
        later = timestamp(repo.now + 40 * DAY)
        return repo.json("experiment", "evaluate", "brief", "--as-of", later)["status"]

    trial.run("cp", "-a", trial.path, tmp_path / "placebo")
    either_arm = [session for n, session in enumerate(got_brief) if n % 4 < 2]
    assert decide(Repo(tmp_path / "placebo"), either_arm) == "inconclusive"
    assert decide(trial, [s for s, got in got_brief.items() if not got][1:]) == "adopt"
    after_the_trial = next(name for name in ids_in("control") if name not in got_brief)
    assert start_session(trial, after_the_trial)


def test_a_session_keeps_its_arm_and_joins_none_without_a_brief(trial):
    first, second, third = itertools.islice(ids_in("control"), 3)
    assert not start_session(trial, first) and not start_session(trial, first, source="compact")
    show_arm = ("run", "aider", "--experiment", "brief", "--", "printenv", "KAIZEN_ARM")
    assert trial.kaizen(*show_arm, env={"KAIZEN_SESSION": second}).stdout == "control\n"
    trial.write({".git/kaizen/briefs/saved.json": None})
    start_session(trial, third)
    assert "labels" not in trial.records("session")[-1]


def test_half_of_all_sessions_get_the_brief():
    arms = [arm_of_session(f"session-{n}") for n in range(4000)]
    assert 1900 < arms.count("treatment") < 2100


def test_a_plan_that_no_hook_would_fill_gets_a_warning(repo):
    add_sessions(repo, 40, wiped=20)
    assert "--brief" in register(repo).stderr
    assert "{brief: shown}" in register(repo, PLAN.replace("shown", "given")).stderr


def test_a_fork_keeps_its_parents_arm(trial):
    treated, controls = ids_in("treatment"), ids_in("control")
    parent, other, fork, named_fork = next(controls), next(treated), next(treated), next(treated)
    start_session(trial, parent)
    assert start_session(trial, fork, source="fork") == ""
    start_session(trial, other)
    payload = json.dumps({"session_id": named_fork, "transcript_path": "log", "source": "fork"})
    agent = ("sh", "-c", "sh .git/kaizen/hooks/agent claude start; exit", "claude")
    assert trial.run(*agent, "--resume", parent, "--fork-session", stdin=payload).stdout == ""
    found = {r["session_id"]: (r["labels"], r.get("forked_from")) for r in trial.records("session")}
    assert found[fork] == found[named_fork] == ({"brief": "withheld"}, parent)


def test_a_run_that_continues_a_session_gets_its_arm(trial):
    parent = next(ids_in("control"))
    start_session(trial, parent)
    command = ("sh", "-c", "echo $KAIZEN_ARM", "claude", "--resume", parent, "--fork-session")
    env = {"KAIZEN_SESSION": next(ids_in("treatment"))}
    assert (
        trial.kaizen("run", "a", "--experiment=brief", "--", *command, env=env).stdout
        == "control\n"
    )
