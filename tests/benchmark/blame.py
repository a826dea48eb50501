"""Line survival beside `git blame`, on random commits: python tests/benchmark/blame.py REPO

Blame follows neither moves nor reformatting, so ours runs with `follow_moves: false`. Lines that
a session replaced itself are counted as removed, since blame knows no sessions. The
repository must have all of its blobs.
"""

import random
import subprocess
import sys
import tempfile
from pathlib import Path

from run import git, history, isolate

from git_kaizen.git.commits import read_commits
from git_kaizen.git.repository import Repository
from git_kaizen.metrics.analysis import analyse
from git_kaizen.metrics.window import Query
from git_kaizen.text import DAY

COMMITS = 200
CONFIG = 'follow_moves: false\ngenerated_paths: ["!*"]\n'


def blamed_lines(repo, commit, revision):
    """The non-blank lines at `revision` that blame gives to the commit, through renames."""
    paths = set(git(repo, "diff-tree", "-r", "--name-only", "-z", f"{commit}^", commit).split("\0"))
    renames = git(repo, "diff", "-M", "--diff-filter=R", "--name-status", commit, revision)
    paths |= {row[2] for row in (r.split("\t") for r in renames.splitlines()) if row[1] in paths}
    total = 0
    for path in paths - {""}:
        command = ["git", "blame", "--line-porcelain", f"{commit}^..{revision}", "--", path]
        owner = None
        for line in subprocess.run(command, cwd=repo, capture_output=True).stdout.split(b"\n"):
            if line.startswith(b"\t"):
                total += owner == commit.encode() and bool(line.strip()) and b"\0" not in line
                owner = None
            elif owner is None:
                owner = line.split(b" ")[0]
    return total


def main(source):
    with tempfile.TemporaryDirectory() as scratch:
        isolate(scratch)
        repo = history(scratch, source)
        (repo / ".kaizen").mkdir()
        (repo / ".kaizen/config.yaml").write_text(CONFIG)
        mainline = read_commits(Repository(repo), ["main"], "--first-parent", "--reverse")
        work = [w for w in analyse(Repository(repo), Query(since=None)).work if w.commit.parents]
        work = [item for item in work if item.lines.added and item.lines.surviving is not None]
        rows = []
        for item in random.Random(1).sample(work, COMMITS):
            oid, lines = item.commit.oid, item.lines
            holders = set(git(repo, "rev-list", "--ancestry-path", f"{oid}..main").split()) | {oid}
            steps = [step for step in mainline if step.oid in holders]
            late = (n for n, step in enumerate(steps) if step.time > steps[0].time + 14 * DAY)
            end = steps[next(late, len(steps)) - 1]
            blame = blamed_lines(repo, oid, end.oid), blamed_lines(repo, oid, steps[0].oid)
            rows.append((lines.surviving, lines.added + lines.replaced, *blame))
    kept, added, blame_kept, blame_added = map(sum, zip(*rows, strict=True))
    close = sum(abs(a / b - c / max(d, 1)) <= 0.03 for a, b, c, d in rows)
    print(f"ours  {kept} of {added} = {kept / added:.1%}")
    print(f"blame {blame_kept} of {blame_added} = {blame_kept / blame_added:.1%}")
    print(f"{close} of {COMMITS} commits agree within 3 points")


if __name__ == "__main__":
    main(Path(sys.argv[1]).resolve())
