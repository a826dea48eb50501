"""Clones that lack something, histories that are too much, and a cache of patches that fails."""

import os
import shutil
import signal
import subprocess
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from git_kaizen.git.patches import MAX_FILE_BYTES
from git_kaizen.history.delta import MAX_PATCH_LINES

from generated import GeneratedHistory
from scratch import numbered

FIXED = ("--all", "--as-of", "2025-01-01")


@pytest.fixture
def undone(repo):
    repo.commit({"app.py": numbered("base", 9)})
    target = repo.commit({"new.py": numbered("new", 20), "data.txt": "large\n"})
    return {(target, repo.revert(target)): "counted"}


def warning(repo):
    (text,) = repo.json("report", "--all")["warnings"]
    return text


def test_a_missing_blob_costs_its_own_file_only(repo, undone):
    blob = repo.git("rev-parse", "HEAD~:data.txt")
    path = repo.path / ".git/objects" / blob[:2] / blob[2:]
    content = path.read_bytes()
    path.unlink()
    assert repo.undos() == undone
    assert repo.json("explain", "HEAD~")["lines_added"] == 20
    assert "blobs are missing" in warning(repo) and "data.txt" in warning(repo)
    path.write_bytes(content)
    assert repo.json("explain", "HEAD~")["lines_added"] == 21


@pytest.mark.parametrize(
    ("without", "cause"), [("blob:none", "blobs are"), ("tree:0", "trees are")]
)
def test_a_partial_clone_is_read_without_fetching(repo, undone, tmp_path, without, cause):
    repo.git("config", "uploadpack.allowFilter", "true")
    clone = repo.clone(tmp_path / "clone", f"--filter={without}")
    before = clone.git("count-objects", "-v")
    assert f"{cause} missing, as in a partial clone" in warning(clone)
    assert clone.git("count-objects", "-v") == before
    assert clone.json("explain", "HEAD~")["lines_surviving"] is None
    if without == "blob:none":
        assert clone.undos() == undone


@pytest.mark.parametrize(("depth", "counts"), [(1, (0, 0)), (2, (1, 2)), (9, (3, 5))])
def test_sessions_that_a_shallow_clone_cannot_see_are_unknown(repo, tmp_path, depth, counts):
    for name in "abc":
        repo.commit({f"{name}.py": numbered(name, 9)}, session=name)
        repo.now += 60
        if name != "b":
            repo.record("session", session_id=f"idle after {name}", phase="start")
    clone = repo.clone(tmp_path / "clone", f"--depth={depth}")
    clone.git("fetch", "-q", "origin", "refs/notes/kaizen:refs/notes/kaizen")
    found = clone.json("report")["totals"]["metrics"]["real_value_rate"]
    assert (found["numerator"], found["denominator"]) == counts
    assert (found["value"] is None) == (depth == 1)


def test_commits_that_cannot_be_read_give_no_rate(repo, undone, tmp_path):
    clone = repo.clone(tmp_path / "clone", "--depth=1")
    assert "shallow" in warning(clone)
    metrics = clone.json("report")["totals"]["metrics"]
    assert (metrics["revert_rate"]["value"], metrics["line_survival"]["value"]) == (None, None)


@pytest.mark.parametrize(
    "content", [b"x" * (MAX_FILE_BYTES + 1), b"x\n" * (MAX_PATCH_LINES + 1)], ids=["line", "lines"]
)
def test_what_passes_a_limit_is_skipped_and_named(repo, content):
    repo.commit({"app.py": numbered("base", 9)})
    target = repo.commit({"huge.txt": content})
    later = repo.commit({"huge.txt": None})
    assert "pass the limit" in warning(repo) and f"huge.txt in {target[:10]}" in warning(repo)
    assert list(repo.undos()) == [(target, later)]


def test_lines_in_a_file_that_outgrows_the_limit_are_not_called_removed(repo):
    target = repo.commit({"log.txt": numbered("base", 9), "app.py": "kept = 1\n"})
    repo.commit({"log.txt": numbered("base", 9) + "x" * MAX_FILE_BYTES})
    found = repo.json("explain", target)
    assert (found["lines_added"], found["lines_surviving"]) == (1, 1)


@pytest.mark.parametrize("damage", ["junk", "cut", "flipped", "folder"])
def test_a_damaged_cache_changes_no_result(repo, undone, damage):
    fresh = repo.json("report", *FIXED)
    cache = repo.path / ".git/kaizen/cache/history.sqlite"
    data = cache.read_bytes()
    assert b"new.py" in data
    shutil.rmtree(cache.with_name("index"))
    if damage == "folder":
        cache.unlink()
        cache.mkdir()
    else:
        forms = {
            "junk": b"junk" * 999,
            "cut": data[:5000],
            "flipped": data.replace(b"new.py", b"a.lock", 1),
        }
        cache.write_bytes(forms[damage])
    assert repo.json("report", *FIXED) == repo.json("report", *FIXED) == fresh


def test_reports_may_run_at_once(repo, undone):
    with ThreadPoolExecutor(4) as pool:
        reports = list(pool.map(lambda _: repo.json("report", *FIXED), range(4)))
    assert reports == [repo.json("report", *FIXED)] * 4


def wrap_git(tmp_path, script):
    """An environment whose `git` first runs some shell."""
    wrapper = tmp_path / "bin/git"
    wrapper.parent.mkdir()
    wrapper.write_text(f'#!/bin/sh\n{script}\nexec {shutil.which("git")} "$@"\n')
    wrapper.chmod(0o755)
    return {"PATH": f"{wrapper.parent}:{os.environ['PATH']}"}


def test_a_second_report_diffs_new_commits_only(repo, undone, tmp_path):
    repo.json("report")
    new = repo.commit({"more.py": "more = 1\n"})
    asked = tmp_path / "asked"
    env = wrap_git(tmp_path, f'case "$*" in *diff-tree*) cat >{asked}; exec <{asked};; esac')
    repo.run("git-kaizen", "report", env=env)
    assert asked.read_text().split() == [new, repo.git("rev-parse", "HEAD~"), "end"]


@pytest.mark.parametrize("commits", [20, 300], ids=["one process", "forked workers"])
def test_an_interrupt_leaves_no_child_process(repo, tmp_path, commits):
    GeneratedHistory(0, commits).write(repo.path)
    started = tmp_path / "started"
    env = wrap_git(tmp_path, f'case "$*" in *diff-tree*) : >{started}; exec sleep 60;; esac')
    report = subprocess.Popen(
        ["git-kaizen", "report", "--all"],
        cwd=repo.path,
        env=os.environ | env,
        start_new_session=True,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    )
    while not started.exists():
        assert report.poll() is None
        time.sleep(0.05)
    report.send_signal(signal.SIGINT)
    assert report.wait(30) == 130
    with pytest.raises(ProcessLookupError):
        os.killpg(report.pid, 0)
