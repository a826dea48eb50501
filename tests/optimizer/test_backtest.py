"""`metrics backtest` finds advice that predicts, and advice that does not."""

import pytest
from briefed import History

from git_kaizen.statistics.ratios import Counts, pooled_ratio

from scratch import DAY, numbered


def backtest(repo, trouble_after_the_cut):
    """Up to the one cut, all trouble is in `risky.py`. `busy.py` has the most commits."""
    history = History(repo)
    paths = ["risky.py", "busy.py", "busy.py", "quiet.py"]
    history.commit({path: numbered(path[:4], 9) for path in paths}, "Begin")
    cut = repo.now + 40 * DAY
    for troubled, other in (("risky.py", "quiet.py"), (trouble_after_the_cut, "busy.py")):
        for n in range(8):
            for path in paths:
                history.work(path, undone=n < 4 if path == troubled else (path, n) == (other, 0))
        repo.now = cut
    repo.now = cut + 44 * DAY - 7200
    history.commit({}, "The tip")
    history.write()
    result = repo.json("metrics", "backtest")
    assert len(result["cuts"]) == 1
    return {score["name"]: score for score in result["scores"] + result["rules"]}


def counts(score):
    return [score[name] for name in ("troubled", "commits", "rest_troubled", "rest_commits")]


def test_advice_that_predicts_has_a_lift(repo):
    scores = backtest(repo, "risky.py")
    assert counts(scores["undone_paths"]) == [4, 8, 2, 24]
    assert scores["undone_paths"]["lift"]["value"] == pytest.approx(6)
    assert counts(scores["busiest files"])[1] >= 16
    assert "6.00x" in repo.kaizen("metrics", "backtest").stdout


def test_the_advice_of_a_cut_knows_nothing_later(repo):
    scores = backtest(repo, "quiet.py")
    assert counts(scores["undone_paths"]) == [0, 8, 6, 24]
    assert scores["undone_paths"]["lift"]["value"] == 0


def test_a_short_history_says_how_much_it_takes(repo):
    repo.commit({"a.py": "pass\n"})
    assert "needs 74 days" in repo.kaizen("metrics", "backtest").stdout


def test_a_lift_compares_only_within_strata():
    assert pooled_ratio([Counts(45, 90, 5, 10), Counts(1, 10, 9, 90)]).value == pytest.approx(1)
    # One table gives Katz's interval: 2 times exp(1.96 * sqrt(1/20 - 1/100 + 1/10 - 1/100)).
    assert pooled_ratio([Counts(20, 100, 10, 100)]).high == pytest.approx(4.054, abs=0.001)
    assert pooled_ratio([Counts(3, 10, 0, 10), Counts(0, 0, 5, 10)]) is None
