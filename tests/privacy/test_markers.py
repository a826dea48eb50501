"""A marker in every private place, every command that writes, and then a search of the remote."""

import json
import re

import click
from briefed import CLAUDE, start_session, troubled_history
from sessions import add_sessions

from git_kaizen.cli import main

from hub import NOTES, Hub, ids
from ledger_samples import as_lines, metrics_file, run
from replays import ADD, harbor_trial, plan_file, start_project, tests_of
from scratch import Repo, numbered

# Any other command must be run below.
ONLY_READING = {
    *("report", "compare", "pulls", "reverts", "fixes", "explain", "blame", "check", "audit"),
    *(
        "digest",
        "metrics show",
        "metrics list",
        "metrics export",
        "metrics backtest",
        "memory brief",
    ),
    *("experiment list", "experiment show", "replay show", "completion", "complete", "manual"),
}
PLAN = """\
name: trial
metric: line_survival
ledger: history
treatment: {prompt: v2}
control: {prompt: v1}
min_sample: 30
min_improvement: 0.01
deadline: 2999-01-01
"""


def all_commands(group=main.kaizen):
    context = click.Context(group)
    for name in group.list_commands(context):
        command = group.get_command(context, name)
        if isinstance(command, click.Group):
            yield from (f"{name} {inner}" for inner in all_commands(command))
        else:
            yield name


def plant_unpushed_work(clone):
    troubled_history(clone, "MARKERpath/plan.py", subject="MARKERmessage")
    clone.git("switch", "-qc", "MARKERbranch")
    clone.git("branch", "-f", "main", "origin/main")
    for n, session in enumerate("ab"):
        files = {f"MARKERpath/{session}.py": numbered(f"MARKERcode{n}", 9)}
        clone.commit(files, f"MARKERmessage {n}{CLAUDE}", session=session)
    clone.git("commit", "--amend", "-m", "MARKERmessage amended")
    clone.git("reset", "--soft", "HEAD~2")
    clone.commit(message="MARKERmessage squashed", session="c")


def plant_ignored_files(clone):
    clone.write(
        {
            ".git/info/exclude": ".kaizen/\n.claude/\n",
            metrics_file(clone, "docs"): as_lines([run(2, note="MARKERignored"), run(400)]),
            ".kaizen/metrics/optimizer/analysis.json": '{"note": "MARKERignoredanalysis"}',
            ".kaizen/agents/claude/memory.md": "MARKERmemory",
        }
    )


def plant_private_remote(clone, path):
    private = Repo.create(path)
    private.commit(session="MARKERprivatesession", agent="MARKERprivateagent")
    private.record("execution", agent="MARKERprivateagent", success=True)
    clone.git("remote", "add", "private", path)


def listing_of_other_projects(clone):
    sibling = re.sub(r"\W|_", "-", f"{clone.path}-web")
    rows = [
        {"sessionId": "MARKERsibling", "projectPath": sibling},
        {"sessionId": "MARKERnofolder"},
        {"sessionId": "-home-MARKERfolder", "projectPath": "Unknown Project"},
    ]
    return json.dumps({"sessions": [row | {"inputTokens": 5} for row in rows], "totals": {}})


def register_overdue_copy(clone):
    """So that `evaluate` has a decision to store."""
    [registered] = clone.records("experiment")
    plan = registered["plan"] | {"name": "overdue", "deadline": "2025-01-01T00:00:00Z"}
    clone.record("experiment", plan=plan, baseline=registered["baseline"])


def plant_replay(clone):
    """A task, and a plan whose arm has a marker in all that it is given and all that it does."""
    start_project(clone, {"MARKERpath/notes.txt": ""}, setup="echo MARKERsetup")
    files = {"calc.py": ADD + "MARKERname = 1\n", "tests/test_x.py": tests_of(x="MARKERname")}
    clone.commit(files, "MARKERmessage of a task")
    clone.write({"../MARKERfile.md": "MARKERinstructions"})
    arm = {"command": "cat; echo MARKERname = 1 | tee -a calc.py", "env": {"A": "MARKERvalue"}}
    return plan_file(clone, {"mine": arm | {"files": {"MARKERtarget.md": "MARKERfile.md"}}})


