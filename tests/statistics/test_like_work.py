"""The like-for-like comparison: against statsmodels, and against a known truth.

With KAIZEN_TEST_FULL=1 and `-s`, the simulations run at full size and print their figures.
"""

from collections import Counter
from random import Random

import numpy as np
import pytest
import statsmodels.api as sm
from scipy.stats import studentized_range
from statsmodels.stats.proportion import proportion_confint

from git_kaizen.metrics.catalogue import CATALOGUE
from git_kaizen.metrics.choice import Candidate, recommend
from git_kaizen.metrics.cost import Cost
from git_kaizen.statistics import model
from git_kaizen.statistics.intervals import jeffreys, z_for_all
from git_kaizen.statistics.like_work import LikeWork
from git_kaizen.statistics.rows import WEEK, Row, kind_of_change, raw_rate
from git_kaizen.statistics.variance import design_effect
from git_kaizen.statistics.verdicts import MOST_PAIRED, Pair, compare_groups, compare_pair, judged

from invented_rows import (
    FULL,
    MONDAY,
    REVERTS,
    SURVIVAL,
    confounded,
    riskier_files,
    steady,
    successors,
)


def only(rule, a, b):
    (found,) = compare_pair({rule: {"a": a, "b": b}}, "a", "b")
    return found


def test_the_estimate_and_its_error_agree_with_statsmodels(monkeypatch):
    """Given its weights and correlations, the model is generalised least squares."""
    for name, value in (("_SLOPE_ROWS", 1e-7), ("_SIZE_ROWS", 1e-7), ("_SWEEPS", 100)):
        monkeypatch.setattr(model, name, value)
    groups = riskier_files(Random(1), gain=0.05, weeks=6)[SURVIVAL]
    work = LikeWork(groups)
    fitted, ours = work._model, work.estimate("a", "b")
    traits = fitted._design[3:-1].T
    traits = traits[:, np.unique(traits, axis=1, return_index=True)[1]]
    design = np.column_stack([fitted._design[0], traits, np.eye(6)[fitted.week]])
    covariance = np.diag((1 - sum(one.correlation for one in fitted.effects)) / fitted.weight)
    for cluster, correlation in fitted.effects:
        covariance += correlation * (cluster[:, None] == cluster)
    theirs = sm.GLS(fitted.outcome, design, covariance).fit()
    assert len(fitted.effects) >= 2
    assert ours.difference == pytest.approx(theirs.params[0], abs=1e-4)
    error = (ours.variance * design_effect(ours.shared)) ** 0.5
    assert error == pytest.approx(theirs.bse[0], rel=0.1)


def test_tukeys_bound_agrees_with_scipy():
    theirs = studentized_range.ppf(0.96, 4, np.inf) / 2**0.5
    assert z_for_all(0.04, intervals=6, groups=4) == pytest.approx(theirs, abs=0.002)
    assert z_for_all(0.05, intervals=2, groups=4) == pytest.approx(2.241, abs=0.002)


@pytest.mark.parametrize(("hits", "trials"), [(0, 30), (2, 30), (3, 200), (15, 1510), (40, 80)])
def test_jeffreys_interval_agrees_with_statsmodels(hits, trials):
    theirs = proportion_confint(hits, trials, method="jeffreys")
    assert jeffreys(hits / trials, trials) == pytest.approx(theirs, rel=0.02, abs=0.002)


RUNS = 2000 if FULL else 50
# So few runs pin a share only to within about six points.
SLACK = 0 if FULL else 0.06


def test_false_winners_are_rare_and_each_metrics_interval_covers_the_truth():
    chance, seen = Random(12), Counter()
    for _ in range(RUNS):
        rows = confounded(chance)
        pairs = [_pair(rule, rows[rule]) for rule in rows]
        seen["false winner"] += any(one.winner for one in judged(pairs))
        seen["raw gap"] += pairs[0].raw_difference
        for pair in pairs:
            (alone,) = judged([pair])
            seen[alone.metric] += alone.low <= 0 <= alone.high
    print({key: round(count / RUNS, 4) for key, count in seen.items()})
    assert seen["raw gap"] / RUNS > 0.02
    assert seen["false winner"] / RUNS <= 0.05 + SLACK
    for rule in rows:
        assert 0.93 - SLACK <= seen[rule.metric] / RUNS <= 0.97 + SLACK, rule.metric


def _pair(rule, groups):
    gap, sizes = raw_rate(groups["a"]) - raw_rate(groups["b"]), tuple(map(len, groups.values()))
    return Pair(rule, "a", "b", LikeWork(groups).estimate("a", "b"), gap, sizes)


@pytest.mark.parametrize("history", [confounded, successors, riskier_files])
def test_intervals_cover_true_gaps_and_leans_point_the_right_way(history):
    chance, seen = Random(history.__name__), Counter()
    candidates = dict.fromkeys("ab", Candidate(100, Cost()))
    for _ in range(RUNS):
        gain = chance.gauss(0, 0.03)
        found = compare_pair({SURVIVAL: history(chance, gain)[SURVIVAL]}, "a", "b")
        advice = recommend(found, candidates, "agent", CATALOGUE[SURVIVAL.metric])
        seen["covered"] += found[0].low <= gain <= found[0].high
        seen[advice.action] += 1
        seen[f"{advice.action}, rightly"] += advice.choice == "ab"[gain < 0]
    print(history.__name__, dict(sorted((+seen).items())))
    assert 0.93 - SLACK <= seen["covered"] / RUNS <= 0.97 + SLACK
    choices, right = (seen[f"lean{how}"] + seen[f"prefer{how}"] for how in ("", ", rightly"))
    assert right >= 0.85 * choices > 0
    assert not FULL or seen["lean, rightly"] >= 0.85 * seen["lean"]


