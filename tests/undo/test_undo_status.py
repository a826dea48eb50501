from itertools import pairwise

import pytest

from scratch import HOUR, numbered

BASE, FEATURE = numbered("base", 30), numbered("feature", 10)
ADA, BEN = ("Ada", "ada@example.com"), ("Ben", "ben@example.com")


@pytest.fixture
def target(repo):
    repo.commit({"app.py": BASE})
    return repo.commit({"app.py": BASE + FEATURE}, "Add the feature", session="a")


def test_a_session_undoing_itself_is_not_counted_but_somebody_else_is(repo):
    repo.commit({"README": "start\n"})
    repo.init()
    first = repo.commit({"a.py": numbered("a", 5)}, session="s")
    second = repo.commit({"b.py": numbered("b", 5)}, session="s")
    own = repo.revert(first, session="s")
    other = repo.revert(second, author=BEN)
    assert repo.undos() == {(first, own): "self", (second, other): "counted"}
    (claude,) = [g for g in repo.json("report")["groups"] if g["name"] == "claude"]
    rate = claude["metrics"]["revert_rate"]
    assert (rate["numerator"], rate["denominator"], claude["sessions"]) == (1, 3, 1)
    assert "1 of 3" in repo.kaizen("report", "--full").stdout


@pytest.mark.parametrize(
    ("seconds", "author", "status"),
    [(HOUR, ADA, "self"), (HOUR + 1, ADA, "counted"), (60, BEN, "counted")],
)
def test_without_ids_self_means_the_same_author_within_an_hour(repo, seconds, author, status):
    repo.commit({"app.py": BASE})
    target = repo.commit({"app.py": BASE + FEATURE}, author=ADA)
    repo.now += seconds - 2 * HOUR
    later = repo.revert(target, author=author)
    assert repo.undos() == {(target, later): status}


def test_a_person_undoing_their_agent_at_once_counts(repo, target):
    repo.now -= 2 * HOUR - 60
    later = repo.revert(target)
    assert repo.undos() == {(target, later): "counted"}


def test_a_declared_undo_after_the_horizon_is_late(repo, target):
    repo.wait(30)
    later = repo.revert(target)
    assert repo.undos() == {(target, later): "late"}
    repo.write({".kaizen/config.yaml": "revert_horizon_days: 31\n"})
    assert repo.undos() == {(target, later): "counted"}


def test_a_chain_of_revert_and_reland(repo, target):
    revert = repo.revert(target, session="b")
    reland = repo.commit({"app.py": BASE + FEATURE}, 'Reapply "Add the feature"', session="c")
    assert repo.undos() == {(target, revert): "relanded", (revert, reland): "reapply"}
    again = repo.revert(reland, session="b")
    assert repo.undos() == {
        (target, revert): "counted",
        (revert, reland): "reapply",
        (reland, again): "reapply",
    }
    repo.revert(again, session="c")
    assert repo.undos()[target, revert] == "relanded"


def test_a_session_cannot_clear_itself_by_putting_its_work_back(repo, target):
    revert = repo.revert(target, session="b")
    repo.revert(revert, session="a")
    assert repo.undos()[target, revert] == "counted"


def test_restoring_what_was_silently_wiped_out_counts_against_the_wiper(repo, target):
    wipe = repo.commit({"app.py": BASE}, session="b")
    restore = repo.commit({"app.py": BASE + FEATURE}, session="c")
    assert repo.undos() == {(target, wipe): "relanded", (wipe, restore): "counted"}


def test_a_reland_is_seen_late_and_among_other_work(repo, target):
    revert = repo.revert(target)
    repo.wait(60)
    reland = repo.commit({"app.py": BASE + FEATURE, "fix.py": numbered("fix", 40)})
    (row,) = repo.json("reverts", "--all")["reverts"]
    assert (row["undone_by"], row["status"], row["relanded_by"]) == (revert, "relanded", reland)


def test_a_line_flipped_back_and_forth_pairs_each_commit_with_the_one_before(repo):
    repo.commit({"app.py": BASE + "debug = 0\n"})
    flips = [repo.commit({"app.py": BASE + f"debug = {n % 2}\n"}) for n in range(1, 5)]
    assert set(repo.undos()) == set(pairwise(flips))
