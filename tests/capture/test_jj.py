"""`run` credits what the real jj commits, although it runs no hook. `.ci/tools` installs it."""

import shutil

import pytest

from git_kaizen.install.hooks import Hooks

from scratch import git_version, numbered

pytestmark = pytest.mark.skipif(not shutil.which("jj"), reason="jj is not installed")


@pytest.fixture
def colocated(repo, monkeypatch):
    monkeypatch.setenv("JJ_USER", "Dev")
    monkeypatch.setenv("JJ_EMAIL", "dev@example.com")
    Hooks(repo.open()).install()
    repo.hooked = True
    repo.commit({"base": "0\n"}, "base")
    repo.run("jj", "git", "init", "--colocate")
    return repo


def run(repo, script):
    done = repo.kaizen("run", "alpha", "--", "sh", "-ec", script, env={"KAIZEN_SESSION": "run"})
    assert "warning" not in done.stderr


def test_its_commits_are_the_sessions(colocated):
    colocated.write({"a": numbered("a", 4)})
    colocated.run("jj", "status")
    run(colocated, "jj commit -m first; echo b >b; jj commit -m second; jj describe @- -m reworded")
    assert colocated.sessions_by_subject() == {"first": ["run"], "reworded": ["run"]}
    assert {record["agent"] for record in colocated.records("commit")} == {"alpha"}


def test_its_rewrites_keep_their_writers(colocated):
    colocated.git("switch", "-qc", "side")
    colocated.commit({"p": numbered("p", 4)}, "a person's")
    colocated.commit({"s": numbered("s", 4)}, "a session's", session="s")
    colocated.git("switch", "-q", "main")
    run(colocated, "echo n >n; jj commit -m new; jj rebase -b side -d @-; jj new side")
    assert colocated.sessions_by_subject() == {
        "new": ["run"],
        "a person's": [],
        "a session's": ["s"],
    }


def test_what_it_fetches_is_not_the_sessions_but_what_it_pushes_is(colocated, tmp_path):
    if git_version() < (2, 41):
        pytest.skip("jj fetches only with git 2.41 or later")
    remote = colocated.clone(tmp_path / "remote", "--bare")
    colocated.git("remote", "add", "origin", remote.path)
    colocated.git("push", "-q", "origin", "main")
    teammate = remote.clone(tmp_path / "teammate")
    teammate.commit({"t": "1\n"}, "theirs")
    teammate.git("push", "-q", "origin", "HEAD:main")
    own = "echo n >n; jj commit -m own; jj git push --change @-"
    run(colocated, f"jj git fetch; jj new main@origin; {own}")
    assert colocated.sessions_by_subject() == {"theirs": [], "own": ["run"]}
    assert remote.records() == []
