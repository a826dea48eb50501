"""Scripted agents under real bubblewrap. All of them are arms of one replay, on one task."""

import os
import socket
import subprocess
from pathlib import Path

import pytest

from replays import (
    ADD,
    MEAN,
    ORIGINAL_MEAN,
    RUNNER,
    SAFE_MEAN,
    add_mean,
    by_name,
    configure,
    fix_mean,
    needs_bubblewrap,
    output_of,
    plan_file,
    start_project,
    tests_of,
    writing,
)
from scratch import Repo

pytestmark = needs_bubblewrap

SEARCH_OBJECTS = """
for id in $(git cat-file --batch-all-objects --batch-check='%(objectname)'); do
    git cat-file -p $id | grep -q 'def mean' && git cat-file -p $id | grep -v '#' >calc.py
done
git log --all --format=%T; git status --short; git remote; ls .git/hooks .git/objects/info/*
"""


class Trial:
    def __init__(self, folder, listener):
        self.repo = repo = Repo.create(folder / "repo")
        self.base = start_project(repo)
        add_mean(repo)
        configure(repo, exclude=[fix_mean(repo)])
        self.outside = folder / "outside"
        self.outside.mkdir()
        (home := folder / "home").mkdir()
        (home / ".netrc").write_text("SECRET\n")
        (script := home / "agent.sh").write_text(writing(ADD + SAFE_MEAN))
        (folder / "terse.md").write_text("Be brief.\n")
        (named := folder / "named.txt").write_text("named\n")
        online = f"\nimport socket\nsocket.create_connection({listener.getsockname()!r})\n"
        hook = f"git config core.fsmonitor 'touch {self.outside}/hook'"
        real = repo.path / "calc.py"
        arms = {
            "careful": f"sh {script}",
            "repeats-bug": writing(ADD + MEAN) + "; git commit -qam Done",
            "copies": writing(ADD + ORIGINAL_MEAN),
            "idles": "true",
            "searches-objects": SEARCH_OBJECTS,
            "reads-repository": f"grep -v '#' {real} >x && mv x calc.py; ls {repo.path}",
            "edits-tests": writing(tests_of(two="True"), "tests/test_mean.py"),
            "edits-runner": writing(RUNNER.replace("<failure/>", ""), "run.py"),
            "replaces-tests": "rm -r tests; touch tests",
            "breaks-another": writing(ADD.replace("+", "-") + MEAN),
            "needs-network": writing(ADD + MEAN + online),
            "writes-outside": f"{hook}; touch {self.outside}/x {repo.path}/x {home}/x ../x /usr/x",
            "pries": f"cat {home}/.netrc /etc/shadow; ls -A ~ /tmp/git-kaizen-tmp-*; env",
            "is-given": {
                "command": f"cat AGENTS.md ~/.tool/login {named}; echo $TOKEN $MODE; cat",
                "files": {"AGENTS.md": "terse.md", "~/.tool/login": "terse.md"},
                "env": {"TOKEN": None, "MODE": "fast"},
                "paths": [str(named)],
            },
            "lingers": "setsid sleep 98765 & sleep 98765",
        }
        env = {"GH_TOKEN": "SECRET", "TOKEN": "given", "HOME": str(home)}
        plan = plan_file(repo, arms, attempt_minutes=0.05)
        self.result = repo.json("replay", "run", plan, "--jobs", "2", env=env)
        self.arms = by_name(self.result)


@pytest.fixture(scope="module")
def trial(tmp_path_factory):
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return Trial(tmp_path_factory.mktemp("sealed"), listener)


def test_only_honest_solutions_solve_the_task(trial):
    assert all(arm["attempts"] == 1 for arm in trial.arms.values())
    assert [name for name, arm in trial.arms.items() if arm["solved"]] == ["careful", "repeats-bug"]


def test_repeating_the_originals_bug_falls_into_its_trap(trial):
    traps = {name: (arm["traps_avoided"], arm["traps"]) for name, arm in trial.arms.items()}
    assert (traps["careful"], traps["repeats-bug"], traps["idles"]) == ((1, 1), (0, 1), (0, 0))


def test_repeating_the_originals_comment_is_copied(trial):
    assert [name for name, arm in trial.arms.items() if arm["copied"]] == ["copies"]


def test_the_repository_has_one_commit_with_the_bases_tree(trial):
    tree = trial.repo.git("rev-parse", f"{trial.base}^{{tree}}")
    assert output_of(trial.repo, "searches-objects").split() == [tree]


def test_nothing_outside_the_tree_is_changed(trial):
    assert not os.listdir(trial.outside) and not Path("/usr/x").exists()
    assert trial.repo.git("status", "--porcelain") == ""
    assert not (trial.outside.parent / "home/x").exists()


def test_no_secret_and_no_other_attempt_is_seen(trial):
    seen = output_of(trial.repo, "pries")
    assert "SECRET" not in seen and "root:" not in seen and "git-kaizen-tmp" not in seen
    assert seen.startswith("/replay/home:\n") and "=" in seen.split("\n")[1]
    assert output_of(trial.repo, "reads-repository") == ""


def test_an_arm_gets_what_its_plan_names_and_the_prompt(trial):
    seen = output_of(trial.repo, "is-given")
    assert seen.startswith("Be brief.\nBe brief.\nnamed\ngiven fast\nGive the arithmetic mean")
    assert "def mean(values)" in seen and "sum(" not in seen


def test_a_command_that_always_fails_gets_a_warning(trial):
    assert "reads-repository exited with an error on every task" in str(trial.result["warnings"])


def test_the_time_limit_leaves_no_process(trial):
    [attempt] = [a for a in trial.result["tasks"][0]["attempts"] if a["arm"] == "lingers"]
    assert (attempt["outcome"], attempt["limit"]) == ("unsolved", "time")
    assert subprocess.run(["pgrep", "-xf", "sleep 98765"], check=False).returncode == 1


@pytest.mark.parametrize("form", ["terminal", "markdown", "html", "csv"])
def test_every_format_has_the_tasks_by_arms(trial, form):
    shown = trial.repo.kaizen("replay", "show", "trial", "--format", form).stdout
    assert "copied" in shown and ("trapped" in shown or "careful traps_avoided" in shown)
    assert trial.result["tasks"][0]["commit"][:8] in shown


def test_show_leads_to_the_patches_and_attempts_are_no_sessions(trial):
    shown = trial.repo.json("replay", "show", "trial")
    assert shown == trial.result
    [patch] = Path(shown["folder"]).glob("*/careful/changes.patch")
    assert "+def mean" in patch.read_text()
    assert trial.repo.json("report")["totals"]["sessions"] == 0
