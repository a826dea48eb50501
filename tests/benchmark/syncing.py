"""A first `sync` in a clone whose host has squashed many pull requests."""

import random
import shutil
import statistics
import subprocess
import tempfile
import time
from pathlib import Path

from git_kaizen.git.repository import Repository
from git_kaizen.records import encode, new_record
from git_kaizen.store.append import write_notes
from git_kaizen.store.read import read_records

START, HOUR = 1_700_000_000, 3600
FILES, LINES = 40, 60


def git(path, *args, stdin=None):
    return subprocess.run(["git", "-C", path, *args], input=stdin, check=True, text=True)


def pull_requests(count):
    """A fast-import stream. Of every five pull requests one stays open; the rest are squashed.

    Each has three commits on one or two files, and the files stay the same as the history grows.
    """
    choose = random.Random(1)
    files = {f"src/f{n}.py": [f"v{n}_{i} = 0\n" for i in range(LINES)] for n in range(FILES)}
    stream = []

    def commit(ref, parent, changed, message):
        mark = len(stream) + 1
        header = f"commit {ref}\nmark :{mark}\ncommitter D <d@x.org> {START + mark * HOUR} +0000\n"
        texts = {path: "".join(lines) for path, lines in changed.items()}
        body = "".join(f"M 644 inline {p}\ndata {len(t)}\n{t}" for p, t in texts.items())
        origin = f"from :{parent}\n" if parent else ""
        stream.append(f"{header}data {len(message)}\n{message}\n{origin}{body}")
        return mark

    main = commit("refs/heads/main", None, files, "Start")
    recorded = []
    for number in range(count):
        paths = choose.sample(sorted(files), choose.randint(1, 2))
        changed, tip, is_open = {path: list(files[path]) for path in paths}, main, number % 5 == 4
        for step in range(3):
            lines, at = changed[paths[step % len(paths)]], choose.randrange(LINES - 3)
            lines[at : at + 3] = [f"p{number}_{step}_{i} = 1\n" for i in range(3)]
            tip = commit(f"refs/heads/topic{number}", tip, changed, f"Step {step} of {number}")
            recorded += [(tip, f"s{number}")] * (step < 2 or number % 2)
        if not is_open:
            files |= changed
            main = commit("refs/heads/main", main, changed, f"Change (#{number})")
    return "".join(stream), recorded


def host_and_clone(scratch, count):
    folder = Path(tempfile.mkdtemp(dir=scratch))
    host, marks = folder / "host", folder / "marks"
    stream, recorded = pull_requests(count)
    git(folder, "init", "-q", "--bare", "-b", "main", host)
    git(host, "fast-import", "--quiet", f"--export-marks={marks}", stdin=stream)
    git(host, "pack-refs", "--all")
    ids = dict(row[1:].split() for row in marks.read_text().splitlines())
    claims = ((ids[str(mark)], session) for mark, session in recorded)
    notes = {
        oid: [encode(new_record("commit", commit=oid, agent="claude", session_id=session))]
        for oid, session in claims
    }
    write_notes(Repository(host), notes)
    git(folder, "clone", "-q", "--no-checkout", host.as_uri(), "clone")
    return folder / "clone"


def first_sync(scratch):
    def timed(template, count):
        clone = shutil.copytree(template, Path(tempfile.mkdtemp(dir=scratch), "clone"))
        began = time.perf_counter()
        command = ["git", "kaizen", "sync", "--no-push"]
        subprocess.run(command, cwd=clone, stdout=subprocess.DEVNULL, check=True)
        taken = time.perf_counter() - began
        assert len(read_records(Repository(clone)).of_kind("link")) == count * 4 // 5
        return taken

    sizes = [(host_and_clone(scratch, count), count) for count in (3000, 300)]
    rounds = [[timed(*size) for size in sizes] for _ in range(3)]
    return tuple(map(statistics.median, zip(*rounds, strict=True)))