def test_a_real_gain_is_found_and_measured():
    chance = Random(3)
    found = [compare_pair(confounded(chance, gain=0.12), "a", "b")[0] for _ in range(20)]
    assert sum(one.winner == "a" for one in found) >= 18
    assert sum(one.difference for one in found) / 20 == pytest.approx(0.12, abs=0.015)


def test_a_gap_that_comes_from_the_kind_of_work_is_no_difference():
    a = steady("a", 900, 0.9, kind="code") + steady("a2", 200, 0.4, kind="docs")
    b = steady("b", 200, 0.9, kind="code") + steady("b2", 900, 0.4, kind="docs")
    found = only(SURVIVAL, a, b)
    assert found.raw_difference == pytest.approx(0.32, abs=0.01)
    assert (found.status, found.winner, round(found.difference, 2)) == ("same", None, 0)


def test_one_huge_commit_decides_nothing():
    huge = Row("huge", 0, 100_000, MONDAY, "code", 100_000)
    found = only(
        SURVIVAL, steady("a", 200, 0.9, size=300), [*steady("b", 200, 0.9, size=300), huge]
    )
    assert found.raw_difference > 0.5
    assert found.winner is None
    assert abs(found.difference) < 0.01


def test_one_rollback_of_many_commits_is_one_event():
    def reverted(cause):
        return [
            row._replace(hits=1, cause=cause(n)) if n % 10 == 0 else row
            for n, row in enumerate(steady("b", 300, 0, trials=1))
        ]

    clean = steady("a", 300, 0, trials=1)
    assert only(REVERTS, clean, reverted(str)).winner == "a"
    assert only(REVERTS, clean, reverted(lambda _: "rollback")).status == "unclear"


def test_one_revert_in_a_small_group_names_no_winner():
    few = steady("a", 30, 0, trials=1)
    few[0] = few[0]._replace(hits=1)
    assert only(REVERTS, few, steady("b", 3000, 0, trials=1)).winner is None


def test_a_successor_is_compared_through_the_work_beside_both():
    later = MONDAY + 4 * WEEK
    groups = {
        "a": steady("a", 100, 0.9),
        "b": steady("b", 100, 0.8, start=later),
        "other": steady("early", 100, 0.9) + steady("late", 100, 0.6, start=later),
    }
    (found,) = compare_pair({SURVIVAL: groups}, "a", "b")
    assert (found.winner, found.linked, found.overlap) == ("b", True, 0)
    assert (found.raw_difference, found.difference) == pytest.approx((0.1, -0.2), abs=1e-4)


def test_bots_and_pairs_without_events_are_not_compared():
    clean = {name: steady(name, 40, 0, trials=1) for name in ("a", "b", "bot", "c")}
    clean["c"][0] = clean["c"][0]._replace(hits=1)
    found = compare_groups({REVERTS: clean}, never=["bot"])
    assert [(one.a, one.b) for one in found] == [("a", "c"), ("b", "c")]


def test_a_successor_with_no_work_beside_it_is_not_comparable():
    later = steady("b", 100, 0.5, start=MONDAY + 4 * WEEK)
    found = only(SURVIVAL, steady("a", 100, 0.9), later)
    assert (found.status, found.difference, found.overlap) == ("not_comparable", None, 0)
    assert found.raw_difference == pytest.approx(0.4)


def test_work_that_both_groups_share_is_left_out():
    shared = steady("both", 60, 0.7)
    assert only(SURVIVAL, shared, shared).status == "not_comparable"
    found = only(SURVIVAL, shared + steady("a", 60, 0.9), shared + steady("b", 60, 0.5))
    assert found.difference == pytest.approx(0.4)


def test_the_work_that_an_unclear_comparison_asks_for_settles_it():
    def with_commits(count):
        a, b = steady("a", count, 0, trials=1), steady("b", count, 0, trials=1)
        a[::5] = [row._replace(hits=1) for row in a[::5]]
        b[::10] = [row._replace(hits=1) for row in b[::10]]
        return only(REVERTS, a, b)

    first = with_commits(40)
    assert first.status == "unclear"
    assert with_commits(40 + first.more_needed // 4).status == "unclear"
    assert with_commits(40 + first.more_needed).winner == "b"


def test_more_comparisons_widen_each_interval():
    def width(names):
        first = compare_groups({SURVIVAL: {name: steady(name, 80, 0.5) for name in names}})[0]
        return first.high - first.low

    assert width("abcd") > 1.2 * width("ab")


def test_thousands_of_groups_make_few_pairs():
    groups = {f"g{n}": steady(f"g{n}", 30 if n % 20 == 0 else 2, 0.5) for n in range(2000)}
    found = compare_groups({SURVIVAL: groups})
    assert len({name for one in found for name in (one.a, one.b)}) == MOST_PAIRED
    assert len(found) == 33


@pytest.mark.parametrize(
    ("lines", "kind"),
    [
        ({"code": 30, "test": 90, "docs": 5}, "code"),
        ({"code": 2, "config": 2}, "some code"),
        ({"docs": 9}, "docs"),
        ({}, ""),
    ],
)
def test_the_kind_of_a_change(lines, kind):
    assert kind_of_change(lines) == kind
