"""Check a repository's tasks: the original solves each and is trapped; doing nothing fails.

python tests/accuracy/replay_tasks.py REPO            after `replay tasks` in REPO
python tests/accuracy/replay_tasks.py REPO EXPORTED   the same for the tasks of `replay export`
"""

import json
import sys
from collections import Counter
from functools import partial
from pathlib import Path

from git_kaizen.git.repository import Repository
from git_kaizen.replay.grading import Grade, grade
from git_kaizen.replay.isolation import Job, new_place
from git_kaizen.replay.selection import open_candidates, saved_selection
from git_kaizen.replay.tasks import Task

JOBS = 4


def harbor_grade(project, task, folder, work, log):
    """The sandbox stands in for the container, and what `setup` left for the Dockerfile's RUN."""
    with new_place() as place:
        (place.tree / ".git/info").mkdir(parents=True)
        start = f"tar -xf {folder}/environment/tree.tar && git init -q"
        assert project.isolation.run(Job(start, log, 60, paths=[folder]), place).status == 0
        layers = project.setups.for_base(task.base).install(place, project.isolation)
        command = f"{work}; LOGS=../out {folder}/tests/test.sh"
        paths = [folder, *project.settings.paths]
        project.isolation.run(Job(command, log, 3600, paths=paths, layers=layers), place)
        logs = place.out / "verifier"
        avoided = json.loads((logs / "traps.json").read_text())["traps_avoided"]
        return Grade((logs / "reward.txt").read_text() == "1\n", avoided)


def grades(project, finder, exported, task):
    """Of the original, and of no change."""
    log = project.folder / "tasks" / f"{task.commit}.checked.log"
    if not exported:
        return [grade(project, finder, task, tree, log) for tree in (task.commit, task.base)]
    folder = Path(exported, task.commit[:12]).resolve()
    works = f"{folder}/solution/solve.sh", "true"
    return [harbor_grade(project, task, folder, work, log) for work in works]


def main(path, exported=None):
    repo, counts = Repository(path), Counter()
    with open_candidates(repo, saved_selection(repo), None, sealed=True) as candidates:
        project, finder, changes, _ = candidates
        found = finder.find(changes, JOBS, None)
        print("dropped:", Counter(one.reason for one in found if not isinstance(one, Task)))
        tasks = [one for one in found if isinstance(one, Task)]
        with project.workers(JOBS) as pool:
            results = list(pool.map(partial(grades, project, finder, exported), tasks))
        for task, (original, empty) in zip(tasks, results, strict=True):
            if (original, empty) != (Grade(True), Grade(False)):
                print(f"{task.commit}: original {original}, empty {empty}")
            counts.update(
                tasks=1,
                originals_solved=int(original.is_solved),
                empty_solved=int(empty.is_solved),
                traps=len(task.traps),
                fallen_into=len(task.traps) * original.is_solved - original.traps_avoided,
            )
    print(f"{len(changes)} changes:", dict(counts))


if __name__ == "__main__":
    main(*sys.argv[1:])
