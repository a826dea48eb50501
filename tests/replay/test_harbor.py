"""Exported tasks, and Harbor's results on them."""

import json
import os
import shutil
import subprocess

import pytest

from replays import (
    ADD,
    MEAN,
    RUNNER,
    SAFE_MEAN,
    add_mean,
    by_name,
    fix_mean,
    harbor_trial,
    needs_bubblewrap,
    start_project,
    writing,
)
from scratch import Repo

# A Python 3.12 that has Harbor's package.
HARBOR = shutil.which("harbor-python")
CHECK = """
import sys
from harbor.models.task.task import Task
from harbor.models.trial.result import TrialResult

for folder in sys.argv[1:]:
    assert Task.is_valid_dir(folder)
    print(Task(folder).name)
TrialResult.model_validate_json(sys.stdin.read())
"""


@pytest.fixture(scope="module")
def exported(tmp_path_factory):
    repo = Repo.create(tmp_path_factory.mktemp("harbor") / "repo")
    start_project(repo)
    add_mean(repo)
    fix_mean(repo)
    return repo.json("replay", "export", repo.path.parent / "tasks")["tasks"]


def graded(task, folder, work):
    """As Harbor would: the tree, the agent's work in it, and then the tests."""
    (folder / "app").mkdir()
    line = f"tar -xf $0/environment/tree.tar && git init -q; {work}; LOGS=../logs $0/tests/test.sh"
    subprocess.run(["sh", "-c", line, task["path"]], cwd=folder / "app", check=True)
    logs = folder / "logs/verifier"
    traps = json.loads((logs / "traps.json").read_text())
    return int((logs / "reward.txt").read_text()), traps["traps"], traps["traps_avoided"]


@needs_bubblewrap
@pytest.mark.parametrize(
    ("work", "expected"),
    [
        ("$0/solution/solve.sh", (1, 1, 0)),
        (writing(ADD + SAFE_MEAN), (1, 1, 1)),
        ("true", (0, 0, 0)),
        (writing(RUNNER.replace("<failure/>", ""), "run.py"), (0, 0, 0)),
        (writing(ADD.replace("+", "-") + MEAN), (0, 0, 0)),
    ],
    ids=["solution", "careful", "idle", "edits the runner", "breaks another test"],
)
def test_the_exported_tests_grade_as_a_replay_does(exported, tmp_path, work, expected):
    assert graded(exported[1], tmp_path, work) == expected


@needs_bubblewrap
def test_an_endless_loop_fails_an_exported_task(exported, tmp_path):
    copy = shutil.copytree(exported[1]["path"], tmp_path / "task")
    task = json.loads((copy / "tests/task.json").read_text())
    task["checks"][0]["seconds"] = 0.2
    (copy / "tests/task.json").write_text(json.dumps(task))
    work = writing(f"{ADD}{MEAN}\n__import__('time').sleep(9999)\n")
    assert graded({"path": copy}, tmp_path, work) == (0, 0, 0)


@needs_bubblewrap
@pytest.mark.parametrize(("first_passes", "reward"), [((2, 6), 1), ((6, 6), 0)])
def test_an_exported_task_gives_more_tries_once_a_test_has_failed_by_chance(
    exported, tmp_path, first_passes, reward
):
    copy = shutil.copytree(exported[1]["path"], tmp_path / "task")
    task = json.loads((copy / "tests/task.json").read_text())
    cases = (
        f"[ $(wc -l <runs) -lt {first} ] || echo '<testcase name=\"{number}\"/>'"
        for number, first in enumerate(first_passes)
    )
    task["test"] = f"echo >>runs; (echo '<a>'; {'; '.join(cases)}; echo '</a>') >{{junit}}"
    task["checks"] = [{"files": [], "wanted": [], "kept": ["::0", "::1"], "seconds": 30}]
    (copy / "tests/task.json").write_text(json.dumps(task | {"traps": []}))
    assert graded({"path": copy}, tmp_path, "true") == (reward, 0, 0)


@needs_bubblewrap
@pytest.mark.skipif(not HARBOR, reason="needs Harbor")
def test_harbors_own_package_accepts_the_tasks_and_our_sample_of_its_results(exported):
    sample = json.dumps(harbor_trial("a" * 40, "one", 1, "AgentTimeoutError"))
    command = [HARBOR, "-c", CHECK, *(task["path"] for task in exported)]
    names = subprocess.check_output(command, input=sample, text=True).split()
    assert names == [f"git-kaizen/{task['commit']}" for task in exported]


def test_results_are_read_back_as_one_replay(repo, tmp_path):
    repo.commit()
    commits = [f"{n:02}" * 20 for n in range(10)]
    for agent, reward in (("good", 1.0), ("poor", 0.0)):
        for commit in commits:
            error = "ApiRateLimitError" if (agent, commit) == ("poor", commits[0]) else None
            folder = f"../jobs/{agent}/{commit[:12]}"
            repo.write(
                {
                    f"{folder}/result.json": json.dumps(
                        harbor_trial(commit, agent, reward, error), indent=4
                    ),
                    f"{folder}/verifier/traps.json": '{"traps": 2, "traps_avoided": 1}',
                    f"../jobs/{agent}/result.json": '{"n_total_trials": 10}',
                }
            )
    assert repo.json("metrics", "import", "../jobs/good/result.json")["imported"] == 20
    assert repo.json("metrics", "import", "../jobs")["imported"] == 20
    shown = repo.json("replay", "show", "harbor")
    good, poor = by_name(shown)["good-m-1"], by_name(shown)["poor-m-1"]
    assert (good["solved"], good["traps"], good["traps_avoided"], good["usd"]) == (10, 20, 10, 5)
    assert (good["seconds_per_solved"], poor["attempts"], poor["outages"]) == (120, 9, 1)
    assert (shown["compared_tasks"], shown["recommendation"]["choice"]) == (9, "good-m-1")

    foreign = json.dumps(harbor_trial(commits[0], "x", 1) | {"task_name": "terminal-bench/chess"})
    assert "no task of" in repo.kaizen("metrics", "import", stdin=foreign, status=2).stderr


def test_another_programs_result_file_is_not_taken_for_harbors(repo):
    usage = {"session_id": "s", "total_cost_usd": 1, "usage": {"input_tokens": 5}}
    repo.commit({"result.json": json.dumps(usage)})
    assert repo.json("metrics", "import", "result.json")["imported"] == 1


def test_a_result_that_is_empty_or_too_large_is_refused(repo):
    sample = json.dumps(harbor_trial("a" * 40, "one", 1))
    repo.write({"job/a/result.json": sample, "job/b/result.json": ""})
    assert "b/result.json, line 1" in repo.kaizen("metrics", "import", "job", status=2).stderr
    os.truncate(repo.path / "job/b/result.json", 65 << 20)
    assert "limit of 64 MiB" in repo.kaizen("metrics", "import", "job", status=2).stderr
