import pytest

from git_kaizen.history.message import parse_message
from git_kaizen.history.references import Reference

from scratch import numbered

BASE, FEATURE = numbered("base", 30), numbered("feature", 10)
SUBJECT = "feat(cache): keep compiled templates between requests"


def pair(repo):
    (row,) = repo.json("reverts", "--all")["reverts"]
    return row


@pytest.fixture
def target(repo):
    repo.commit({"app.py": BASE})
    return repo.commit({"app.py": BASE + FEATURE}, f"{SUBJECT} (#41)")


@pytest.mark.parametrize(
    "message",
    [
        "Back out\n\nThis reverts commit {full}.",
        "Go back\n\nThis reverts commit {short} (" + SUBJECT + ", 2024-01-01).",
        "revert {short}",
        f'Revert "{SUBJECT} (#41)" (#44)',
        f'Revert "{SUBJECT}"',
        'Revert "feat(cache): keep compiled templ…"',
        f'Revert "{SUBJECT} (#4… (#44)',
        f"revert: {SUBJECT}",
        "revert(cache): keep compiled templates between requests",
        "revert: too slow\n\nRefs: {short}",
        f'Back out "{SUBJECT}"',
        f"fix: revert {SUBJECT}",
        "Revert #41",
        "Revert PR 41",
        "Too slow\n\nReverts acme/shop#41",
        "Too slow\n\nThis reverts https://example.com/acme/shop/pull/41",
    ],
)
def test_a_named_target_needs_half_of_its_change_reversed(repo, target, message):
    message = message.format(full=target, short=target[:8])
    later = repo.commit({"app.py": BASE + numbered("feature", 4)}, message)
    row = pair(repo)
    assert (row["target"], row["undone_by"], row["status"]) == (target, later, "counted")
    assert (row["evidence"], row["share"]) == (["message", "lines"], 0.6)


@pytest.mark.parametrize(
    "message",
    [
        "Explain how to revert a deployment",
        "Fix the crash from abc1234 instead of reverting it",
        "Teach the editor to undo",
    ],
)
def test_talk_of_reverting_names_no_target(message):
    assert not [claim for claim in parse_message(message).reverts if claim.named]


def test_the_parent_that_a_merge_revert_keeps_is_no_target():
    message = f"This reverts commit {'a' * 40}, reversing\nchanges made to {'b' * 40}."
    assert parse_message(message).reverts == [Reference("id", "a" * 40)]


def test_a_message_alone_undoes_nothing(repo, target):
    repo.commit({"other.py": numbered("other", 3)}, f"This reverts commit {target}.")
    assert (pair(repo)["status"], pair(repo)["evidence"]) == ("unconfirmed", ["message"])


def test_under_half_is_partial(repo, target):
    repo.commit({"app.py": BASE + numbered("feature", 7)}, f"This reverts commit {target}.")
    assert (pair(repo)["status"], pair(repo)["share"]) == ("partial", 0.3)


def test_a_squashed_message_names_several_targets(repo, target):
    second = repo.commit({"lib.py": numbered("lib", 10)}, "Add a library")
    later = repo.commit(
        {"app.py": BASE, "lib.py": numbered("lib", 4), "new.py": numbered("new", 50)},
        f'Clean up (#50)\n\n* Revert "Add a library"\n\n* Go back\n\nThis reverts commit {target}.',
    )
    assert repo.undos() == {(target, later): "counted", (second, later): "counted"}


def test_a_target_that_was_rebased_since_is_found_by_its_subject(repo, target):
    repo.wait(40)
    later = repo.commit({"app.py": BASE}, f'Revert "{SUBJECT}"\n\nThis reverts commit {"1" * 40}.')
    assert repo.undos() == {(target, later): "late"}


def test_a_target_that_was_squashed_since_is_found_in_the_squash(repo):
    repo.commit({"app.py": BASE})
    repo.git("checkout", "-qb", "topic")
    original = repo.commit({"app.py": BASE + FEATURE}, "Add the feature")
    repo.git("checkout", "-q", "main")
    squash = repo.commit({"app.py": BASE + FEATURE, "a": "1\n"}, "Work (#7)\n\n* Add the feature")
    later = repo.commit({"app.py": BASE + numbered("feature", 3)}, f"Reverts {original}")
    assert repo.undos() == {(squash, later): "counted"}


