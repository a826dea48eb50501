"""A first `pulls` on a stack of pull requests that each build on the last."""

import shutil
import statistics
import subprocess
import tempfile
import time
from pathlib import Path

START, HOUR = 1_700_000_000, 3600
FILES, LINES = 20, 10
FATES = ("open", "top squashed", "each squashed", "merged")


def stack(count, fate):
    """A fast-import stream. Each pull request adds a file and edits one that others edit too."""
    stream, files = [], {}

    def commit(ref, parents, changed, message):
        mark = len(stream) + 1
        header = f"commit {ref}\nmark :{mark}\ncommitter D <d@x.org> {START + mark * HOUR} +0000\n"
        origin = "".join(f"{k} :{p}\n" for k, p in zip(("from", "merge"), parents, strict=False))
        body = "".join(f"M 644 inline {p}\ndata {len(t)}\n{t}" for p, t in changed.items())
        stream.append(f"{header}data {len(message)}\n{message}\n{origin}{body}")
        return mark

    main = tip = commit("refs/heads/main", [], {"README": "Start\n"}, "Start")
    changes = []
    for number in range(1, count + 1):
        shared = f"src/shared{number % FILES}.py"
        changed = {
            f"src/part{number % FILES}/f{number}.py": "".join(
                f"v{number}_{i} = 0\n" for i in range(LINES)
            ),
            shared: files.get(shared, "") + f"import f{number}\n",
        }
        files |= changed
        changes.append(changed)
        tip = commit(f"refs/pull/{number}/head", [tip], changed, f"Step {number}")
    if fate == "top squashed":
        commit("refs/heads/main", [main], files, f"All steps (#{count})")
    elif fate == "merged":
        commit("refs/heads/main", [main, tip], files, f"Merge pull request #{count} from stack")
    elif fate == "each squashed":
        for number, changed in enumerate(changes, 1):
            main = commit("refs/heads/main", [main], changed, f"Step {number} (#{number})")
    return "".join(stream)


def repository(scratch, count, fate):
    path = Path(tempfile.mkdtemp(dir=scratch))
    subprocess.run(["git", "init", "-q", "--bare", "-b", "main", path], check=True)
    importer = ["git", "fast-import", "--quiet"]
    subprocess.run(importer, cwd=path, input=stack(count, fate), text=True, check=True)
    return path


def first_listing(path):
    shutil.rmtree(path / "kaizen", ignore_errors=True)
    began = time.perf_counter()
    command = ["git", "kaizen", "pulls", "--all"]
    subprocess.run(command, cwd=path, stdout=subprocess.DEVNULL, check=True)
    return time.perf_counter() - began


def growth(scratch):
    """Of the fate that fares worst."""

    def medians(fate):
        sizes = [repository(scratch, count, fate) for count in (950, 95)]
        rounds = [list(map(first_listing, sizes)) for _ in range(3)]
        return tuple(map(statistics.median, zip(*rounds, strict=True)))

    return max(map(medians, FATES), key=lambda pair: pair[0] / pair[1])
