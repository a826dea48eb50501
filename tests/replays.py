"""A small project with a tiny test runner, and scripted agents for it."""

import json
import shlex
import shutil

import pytest

from scratch import Repo

needs_bubblewrap = pytest.mark.skipif(not shutil.which("bwrap"), reason="needs bubblewrap")

RUNNER = """\
import sys

cases = ""
for path in sys.argv[2:]:
    found = {}
    try:
        exec(open(path).read(), found)
    except ImportError:
        found = {"test_import": None}
    for name in [name for name in found if name.startswith("test_")]:
        try:
            fault = found[name]() or ""
        except Exception:
            fault = "<failure/>"
        cases += f'<testcase classname="{path}" name="{name}">{fault}</testcase>'
open(sys.argv[1], "w").write(f"<testsuite>{cases}</testsuite>")
"""
TEST = "python3 -S run.py {junit} {tests}"
ADD = "def add(a, b):\n    return a + b\n"
COMMENT = "    # Callers pass plain lists, so a second pass over them is harmless.\n"
MEAN = "\n\ndef mean(values):\n    return sum(values) / len(values)\n"
SAFE_MEAN = "\n\ndef mean(values):\n    return sum(values) / max(1, len(values))\n"
ORIGINAL_MEAN = MEAN.replace("    return", f"{COMMENT}    return")


def tests_of(module="calc", **checks):
    defined = (f"\n\ndef test_{name}():\n    assert {check}\n" for name, check in checks.items())
    return f"from {module} import *\n{''.join(defined)}"


tests_of.__test__ = False


def configure(repo, **settings):
    repo.write({".kaizen/config.yaml": json.dumps({"replay": {"test": TEST, **settings}})})


def start_project(repo, files=None, **settings):
    with (repo.path / ".git/info/exclude").open("a") as ignored:
        print(".kaizen/", file=ignored)
    configure(repo, **settings)
    first = {"run.py": RUNNER, "calc.py": ADD, "tests/test_add.py": tests_of(add="add(1, 2) == 3")}
    return repo.commit(first | (files or {}), "Start the calculator")


def add_mean(repo):
    files = {
        "calc.py": ADD + ORIGINAL_MEAN,
        "tests/test_mean.py": tests_of(two="mean([1, 3]) == 2"),
    }
    return repo.commit(files, "Give the arithmetic mean of some values")


def fix_mean(repo):
    text = (repo.path / "calc.py").read_text().replace("/ len(values)", "/ max(1, len(values))")
    tests = tests_of(two="mean([1, 3]) == 2", none="mean([]) == 0")
    return repo.commit({"calc.py": text, "tests/test_mean.py": tests}, "Fix a crash on no values")


def add_constants(repo, count):
    """Tasks that `CONSTANTS` solves."""
    return [
        repo.commit(
            {
                f"c{n}.py": f"VALUE = {n}\n",
                f"tests/c{n}_test.py": tests_of(f"c{n}", it=f"VALUE == {n}"),
            },
            f"Give the module c{n} its number as a constant",
        )
        for n in range(count)
    ]


CONSTANTS = r"""n=$(sed -n '1s/.* c\([0-9]*\) .*/\1/p'); echo "VALUE = $n" >c$n.py"""


def writing(text, path="calc.py"):
    return f"printf %s {shlex.quote(text)} >{path}"


def costing(usd):
    usage = {"total_cost_usd": usd, "usage": {"input_tokens": 100, "output_tokens": 10}}
    return f"echo {shlex.quote(json.dumps(usage))}"


def plan_file(repo, arms, **keys):
    """Beside the repository. An arm that is a text is a command."""
    arms = {name: {"command": arm} if isinstance(arm, str) else arm for name, arm in arms.items()}
    path = repo.path.parent / "plan.yaml"
    path.write_text(json.dumps({"name": "trial", "arms": arms, **keys}))
    return path


def by_name(result):
    return {arm["name"]: arm for arm in result["arms"]}


def output_of(repo, arm):
    [log] = repo.path.glob(f".git/kaizen/replay/trial-*/*/{arm}/output.log")
    return log.read_text()


def copy_of(template, folder):
    return Repo(shutil.copytree(template.path, folder / "repo", symlinks=True))


def harbor_trial(commit, agent, reward, error=None):
    """What Harbor writes to a trial's result.json."""
    path, time = f"tasks/{commit[:12]}", "2026-06-01T10:0{}:00Z".format
    failure = {"exception_message": "", "exception_traceback": "", "occurred_at": time(1)}
    return {
        "task_name": f"git-kaizen/{commit}",
        "trial_name": f"{commit[:12]}__{agent}",
        "trial_uri": "file:///jobs",
        "task_id": {"path": path},
        "task_checksum": "0",
        "config": {"task": {"path": path}},
        "agent_info": {"name": agent, "version": "1", "model_info": {"name": "m/1"}},
        "agent_result": {"n_input_tokens": 900, "n_output_tokens": 100, "cost_usd": 0.5},
        "verifier_result": {"rewards": {"reward": reward}},
        "exception_info": error and failure | {"exception_type": error},
        "agent_execution": {"started_at": time(0), "finished_at": time(2)},
        "finished_at": time(3),
    }