def test_a_three_way_merge_proves_a_revert_across_a_rename_and_drift(any_repo):
    any_repo.commit({"app.py": BASE})
    target = any_repo.commit({"app.py": BASE + FEATURE})
    any_repo.commit({"app.py": None, "src/main.py": numbered("head", 3) + BASE + FEATURE})
    any_repo.revert(target)
    proof = ["three_way"] if len(target) == 40 else []
    assert pair(any_repo)["evidence"] == ["message", "lines", *proof]
    assert pair(any_repo)["share"] == 1


def test_a_three_way_merge_proves_a_revert_in_a_file_that_changed_since(repo, target):
    repo.commit({"app.py": numbered("head", 3) + BASE + FEATURE, "docs/other.md": "words\n"})
    repo.revert(target)
    assert pair(repo)["evidence"] == ["message", "lines", "three_way"]


def test_a_revert_that_spares_a_renamed_file_is_not_proved_whole(repo):
    repo.commit({"app.py": BASE})
    target = repo.commit({"app.py": BASE + FEATURE, "new.py": numbered("new", 5)})
    repo.commit({"new.py": None, "lib/new.py": numbered("new", 5)})
    repo.commit({"app.py": BASE}, f"This reverts commit {target}.")
    assert pair(repo)["evidence"] == ["message", "lines"]
    assert pair(repo)["share"] == pytest.approx(10 / 15, abs=0.001)


def test_a_declared_revert_of_a_pure_rename_or_reformat_counts(any_repo):
    any_repo.commit({"app.py": BASE})
    renamed = any_repo.commit({"app.py": None, "main.py": BASE}, "Rename")
    first = any_repo.revert(renamed)
    spaced = any_repo.commit({"app.py": BASE.replace(" = ", "=")}, "Reformat")
    second = any_repo.revert(spaced)
    assert any_repo.undos() == {(renamed, first): "counted", (spaced, second): "counted"}


def test_reverting_a_merge_undoes_the_commits_it_brought_in(repo):
    repo.commit({"app.py": BASE})
    repo.git("checkout", "-qb", "topic")
    draft = repo.commit({"new.py": numbered("draft", 5)})
    final = repo.commit({"new.py": FEATURE})
    repo.git("checkout", "-q", "main")
    repo.commit({"other.py": numbered("other", 5)})
    merge = repo.make("merge", "-q", "--no-edit", "topic")
    later = repo.revert(merge, "-m1")
    assert repo.undos() == {(draft, later): "counted", (final, later): "counted"}
    assert len(repo.json("explain", merge)["reverts"]) == 2


@pytest.mark.parametrize(
    ("message", "found"), [("Revert #1", True), ("Undo the slow part\n\nSee #1.", False)]
)
def test_a_number_that_several_forks_used_must_be_named_outright(repo, message, found):
    repo.commit({"app.py": BASE})
    for fork in ("ann", "bob"):
        repo.git("checkout", "-qb", fork)
        brought = repo.commit({f"{fork}.py": numbered(fork, 5)})
        repo.git("checkout", "-q", "main")
        repo.make("merge", "-q", "--no-ff", "-m", f"Merge pull request #1 from {fork}/fix", fork)
    repo.commit({"bob.py": None}, message)
    assert (pair(repo)["target"], "message" in pair(repo)["evidence"]) == (brought, found)


def test_a_window_finds_a_target_from_long_before_it(repo, target):
    for n in range(3):
        repo.wait(200)
        repo.commit({f"f{n}": numbered(f"f{n}", 2)})
    later = repo.commit({"app.py": BASE}, "Revert #41")
    for _ in ("fresh", "cached"):
        (row,) = repo.json("reverts")["reverts"]
        assert (row["target"], row["undone_by"], row["status"]) == (target, later, "late")
