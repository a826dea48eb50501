import pytest

from git_kaizen.undo import wording

from scratch import numbered

BASE, FEATURE = numbered("base", 30), numbered("feature", 10)


@pytest.fixture
def target(repo):
    repo.commit({"app.py": BASE, "db.py": numbered("db", 30), "ui.py": numbered("ui", 30)})
    return repo.commit({"app.py": BASE + FEATURE}, "Cache the parsed templates", session="a")


def only_row(repo):
    (row,) = repo.json("reverts", "--all")["reverts"]
    return row


@pytest.mark.parametrize(
    ("path", "before", "after", "reason"),
    [
        (".beads/issues.jsonl", "a\n", "b\n", "only state files"),
        ("uv.lock", "a\n", "b\n", "only lock files"),
        ("CHANGELOG.md", "# Changes\n", "# Changes\n- Faster\n", "only notes"),
        ("pyproject.toml", 'version = "1.4"\n', 'version = "1.5"\n', "only version numbers"),
        ("app.js", BASE, BASE + "console.log(user)\n", "debugging output"),
        ("app.py", BASE, BASE + "logger.info(user)\n", "debugging output"),
        ("app.py", BASE, BASE + "# TODO: retry\n", "only comments"),
        ("app.py", BASE, BASE + numbered("base", 9), "a second copy"),
    ],
)
def test_housekeeping_by_what_went_back(repo, path, before, after, reason):
    for content in (before, after, before):
        repo.commit({path: content})
    row = only_row(repo)
    assert row["status"] == "housekeeping" and reason in row["reason"]
    assert reason in repo.kaizen("reverts", "--full").stdout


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


def statuses(repo, days, stories):
    """Each story has its own file: the target's and the later commit's message, and the status."""
    expected = {}
    for n, (made, removed, status) in enumerate(stories):
        path, lines = f"story{n}.py", numbered(f"story{n}", 10)
        repo.commit({path: BASE})
        target = repo.commit({path: BASE + lines}, made)
        repo.wait(days)
        # The one line of its own keeps it from being exact.
        expected[target, repo.commit({path: f"limit = {n}\n" + BASE}, removed)] = status
    return expected


def test_without_a_message_the_wording_must_tell_why(repo):
    stories = [
        *(("Add helpers", f"{verb} the helpers", "counted") for verb in wording.REVERT.listed[1:]),
        ("Add helpers", "Remove the helpers\n\nThey broke the build.", "counted"),
        ("Add helpers", "Remove the helpers", "doubtful"),
        ("Add helpers", "Update the module", "doubtful"),
        ("Add helpers", "Remove the unused helpers", "superseded"),
        ("Add helpers", "Remove the helpers\n\nThe loader replaces them.", "superseded"),
        ("Add helpers", "Restore the old module", "doubtful"),
        ("Add helpers", "Remove the debugging helpers", "housekeeping"),
        ("Add helpers for now", "Remove the helpers", "housekeeping"),
        *((f"Helpers, {w.strip('*')}", "Tidy", "housekeeping") for w in wording.FOR_A_WHILE.listed),
    ]
    expected = statuses(repo, 2, stories)
    assert repo.undos() == expected
    report = repo.json("report", "--all")["totals"]["metrics"]["revert_rate"]
    assert report["numerator"] == list(expected.values()).count("counted")


@pytest.mark.parametrize(
    ("path", "days", "message", "status"),
    [
        ("app.py", 25, "Update the module", "counted"),
        ("app.py", 25, "Remove the unused helpers", "superseded"),
        ("limits.ini", 1, "Update the module", "counted"),
        ("limits.ini", 25, "Update the module", "doubtful"),
        ("guide.md", 25, "Remove the guide for now", "counted"),
        ("limits.ini", 1, "Remove the duplicate limits", "housekeeping"),
    ],
)
def test_an_exact_reversal_of_code_needs_no_message(repo, path, days, message, status):
    repo.commit({path: BASE})
    target = repo.commit({path: BASE + FEATURE}, "Add helpers")
    repo.wait(days)
    later = repo.commit({path: BASE}, message)
    assert repo.undos() == {(target, later): status}


@pytest.mark.parametrize(
    ("message", "large", "small"),
    [("Remove the site", "counted", "superseded"), ("Roll back the site", "counted", "counted")],
)
def test_a_small_part_of_a_removal_is_superseded_unless_that_is_a_rollback(
    repo, target, message, large, small
):
    made = repo.commit({"site.py": numbered("site", 60)}, "Add the site")
    footer = repo.commit({"site.py": numbered("site", 63)}, "Add a footer")
    later = repo.commit({"site.py": None}, message)
    assert repo.undos() == {(made, later): large, (footer, later): small}


def test_a_rollback_counts_against_its_smallest_part(repo, target):
    large = repo.commit({"db.py": numbered("migrated", 3000)}, "Migrate the database")
    repo.wait(8)
    files = {"app.py": BASE, "db.py": numbered("db", 30), "why.md": "It was too slow.\n"}
    later = repo.commit(files, "Revert to the state of Monday")
    assert repo.undos() == {(target, later): "counted", (large, later): "counted"}
