"""The same work gets the same figures, however it was committed, merged or formatted."""

import json

import pytest

from git_kaizen.history.punctuation import differ_in_format_only

from scratch import HOUR, Repo, numbered

BASE = numbered("base", 30)
PAT, SAM = ("Pat", "pat@example.com"), ("Sam", "sam@example.com")


def lines(repo, commit):
    found = repo.json("explain", commit)
    return found["lines_surviving"], found["lines_added"]


def a_minute_later(repo):
    repo.now -= 2 * HOUR - 60


@pytest.fixture(autouse=True)
def _base(repo):
    repo.commit({"src/app.py": BASE})


@pytest.mark.parametrize("trailer", ["", "\nClaude-Session: s1"])
def test_an_agent_replacing_its_own_draft_loses_nothing(repo, trailer):
    message = f"Draft\n\nCo-authored-by: Claude <noreply@anthropic.com>{trailer}"
    draft = repo.commit({"new.py": numbered("draft", 20)}, message)
    a_minute_later(repo)
    repo.commit({"new.py": numbered("draft", 10) + numbered("better", 10)}, message)
    assert lines(repo, draft) == (10, 10)


@pytest.mark.parametrize(
    ("mailmap", "status"),
    [
        ("", "counted"),
        ("Pat <pat@example.com> <pat@home.example>\n", "self"),
        ("<pat@example.com> <PAT@home.example>\n", "self"),
        ("Pat Doe <pat@example.com>\nPat Doe <pat@home.example>\n", "self"),
    ],
)
def test_the_mailmap_makes_two_addresses_one_hand(repo, mailmap, status):
    target = repo.commit({"new.py": numbered("new", 9)}, author=PAT)
    a_minute_later(repo)
    later = repo.revert(target, author=("Pat", "pat@home.example"))
    assert repo.undos() == {(target, later): "counted"}
    repo.write({".mailmap": mailmap})
    assert repo.undos() == {(target, later): status}


@pytest.mark.parametrize(("days", "surviving"), [(2, 10), (20, 20)])
def test_a_pull_that_swaps_the_first_parents_changes_nothing(repo, tmp_path, days, surviving):
    other = repo.clone(tmp_path / "other")
    target = repo.commit({"new.py": numbered("new", 20)}, author=PAT)
    repo.wait(days)
    repo.commit({"new.py": numbered("new", 10) + numbered("other", 10)}, author=SAM)
    assert lines(repo, target) == (surviving, 20)
    other.now = repo.now
    other.wait(30)
    other.commit({"mine.py": "mine = 1\n"})
    other.make("pull", "-q", "--no-rebase", "--no-edit")
    assert lines(other, target) == (surviving, 20)


def test_a_line_that_another_hand_replaced_before_the_merge_is_lost(repo):
    repo.git("checkout", "-qb", "topic")
    target = repo.commit({"new.py": numbered("new", 20)}, session="a")
    repo.commit({"new.py": numbered("new", 16)}, session="a")
    repo.commit({"new.py": numbered("new", 10) + numbered("other", 6)}, session="b")
    repo.git("checkout", "-q", "main")
    repo.make("merge", "-q", "--no-ff", "--no-edit", "topic")
    assert lines(repo, target) == (10, 16)


def test_work_reverted_and_put_back_before_the_merge_survives(repo):
    repo.git("checkout", "-qb", "topic")
    target = repo.commit({"new.py": numbered("new", 20)}, session="a")
    again = repo.revert(repo.revert(target))
    repo.git("checkout", "-q", "main")
    repo.make("merge", "-q", "--no-ff", "--no-edit", "topic")
    assert (lines(repo, target), lines(repo, again)) == ((20, 20), (0, 0))


def test_a_file_added_in_a_folder_that_moved_meanwhile_survives(repo):
    repo.git("checkout", "-qb", "topic")
    target = repo.commit({"src/app.py": BASE + numbered("more", 5), "src/new.py": numbered("n", 9)})
    repo.git("checkout", "-q", "main")
    repo.git("mv", "src", "lib")
    repo.commit()
    repo.make("-c", "merge.directoryRenames=true", "merge", "-q", "--no-edit", "topic")
    assert (repo.path / "lib/new.py").exists()
    assert lines(repo, target) == (14, 14)


@pytest.mark.parametrize("days", [1, 40])
def test_lines_that_a_revert_restores_are_not_its_work(repo, days):
    repo.wait(days)
    target = repo.commit({"src/app.py": numbered("base", 20) + numbered("new", 4)})
    repo.git("revert", "--no-commit", target)
    later = repo.commit({"note.py": "why = 1\n"}, f"This reverts commit {target}.")
    assert lines(repo, later) == (1, 1)
    repo.commit({"src/app.py": numbered("base", 5)})
    assert lines(repo, later) == (1, 1)


def test_adding_a_call_is_a_replacement(repo):
    target = repo.commit({"new.py": "if queue.is_empty:\n    stop(everything)\n"})
    later = repo.commit({"new.py": "if queue.is_empty():\n    stop(everything,)\n"})
    assert (lines(repo, target), lines(repo, later)) == ((1, 2), (1, 1))


