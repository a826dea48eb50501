"""The gate passes or fails only when the interval says so."""

import pytest
from sessions import add_sessions

from git_kaizen.metrics.measurement import Measurement
from git_kaizen.queries.gate import Bound


@pytest.mark.parametrize(
    ("options", "status", "outcome"),
    [
        ("revert_rate --max 0.3", 0, "pass"),
        ("revert_rate --max 1%", 1, "fail"),
        ("revert_rate --max 1% --allow-inconclusive", 1, "fail"),
        ("revert_rate --max 10%", 3, "inconclusive"),
        ("revert_rate --max 10% --allow-inconclusive", 0, "inconclusive"),
        ("line_survival --min 0.5", 0, "pass"),
        ("noop_streak --max 0", 1, "fail"),
        ("revert_rate --max 0.9 --group claude", 3, "inconclusive"),
        ("revert_rate --max 0.9 --since 2025-01-01 --by model", 3, "inconclusive"),
    ],
)
def test_the_exit_code_follows_the_interval(shop, options, status, outcome):
    """4 of its 44 commits were reverted: 3.6% to 21.2%. Each agent has under 30."""
    assert shop.kaizen("check", *options.split(), status=status).stdout.startswith(f"{outcome}: ")


def test_the_bound_itself_is_on_the_good_side():
    found = Measurement("ok", value=0.2, low=0.1, high=0.3)
    outcomes = [Bound(side, x).judge(found) for side in ("max", "min") for x in (0.1, 0.3)]
    assert outcomes == ["inconclusive", "pass", "pass", "inconclusive"]


@pytest.mark.parametrize("status", ["too_few", "saturated", "stale"])
def test_a_flagged_figure_decides_nothing(status):
    found = Measurement(status, value=0.2, low=0.1, high=0.3)
    assert {Bound("max", limit).judge(found) for limit in (0, 1)} == {"inconclusive"}


def test_young_work_cannot_make_a_gate_pass(shop):
    then = ("--as-of", "2024-02-20")
    assert shop.json("report", *then)["totals"]["metrics"]["revert_rate"]["high"] < 0.3
    result = shop.json("check", "revert_rate", "--max", "30%", *then, status=3)
    (total,) = result["checks"]
    assert (result["outcome"], result["max"], result["min"]) == ("inconclusive", 0.3, None)
    assert (total["denominator"], total["maturing"], total["status"]) == (20, 24, "too_few")


def test_a_gate_cannot_pass_without_one_of_its_repositories(shop, tmp_path):
    both = ("--repo", ".", "--repo", tmp_path / "gone")
    done = shop.kaizen("check", "revert_rate", "--max", "0.3", *both, status=3)
    assert "could not be read" in done.stdout


@pytest.mark.parametrize(
    ("options", "cure"),
    [
        ("revert_rat --max 0.1", "`revert_rate`"),
        ("revert_rate", "--max 0.02"),
        ("revert_rate --max 0.1 --min 0", "--max 0.02"),
        ("revert_rate --max 2", "2%"),
        ("revert_rate --max nan", "2%"),
        ("noop_streak --max 2%", "a number"),
        ("revert_rate --max 0.1 --group clade", "`claude`"),
    ],
)
def test_bad_usage_names_the_cure(shop, options, cure):
    assert cure in shop.kaizen("check", *options.split(), status=2).stderr.split("hint: ")[1]


def test_a_group_that_the_metric_is_not_about_does_not_hold_the_gate_up(repo):
    add_sessions(repo, 40, idle=5)
    repo.commit({"by_hand.py": "a = 1\n"})
    gate = ("check", "real_value_rate", "--min", "50%", "--by", "agent")
    assert [check["group"] for check in repo.json(*gate)["checks"]] == ["claude"]
    repo.kaizen(*gate, "--group", "unattributed", status=3)
