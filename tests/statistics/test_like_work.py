"""The like-for-like comparison: against statsmodels, and against a known truth.

With KAIZEN_TEST_FULL=1 and `-s`, the simulations run at full size and print their figures.
"""

from collections import Counter
from random import Random

import numpy as np
import pytest
import statsmodels.api as sm
from statsmodels.stats.proportion import proportion_confint

from git_kaizen.statistics import like_work
from git_kaizen.statistics.intervals import jeffreys
from git_kaizen.statistics.like_work import LikeWork
from git_kaizen.statistics.rows import MOST_WEIGHT, WEEK, Row, kind_of_change
from git_kaizen.statistics.verdicts import MOST_PAIRED, compare_groups, compare_pair
from git_kaizen.text import DAY

from invented_rows import FULL, MONDAY, REVERTS, SURVIVAL, confounded, steady


def only(rule, a, b):
    (found,) = compare_pair({rule: {"a": a, "b": b}}, "a", "b")
    return found


@pytest.mark.parametrize("rule", [SURVIVAL, REVERTS], ids=lambda rule: rule.metric)
def test_the_estimate_and_its_error_agree_with_statsmodels(rule, monkeypatch):
    monkeypatch.setattr(like_work, "_SLOPE_DAMPING", 0)
    groups = confounded(Random(1), gain=0.05, weeks=10, sessions_a_day=10)[rule]
    rows = [*groups["a"], *groups["b"]]
    cells = [((r.time - MONDAY) // WEEK, r.kind, r.size > 20, r.size > 200) for r in rows]
    in_a, in_b = set(cells[: len(groups["a"])]), set(cells[len(groups["a"]) :])
    kept = [n for n, cell in enumerate(cells) if cell in in_a & in_b]
    design = [
        [n < len(groups["a"]), np.log1p(rows[n].size), *(cells[n] == c for c in in_a & in_b)]
        for n in kept
    ]
    model = sm.WLS(
        [rows[n].hits / rows[n].trials for n in kept],
        np.array(design, float),
        weights=[min(rows[n].trials, MOST_WEIGHT) for n in kept],
    )
    ours = LikeWork(groups).estimate("a", "b")
    theirs = model.fit(cov_type="HC2")
    assert ours.difference == pytest.approx(theirs.params[0], abs=1e-9)
    assert ours.variance**0.5 == pytest.approx(theirs.bse[0], rel=0.03)
    days = np.array([rows[n].time // DAY for n in kept])
    by_day = model.fit(cov_type="cluster", cov_kwds={"groups": days})
    assert ours.clustered[0].variance ** 0.5 == pytest.approx(by_day.bse[0], rel=0.08)


@pytest.mark.parametrize(("hits", "trials"), [(0, 30), (2, 30), (3, 200), (15, 1510), (40, 80)])
def test_jeffreys_interval_agrees_with_statsmodels(hits, trials):
    theirs = proportion_confint(hits, trials, method="jeffreys")
    assert jeffreys(hits / trials, trials) == pytest.approx(theirs, rel=0.02, abs=0.002)


def test_false_winners_are_rare_and_intervals_cover_the_truth():
    chance, runs, seen = Random(12), 2000 if FULL else 100, Counter()
    for _ in range(runs):
        rows = confounded(chance)
        found = compare_pair(rows, "a", "b")
        seen["false winner"] += any(one.winner for one in found)
        seen["all covered"] += all(one.low <= 0 <= one.high for one in found)
        seen["raw gap"] += found[0].raw_difference
        for rule, groups in rows.items():
            alone = only(rule, groups["a"], groups["b"])
            seen[rule.metric] += alone.low <= 0 <= alone.high
    print({key: round(count / runs, 4) for key, count in seen.items()})
    assert seen["raw gap"] / runs > 0.02
    # A hundred runs pin a share only to within about four points.
    slack = 0 if FULL else 0.04
    assert seen["false winner"] / runs <= 0.05 + slack
    least, most = 0.93 - slack, 0.97 + slack
    for rule in rows:
        assert least <= seen[rule.metric] / runs <= most, rule.metric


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
    assert (found.status, found.winner, round(found.difference, 6)) == ("same", None, 0)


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


def test_a_model_and_its_successor_are_not_comparable():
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
    assert with_commits(40 + first.more_needed * 3 // 5).winner == "b"


def test_more_comparisons_widen_each_interval():
    groups = confounded(Random(5))
    alone, among = only(SURVIVAL, *groups[SURVIVAL].values()), compare_groups(groups)[0]
    assert among.high - among.low > 1.1 * (alone.high - alone.low)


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
