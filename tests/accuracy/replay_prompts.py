"""Draw tasks for labelling by the criteria in replay_prompts.md, or score the labels.

python tests/accuracy/replay_prompts.py SHEETS REPO...    after `replay tasks` in each REPO
python tests/accuracy/replay_prompts.py
"""

import csv
import subprocess
import sys
from pathlib import Path
from random import Random

from git_kaizen.git.repository import Repository
from git_kaizen.replay.selection import open_candidates, saved_selection
from git_kaizen.replay.tasks import Task
from git_kaizen.statistics.intervals import wilson

SAMPLE, SEED = 40, 1
# The rules were written while reading the tasks whose ids begin with one of these.
SEEN = tuple("01234")


def unseen_tasks(path):
    repo = Repository(path)
    with open_candidates(repo, saved_selection(repo), None, sealed=True) as candidates:
        found = candidates.finder.find(candidates.changes, 2, None)
    return [(path, t) for t in found if isinstance(t, Task) and not t.commit.startswith(SEEN)]


def draw(sheets, paths):
    tasks = [task for path in paths for task in unseen_tasks(path)]
    print(f"{SAMPLE} of {len(tasks)} tasks")
    sheets.mkdir()
    for path, task in Random(SEED).sample(tasks, SAMPLE):
        diff = subprocess.check_output(
            ["git", "-C", path, "diff", task.base, task.commit], text=True
        )
        parts = {
            "Earlier tree": f"{task.base} in {path}",
            "Prompt": task.prompt,
            "Tests that must pass": "\n".join(task.check.wanted),
            "Diff": diff,
        }
        text = "".join(f"======== {title}\n{body}\n" for title, body in parts.items())
        (sheets / f"{Path(path).name}-{task.commit[:12]}.txt").write_text(text)


def score():
    with Path(__file__).with_suffix(".tsv").open() as file:
        rows = list(csv.DictReader(file, delimiter="\t"))
    good = sum((row["enough"], row["gives_solution"]) == ("yes", "no") for row in rows)
    low, high = wilson(good / len(rows), len(rows))
    print(f"{good} of {len(rows)} are good ({low:.0%} to {high:.0%})")


if __name__ == "__main__":
    draw(Path(sys.argv[1]), sys.argv[2:]) if sys.argv[1:] else score()
