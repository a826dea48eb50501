import pytest

from scratch import numbered

BASE, FEATURE = numbered("base", 30), numbered("feature", 10)
GUIDE = {"docs/guide.md": numbered("guide", 60)}


@pytest.fixture
def target(repo):
    repo.commit({"app.py": BASE, "db.py": numbered("db", 30), "ui.py": numbered("ui", 30)})
    return repo.commit({"app.py": BASE + FEATURE}, "Cache the parsed templates", session="a")


def only_row(repo):
    (row,) = repo.json("reverts", "--all")["reverts"]
    return row


def test_an_overwrite_is_charged_to_the_overwriter_though_it_mostly_has_work_of_its_own(
    repo, target
):
    stale = repo.commit({"app.py": BASE} | GUIDE, "Describe installing", session="b", agent="codex")
    row = only_row(repo)
    assert (row["target"], row["undone_by"], row["status"]) == (target, stale, "overwritten")
    assert repo.git("diff", row["older_commit"], stale, "--", row["older_path"]) == ""
    groups = {group["name"]: group["metrics"] for group in repo.json("report")["groups"]}
    assert groups["codex"]["overwrite_rate"]["numerator"] == 1
    assert groups["claude"]["overwrite_rate"]["numerator"] == 0
    assert groups["claude"]["revert_rate"]["numerator"] == 0
    for text in (repo.kaizen("reverts").stdout, repo.kaizen("explain", stale).stdout):
        assert f"git diff {row['older_commit'][:12]} {stale[:12]} -- app.py" in text


def test_a_session_that_overwrites_itself_is_not_charged(repo, target):
    stale = repo.commit({"app.py": BASE} | GUIDE, "Describe installing", session="a")
    assert repo.undos() == {(target, stale): "self"}
    assert repo.json("report")["totals"]["metrics"]["overwrite_rate"]["numerator"] == 0


@pytest.mark.parametrize(
    "message",
    ["Describe how templates load", "Remove the slow path", "Go back to the last release", "wip"],
)
def test_a_larger_commit_that_may_have_meant_it_is_no_overwrite(repo, target, message):
    repo.commit({"app.py": BASE} | GUIDE, message)
    assert repo.undos() == {}


def test_a_regression_test_beside_an_undo_is_not_other_work(repo, target):
    files = {"app.py": BASE, "tests/test_login.py": numbered("check", 4)}
    later = repo.commit(files, "Let people log in again")
    assert repo.undos() == {(target, later): "counted"}


@pytest.mark.parametrize(("author", "found"), [(None, False), (("Ben", "ben@example.com"), True)])
def test_a_stale_tree_that_lacks_anothers_new_file_overwrites_it(repo, target, author, found):
    made = repo.commit({"export.py": numbered("export", 20)}, "Write invoices", author=author)
    stale = repo.commit({"export.py": None} | GUIDE, "Describe installing")
    assert repo.undos() == ({(made, stale): "overwritten"} if found else {})


@pytest.mark.parametrize(
    ("message", "status"),
    [("Replace the hardcoded prefix", "overwritten"), ("Roll back to Monday", "counted")],
)
def test_many_old_files_are_an_overwrite_unless_it_is_a_rollback(repo, message, status):
    old = {f"{name}.py": numbered(name, 5) for name in ("mail", "queue", "shop")}
    repo.commit(old)
    targets = [repo.commit({path: numbered(path[0], 5)}, f"Speed up {path}") for path in old]
    later = repo.commit(old | {"prefix.py": "PREFIX = read()\n"}, message)
    assert repo.undos() == {(target, later): status for target in targets}


def test_a_sync_that_only_brings_an_older_file_is_an_overwrite(repo, target):
    later = repo.commit({"app.py": BASE}, "Sync the tree from main")
    assert repo.undos() == {(target, later): "overwritten"}


@pytest.mark.parametrize(
    ("path", "before", "after", "reason"),
    [
        (".beads/issues.jsonl", "a\n", "b\n", "only state files"),
        ("uv.lock", "a\n", "b\n", "only lock files"),
        ("CHANGELOG.md", "# Changes\n", "# Changes\n- Faster\n", "only notes"),
        ("pyproject.toml", 'version = "1.4"\n', 'version = "1.5"\n', "only version numbers"),
        ("app.js", BASE, BASE + "console.log(user)\n", "only debugging output"),
        ("app.py", BASE, BASE + "# TODO: retry\n", "only comments"),
        ("app.py", BASE, BASE + numbered("base", 9), "a second copy"),
    ],
)
def test_housekeeping_by_what_went_back(repo, path, before, after, reason):
    for content in (before, after, before):
        repo.commit({path: content})
    row = only_row(repo)
    assert row["status"] == "housekeeping" and reason in row["reason"]
    assert reason in repo.kaizen("reverts").stdout


