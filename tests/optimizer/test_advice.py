"""Each rule of advice: the story that gives it, and a weaker one that does not."""

import pytest
from briefed import CLAUDE, History, troubled_history

from git_kaizen import MetricsStore, OptimizationLoop
from git_kaizen.optimizer.reasons import reason_given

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
    found = advice(repo, "undone_paths")
    rows = {r["path"]: (r["reverted"], r["commits"]) for f in found for r in f.evidence["paths"]}
    assert rows == {"billing/middle.py": (6, 8), "kept.py": (6, 8)}
    for command in (("metrics", "optimize"), ("memory", "brief", "claude")):
        shown = str(repo.json(*command))
        assert "billing/middle.py" in shown and "pay/" not in shown and "gone.py" not in shown


def test_trouble_that_is_the_same_everywhere_gives_no_place(repo):
    history = History(repo)
    history.commit({f"{n}.py": numbered(f"base{n}", 9) for n in range(3)}, "Begin")
    for n in range(60):
        history.work(f"{n % 3}.py", 150 if n % 2 else 6, undone=n % 5 == 0)
    history.write()
    assert advice(repo, "undone_paths") == []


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


def test_reverts_without_a_reason_give_no_advice(repo):
    troubled_history(repo)
    for n in range(4):
        repo.revert(repo.commit({"lib/calm0.py": numbered(f"try{n}", 70)}, f"Try {n}{CLAUDE}"))
    assert list(repo.undos().values()) == ["counted"] * 4 and not advice(repo, "undone_paths")


def test_an_item_names_the_file_the_commit_and_the_newest_reason(repo):
    troubled_history(repo, "pay.py")
    explained = repo.git("rev-list", "-1", "--grep=^Revert", "HEAD")
    grown = (repo.path / "pay.py").read_text() + numbered("retry", 9)
    repo.revert(repo.commit({"pay.py": grown}, "Retry failed charges" + CLAUDE))
    [found] = advice(repo, "undone_paths")
    assert found.advice == f"Before you change `pay.py`, read commit {explained[:10]}."
    assert found.finding.startswith("7 of this agent's 9 commits there were undone")
    assert found.finding.endswith(f"undone by {explained[:10]}: `It charged customers twice.`.")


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
