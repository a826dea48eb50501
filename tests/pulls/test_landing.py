"""Whether a pull request landed is decided by its content."""

import pytest

from forge import ANN, CURSOR, Forge, new_file
from scratch import numbered


@pytest.fixture
def forge(tmp_path):
    return Forge.start(tmp_path / "forge")


@pytest.mark.parametrize("storage", ["files", "sha256", "reftable"])
def test_each_of_the_hosts_buttons_lands_it(tmp_path, storage):
    forge = Forge.start(tmp_path / "forge", storage=storage)
    for number, name in enumerate("abcd", 1):
        forge.propose(number, new_file(name), new_file(f"test_{name}"))
    forge.merge(1)
    squash = forge.squash(2)
    forge.pick("main..refs/pull/3/head")
    assert forge.outcomes() == {1: "merge", 2: "squash", 3: "rebase", 4: "abandoned"}
    assert forge.pulls()[2].landing.commits == [squash]


def test_no_number_author_or_date_is_needed(forge):
    forge.propose(1, new_file("a"), new_file("b"))
    forge.propose(2, new_file("c"), new_file("d"))
    forge.commit(new_file("other"))
    forge.squash(1, "Something else entirely", edits={"a.py": numbered("a", 18)})
    forge.commit(new_file("c"), "First half")
    forge.commit(new_file("d"), "Second half")
    assert forge.outcomes() == {1: "squash", 2: "rebase"}
    assert forge.pulls()[1].landing.evidence == ["lines"]


def test_a_number_alone_lands_nothing(forge):
    forge.propose(1, new_file("a"))
    forge.commit(new_file("b"), "Fix the crash (#1)")
    assert forge.outcomes() == {1: "abandoned"}


def test_a_squash_follows_a_file_that_the_branch_renamed(forge):
    forge.propose(1, {"app.py": numbered("app", 40) + numbered("more", 5)})
    forge.commit({"app.py": None, "core.py": numbered("app", 40)})
    forge.squash(1, "Add more")
    assert forge.outcomes() == {1: "squash"}


def test_a_rename_and_a_binary_file_land_too(forge):
    forge.propose(1, {"app.py": None, "core.py": numbered("app", 40)})
    forge.propose(2, {"logo.png": b"\0one"})
    forge.propose(3, {"logo.png": b"\0two"})
    forge.commit(new_file("other"))
    forge.squash(1, "Rename")
    forge.squash(2, "Logo")
    assert forge.outcomes() == {1: "squash", 2: "squash", 3: "abandoned"}


def test_a_fast_forward_lands_but_a_head_reset_to_the_branch_does_not(forge):
    tip = forge.propose(1, new_file("a"), new_file("b"))
    forge.git("merge", "-q", "--ff-only", tip)
    forge.propose(2, new_file("c"))
    forge.git("update-ref", "refs/pull/3/head", forge.squash(2))
    assert forge.outcomes() == {1: "merge", 2: "squash", 3: "abandoned"}
    assert forge.pulls()[1].commits == 2


def test_it_lands_through_another_only_if_that_one_lands(forge):
    for outer, inner in ((1, 2), (3, 4)):
        forge.propose(outer, new_file(f"outer{outer}"), author=ANN)
        forge.propose(inner, new_file(f"inner{inner}"), base=outer)
        forge.squash(inner, into=outer)
    forge.propose(5, new_file("innermost"), base=1)
    forge.merge(5, into=1)
    forge.squash(1)
    assert forge.outcomes() == {
        1: "squash",
        2: "through",
        5: "through",
        3: "abandoned",
        4: "abandoned",
    }
    assert forge.pulls()[2].landing.through == 1


def test_the_top_of_a_stack_lands_the_bottom_but_not_the_other_way(forge):
    for bottom, top in ((1, 2), (3, 4)):
        forge.propose(bottom, new_file(f"bottom{bottom}", 100))
        forge.propose(top, new_file(f"top{top}", 5), base=bottom)
    forge.squash(2)
    forge.squash(3)
    assert forge.outcomes() == {1: "through", 2: "squash", 3: "squash", 4: "abandoned"}


