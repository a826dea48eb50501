"""Undos whose lines, dates or neighbours show that they are no rejection."""

import pytest

from scratch import numbered

BASE, FEATURE = numbered("base", 30), numbered("feature", 10)


@pytest.fixture(autouse=True)
def start(repo):
    repo.commit({"app.py": BASE, "db.py": numbered("db", 30)})


def status_and_reason(repo):
    row = repo.json("reverts", "--all")["reverts"][0]
    return row["status"], row["reason"]


@pytest.mark.parametrize(
    ("made", "removed", "status"),
    [
        ("Raise the limit for testing purposes", "Reset the limit", "housekeeping"),
        ("Test logins", "Drop the test", "counted"),
    ],
)
def test_what_was_only_for_a_while_is_housekeeping(repo, made, removed, status):
    target = repo.commit({"app.py": BASE + FEATURE}, made)
    later = repo.commit({"app.py": BASE}, removed)
    assert repo.undos() == {(target, later): status}


@pytest.mark.parametrize(
    ("before", "after", "reason"),
    [
        (BASE, BASE + "<<<<<<< HEAD\nx = 1\n=======\n>>>>>>> main\n", "markers of a conflict"),
        (BASE + "# Skip the fixtures\n", BASE, "only comments"),
    ],
)
def test_housekeeping_by_its_lines(repo, before, after, reason):
    for text in (before, after, before):
        repo.commit({"new.py": text})
    status, given = status_and_reason(repo)
    assert status == "housekeeping" and reason in given


def test_a_release_after_its_betas_rejects_none_of_them(repo):
    for version in ("1.9.0", "1.10.0", "1.10.0-beta.2", "1.10.0-beta.3", "1.10.0"):
        repo.commit({"package.json": f'"version": "{version}",\n'})
    assert list(repo.undos().values()) == ["housekeeping"] * 2


@pytest.mark.parametrize(
    ("message", "status"),
    [("Bump submodules", "housekeeping"), ("Revert to the older lib", "counted")],
)
def test_a_submodule_is_a_dependency_with_a_version(repo, message, status):
    def point(digit, message):
        repo.git("update-index", "--add", "--cacheinfo", f"160000,{digit * 40},lib")
        return repo.make("commit", "-m", message)

    point("1", "Add lib")
    target, later = point("2", "Upgrade lib"), point("1", message)
    assert repo.undos() == {(target, later): status}


def test_deleting_a_file_that_was_just_copied_is_housekeeping(repo):
    target = repo.commit({"_post/news.py": FEATURE}, "Add the news")
    repo.commit({"_posts/news.py": FEATURE}, "Add the news in its place")
    later = repo.commit({"_post/news.py": None}, "Cleanup")
    assert repo.undos() == {(target, later): "housekeeping"}


def test_lines_that_go_beside_other_work_are_no_overwrite_without_an_older_file(repo):
    repo.commit({"app.py": BASE + FEATURE}, "Cache the parsed templates")
    files = {"app.py": "import os\n" + BASE, "guide.py": numbered("guide", 9)}
    repo.commit(files, "Describe installing")
    assert "overwritten" not in repo.undos().values()
