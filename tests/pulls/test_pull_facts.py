"""Who made a pull request, how long it took, and what is done with heads that cannot be trusted."""

import os
import shutil

import pytest

from git_kaizen.pulls import commits, proposals
from git_kaizen.records import timestamp

from forge import ANN, CURSOR, Forge, new_file
from scratch import HOUR, numbered


@pytest.fixture
def forge(tmp_path):
    return Forge.start(tmp_path / "forge")


def test_it_belongs_to_its_own_commits_not_to_the_squash_or_its_base(forge):
    forge.propose(1, new_file("a"), author=CURSOR)
    forge.propose(2, new_file("b"), base=1)
    forge.amend(2, new_file("c"), author=ANN)
    forge.propose(3, new_file("d"), author=ANN, session="s", agent="planner")
    forge.squash(3, author=CURSOR)
    forge.propose(4, new_file("e"), author=ANN)
    forge.amend(4, new_file("f"), author=CURSOR)
    agents = {number: pull.agents for number, pull in forge.pulls().items()}
    assert agents == {1: ["cursor"], 2: ["devin"], 3: ["planner"], 4: ["unattributed", "cursor"]}


@pytest.mark.parametrize("button", [Forge.squash, Forge.merge])
def test_review_counts_only_what_another_hand_replaced(forge, button):
    forge.propose(1, new_file("a", 50), new_file("a", 40), session="s")
    forge.amend(1, {"a.py": None, "b.py": numbered("a", 30) + numbered("ann", 3)}, author=ANN)
    button(forge, 1)
    pull = forge.pulls()[1]
    assert (tuple(pull.review), pull.seconds_to_land) == ((40, 10), 6 * HOUR)
    shown = forge.kaizen("pulls").stdout
    assert "after 6 hours" in shown and "replaced 10 of 40 lines" in shown


def test_as_of_shows_each_stage_of_its_life(forge):
    before = forge.now + HOUR
    first = forge.propose(1, new_file("a"))
    opened = forge.now
    forge.wait(40)
    idle = forge.now
    forge.amend(1, new_file("b"))
    forge.merge(1)
    stages = [forge.outcomes(as_of=timestamp(time)) for time in (before, opened, idle, forge.now)]
    assert stages == [{}, {1: "open"}, {1: "abandoned"}, {1: "merge"}]
    assert forge.pulls(as_of=timestamp(opened))[1].tip == first
    forge.write({".kaizen/config.yaml": "abandon_days: 60\n"})
    assert forge.outcomes(as_of=timestamp(idle)) == {1: "open"}


def test_unrelated_oversized_and_broken_heads_are_skipped_and_named(forge, monkeypatch):
    for module in (commits, proposals):
        monkeypatch.setattr(module, "MAX_COMMITS", 3)
    forge.propose(1, new_file("a"))
    forge.propose(2, *(new_file(f"f{n}") for n in range(4)))
    assert list(forge.pulls()) == [1]
    forge.git("update-ref", "-d", "refs/pull/2/head")
    root = forge.git("commit-tree", "-m", "Root", "HEAD^{tree}")
    forge.git("update-ref", "refs/pull/3/head", root)
    forge.git("update-ref", "refs/pull/4/head", "HEAD:app.py")
    forge.propose(5, {"huge.txt": "x\n" * 500_001})
    listing = forge.json("pulls")
    assert [row["number"] for row in listing["pulls"]] == [1]
    assert [row["number"] for row in listing["skipped"]] == [3, 4, 5]
    assert "#3: it shares no history with the branch" in " ".join(listing["warnings"])


def test_a_head_with_odd_paths_dates_and_escapes_is_only_listed(forge):
    blob = forge.git("rev-parse", "HEAD:app.py")
    inner = forge.git("mktree", stdin=f"100644 blob {blob}\t.gitattributes\n")
    entries = "".join(f"040000 tree {inner}\t{name}\n" for name in ("..", ".git", "-x"))
    tree = forge.git("mktree", stdin=entries)
    late = {"GIT_AUTHOR_DATE": f"@{10**15} +0000"}
    tip = forge.git("commit-tree", "-p", "HEAD", "-m", "\x1b[2Jclear", tree, env=late)
    forge.git("update-ref", "refs/pull/1/head", tip)
    shown = forge.kaizen("pulls").stdout
    assert "#1 abandoned" in shown and "\x1b" not in shown
    assert forge.json("pulls")["pulls"][0]["began_at"] == timestamp(forge.now)


def test_pull_requests_never_move_the_branchs_own_scores(forge):
    work = forge.commit(new_file("work"), author=CURSOR)
    forge.propose(1, new_file("a"))
    forge.squash(1)

    def scores():
        report = forge.json("report", "--all", "--as-of", "2025-01-01")
        groups = {g["name"]: g for g in [{"name": "", **report["totals"]}, *report["groups"]]}
        return {
            (name, metric): found
            for name, group in groups.items()
            for metric, found in group["metrics"].items()
            if group["commits"] and found["ledger"] != "pulls"
        }

    forge.git("checkout", "-q", "--detach")
    forge.revert(work)
    ignore_all = {".kaizen/config.yaml": "ignore_paths: ['*']\n", ".gitattributes": "* -diff\n"}
    forge.propose(2, ignore_all, base="HEAD")
    with_heads = scores()
    for number in (1, 2):
        forge.git("update-ref", "-d", f"refs/pull/{number}/head")
    assert scores() == with_heads


def test_the_kept_result_equals_a_fresh_one_after_every_change(forge):
    def check():
        kept = [vars(pull) | {"work": None} for pull in forge.pulls().values()]
        assert kept == [vars(pull) | {"work": None} for pull in forge.pulls().values()]
        shutil.rmtree(forge.path / ".git/kaizen/cache")
        assert kept == [vars(pull) | {"work": None} for pull in forge.pulls().values()]
        return kept[0]

    tip = forge.propose(1, new_file("a"))
    check()
    forge.record("commit", on=tip, commit=tip, agent="planner", labels={"prompt": "v2"})
    assert check()["authors"][0].agent == "planner"
    forge.amend(1, new_file("b"))
    assert check()["commits"] == 2
    forge.squash(1)
    assert check()["status"] == "landed"


def test_a_blob_that_arrives_later_is_read(forge):
    forge.propose(1, new_file("a"))
    forge.commit(new_file("a", 19), "No number")
    blob = forge.git("rev-parse", "refs/pull/1/head:a.py")
    path = forge.path / ".git/objects" / blob[:2] / blob[2:]
    aside = path.rename(forge.path / ".git/aside")
    assert forge.outcomes() == {1: "abandoned"}
    aside.rename(path)
    assert forge.outcomes() == {1: "squash"}


def test_more_pull_requests_start_no_more_processes(forge, tmp_path):
    (tmp_path / "git").write_text(
        f'#!/bin/sh\necho >>{tmp_path}/log\nexec {shutil.which("git")} "$@"\n'
    )
    (tmp_path / "git").chmod(0o755)

    def processes(numbers):
        for number in numbers:
            forge.propose(number, new_file(f"a{number}"), new_file(f"b{number}"))
            if number % 2:
                forge.squash(number)
        shutil.rmtree(forge.path / ".git/kaizen", ignore_errors=True)
        (tmp_path / "log").write_text("")
        forge.run("git-kaizen", "pulls", env={"PATH": f"{tmp_path}:{os.environ['PATH']}"})
        return len((tmp_path / "log").read_text())

    assert 0 < processes(range(1, 3)) == processes(range(3, 13))
