"""`git kaizen blame` beside `git blame -w -M -C`.

For their agreement on 50 random files: python tests/benchmark/blame_command.py REPO...
"""

import json
import random
import re
import subprocess
import sys
import tempfile
from collections import Counter
from itertools import islice
from pathlib import Path

OURS, GITS = ["git", "kaizen", "blame"], ["git", "blame", "-w", "-M", "-C"]
FILES, SEED = 50, 15
# Git's own threshold for telling that a line was moved.
FEWEST_CHARACTERS = 20


def output(repo, *command):
    return subprocess.check_output(command, cwd=repo, stderr=subprocess.DEVNULL)


def text_files(repo, lines=20):
    """Those with at least so many non-blank lines, generated and vendored ones too."""
    rows = output(repo, "git", "grep", "-I", "-z", "-c", ".", "HEAD").decode().splitlines()
    counts = (row.removeprefix("HEAD:").split("\0") for row in rows)
    return [path for path, count in counts if int(count) >= lines]


def most_changed(repo, count=5):
    changes = output(repo, "git", "log", "--format=", "--name-only", "--no-renames", "-z")
    times = Counter(changes.decode(errors="replace").split("\0"))
    return sorted(text_files(repo), key=lambda path: -times[path])[:count]


def random_files(repo):
    """Each with git's rows. One that git cannot blame, for want of an object, is passed over."""
    paths = text_files(repo)
    for path in random.Random(SEED).sample(paths, len(paths)):
        command = [*GITS, "-s", "-l", "--root", "HEAD", "--", path]
        if not (done := subprocess.run(command, cwd=repo, capture_output=True)).returncode:
            yield path, done.stdout.split(b"\n")[:-1]


def compared_lines(repo, path, rows):
    """Each line's number of letters and digits, and whether both name the same commit."""
    runs = json.loads(output(repo, *OURS, "--json", path))["runs"]
    ours = [run["commit"] for run in runs for _ in range(run["lines"])]
    for commit, row in zip(ours, rows, strict=True):
        text = re.split(rb" \d+\) ", row, maxsplit=1)[1]
        yield len(re.findall(rb"[A-Za-z0-9]", text)), commit == row.split()[0].decode()


def main(sources):
    from run import history, isolate

    lines, worst = [], []
    with tempfile.TemporaryDirectory() as scratch:
        isolate(scratch)
        for source in sources:
            repo = history(scratch, source)
            for path, rows in islice(random_files(repo), FILES // len(sources)):
                own = list(compared_lines(repo, path, rows))
                lines += own
                if long := [same for size, same in own if size >= FEWEST_CHARACTERS]:
                    worst.append((sum(long) / len(long), len(long), path))
    for fewest in (FEWEST_CHARACTERS, 1, 0):
        same = [same for size, same in lines if size >= fewest]
        share = f"{sum(same)} of {len(same)} = {sum(same) / len(same):.1%}"
        print(f"lines with {fewest} or more letters and digits: {share}")
    for share, count, path in sorted(worst)[:5]:
        print(f"{share:6.1%} of {count} in {path}")


if __name__ == "__main__":
    main([Path(name).resolve() for name in sys.argv[1:]])
