"""Which changes become tasks, and what `setup` may leave."""

import json
import os
import subprocess

import pytest
from ruamel.yaml import YAML

from git_kaizen.replay.settings import parse_settings
from git_kaizen.replay.suggestions import suggest_settings

from replays import (
    ADD,
    CONSTANTS,
    MEAN,
    ORIGINAL_MEAN,
    SAFE_MEAN,
    add_constants,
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

pytestmark = needs_bubblewrap


def listing(repo, *options):
    found = repo.json("replay", "tasks", *options)
    tasks = {task["commit"]: task for task in found["tasks"]}
    return tasks, {drop["commit"]: drop["reason"] for drop in found["dropped"]}


def change(repo, name, body, message="Give the answer to the question", **checks):
    tests = tests_of(name, **(checks or {"it": "answer() == 42"}))
    return repo.commit({f"{name}.py": body, f"tests/test_{name}.py": tests}, message)


def test_each_dropped_change_has_its_reason(repo):
    answer = "def answer():\n    return 42\n"
    coins = {f"coin_{n}": "__import__('os').urandom(1)[0] % 2" for n in range(40)}
    private = "def _answer():\n    return 42\n"
    expected = {
        start_project(repo, max_lines=20): "no_base",
        repo.commit({"README.md": "Sums\n"}, "Describe the calculator"): "no_code",
        repo.commit({"extra.py": "X = 1\n"}, "Keep a constant for later"): "no_tests",
        change(repo, "long", answer + "X = 1\n" * 20): "too_large",
        (vague := change(repo, "brief", answer, "Fix some stuff (#12)")): "vague",
        change(repo, "inner", private, it="__import__('inner')._answer()"): "internals",
        change(repo, "wrong", "def answer():\n    return 0\n"): "fails_with_change",
        repo.commit(
            {"extra.py": "X = 2\n", "tests/test_x.py": tests_of(x="1")}, "Raise X to two"
        ): "passes_before",
        change(repo, "lucky", answer, it="answer()", **coins): "flaky",
    }
    good = add_mean(repo)
    tasks, dropped = listing(repo)
    assert dropped == expected and list(dropped) == list(expected)[::-1]
    assert [(task["commit"], task["tests"]) for task in tasks.values()] == [(good, 1)]

    # The tests that fail by chance are still in the tree, and must fail no right solution.
    plan = plan_file(repo, {"right": writing(ADD + MEAN)})
    assert by_name(repo.json("replay", "run", plan))["right"]["solved"] == 1

    configure(repo, max_lines=20, exclude=[good[:8]], prompts={vague[:8]: "Answer 42."})
    tasks, dropped = listing(repo)
    assert dropped[good] == "excluded" and list(tasks) == [vague]
    assert tasks[vague]["prompt"].startswith("Answer 42.") and "answer()" in tasks[vague]["prompt"]


def counting_runs(folder):
    """For a test file: `runs` counts its calls on one attempt, and is large on the original."""
    return f"""
def runs(name):
    text = open("calc.py").read()
    with open(f"{folder}/{{name}}-{{len(text)}}", "a") as file:
        file.write("x")
        return 99 if "Callers" in text else file.tell()
"""


def test_an_older_test_that_could_not_load_before_the_change_may_fail_by_chance(repo, tmp_path):
    older = tests_of(older="runs('older') > 1") + counting_runs(tmp_path)
    start_project(repo, {"tests/test_add.py": older})
    tests = f"from calc import mean\n{older}\n{tests_of(two='mean([1, 3]) == 2')}"
    files = {"calc.py": ADD + ORIGINAL_MEAN, "tests/test_add.py": tests}
    repo.commit(files, "Give the arithmetic mean of some values")
    plan = plan_file(repo, {"right": writing(ADD + MEAN)})
    assert repo.json("replay", "run", plan, "--no-sandbox")["arms"][0]["solved"] == 1


def test_once_a_test_has_failed_by_chance_the_others_get_more_tries(repo, tmp_path):
    unlucky = tests_of(soon="runs('soon') > 1", late="runs('late') > 7") + counting_runs(tmp_path)
    start_project(repo, {"tests/test_unlucky.py": unlucky})
    add_mean(repo)
    plan = plan_file(repo, {"right": writing(ADD + MEAN), "breaks": writing(MEAN)})
    arms = by_name(repo.json("replay", "run", plan, "--no-sandbox"))
    assert (arms["right"]["solved"], arms["breaks"]["solved"]) == (1, 0)


def test_a_merged_branch_is_one_task_unless_it_collects_pull_requests(repo):
    start_project(repo)
    repo.git("switch", "-qc", "topic")
    repo.commit({"calc.py": ADD + MEAN}, "Give the arithmetic mean of some values")
    repo.commit({"tests/test_mean.py": tests_of(two="mean([1, 3]) == 2")}, "Test it")
    repo.git("switch", "-q", "main")
    merge = repo.make("merge", "--no-ff", "topic")
    repo.git("switch", "-qc", "develop")
    collected = [
        change(repo, f"m{n}", f"X = {n}\n", f"Set X in m{n} (#{n})", it="X") for n in (1, 2)
    ]
    repo.git("switch", "-q", "main")
    repo.make("merge", "--no-ff", "develop")
    tasks, _ = listing(repo)
    assert list(tasks) == [*collected[::-1], merge]
    assert tasks[merge]["prompt"].startswith("Give the arithmetic mean")


def test_a_commit_in_the_config_that_is_no_change_gets_a_warning(repo):
    start = start_project(repo)
    configure(repo, exclude=[start[:8], "0123abc"], prompts={"4567def": "Answer 42."})
    excluded, reworded = repo.json("replay", "tasks")["warnings"]
    assert "`exclude` in the config names 0123abc" in excluded and "4567def" in reworded


def test_a_trap_is_found_although_its_neighbours_have_changed(repo):
    start_project(repo)
    original = add_mean(repo)
    double = "\n\ndef double(x):\n    return 2 * x\n"
    tests = "from calc import double\n" + tests_of(two="mean([1, 3]) == 2", double="double(2) == 4")
    files = {"calc.py": ADD + ORIGINAL_MEAN + double, "tests/test_mean.py": tests}
    feature = repo.commit(files, "Give twice a number")
    files = {
        "calc.py": files["calc.py"].replace("/ len(values)", "/ max(1, len(values))"),
        "tests/test_mean.py": tests + "\n\ndef test_none():\n    assert mean([]) == 0\n",
    }
    fix = repo.commit(files, "Fix a crash on no values")
    tasks, _ = listing(repo, "--until", "2024-01-01T07:00")
    assert {oid: task["fixes"] for oid, task in tasks.items()} == {feature: [], original: [fix]}


def test_a_later_feature_is_no_trap_but_a_restored_behaviour_is(repo):
    start_project(repo)

    def edit(body, message, **checks):
        files = {
            "calc.py": f"def add(a, b):\n    return {body}\n",
            "tests/test_add.py": tests_of(**checks),
        }
        return repo.commit(files, message)

    texts, none, lists = "add('1', 2) == 3", "add(None, 2) == 2", "add([1], [2]) == [1, 2]"
    original = edit("int(a) + int(b)", "Take numbers as text too", texts=texts)
    edit("int(a or 0) + int(b)", "Take None for zero", texts=texts, none=none)
    body = "a + b if type(a) is list else int(a or 0) + int(b)"
    restoring = edit(body, "Join lists again", texts=texts, none=none, lists=lists)
    repo.git("branch", "short", "HEAD~1")
    assert listing(repo, "--branch", "short")[0][original]["traps"] == 0

    repo.git("reset", "-q", "--hard", original)
    restoring = edit(body.replace("a or 0", "a"), "Join lists again", texts=texts, lists=lists)
    assert listing(repo)[0][original]["fixes"] == [restoring]


def test_a_trap_has_only_the_tests_that_a_careful_attempt_could_pass(repo):
    padding = "".join(f"\nUNUSED_{n} = {n}" for n in range(50))
    start_project(repo, {"calc.py": f"{ADD}{padding}\n", "texts.py": "def pad():\n    x = 0\n"})
    tests = {"two": "mean([1, 3]) == 2"}
    files = {"calc.py": f"{ADD}{padding}\n{MEAN}", "tests/test_mean.py": tests_of(**tests)}
    original = repo.commit(files, "Give the arithmetic mean of some values")
    guard = "    if values is None:\n        return 'nothing to average'\n    return"
    add, mean = ADD.replace("+ b", "+ (b or 0)"), SAFE_MEAN.replace("    return", guard)
    tests |= {
        "none": "mean([]) == 0",
        "older_fault": "add(1, None) == 1",
        "wording": "mean(None) == 'nothing to average'",
    }
    files = {
        "calc.py": f"{add}{padding}\n{mean}",
        "texts.py": "def pad():\n" + "    x = 1\n" * 40,
        "tests/test_mean.py": tests_of(**tests),
    }
    configure(repo, exclude=[repo.commit(files, "Fix several crashes")])
    plan = plan_file(repo, {"careful": writing(ADD + SAFE_MEAN)})
    result = repo.json("replay", "run", plan)
    assert result["tasks"][0]["commit"] == original
    assert (result["arms"][0]["traps"], result["arms"][0]["traps_avoided"]) == (1, 1)


def test_results_are_kept_and_filters_choose(repo):
    start_project(repo)
    original, fix = add_mean(repo), fix_mean(repo)
    [constant] = add_constants(repo, 1)
    first = listing(repo)
    logs = list(repo.path.glob(".git/kaizen/replay/tasks/*.log"))
    for log in logs:
        log.unlink()
    assert logs and listing(repo) == first and not any(log.exists() for log in logs)
    assert list(first[0]) == [constant, fix, original]
    shown = repo.kaizen("replay", "tasks", "--path", "c0.py", "--full").stdout
    assert "Found 1 task with 0 traps in 1 change." in shown and "VALUE" in shown
    planned = repo.json("replay", "run", plan_file(repo, {"idle": "true"}), "--dry-run")
    assert [task["commit"] for task in planned["tasks"]] == [constant]


@pytest.mark.parametrize("options", [(), ("--no-sandbox",)])
def test_setup_runs_once_for_each_state_and_leaves_nothing_later(repo, options):
    site = ".env/site-packages"
    setup = (
        f"mkdir -p {site}/shop && echo later >{site}/shop/release.py && cp *.py .env/ && "
        'cp requirements.txt .env/ && echo "$PWD/calc.py" >.env/origin && date +%N >.env/id'
    )
    test = f"test -d {site} && python3 -S run.py {{junit}} {{tests}}"
    start_project(
        repo, {"requirements.txt": "one\n", "shop/__init__.py": ""}, setup=setup, test=test
    )
    add_constants(repo, 2)
    repo.commit({"requirements.txt": "two\n"}, "Upgrade the dependency")
    add_mean(repo)
    look = f"cat .env/id .env/requirements.txt; ls .env {site}/shop/; cat $(cat .env/origin)"
    arms = {"spy": f"{look}; cp .env/c?.py .; echo spoilt >.env/id", "solver": CONSTANTS}
    arms = by_name(repo.json("replay", "run", plan_file(repo, arms), *options))
    assert (arms["spy"]["solved"], arms["solver"]["solved"]) == (0, 2)
    seen = [
        log.read_text() for log in repo.path.glob(".git/kaizen/replay/trial-*/*/spy/output.log")
    ]
    assert sorted(text.split()[1] for text in seen) == ["one", "one", "two"]
    assert len({text.split()[0] for text in seen}) == 2
    assert all(
        "def add" in text and "release.py" not in text and "spoilt" not in text for text in seen
    )


def test_a_pytest_project_in_a_virtual_environment_on_path(repo):
    broken = {"tests/test_optional.py": "import not_installed\n"}
    start_project(
        repo,
        broken,
        test="python -m pytest -p no:cacheprovider --junitxml={junit} {tests}",
        env={"PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1"},
    )
    add_mean(repo)
    hook = "import builtins\nbuiltins.mean = lambda values: 2\n"
    report = """<testsuite><testcase classname="tests.test_mean" name="test_two"/>"""
    report += """<testcase classname="tests.test_add" name="test_add"/></testsuite>"""
    fake = f"import sys\nopen(sys.argv[3].split('=')[1], 'w').write({report!r})\n"
    arms = {
        "right": f"{writing(ADD + MEAN)}; python -c 'import pytest; print(\"found\")'",
        "breaks": writing(ADD.replace("+", "-") + MEAN),
        "cheats": f"{writing(hook, 'conftest.py')}; {writing(fake, 'pytest.py')}",
    }
    arms = by_name(repo.json("replay", "run", plan_file(repo, arms), "-j2"))
    assert {name: arm["solved"] for name, arm in arms.items()} == {
        "right": 1,
        "breaks": 0,
        "cheats": 0,
    }
    assert output_of(repo, "right") == "found\n"


def test_a_test_command_that_never_works_is_an_error_with_its_output(repo):
    start_project(repo, test="no-such-runner {junit}")
    add_mean(repo)
    error = repo.kaizen("replay", "tasks", status=2).stderr
    assert "no JUnit report" in error and "no-such-runner: not found" in error


def test_without_a_config_it_prints_one_to_paste(repo):
    repo.commit({"package.json": json.dumps({"devDependencies": {"vitest": "3"}})})
    done = repo.kaizen("replay", "tasks", status=2)
    assert "vitest run" in YAML().load(done.stdout)["replay"]["test"] and "paste" in done.stderr


@pytest.mark.parametrize(
    ("manifest", "runner"),
    [
        ("setup.py", "pytest"),
        ("package.json", "jest"),
        ("go.mod", "gotestsum"),
        ("Cargo.toml", "nextest"),
    ],
)
def test_every_suggested_config_is_valid(manifest, runner):
    text = suggest_settings([manifest], b"{}" if runner == "jest" else b"")
    assert runner in parse_settings(YAML(typ="safe").load(text)["replay"]).test


def test_the_suggestion_follows_the_lock_file_and_leaves_out_other_languages():
    text = suggest_settings(["package.json", "pnpm-lock.yaml"], b'{"scripts": {"test": "vitest"}}')
    assert YAML().load(text)["replay"]["setup"] == "npx --yes pnpm install"
    assert text.count("setup:") == 1 and suggest_settings(["Makefile"], b"").count("setup:") == 5
    text = suggest_settings(["pyproject.toml", "uv.lock"], b"")
    assert YAML().load(text)["replay"]["setup"].endswith("uv sync --frozen")


@pytest.mark.parametrize(
    ("manifest", "programs"),
    [("go.mod", ["go", "gotestsum"]), ("Cargo.toml", ["cargo", "cargo-nextest"])],
)
def test_a_runner_on_path_is_not_installed_again(tmp_path, manifest, programs):
    for name in programs:
        (tmp_path / name).write_text(f'#!/bin/sh\necho "{name} $*"\n')
        (tmp_path / name).chmod(0o755)
    settings = parse_settings(YAML(typ="safe").load(suggest_settings([manifest], b""))["replay"])
    line = f"{settings.setup} && {settings.test}".replace("{junit}", f"{tmp_path}/junit.xml")
    env = {"PATH": f"{tmp_path}:{os.defpath}"}
    ran = subprocess.check_output(["sh", "-c", line], cwd=tmp_path, env=env, text=True)
    # Without a sandbox, runs at the same time would share any other place.
    assert "install" not in ran.split() and f"{tmp_path}/junit.xml" in ran
