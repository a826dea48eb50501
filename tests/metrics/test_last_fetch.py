"""A clone knows nothing of what happened after its last fetch."""

import os

import pytest

from scratch import DAY, numbered


def backdate(clone, time):
    for path in (clone.path / ".git").rglob("*"):
        os.utime(path, (time, time))


def maturing(repo):
    return repo.json("report")["totals"]["metrics"]["revert_rate"]["maturing"]


@pytest.fixture
def clone(repo, tmp_path):
    repo.commit({"old.py": numbered("old", 9)})
    repo.wait(50)
    repo.commit({"young.py": numbered("young", 9)})
    clone = repo.clone(tmp_path / "clone")
    backdate(clone, repo.now + DAY)
    return clone


def test_nothing_matures_after_the_clone_was_made_until_it_is_fetched(repo, clone):
    assert (maturing(repo), maturing(clone)) == (0, 1)
    assert clone.json("explain", "HEAD")["lines_surviving"] is None
    assert "last fetched" in clone.kaizen("report").stderr
    assert "on 2024-02-21" in clone.json("report")["warnings"][0]
    clone.git("fetch", "-q")
    assert maturing(clone) == 0 and clone.json("report")["warnings"] == []
    backdate(clone, repo.now + DAY)
    os.utime(clone.path / ".git/FETCH_HEAD", (repo.now + 20 * DAY,) * 2)
    assert maturing(clone) == 1 and clone.json("explain", "HEAD")["lines_surviving"] == 9


def test_a_fetch_that_fails_tells_nothing(clone):
    clone.git("remote", "set-url", "origin", clone.path / "nowhere")
    clone.run("git", "fetch", status=128)
    assert maturing(clone) == 1


def test_a_remote_that_was_only_added_changes_nothing(repo):
    repo.commit({"app.py": numbered("app", 9)})
    repo.git("remote", "add", "origin", repo.path / "nowhere")
    backdate(repo, repo.now)
    assert maturing(repo) == 0


def test_a_pull_request_is_not_abandoned_for_want_of_a_fetch(repo, clone):
    clone.git("switch", "-qc", "proposed")
    clone.git("update-ref", "refs/pull/1/head", clone.commit({"new.py": numbered("new", 9)}))
    clone.git("switch", "-q", "main")
    assert [pull["status"] for pull in clone.json("pulls")["pulls"]] == ["open"]
    clone.git("fetch", "-q")
    assert [pull["status"] for pull in clone.json("pulls")["pulls"]] == ["abandoned"]
