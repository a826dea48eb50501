"""Undos whose lines, dates or neighbours show that they are no rejection."""

import pytest

from scratch import DAY, numbered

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
        ("Comment out the slow checks", "Run them", "housekeeping"),
        ("Run the tests on pushes to this branch", "Remove the trigger", "housekeeping"),
        ("Pin the client", "Unpin the client", "housekeeping"),
        ("Skip the formatter", "Enable it, since it is working again", "housekeeping"),
        ("Welcome, hackers", "The hackathon is over", "housekeeping"),
        ("Add a hackathon mode", "Remove the broken hackathon mode", "counted"),
        ("Test with a reduced scope", "Restore the scopes", "housekeeping"),
        ("Show the store to some", "Remove vectorStoreFlag", "housekeeping"),
        ("Secure the socket", "Remove accidental skill files", "housekeeping"),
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
        (BASE, BASE + "<<<<<<< HEAD\nx = 1\n=======\n>>>>>>> main\n", "a merge conflict"),
        (BASE + "# Skip the fixtures\n", BASE, "only comments came back"),
        (BASE, BASE + "enabled = False  # off for now\n", 'added "for now"'),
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
    ("message", "status"), [("Bump submodules", "housekeeping"), ("Downgrade lib", "counted")]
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


@pytest.mark.parametrize(
    ("message", "status"), [("Check permissions", "overwritten"), ("Roll it back", "counted")]
)
def test_a_commit_that_was_written_first_rejects_nothing_unless_it_says_so(repo, message, status):
    target = repo.commit({"app.py": BASE + FEATURE}, "Add a summary")
    repo.write({"app.py": BASE})
    later = repo.make("commit", "-a", "-m", message, f"--date=@{repo.now - DAY} +0000")
    assert repo.undos() == {(target, later): status}


@pytest.mark.parametrize(
    ("message", "status"), [("Cleanup", "superseded"), ("Remove the summary", "counted")]
)
def test_older_work_that_goes_unmentioned_beside_other_lines_is_superseded(repo, message, status):
    target = repo.commit({"app.py": BASE + FEATURE}, "Add a summary")
    repo.wait(2)
    later = repo.commit({"app.py": BASE, "db.py": numbered("db", 28)}, message)
    assert repo.undos() == {(target, later): status}


def test_work_in_the_way_of_a_reland_is_superseded_and_the_removal_counts(repo):
    repo.commit({"rpc.py": numbered("rpc", 90)})
    repo.wait(40)
    removal = repo.commit({"rpc.py": None}, "Remove the new calls")
    small = repo.commit({"app.py": BASE + FEATURE}, "Send an event on saving")
    later = repo.commit({"rpc.py": numbered("rpc", 90), "app.py": BASE}, "Reintroduce the calls")
    assert repo.undos() == {(removal, later): "counted", (small, later): "superseded"}


def test_lines_that_go_beside_other_work_are_no_overwrite_without_an_older_file(repo):
    repo.commit({"app.py": BASE + FEATURE}, "Cache the parsed templates")
    files = {"app.py": "import os\n" + BASE, "guide.py": numbered("guide", 9)}
    repo.commit(files, "Describe installing")
    assert "overwritten" not in repo.undos().values()
