"""Speed and memory, each as a ratio to a reference measured in the same run.

    python tests/benchmark/run.py [CASE...] [--first REPO] [--pydriller REPO]
                                  [--repeated REPO] [--repeated-all REPO] [--memory REPO]
                                  [--first-pulls REPO] [--repeated-pulls REPO]
                                  [--blame REPO] [--window-time REPO] [--window-memory REPO]
                                  [--most-rounds N]

A named repository is only read: the runs happen in one that borrows its objects. Without
one, a case uses a generated history, and its limit (set for a real one) is not enforced.
"""

import argparse
import hashlib
import itertools
import json
import os
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parent.parent))

import blame_command as blames
import executions
import folders
import replaying
import stacks
import syncing

from git_kaizen.capture import briefs
from git_kaizen.git.repository import Repository
from git_kaizen.records import encode, new_record
from git_kaizen.store.append import append, write_notes

from generated import GeneratedHistory

REPORT = ["git", "kaizen", "report"]
PULLS = ["git", "kaizen", "pulls", "--all"]
most_rounds = 100
READ_DIFFS = """
import pydriller
for commit in pydriller.Repository(".", only_no_merge=True).traverse_commits():
    for file in commit.modified_files:
        file.diff
"""


def git(repo, *args):
    return subprocess.check_output(["git", "-C", repo, *args], text=True).strip()


def new_repository(scratch):
    path = Path(tempfile.mkdtemp(dir=scratch))
    git(path, "init", "-q", "-b", "main")
    return path


