"""Each rule of advice: the story that gives it, and a weaker one that does not."""

import pytest
from briefed import CLAUDE, History, troubled_history

from git_kaizen import MetricsStore, OptimizationLoop
from git_kaizen.optimizer.rejections import reason_given

from scratch import numbered


def advice(repo, rule):
    [analysis] = OptimizationLoop(MetricsStore(repo.path)).run("claude", dry_run=True)
    return [found for found in analysis.recommendations if found.rule == rule]


def test_undone_paths_are_named_as_they_are_today(repo):
    troubled_history(repo, "pay/old.py", "gone.py", "kept.py")
    repo.git("mv", "pay/old.py", "pay/middle.py")
    repo.commit({"gone.py": None})
    repo.git("mv", "pay", "billing")
    repo.commit()
    [found] = advice(repo, "undone_paths")
    rows = {row["path"]: (row["reverted"], row["commits"]) for row in found.evidence["paths"]}
    assert rows == {"billing/middle.py": (6, 8), "kept.py": (6, 8)}
    assert found.evidence["paths"][0]["undone"][0][:10] in found.finding
    for command in (("metrics", "optimize"), ("memory", "brief", "claude")):
        shown = str(repo.json(*command))
        assert "billing/middle.py" in shown and "pay/" not in shown and "gone.py" not in shown


def test_a_folder_is_named_if_none_of_its_files_stands_out(repo):
    history = History(repo)
    history.commit({f"pay/{n}.py": numbered(f"pay{n}", 9) for n in range(5)}, "Begin")
    for n in range(30):
        history.work(f"pay/{n}.py" if n < 5 else "calm.py", undone=n < 4)
    history.write()
    [found] = advice(repo, "undone_paths")
    assert [(row["path"], row["reverted"]) for row in found.evidence["paths"]] == [("pay/", 4)]


def test_trouble_that_is_the_same_everywhere_gives_no_place_and_no_size(repo):
    history = History(repo)
    history.commit({f"{n}.py": numbered(f"base{n}", 9) for n in range(3)}, "Begin")
    for n in range(60):
        history.work(f"{n % 3}.py", 150 if n % 2 else 6, undone=n % 5 == 0)
    history.write()
    assert advice(repo, "undone_paths") == advice(repo, "large_changes") == []


def test_one_revert_of_many_commits_is_weak_evidence_and_the_output_says_so(repo):
    history = History(repo)
    history.commit(start := {f"{n}.py": numbered(f"base{n}", 9) for n in range(4)}, "Begin")
    for n in range(40):
        history.work("calm.py") if n < 32 else history.work(f"{n % 4}.py", 150)
    history.commit(start, "Revert all of today's work")
    history.write()
    assert list(repo.undos().values()).count("counted") >= 4
    assert repo.json("metrics", "optimize")["agents"][0]["recommendations"] == []
    assert "too little evidence" in repo.kaizen("metrics", "optimize").stdout


def test_the_size_beyond_which_work_stops_lasting(repo):
    history = History(repo)
    for n in range(45):
        history.work(f"{n}.py", (30, 150, 300)[n % 3], undone=n % 3 == 2 and n < 30)
    history.write()
    [found] = advice(repo, "large_changes")
    counts = {"limit": 200, "troubled": 10, "commits": 15, "smaller_troubled": 0}
    assert counts.items() <= found.evidence.items() and "200 lines" in found.advice


def test_a_rejected_change_comes_with_its_reason(repo):
    repo.commit({"pay.py": numbered("pay", 9)})
    tried = repo.commit({"pay.py": numbered("pay", 15)}, "Retry failed charges" + CLAUDE)
    repo.git("revert", "--no-commit", tried)
    repo.commit(message=f'Revert "Retry"\n\nThis reverts commit {tried}.\n\nIt charged\ntwice.')
    [found] = advice(repo, "rejected_change")
    assert tried[:10] in found.advice
    assert "`Retry failed charges`" in found.finding and "`It charged twice.`" in found.finding


@pytest.mark.parametrize(
    ("message", "reason"),
    [
        ('Revert "x" (#7)\n\nReverts acme/shop#6\n\nCo-authored-by: A <a@example.com>\n', None),
        ('Revert "x"\n\nThis reverts commit 12ab34.\nToo slow.', "Too slow."),
        ("revert: the cache is stale\n\nThis reverts commit 12ab34.", "revert: the cache is stale"),
        ('Revert "x"\n\nThis reverts commit 12ab34, reversing\nchanges made to 56cd78.', None),
        ('Revert "x"\n\nThis reverts merge commit 12ab34 (PR #7).\n\nToo slow.', "Too slow."),
        ('Revert "x"\n\nThis reverts commit 12ab34, which hung.', "which hung."),
        ('Work (#7)\n\n* Add y\n\nWe need y.\n\n* Revert "x"\n\nToo slow.\n\n* Add z', "Too slow."),
    ],
)
def test_boilerplate_is_no_reason(message, reason):
    assert reason_given(message) == reason
