"""Undos that look alike in their lines, and differ in whether the work was rejected."""

import pytest

from scratch import numbered

BASE, FEATURE = numbered("base", 30), numbered("feature", 10)
BEN = ("Ben", "ben@example.com")


@pytest.fixture(autouse=True)
def start(repo):
    repo.commit({"app.py": BASE, "db.py": numbered("db", 30), "ui.py": numbered("ui", 30)})


def statuses(repo, stories):
    """Each story has its own file: what a commit adds to it, two messages and the status."""
    expected = {}
    for path, added, made, removed, status in stories:
        repo.commit({path: BASE})
        target = repo.commit({path: BASE + added}, made)
        expected[target, repo.commit({path: BASE}, removed)] = status
    return expected


def test_the_message_tells_an_ended_reason_from_a_fault(repo):
    messages = {
        "Remove the flag\n\nThe tool now prints JSON.": "superseded",
        "Remove the flag\n\nIt is now clear that it does\nnot work.": "counted",
        "Remove the SQLite workaround": "superseded",
        "Remove the broken workaround": "counted",
        "Delete old helpers": "superseded",
        "Move the helpers": "superseded",
        "Remove the duplicate helpers": "housekeeping",
        "Remove the bundle from git": "housekeeping",
        "Drop the legacy screen for account restore": "superseded",
        "Drop the legacy screen and restore the form": "counted",
    }
    stories = [
        (f"m{n}.py", FEATURE, "Add helpers", *told) for n, told in enumerate(messages.items())
    ]
    expected = statuses(repo, stories)
    assert repo.undos() == expected


def test_stopgaps_ignore_lists_and_by_products(repo):
    skip = "@pytest.mark.skip\n"
    stories = [
        ("test_a.py", skip, "Get CI green", "Re-enable the test", "housekeeping"),
        ("test_b.py", skip + numbered("check", 20), "Test logins", "Drop the test", "counted"),
        (".gitignore", "out/\n", "Ignore output", "Restore the list", "housekeeping"),
        ("a.js", FEATURE, "Rebuild the plugin", "Revert the changed defaults", "counted"),
        ("b.js", FEATURE, "Rebuild the plugin", "Rebuild after the revert", "housekeeping"),
        ("c.js", FEATURE, "revert: keep the older client", "Tidy", "reapply"),
    ]
    expected = statuses(repo, stories)
    assert repo.undos() == expected


def test_a_deleted_document_is_housekeeping_unless_it_was_at_fault(repo):
    expected = {}
    for message, status in (("Remove it", "housekeeping"), ("Remove the wrong guide", "counted")):
        target = repo.commit({f"{status}.md": numbered(status, 20)}, "Describe the design")
        expected[target, repo.commit({f"{status}.md": None}, message)] = status
    assert repo.undos() == expected


@pytest.mark.parametrize(
    ("made", "status"), [("Upgrade the prompts", "housekeeping"), ("Add an importer", "counted")]
)
def test_a_file_that_was_committed_in_passing_is_housekeeping(repo, made, status):
    target = repo.commit({"app.py": BASE + "x = 1\n", "importer.py": numbered("row", 40)}, made)
    later = repo.commit({"importer.py": None}, "Remove the file")
    assert repo.undos() == {(target, later): status}


def test_a_follow_up_that_the_removal_speaks_of_counts_with_its_feature(repo):
    made = repo.commit({"judge.py": numbered("judge", 60)}, "Add a simple judge")
    meant = repo.commit({"judge.py": numbered("judge", 63)}, "Give the simple judge the date")
    other = repo.commit({"judge.py": numbered("judge", 66)}, "Log timings")
    later = repo.commit({"judge.py": None}, "Remove the simple judge")
    assert repo.undos() == {
        (made, later): "counted",
        (meant, later): "counted",
        (other, later): "superseded",
    }


def test_a_subject_that_begins_with_the_removal_counts_though_it_adds_a_line(repo):
    target = repo.commit({"app.py": BASE + FEATURE}, "Add a summary")
    files = {"app.py": BASE, "db.py": numbered("db", 31)}
    later = repo.commit(files, "feat: remove the summary and add a hint")
    assert repo.undos() == {(target, later): "counted"}


def test_a_body_that_speaks_of_undoing_is_no_rollback_beside_new_work(repo):
    target = repo.commit({"app.py": BASE + FEATURE}, "Recover from tool errors")
    files = {"app.py": BASE, "db.py": numbered("db", 34)}
    later = repo.commit(files, "Handle tool errors locally\n\nUndo the earlier middleware.")
    assert repo.undos() == {(target, later): "superseded"}


def test_an_export_that_lacks_an_outside_contribution_overwrites_it(repo):
    target = repo.commit({"app.py": BASE + FEATURE}, "Cache the parsed templates", author=BEN)
    later = repo.commit({"app.py": BASE}, "Internal changes\n\nPiperOrigin-RevId: 772078053")
    assert repo.undos() == {(target, later): "overwritten"}


def test_a_commit_that_only_wipes_out_the_work_of_others_overwrites_it(repo):
    old = {"app.py": BASE, "db.py": numbered("db", 30), "ui.py": numbered("ui", 30)}
    targets = [repo.commit({path: numbered(path, 30)}, "Speed it up", author=BEN) for path in old]
    later = repo.commit(old, "Isolate the credential redaction")
    assert repo.undos() == {(target, later): "overwritten" for target in targets}