def test_no_marker_reaches_the_remote(tmp_path, monkeypatch):
    monkeypatch.setenv("SOME_SETTING", "MARKERenvironment")
    hub = Hub.start(tmp_path / "hub.git")
    clone, ran = hub.member("MARKERclone"), set()

    def kaizen(line, *more, **options):
        ran.update([line.split()[0], " ".join(line.split()[:2])])
        return clone.kaizen(*line.split(), *more, **options)

    add_sessions(clone, 40, wiped=20)
    clone.git("push", "-q")
    plant_ignored_files(clone)
    plant_private_remote(clone, tmp_path / "private")
    kaizen("init origin --agent claude --brief --quote all")
    clone.hooked = True
    plant_unpushed_work(clone)
    kaizen("sync --no-merge private")
    kaizen("report --all")
    start_session(clone, "started", prompt="MARKERprompt", cwd=str(clone.path))
    denied = {"session_id": "started", "tool_input": {"command": "MARKERcommand"}}
    kaizen("hook agent claude denial", stdin=json.dumps(denied))
    (plan := tmp_path / "MARKERplan.yaml").write_text(PLAN)
    kaizen("experiment register --since 10y", plan)
    register_overdue_copy(clone)
    reply = {"session_id": "t", "result": "MARKERreply", "modelUsage": {"m": {"inputTokens": 5}}}
    agent = ("sh", "-c", 'echo "$0"', json.dumps(reply), "--resume", "MARKERtitle", "MARKERprompt")
    kaizen("run coder --", *agent)
    kaizen("metrics import", stdin=listing_of_other_projects(clone))
    guard = {"session": "a", "decision": "deny", "command": "MARKERcommand"}
    digest = {"session_uid": "claude:h", "outcome": "success", "prompt": "MARKERprompt"}
    for row in (guard, digest):
        kaizen("metrics import", stdin=json.dumps(row))
    recorded = kaizen("metrics record docs --success --commit HEAD").stdout.split()[1]
    kaizen("metrics record docs --failure --stage --session c")
    kaizen("metrics record docs --success --timestamp 2020-01-01")
    kaizen("metrics retract", recorded)
    for line in (
        "metrics prune",
        "metrics optimize --all",
        "memory init coder",
        "memory refresh",
        "event stall --session a",
        "review a good --reviewer ann",
        "dump ../dump",
        "demo ../demo",
    ):
        kaizen(line)
    kaizen("experiment evaluate")
    plan = plant_replay(clone)
    kaizen("replay tasks --no-sandbox --last 1")
    assert "1 of 1" in kaizen("replay run --no-sandbox", plan).stdout
    kaizen("replay export --no-sandbox ../harbor")
    result = harbor_trial(clone.head(), "tool", 0, "Timeout") | {"trial_uri": "file:///MARKERjobs"}
    result["exception_info"]["exception_message"] = "MARKERerror"
    kaizen("metrics import", stdin=json.dumps(result))
    kaizen("doctor --fix", status=None)
    clone.git("switch", "-qc", "public", "main")
    clone.commit({"open.py": numbered("open", 9)}, session="d")
    clone.git("push", "-q", "origin", "public")
    clone.git("switch", "-q", "MARKERbranch")
    kaizen("sync --pulls")
    assert clone.run("git", "push", "--mirror", "origin", status=None).returncode
    kaizen("uninstall")
    kaizen("sync origin")

    assert set(all_commands()) - ONLY_READING <= ran
    assert hub.git("rev-parse", NOTES) == clone.git("rev-parse", NOTES) and ids(hub)
    assert {record["kind"] for record in hub.records()} == {
        *("commit", "execution", "session", "event", "verdict", "usage", "link", "credit"),
        *("fingerprint", "experiment", "decision", "analysis", "recommendation"),
        *("retraction", "retention", "replay", "attempt"),
    }
    everything = hub.git("cat-file", "--batch-all-objects", "--batch") + hub.git("for-each-ref")
    assert set(re.findall(r"marker\w*", everything, re.IGNORECASE)) == set()