def history(scratch, source, commits=5000):
    path = new_repository(scratch)
    if source:
        objects = git(source, "rev-parse", "--path-format=absolute", "--git-path", "objects")
        (path / ".git/objects/info/alternates").write_text(objects)
        git(path, "update-ref", "refs/heads/main", git(source, "rev-parse", "HEAD"))
    else:
        GeneratedHistory(1, commits, files=commits // 50, step=4 * 3600).write(path)
    return path


def seconds(repo, command, env=None):
    began = time.perf_counter()
    quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    subprocess.run(command, cwd=repo, env=os.environ | (env or {}), check=True, **quiet)
    return time.perf_counter() - began


def first_report(repo, window=("--all",)):
    shutil.rmtree(repo / ".git/kaizen", ignore_errors=True)
    return seconds(repo, [*REPORT, *window])


def held_kilobytes(pid):
    """Linux's proportional set size: a page that forked workers share counts once in all."""
    try:
        rollup = Path("/proc", pid, "smaps_rollup").read_text()
    except (FileNotFoundError, ProcessLookupError):
        return 0
    return sum(int(row.split()[1]) for row in rollup.splitlines() if row.startswith("Pss:"))


def peak_megabytes(repo, window=("--all",)):
    """The most that a first report and its gits hold at once, mapped packs included."""
    shutil.rmtree(repo / ".git/kaizen", ignore_errors=True)
    quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    report = subprocess.Popen([*REPORT, *window], cwd=repo, start_new_session=True, **quiet)
    peak = 0
    while report.poll() is None:
        group = subprocess.run(["pgrep", "-g", str(report.pid)], capture_output=True, text=True)
        peak = max(peak, sum(map(held_kilobytes, group.stdout.split())))
        time.sleep(0.1)
    assert report.returncode == 0
    return peak / 1024


def medians(ours, reference, rounds):
    """Taken in turns, so that a drifting machine weighs on both alike."""
    pairs = [(ours(), reference()) for _ in range(min(rounds, most_rounds))]
    return tuple(map(statistics.median, zip(*pairs, strict=True)))


def first(scratch, source):
    repo, log = history(scratch, source), ["git", "log", "-p", "-U0", "--no-merges"]
    return medians(lambda: first_report(repo), lambda: seconds(repo, log), 5)


def default_window(scratch, source, measure):
    repo = history(scratch, source)
    return medians(lambda: measure(repo, ()), lambda: measure(repo), 3)


def pydriller(scratch, source):
    repo, reader = history(scratch, source, 2000), [sys.executable, "-c", READ_DIFFS]
    return medians(lambda: first_report(repo), lambda: seconds(repo, reader), 5)


def repeated(scratch, source, *options):
    repo, log = history(scratch, source), ["git", "log", "-i", "--grep=revert"]
    seconds(repo, REPORT)
    return medians(lambda: seconds(repo, [*REPORT, *options]), lambda: seconds(repo, log), 7)


def with_pulls(scratch, source):
    """A generated history gets every fifth commit as a head."""
    repo = history(scratch, source)
    if source:
        row = "--format=%(objectname) %(refname)"
        rows = git(source, "for-each-ref", row, "refs/pull/*/head").split("\n")
    else:
        tips = git(repo, "rev-list", "HEAD").split()[::5]
        rows = [f"{tip} refs/pull/{number}/head" for number, tip in enumerate(tips, 1)]
    (repo / ".git/packed-refs").write_text("".join(f"{row}\n" for row in rows))
    return repo


def first_listing(repo):
    shutil.rmtree(repo / ".git/kaizen", ignore_errors=True)
    return seconds(repo, PULLS)


def first_pulls(scratch, source):
    """The reference has no heads: a report that has them reads them too."""
    repo, without = with_pulls(scratch, source), history(scratch, source)
    return medians(lambda: first_listing(repo), lambda: first_report(without), 3)


def repeated_pulls(scratch, source):
    repo = with_pulls(scratch, source)
    return medians(lambda: first_listing(repo), lambda: seconds(repo, PULLS), 3)[::-1]


def explain(scratch):
    """Of a commit in the middle of the history, with the index built."""

    def prepared(commits):
        repo = history(scratch, None, commits)
        seconds(repo, REPORT)
        commit = git(repo, "rev-list", "--no-merges", "-1", f"--skip={commits // 2}", "HEAD")
        return lambda: seconds(repo, ["git", "kaizen", "explain", commit])

    return medians(prepared(50_000), prepared(5000), 9)


def blame(scratch, source):
    """With the index built, of the one of the five most often changed files that fares worst."""
    repo = history(scratch, source)
    seconds(repo, REPORT)

    def timed(path):
        ours, gits = ([*command, "HEAD", "--", path] for command in (blames.OURS, blames.GITS))
        return medians(lambda: seconds(repo, ours), lambda: seconds(repo, gits), 3)

    return max(map(timed, blames.most_changed(repo)), key=lambda pair: pair[0] / pair[1])


def memory(scratch, source):
    return peak_megabytes(history(scratch, source)), 1024


def commit_cost(scratch, env):
    def commit(repo):
        (repo / "file").write_text(os.urandom(8).hex())
        git(repo, "add", "file")
        return seconds(repo, ["git", "commit", "-q", "-m", "change"], env)

    hooked, bare = new_repository(scratch), new_repository(scratch)
    git(hooked, "kaizen", "init")
    return medians(lambda: commit(hooked), lambda: commit(bare), 60)


def session_start_cost(scratch):
    """With a brief and an open trial, in the arm that gets the brief."""

    def hooked(*options):
        repo = history(scratch, None, 1000)
        git(repo, "reset", "-q", "--hard")
        git(repo, "kaizen", "init", "--agent", "claude", *options)
        return repo

    def start(repo):
        payload = json.dumps({"session_id": next(sessions), "transcript_path": "log"}).encode()
        hook, began = ["sh", ".git/kaizen/hooks/agent", "claude", "start"], time.perf_counter()
        output = subprocess.check_output(hook, cwd=repo, input=payload)
        assert bool(output) == (repo == briefed)
        return time.perf_counter() - began

    sessions = (s for s in map(str, itertools.count()) if briefs.arm_of_session(s) == "treatment")
    briefed, plain = hooked("--brief", "--quote", "all"), hooked()
    briefs.save_trial(Repository(briefed), time.time() + 3600)
    return medians(lambda: start(briefed), lambda: start(plain), 40)


def autosquash_cost(scratch, commits=20, fixups=10):
    """A session folds fixups into commits of its own, on a fresh copy each time."""
    session = {"CLAUDE_CODE_SESSION_ID": "s", "GIT_SEQUENCE_EDITOR": ":"}

    def branch(repo):
        git(repo, "commit", "-q", "--allow-empty", "-m", "base")
        git(repo, "switch", "-qc", "topic")
        for n in range(commits + fixups):
            with open(repo / f"file{n % commits}", "a") as file:
                file.write(f"line {n}\n")
            git(repo, "add", ".")
            subject = f"{'fixup! ' * (n >= commits)}change {n % commits}"
            seconds(repo, ["git", "commit", "-m", subject], session)
        return repo

    def rebase(repo):
        copy = shutil.copytree(repo, tempfile.mkdtemp(dir=scratch), dirs_exist_ok=True)
        git(copy, "update-index", "--refresh")
        return seconds(copy, ["git", "rebase", "-i", "--autosquash", "main"], session)

    hooked = new_repository(scratch)
    git(hooked, "kaizen", "init")
    hooked, bare = branch(hooked), branch(new_repository(scratch))
    return medians(lambda: rebase(hooked), lambda: rebase(bare), 9)


def append_cost(scratch):
    def record():
        return new_record("commit", agent="claude", session_id="s")

    def store(size):
        repo = Repository(new_repository(scratch))
        targets = (hashlib.sha1(b"%d" % n).hexdigest() for n in range(size))
        write_notes(repo, {target: [encode(record())] for target in targets})
        return repo

    def timed(repo):
        began = time.perf_counter()
        assert append(repo, [record()], os.urandom(20).hex()) is None
        return time.perf_counter() - began

    large, small = store(100_000), store(100)
    return medians(lambda: timed(large), lambda: timed(small), 40)


def growth(scratch, measure):
    large, small = history(scratch, None, 30_000), history(scratch, None, 3000)
    return medians(lambda: measure(large), lambda: measure(small), 3)


def growth_by_path(scratch):
    large, small = (folders.report_on(new_repository(scratch), count) for count in (15_000, 1500))
    return medians(large, small, 3)


# Name to the limit of its ratio, and the function that gives our figure and the reference.
ON_A_HISTORY = {
    "first": (1.25, first),
    "window-time": (0.2, lambda scratch, source: default_window(scratch, source, first_report)),
    "window-memory": (
        0.35,
        lambda scratch, source: default_window(scratch, source, peak_megabytes),
    ),
    "pydriller": (0.1, pydriller),
    "repeated": (1, repeated),
    "repeated-all": (3, lambda scratch, source: repeated(scratch, source, "--all")),
    "memory": (1, memory),
    "first-pulls": (3, first_pulls),
    "repeated-pulls": (0.1, repeated_pulls),
    "blame": (1, blame),
}
SELF_CONTAINED = {
    "agent-commit": (10, lambda scratch: commit_cost(scratch, {"CLAUDE_CODE_SESSION_ID": "s"})),
    "person-commit": (2, lambda scratch: commit_cost(scratch, {})),
    "session-start": (2, session_start_cost),
    "autosquash": (8, autosquash_cost),
    "append": (2, append_cost),
    "growth-time": (12, lambda scratch: growth(scratch, first_report)),
    "growth-memory": (12, lambda scratch: growth(scratch, peak_megabytes)),
    "growth-folders": (12, growth_by_path),
    "explain": (2, explain),
    "sync": (12, syncing.first_sync),
    "stack": (12, stacks.growth),
    "attempt": (3, replaying.attempt),
    "tasks": (12, replaying.validation),
    "import": (15, executions.import_ledger),
    "record": (2, executions.record_into_full_store),
}


def isolate(home):
    kept = {name: os.environ[name] for name in ("TMPDIR",) if name in os.environ}
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    os.environ.clear()
    os.environ.update(kept, PATH=path, HOME=home, LANG="C.UTF-8", GIT_CONFIG_NOSYSTEM="1")
    Path(home, ".gitconfig").write_text("[user]\nname = Dev\nemail = dev@example.com\n")


def main():
    global most_rounds
    parser = argparse.ArgumentParser(usage=__doc__)
    cases = ON_A_HISTORY | SELF_CONTAINED
    parser.add_argument("cases", nargs="*", help=", ".join(cases))
    for name in ON_A_HISTORY:
        parser.add_argument(f"--{name}", type=os.path.abspath, metavar="REPO")
    parser.add_argument("--most-rounds", type=int, default=most_rounds, metavar="N")
    options, missed = vars(parser.parse_args()), False
    most_rounds = options["most_rounds"]
    for name in options["cases"] or cases:
        limit, case = cases[name]
        with tempfile.TemporaryDirectory() as scratch:
            isolate(scratch)
            source = [options[name.replace("-", "_")]] if name in ON_A_HISTORY else []
            ours, reference = case(Path(scratch), *source)
        over = ours / reference > limit and source != [None]
        missed |= over
        verdict = "MISSED" if over else "generated history" if source == [None] else "held"
        print(f"{name:14} {ours:9.4f} / {reference:9.4f} = {ours / reference:6.3f}x", end="")
        print(f"  limit {limit}x  {verdict}", flush=True)
    return missed


if __name__ == "__main__":
    sys.exit(main())