@pytest.mark.parametrize(
    ("old", "new", "is_format"),
    [
        ("x = f('a', b)", 'x = f(\n"a",\nb,\n);', True),
        ("return a and b", "return (\na\nand b\n)", True),
        ("from a import b, c", "from a import (\nb,\nc,\n)", True),
        ("x = a + \\\nb", "x = a + b", True),
        ('say("one two")', 'say(\n"one "\n"two"\n)', True),
        ("items.map(x => x.id)", "items.map((x) => x.id)", True),
        ("if (ready):", "if ready:", True),
        ("y = a && (b || c)", "y = a && (\nb || c\n)", True),
        ("x = queue.size", "x = queue.size()", False),
        ("x = (a + b) * c", "x = a + b * c", False),
        ("x = limit", 'x = "limit"', False),
        ("f(a, b)", "f((a, b))", False),
        ("f(a)(b)", "f(a(b))", False),
        ("x = max(1, 000)", "x = max(1000)", False),
        ('split("n")', 'split("\\n")', False),
    ],
)
def test_only_a_formatters_punctuation_is_format(old, new, is_format):
    sides = [text.replace(" ", "").encode().split(b"\n") for text in (old, new)]
    assert differ_in_format_only(*sides) == differ_in_format_only(*sides[::-1]) == is_format


@pytest.mark.parametrize("on_a_branch", [False, True])
def test_a_listed_formatter_commit_takes_no_lines(repo, on_a_branch):
    text = "".join(f"* Item number {n} of the list\n" for n in range(10))
    target = repo.commit({"notes.md": text})
    if on_a_branch:
        repo.git("checkout", "-qb", "format")
    formatter = repo.commit({"notes.md": text.replace("*", "-").lower()}, author=SAM)
    if on_a_branch:
        repo.commit({"other.py": "other = 1\n"})
        repo.git("checkout", "-q", "main")
        repo.make("merge", "-q", "--no-ff", "--no-edit", "format")
    assert lines(repo, target) == (0, 10)
    repo.commit({".git-blame-ignore-revs": f"# Bullets\n{formatter}\n"})
    assert (lines(repo, target), lines(repo, formatter)) == ((10, 10), (0, 0))


@pytest.mark.parametrize("indent", [1, 2])
def test_clearing_a_notebooks_outputs_undoes_nothing(repo, indent):
    def notebook(run, code="code"):
        output = {"output_type": "stream", "text": numbered("printed", 80).splitlines(True)}
        cell = {"cell_type": "code", "execution_count": 1 if run else None, "metadata": {}}
        cell |= {"outputs": [output] * run, "source": numbered(code, 6).splitlines(True)}
        return {"a.ipynb": json.dumps({"cells": [cell], "nbformat": 4}, indent=indent)}

    target = repo.commit(notebook(True))
    for run in (False, True, False):
        repo.commit(notebook(run))
    assert (repo.undos(), lines(repo, target)) == ({}, (6, 6))
    repo.commit(notebook(False, "other"))
    assert lines(repo, target) == (0, 6)


@pytest.mark.parametrize("declared", [True, False])
def test_the_horizon_starts_at_the_merge(repo, declared):
    repo.git("checkout", "-qb", "topic")
    target = repo.commit({"new.py": numbered("new", 9)}, author=PAT)
    repo.git("checkout", "-q", "main")
    repo.wait(40)
    repo.make("merge", "-q", "--no-ff", "--no-edit", "topic")
    repo.wait(1)
    later = repo.revert(target) if declared else repo.commit({"new.py": None}, "It breaks login")
    assert repo.undos() == {(target, later): "counted"}


@pytest.mark.parametrize("declared", [True, False])
def test_undoing_one_copy_of_a_cherry_pick_undoes_both(repo, declared):
    repo.git("checkout", "-qb", "release")
    fix = repo.commit({"fix.py": numbered("fix", 9)}, "Hotfix", author=PAT)
    repo.git("checkout", "-q", "main")
    repo.commit({"other.py": "other = 1\n"})
    copy = repo.make("cherry-pick", fix)
    repo.make("merge", "-q", "--no-edit", "release")
    later = repo.revert(copy) if declared else repo.commit({"fix.py": None}, "It breaks login")
    assert repo.undos() == {(fix, later): "counted", (copy, later): "counted"}


def test_taking_another_projects_main_swaps_nothing(repo, tmp_path):
    other = Repo.create(tmp_path / "other")
    other.commit({"tool.py": numbered("tool", 5)})
    target = repo.commit({"new.py": numbered("new", 20)}, author=PAT)
    repo.wait(20)
    repo.commit({"new.py": None}, author=SAM)
    repo.make(
        "pull", "-q", "--no-rebase", "--no-edit", "--allow-unrelated-histories", other.path, "main"
    )
    assert repo.git("log", "-1", "--format=%s").startswith("Merge branch 'main' of")
    assert lines(repo, target) == (20, 20)
