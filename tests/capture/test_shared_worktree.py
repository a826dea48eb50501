"""Several sessions and people in one worktree: each commit is its maker's, or nobody's."""

import os
import shutil

import pytest

from git_kaizen.install.hooks import Hooks

from scratch import commit_at_once, numbered

COMMIT = "git commit -q --allow-empty -m"
UNHOOKED = "git -c core.hooksPath=/dev/null commit -q --allow-empty -m"
AS_A_PERSON = "env -u KAIZEN_SESSION -u KAIZEN_AGENT"


@pytest.fixture
def hooked(repo):
    Hooks(repo.open()).install()
    repo.hooked = True
    repo.commit(message="base")
    return repo


def before_our_hook(repo, script):
    """Run a script once, between a commit and our post-commit hook, as a hook manager might."""
    hook = repo.path / ".git/hooks/post-commit"
    hook.rename(hook.with_name("ours"))
    once = f"if [ ! -e ../ran ]; then touch ../ran; {script}; fi"
    hook.write_text(f"#!/bin/sh\n{once}\n.git/hooks/ours\nexit 0\n")
    hook.chmod(0o755)


def test_five_sessions_at_once_each_get_their_own_commits(hooked):
    commits = 100 if os.environ.get("KAIZEN_TEST_FULL") else 4
    made = commit_at_once(hooked, sessions=5, commits=commits)
    assert len(made) == 5 * commits
    claims = [(r["commit"], r["session_id"]) for r in hooked.records()]
    assert sorted(claims) == sorted(made.items())


@pytest.mark.parametrize(
    ("meanwhile", "other"),
    [(f"KAIZEN_SESSION=b {COMMIT} other", ["b"]), (f"{AS_A_PERSON} {COMMIT} other", [])],
)
def test_a_commit_made_before_the_hook_runs_is_not_taken(hooked, meanwhile, other):
    before_our_hook(hooked, meanwhile)
    hooked.commit(message="own", session="a")
    assert hooked.sessions_by_subject() == {"own": ["a"], "other": other}


def test_without_proc_a_hook_finds_its_git_with_ps(hooked):
    if not shutil.which("ps"):
        pytest.skip("ps is not installed")
    for shim in (hooked.path / ".git/kaizen/hooks").iterdir():
        shim.write_text(shim.read_text().replace("/proc/", "/no/proc/"))
    before_our_hook(hooked, f"{AS_A_PERSON} {COMMIT} other")
    hooked.commit(message="own", session="a")
    assert hooked.sessions_by_subject() == {"own": ["a"], "other": []}


def test_a_hook_that_is_held_up_for_many_commits_finds_its_own(hooked):
    before_our_hook(hooked, f"for n in $(seq 20); do {AS_A_PERSON} {COMMIT} other; done")
    hooked.commit(message="own", session="a")
    assert hooked.sessions_by_subject() == {"own": ["a"], "other": []}
    assert len(hooked.records()) == 1


def test_a_squash_gives_its_sources_to_no_other_commit(hooked):
    hooked.git("switch", "-qc", "side")
    hooked.commit({"p": numbered("p", 3)}, session="p")
    hooked.git("switch", "-q", "main")
    hooked.git("merge", "--squash", "side")
    before_our_hook(hooked, f"KAIZEN_SESSION=b {COMMIT} other")
    hooked.git("commit", "-m", "squashed")
    assert hooked.sessions_by_subject() == {"squashed": ["p"], "other": ["b"]}


def test_a_run_takes_a_commit_that_ran_no_hook_but_not_a_persons(hooked):
    script = f"{UNHOOKED} own; {AS_A_PERSON} {COMMIT} other"
    done = hooked.kaizen("run", "tdd", "--", "sh", "-c", script, env={"KAIZEN_SESSION": "a"})
    assert done.stderr == ""
    assert hooked.sessions_by_subject() == {"own": ["a"], "other": []}


def test_two_runs_at_once_leave_a_commit_that_ran_no_hook_to_nobody(hooked):
    rival = f"env -u KAIZEN_RUN -u KAIZEN_SESSION git kaizen run rival -- {UNHOOKED} doubtful"
    done = hooked.kaizen("run", "tdd", "--", "sh", "-c", f"{rival}; {COMMIT} own")
    assert done.stderr.count("credited to nobody") == 2
    credited = hooked.sessions_by_subject()
    assert credited["doubtful"] == [] and len(credited["own"]) == 1
