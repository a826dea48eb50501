"""Undos that look alike in their lines, and differ in whether the work was rejected."""

import pytest

from scratch import HOUR, numbered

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
        "Switch to the helpers package": "superseded",
        "Migrate the helpers from our own code to the library": "superseded",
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


@pytest.mark.parametrize(("days", "status"), [(0, "counted"), (2, "superseded")])
def test_the_lesser_part_of_a_removal_is_superseded_after_its_first_day(repo, days, status):
    made = repo.commit({"judge.py": numbered("judge", 60)}, "Add a simple judge")
    more = repo.commit({"judge.py": numbered("judge", 90)}, "Give the simple judge the date")
    repo.wait(days)
    later = repo.commit({"judge.py": None}, "Remove the simple judge")
    assert repo.undos() == {(made, later): "counted", (more, later): status}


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


def after_days(repo, days, stories):
    """Each story has its own file: the target's text, the later text, its message, the status."""
    paths = [f"d{days}_{n}.py" for n in range(len(stories))]
    repo.commit(dict.fromkeys(paths, BASE))
    targets = [repo.commit({p: s[0]}, "Add helpers") for p, s in zip(paths, stories, strict=True)]
    repo.wait(days)
    return {
        (target, repo.commit({path: text}, message)): status
        for target, path, (_, text, message, status) in zip(targets, paths, stories, strict=True)
    }


def test_after_a_day_only_a_word_for_a_successor_supersedes(repo):
    grown, edited = BASE + FEATURE, BASE.replace("base", "limit", 2)
    stories = [
        (grown, BASE, "Update the module", "counted"),
        (grown, BASE, "Cleanup", "counted"),
        (grown, BASE, "Remove unused helpers", "superseded"),
        (grown, BASE, "Remove redundant helpers", "superseded"),
        (grown, BASE, "Remove the helpers", "counted"),
        (grown, BASE, "Cleanup\n\nThe helpers broke the build.", "counted"),
        (edited, BASE, "Update the module", "counted"),
    ]
    expected = after_days(repo, 2, stories)
    assert repo.undos() == expected


def test_on_its_first_day_work_is_rejected_without_a_reason(repo):
    messages = ("Update the module", "Cleanup", "Remove redundant helpers")
    expected = after_days(repo, 0, [(BASE + FEATURE, BASE, text, "counted") for text in messages])
    assert repo.undos() == expected


@pytest.mark.parametrize(("days", "status"), [(6, "counted"), (8, "superseded")])
def test_even_a_rollback_supersedes_what_is_unused_after_a_week(repo, days, status):
    story = (BASE + FEATURE, BASE, "Remove unused helpers and restore the module", status)
    expected = after_days(repo, days, [story])
    assert repo.undos() == expected


@pytest.mark.parametrize(("author", "status"), [(None, "counted"), (BEN, "superseded")])
def test_only_the_author_is_still_trying_work_out_in_its_first_hour(repo, author, status):
    target = repo.commit({"app.py": BASE + FEATURE}, "Add a flag", author=author, session="a")
    repo.now -= 3 * HOUR // 2
    message = "Remove the flag\n\nThe tool now prints JSON."
    later = repo.commit({"app.py": BASE}, message, session="b")
    assert repo.undos() == {(target, later): status}


def test_probes_tool_runs_and_notes_for_agents(repo):
    stories = [
        ("a.py", FEATURE, "Add a debug workflow for tokens", "Remove it", "housekeeping"),
        ("b.py", FEATURE, "Add a schema for a local test", "Remove it", "housekeeping"),
        ("c.py", FEATURE, "Add helpers", "Apply oxfmt formatting", "housekeeping"),
        ("d.py", FEATURE, "Add helpers", "Revert the update of generated types", "counted"),
        ("AGENTS.md", FEATURE, "Add rules", "Remove the rules", "housekeeping"),
        ("CLAUDE.md", FEATURE, "Add rules", "Remove the wrong rules", "counted"),
    ]
    expected = statuses(repo, stories)
    assert repo.undos() == expected


def test_an_empty_or_binary_file_is_housekeeping_unless_it_was_at_fault(repo):
    expected = {}
    for path, content, message, status in (
        ("public/.keep", "", "Remove it", "housekeeping"),
        ("chart.png", "\0chart", "Remove it", "housekeeping"),
        ("logo.png", "\0logo", "Remove the wrong logo", "counted"),
    ):
        target = repo.commit({path: content}, "Add a file")
        expected[target, repo.commit({path: None}, message)] = status
    assert repo.undos() == expected


def test_reverting_a_pull_overwrites_the_work_that_it_brought(repo):
    repo.git("branch", "local")
    target = repo.commit({"app.py": BASE + FEATURE}, "Add a summary", author=BEN)
    repo.git("switch", "-q", "local")
    repo.commit({"db.py": numbered("db", 31)})
    merge = repo.make("merge", "-m", "Merge branch 'main' of example.com:app", target)
    later = repo.revert(merge, "-m", "1")
    assert repo.undos()[target, later] == "overwritten"


def test_files_that_only_leave_git_are_housekeeping(repo):
    expected = {}
    for name, ignored, message, status in (
        ("a/site/index.html", {".gitignore": "site/\n"}, "Fix broken links", "housekeeping"),
        ("b/page.out.js", {"b/.gitignore": "*.out.js\n"}, "Remove the page", "housekeeping"),
        ("c/page.js", {"d/.gitignore": "page.js\n"}, "Remove the page", "counted"),
        ("e/page.js", {"e/.gitignore": "*.log\n"}, "Remove the page", "counted"),
        ("f/page.js", {}, "Stop tracking f/page.js", "housekeeping"),
        ("g/clicks.js", {}, "Revert: stop tracking clicks", "counted"),
        (".tool/settings.local.json", {}, "Delete the folder", "housekeeping"),
    ):
        target = repo.commit({name: numbered(name, 20)}, "Add a page")
        expected[target, repo.commit({name: None, **ignored}, message)] = status
    assert repo.undos() == expected


def test_a_change_that_was_made_for_a_test_was_meant_to_go(repo):
    stories = [
        ("a.py", FEATURE, "revert-me: dummy change", "Take it back", "housekeeping"),
        ("b.py", FEATURE, "Install from the branch for test", "Take it back", "housekeeping"),
        ("c.py", FEATURE, "Add helpers for test runs", "Take it back", "counted"),
    ]
    expected = statuses(repo, stories)
    assert repo.undos() == expected
