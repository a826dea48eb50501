"""A commit is charged with an overwrite only where that is sure."""

import pytest

from scratch import numbered

BASE, FEATURE = numbered("base", 30), numbered("feature", 20)
GUIDE = {"docs/guide.md": numbered("guide", 60)}
OLD = {f"{name}.py": numbered(name, 5) for name in ("mail", "queue", "shop")}


@pytest.fixture
def target(repo):
    repo.commit({"app.py": BASE, **OLD})
    return repo.commit({"app.py": BASE + FEATURE}, "Cache the parsed templates", session="a")


def rewrite(repo, paths):
    return [repo.commit({p: numbered(p[0], 5)}, f"Speed up {p}", session="a") for p in paths]


def test_it_is_charged_to_the_overwriter_though_that_mostly_has_work_of_its_own(repo, target):
    targets = rewrite(repo, ["mail.py", "shop.py"])
    stale = repo.commit(OLD | GUIDE, "Describe installing", session="b", agent="codex")
    assert repo.undos() == {(one, stale): "overwritten" for one in targets}
    row = repo.json("reverts")["reverts"][0]
    assert repo.git("diff", row["older_commit"], stale, "--", row["older_path"]) == ""
    groups = {group["name"]: group["metrics"] for group in repo.json("report")["groups"]}
    assert groups["codex"]["overwrite_rate"]["numerator"] == 1
    assert groups["claude"]["overwrite_rate"]["numerator"] == 0
    assert groups["claude"]["revert_rate"]["numerator"] == 0
    check = f"git diff {row['older_commit'][:12]} {stale[:12]} -- {row['older_path']}"
    assert check in repo.kaizen("explain", stale).stdout


def test_a_session_that_overwrites_itself_is_not_charged(repo, target):
    rewrite(repo, OLD)
    repo.commit(OLD | GUIDE, "Describe installing", session="a")
    assert set(repo.undos().values()) == {"self"}
    assert repo.json("report")["totals"]["metrics"]["overwrite_rate"]["numerator"] == 0


@pytest.mark.parametrize("message", ["Describe installing (#12)", "Describe how templates load"])
def test_one_file_that_goes_back_beside_other_work_is_doubtful(repo, target, message):
    squash = repo.commit({"app.py": BASE} | GUIDE, message, session="b")
    assert repo.undos() == {(target, squash): "doubtful"}
    metrics = repo.json("report")["totals"]["metrics"]
    assert metrics["overwrite_rate"]["numerator"] == metrics["revert_rate"]["numerator"] == 0


@pytest.mark.parametrize(
    ("message", "status"),
    [
        ("Replace the hardcoded prefix", "overwritten"),
        ("Roll back to Monday", "counted"),
        ("fixes", "doubtful"),
        ("Scope to the prefix alone", "doubtful"),
    ],
)
def test_many_old_files_are_an_overwrite_under_a_subject_of_its_own(repo, target, message, status):
    targets = rewrite(repo, OLD)
    later = repo.commit(OLD | {"prefix.py": "PREFIX = read()\n"}, message)
    assert repo.undos() == {(one, later): status for one in targets}


@pytest.mark.parametrize(
    ("message", "is_sure"), [("Describe installing", True), ("Remove the experiments", False)]
)
def test_a_stale_tree_lacks_the_additions_of_several_commits(repo, target, message, is_sure):
    repo.commit({"mail.py": OLD["mail.py"] + numbered("retry", 9)}, "Retry the mail")
    repo.commit({"export.py": numbered("export", 20)}, "Write invoices")
    repo.commit({"app.py": BASE, "export.py": None} | OLD | GUIDE, message, session="b")
    assert list(repo.undos().values()).count("overwritten") == 3 * is_sure


def test_a_release_that_puts_an_older_version_number_back_overwrites_nothing(repo):
    repo.commit({"package.json": '"version": "1.0.0"\n'})
    repo.commit({"package.json": '"version": "1.1.0-rc.0"\n'}, "Try a candidate")
    repo.commit({"package.json": '"version": "1.0.0"\n'} | GUIDE, "Sync the guide")
    assert repo.undos() == {}


def test_a_sync_that_brings_an_older_file_is_an_overwrite(repo, target):
    later = repo.commit({"app.py": BASE}, "Sync the tree from main")
    assert repo.undos() == {(target, later): "overwritten"}


def test_a_commit_that_was_written_before_its_target_overwrites_it(repo, target):
    repo.write({"app.py": BASE})
    repo.git("add", "-A")
    later = repo.make("commit", "-qm", "Tune it", "--date", f"{repo.now - 3600} +0000")
    assert repo.undos() == {(target, later): "overwritten"}


def test_reverting_a_pull_overwrites_the_work_that_it_brought(repo, target):
    repo.git("switch", "-qc", "local", "HEAD~")
    repo.commit({"db.py": numbered("db", 31)})
    merge = repo.make("merge", "-m", "Merge branch 'main' of example.com:app", target)
    later = repo.revert(merge, "-m", "1")
    assert repo.undos()[target, later] == "overwritten"