@pytest.mark.parametrize(
    ("before", "after"), [("timeout = 1.5\n", "timeout = 2.5\n"), ("lib==1.2.3\n", "lib==2.0.0\n")]
)
def test_reverting_a_number_or_an_upgrade_is_a_rejection(repo, before, after):
    repo.commit({"setup.cfg": before})
    target = repo.commit({"setup.cfg": after})
    later = repo.revert(target)
    assert repo.undos() == {(target, later): "counted"}


def test_a_removal_that_was_planned_is_housekeeping(repo, target):
    probe = repo.commit({"db.py": numbered("db", 33)}, "Temporarily skip the slow check")
    later = repo.revert(probe)
    assert repo.undos() == {(probe, later): "housekeeping"}


def test_removing_a_second_copy_among_other_edits_undoes_nothing(repo, target):
    repo.commit({"app.py": FEATURE + BASE + FEATURE + numbered("more", 30)})
    repo.commit({"app.py": "import os\n" + FEATURE + BASE + numbered("more", 30)})
    assert repo.undos() == {}


def test_a_small_part_of_a_larger_removal_is_superseded(repo, target):
    made = repo.commit({"site.py": numbered("site", 60)}, "Add the site")
    small = repo.commit({"site.py": numbered("site", 63)}, "Add a footer")
    later = repo.commit({"site.py": None}, "Remove the site")
    assert repo.undos() == {(made, later): "counted", (small, later): "superseded"}
    assert "63 lines" in repo.json("explain", small)["reverts"][0]["reason"]


@pytest.mark.parametrize(
    ("message", "status"),
    [
        ("Drop the cache\n\nThe framework's loader supersedes it.", "superseded"),
        ("Drop the cache\n\nIt broke reloading, and the loader supersedes it.", "counted"),
        ("Drop the cache", "counted"),
    ],
)
def test_work_with_a_successor_is_superseded_unless_it_was_at_fault(repo, target, message, status):
    later = repo.commit({"app.py": BASE}, message)
    assert repo.undos() == {(target, later): status}


def test_a_small_part_of_a_rollback_counts(repo, target):
    small = repo.commit({"app.py": BASE + FEATURE + "limit = 1\n"}, "Limit it")
    later = repo.commit({"app.py": BASE}, "Roll back the cache")
    assert repo.undos() == {(target, later): "counted", (small, later): "counted"}


@pytest.mark.parametrize(
    ("message", "status"), [("Site 2.0", "superseded"), ("Delete the site", "counted")]
)
def test_much_work_that_goes_unmentioned_among_other_changes_is_superseded(
    repo, target, message, status
):
    made = repo.commit({"site.py": numbered("site", 60)}, "Add the site")
    later = repo.commit({"site.py": None, "db.py": numbered("db", 28)}, message)
    assert repo.undos() == {(made, later): status}


def test_a_line_that_goes_back_with_much_state_is_housekeeping(repo, target):
    state = ".beads/issues.jsonl"
    synced = repo.commit({state: numbered("issue", 99), "db.py": numbered("db", 31)})
    later = repo.commit({state: None, "db.py": numbered("db", 30)})
    assert repo.undos() == {(synced, later): "housekeeping"}


@pytest.mark.parametrize(("author", "found"), [(None, False), (("Ben", "ben@example.com"), True)])
def test_a_setting_put_back_beside_other_work_is_an_overwrite_only_if_anothers(repo, author, found):
    repo.commit({"limits.ini": "max=1\n"})
    target = repo.commit({"limits.ini": "max=9\n"}, "Allow more workers", author=author)
    later = repo.commit({"limits.ini": "max=1\n"} | GUIDE, "Describe installing")
    assert repo.undos() == ({(target, later): "overwritten"} if found else {})


@pytest.mark.parametrize(
    ("made", "removed", "status"),
    [
        ("Add the importer", "Remove accidentally committed bundles", "housekeeping"),
        ("chore: rebuild the plugin", "Tidy", "housekeeping"),
        ("Install from a mirror", "Revert the workaround now that the key is fixed", "superseded"),
        ("Add the importer", "Remove the importer, which was merged accidentally", "counted"),
    ],
)
def test_litter_by_products_and_ended_workarounds_are_no_rejections(
    repo, target, made, removed, status
):
    new = repo.commit({"new.py": numbered("new", 20)}, made)
    later = repo.commit({"new.py": None}, removed)
    assert repo.undos() == {(new, later): status}


def test_dropping_a_commits_documents_while_its_code_stays_is_housekeeping(repo, target):
    made = repo.commit({"new.py": numbered("new", 5)} | GUIDE, "Add the importer")
    later = repo.commit({"docs/guide.md": None}, "Remove the guide")
    assert repo.undos() == {(made, later): "housekeeping"}


def test_new_lines_under_a_subject_of_their_own_supersede(repo, target):
    later = repo.commit(
        {"app.py": BASE, "db.py": numbered("db", 31)}, "Precompile parsed templates at startup"
    )
    assert repo.undos() == {(target, later): "superseded"}