def test_commits_picked_into_another_pull_request_land_through_it(forge):
    tip = forge.propose(1, new_file("a", 3))
    forge.propose(2, new_file("b"), author=ANN)
    forge.pick(tip, into=2)
    forge.squash(2)
    assert forge.outcomes() == {1: "through", 2: "squash"}


def test_work_that_the_other_pull_request_threw_away_did_not_land(forge):
    forge.propose(1, new_file("a"))
    forge.propose(2, {"a.py": numbered("better", 20)}, base=1, author=ANN)
    forge.squash(2)
    assert forge.outcomes() == {1: "abandoned", 2: "squash"}
    assert forge.pulls()[2].agents == ["unattributed"]


def test_a_person_who_corrects_it_in_a_new_pull_request_lands_it(forge):
    forge.propose(1, new_file("a"))
    forge.propose(2, {"a.py": numbered("a", 18)}, base=1, author=ANN)
    forge.squash(2)
    assert forge.outcomes() == {1: "through", 2: "squash"}


def test_one_piece_of_work_lands_once(forge):
    forge.propose(1, new_file("a"))
    forge.propose(2, {"a.py": numbered("a", 18)}, base=1)
    forge.squash(2)
    forge.git("update-ref", "refs/pull/3/head", forge.propose(4, new_file("b")))
    forge.squash(4)
    forge.propose(5, new_file("c"))
    forge.propose(6, new_file("c"))
    forge.squash(6, "No number")
    pulls = forge.pulls()
    assert {n: pull.superseded_by for n, pull in pulls.items() if not pull.landing} == {
        1: 2,
        3: 4,
        5: 6,
    }
    assert pulls[2].commits == 2


def test_a_rival_with_the_same_small_fix_does_not_land(forge):
    fix = {"app.py": numbered("app", 39) + "fixed = True\n"}
    forge.propose(1, fix)
    forge.propose(2, fix, author=CURSOR)
    forge.squash(2)
    assert forge.outcomes() == {1: "abandoned", 2: "squash"}


def test_a_removal_that_a_larger_one_happens_to_include_does_not_land(forge):
    forge.propose(1, {"app.py": numbered("app", 25)})
    forge.commit({"app.py": None, **new_file("rewrite")})
    assert forge.outcomes() == {1: "abandoned"}


def test_a_change_that_the_branch_made_first_does_not_land(forge):
    start = forge.head()
    forge.commit(new_file("a"))
    forge.propose(1, new_file("a"), base=start)
    assert forge.outcomes() == {1: "abandoned"}


def test_old_commits_of_a_rewritten_branch_are_not_its_work(forge):
    start = forge.head()
    old = [forge.commit(new_file(f"old{n}", 50), f"Old (#{n})", author=CURSOR) for n in (7, 8, 9)]
    forge.propose(1, new_file("a", 5))
    forge.git("reset", "-q", "--hard", start)
    forge.pick(*old)
    assert forge.outcomes() == {1: "abandoned"}
    assert forge.pulls()[1].agents == ["devin"]


def test_a_named_squash_may_hold_only_the_lock_file(forge):
    forge.propose(1, {"deps.txt": "a==2\n", "uv.lock": numbered("lock", 5)})
    forge.commit({"deps.txt": "a==2\n"})
    forge.squash(1)
    forge.commit(new_file("other"))
    assert forge.outcomes() == {1: "squash"}


def test_a_backport_does_not_land_the_release_branch_under_it(forge):
    forge.propose(1, new_file("only_released"))
    forge.propose(2)
    forge.squash(1, into=2)
    fix = forge.propose(3, new_file("fix", 5))
    forge.squash(3)
    forge.propose(4, new_file("another_backport"), base=2)
    forge.pick(fix, into=2)
    pulls = forge.pulls()
    assert (pulls[1].status, pulls[1].merged_elsewhere) == ("abandoned", True)
    assert (pulls[2].landing.through, pulls[2].seconds_to_land) == (3, None)
