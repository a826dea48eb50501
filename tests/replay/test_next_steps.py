"""What each command tells its reader to do next."""

import textwrap
from pathlib import Path

from git_kaizen.cli.output import print_document
from git_kaizen.queries.replays import TaskList
from git_kaizen.replay.plan import read_plan
from git_kaizen.replay.tasks import Drop, Task
from git_kaizen.replay.validation import Check
from git_kaizen.views import replay_tasks

from replays import add_mean, needs_bubblewrap, plan_file, start_project

TASK = Task("a" * 40, "b" * 40, "Add it", "if x {\n\treturn\n}\n", Check([], ["t"], [], 1), [])
DROP = Drop("c" * 40, "Mend it", "flaky", f"/{'long/' * 30}tests.log")


def printed(capsys, document, *, full=False):
    print_document(document, full=full)
    return capsys.readouterr().out


def listing(capsys, *tasks, full):
    document = replay_tasks.tasks_document(TaskList(tasks, [DROP], []), has_older=True, full=full)
    return printed(capsys, document, full=full)


def test_a_few_tasks_lead_to_a_plan_that_can_be_pasted(capsys, tmp_path):
    shown = listing(capsys, TASK, full=False)
    assert "--full" in shown and "tasks --all" in shown and "run plan.yaml --dry-run" in shown
    plan = shown.partition("plan.yaml:\n")[2].partition("\n\n")[0]
    (tmp_path / "plan.yaml").write_text(textwrap.dedent(plan))
    assert len(read_plan(tmp_path / "plan.yaml").arms) == 2


def test_without_a_task_nothing_leads_to_a_plan_or_to_harbor(capsys):
    assert "plan" not in listing(capsys, full=False)
    shown = printed(capsys, replay_tasks.export_document(TaskList([], [DROP], []), Path("out")))
    assert "nothing to export" in shown and "harbor" not in shown


def test_the_full_list_keeps_indentation_and_has_logs_outside_its_table(capsys):
    shown = listing(capsys, TASK, full=True)
    assert "\n      return\n" in shown and "--full" not in shown
    assert "cccccccc  flaky   Mend it" in shown and f"cccccccc  {DROP.detail}" in shown


@needs_bubblewrap
def test_a_replay_that_used_up_max_tasks_says_so(repo):
    start_project(repo, test="python3 -S run.py {junit} tests/*")
    add_mean(repo)
    plan = plan_file(repo, {"one": "true", "other": "true"}, max_tasks=1)
    shown = " ".join(repo.kaizen("replay", "run", plan).stdout.split())
    assert "Raise the plan's max_tasks" in shown and "Dollars" not in shown
    assert "replay show trial" in repo.kaizen("replay", "run", plan, "--dry-run").stdout
    assert "harbor run -p ../tasks" in repo.kaizen("replay", "export", "../tasks").stdout
