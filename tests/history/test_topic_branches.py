"""Work that is undone or fixed before its topic branch is merged never shipped."""

import pytest

from scratch import numbered


def tried_and_mended(repo, name):
    """A commit and its revert, then a fault and its fix."""
    tried = repo.commit({f"{name}_tried.py": numbered(name, 9)}, "Try a cache")
    revert = repo.revert(tried)
    cause = repo.commit({f"{name}.py": "last = len(pages) + 1\n"}, "Page through results")
    fix = repo.commit({f"{name}.py": "last = len(pages) - 1\n"}, "fix: crash on the last page")
    return {(tried, revert), (cause, fix)}


def statuses(repo, pairs):
    fixes = repo.json("fixes", "--all")["fixes"]
    found = repo.undos() | {(row["target"], row["fixed_by"]): row["status"] for row in fixes}
    return {found[pair] for pair in pairs}


def merge(repo, branch, into, *message):
    repo.git("switch", "-q", into)
    repo.make("merge", "--no-ff", *(("-m", *message) if message else ["--no-edit"]), branch)


@pytest.fixture(autouse=True)
def start(repo):
    repo.commit({"app.py": numbered("app", 9)})


@pytest.mark.parametrize(
    ("branch", "message", "status"),
    [
        ("topic", "Merge branch 'topic'", "in_review"),
        ("topic", "Merge pull request #4 from ann/main", "in_review"),
        ("develop", "Merge branch 'develop'", "counted"),
        ("staging", "Merge pull request #4 from team/staging", "counted"),
    ],
)
def test_only_a_topic_branch_is_review(repo, branch, message, status):
    repo.git("switch", "-qc", branch)
    pairs = tried_and_mended(repo, "a")
    merge(repo, branch, "main", message)
    assert statuses(repo, pairs) == {status}


def test_a_topic_that_is_merged_into_a_long_lived_branch_is_review_too(repo):
    repo.git("switch", "-qc", "develop")
    shipped = tried_and_mended(repo, "a")
    repo.git("switch", "-qc", "topic")
    reviewed = tried_and_mended(repo, "b")
    merge(repo, "topic", "develop")
    merge(repo, "develop", "main")
    assert (statuses(repo, shipped), statuses(repo, reviewed)) == ({"counted"}, {"in_review"})


def test_a_branch_that_is_merged_again_and_again_is_long_lived_whatever_its_name(repo):
    repo.git("branch", "edge")
    pairs = set()
    for name in "abc":
        repo.git("switch", "-q", "edge")
        pairs |= tried_and_mended(repo, name)
        merge(repo, "edge", "main")
    assert statuses(repo, pairs) == {"counted"}


def test_work_that_a_later_topic_reverts_had_shipped(repo):
    repo.git("switch", "-qc", "first")
    tried = repo.commit({"tried.py": numbered("tried", 9)})
    merge(repo, "first", "main")
    repo.git("switch", "-qc", "second")
    revert = repo.revert(tried)
    merge(repo, "second", "main")
    assert repo.undos() == {(tried, revert): "counted"}
