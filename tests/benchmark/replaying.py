"""What a replay itself costs, apart from the agent and the project's tests."""

import json
import shutil
import statistics
import subprocess
import tempfile
import time
from pathlib import Path

START, HOUR = 1_700_000_000, 3600
# It passes a test file if the module that the file names exists.
RUNNER = """\
report=$1; shift
for test; do
    read -r module <"$test"; [ -e "$module" ] && fault= || fault='<failure/>'
    cases="$cases<testcase classname='$test' name='exists'>$fault</testcase>"
done
echo "<testsuite>$cases</testsuite>" >"$report"
"""
CONFIG = "replay:\n  test: sh run.sh {junit} {tests}\n"
SOLVER = "read -r _ _ _ name; touch src/$name.sh"


def repository(scratch, tasks, files):
    path = Path(tempfile.mkdtemp(dir=scratch))
    first = {"run.sh": RUNNER, ".kaizen/config.yaml": CONFIG}
    for n in range(files):
        first[f"src/part{n % 100}/old{n}.sh"] = "".join(f"v{n}_{i}={n * i}\n" for i in range(300))
    commits = [("Start", first)] + [
        (
            f"Provide the module new{n}",
            {f"src/new{n}.sh": "true\n", f"tests/test_{n}.sh": f"src/new{n}.sh\n"},
        )
        for n in range(tasks)
    ]
    stream = "".join(
        f"commit refs/heads/main\ncommitter D <d@x.org> {START + number * HOUR} +0000\n"
        f"data {len(message)}\n{message}\n"
        + "".join(f"M 644 inline {p}\ndata {len(text)}\n{text}" for p, text in changed.items())
        for number, (message, changed) in enumerate(commits)
    )
    script = "git init -qb main && git fast-import --quiet && git reset -q --hard"
    subprocess.run(script, shell=True, cwd=path, input=stream, text=True, check=True)
    return path


def timed(path, command):
    began = time.perf_counter()
    output = subprocess.run(command, shell=True, cwd=path, capture_output=True, check=True).stdout
    return time.perf_counter() - began, output


def attempt(scratch, files=5000, attempts=6):
    """One more solved attempt with its grading, less the second that the limit allows."""
    path = repository(scratch, attempts + 1, files)

    def replay(name, tasks):
        plan = {"name": name, "max_tasks": tasks, "arms": {"solver": {"command": SOLVER}}}
        (scratch / "plan.yaml").write_text(json.dumps(plan))
        seconds, output = timed(path, "git kaizen replay run ../plan.yaml --json")
        assert json.loads(output)["arms"][0]["solved"] == tasks
        return seconds

    def unpack():
        folder = tempfile.mkdtemp(dir=scratch)
        return timed(path, f"git archive HEAD | tar -xC {folder}")[0]

    replay("validating", attempts + 1)
    rounds = [
        ((replay(f"many{n}", attempts + 1) - replay(f"one{n}", 1)) / attempts - 1, unpack())
        for n in range(3)
    ]
    return tuple(map(statistics.median, zip(*rounds, strict=True)))


def validation(scratch):
    def listing(path, tasks):
        shutil.rmtree(path / ".git/kaizen", ignore_errors=True)
        seconds, output = timed(path, "git kaizen replay tasks --json")
        assert len(json.loads(output)["tasks"]) == tasks
        return seconds

    sizes = {tasks: repository(scratch, tasks, 200) for tasks in (200, 20)}
    rounds = [[listing(path, tasks) for tasks, path in sizes.items()] for _ in range(3)]
    return tuple(map(statistics.median, zip(*rounds, strict=True)))
