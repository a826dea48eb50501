"""Before against after, where the figure drifts anyway."""

from random import Random

import pytest

from git_kaizen.statistics.before_after import compare_around
from git_kaizen.statistics.drift import OtherDate, drift
from git_kaizen.statistics.expected import Conditions
from git_kaizen.statistics.rows import Row
from git_kaizen.text import DAY

from invented_rows import MONDAY, SURVIVAL, steady

MOMENT, SPAN = MONDAY + 140 * DAY, 28 * DAY


def work(chance, name, level_on):
    return [
        Row(f"{name}{n}", 10 * (chance.random() < level_on(n // 20)), 10, MONDAY + n * DAY // 20)
        for n in range(20 * 280)
    ]


def change(own, others=(), conditions_on=None):
    days = {row.id: (row.time - MONDAY) // DAY for row in own}
    conditions = {name: conditions_on(day) for name, day in days.items()} if conditions_on else {}
    rows = {SURVIVAL: own}, {SURVIVAL: others}, {SURVIVAL: conditions}
    (found,) = compare_around(*rows, MOMENT, SPAN)
    return found


def drop(day):
    return 0.85 if day < 140 else 0.7


def clear_out(day):
    return Conditions(older_loss=0.03 if day < 140 else 0.255, earlier_commits=None)


def waves(day):
    return 0.85 if day // 28 % 2 == 0 else 0.7


def test_a_drop_is_found_in_a_steady_history():
    found = change(work(Random(1), "a", drop))
    assert (found.comparison.winner, found.controlled) == ("before", False)
    assert found.comparison.difference == pytest.approx(-0.15, abs=0.05)
    assert found.drift < 0.025


def test_the_same_drop_is_no_finding_where_such_drops_come_and_go():
    found = change(work(Random(1), "a", waves))
    assert found.comparison.difference == pytest.approx(-0.15, abs=0.05)
    assert found.comparison.winner is None and found.drift > 0.08


def test_a_control_takes_out_what_happened_to_everyone():
    chance = Random(2)
    others = work(chance, "b", waves)
    assert change(work(chance, "a", waves), others).comparison.winner is None
    found = change(work(chance, "a", lambda day: waves(day) - 0.15 * (day >= 140)), others)
    assert (found.comparison.winner, found.controlled) == ("before", True)
    assert found.comparison.difference == pytest.approx(-0.15, abs=0.07)


def test_others_who_stop_at_the_date_are_no_control():
    chance = Random(3)
    others = [row for row in work(chance, "b", waves) if row.time < MOMENT]
    assert not change(work(chance, "a", waves), others).controlled


def test_a_drop_is_expected_while_older_lines_go_too():
    found = change(work(Random(1), "a", drop), conditions_on=clear_out)
    assert found.expected == pytest.approx((-0.15, 0))
    assert found.comparison.winner is None
    assert found.comparison.difference == pytest.approx(0, abs=0.05)


def test_what_was_expected_makes_no_winner_by_itself():
    found = change(steady("a", 5600, 0.9, days=280), conditions_on=clear_out).comparison
    assert found.difference == pytest.approx(0.15)
    assert found.low <= 0 and found.winner is None


def test_a_control_replaces_what_was_expected():
    chance = Random(2)
    found = change(work(chance, "a", drop), work(chance, "b", drop), clear_out)
    assert found.controlled and found.expected.total == 0


def test_a_project_is_expected_to_lose_fewer_lines_as_it_ages():
    def sixteen_times_as_old(day):
        return Conditions(0.0, 80 if day < 140 else 1580)

    found = change(steady("a", 5600, 0.8, days=280), conditions_on=sixteen_times_as_old)
    assert found.expected == pytest.approx((0, 0.1))


def test_work_near_the_date_counts_more():
    rows = steady("a", 5600, 0.9, days=280)
    late = [row._replace(hits=25) if row.time >= MOMENT + SPAN / 2 else row for row in rows]
    found = change(late).comparison
    assert (found.raw_difference, found.difference) == pytest.approx((-0.2, -0.1), abs=0.002)


def test_a_short_history_is_given_the_usual_drift():
    found = change(steady("a", 800, 0.82, start=MOMENT - 20 * DAY, days=40))
    assert (found.other_dates, found.drift) == (0, pytest.approx(0.031, abs=0.001))
    assert found.comparison.high > found.drift


def test_dates_tell_of_drift_only_as_far_as_chance_leaves_them_clear():
    usual = drift([], 0.2)
    assert drift([OtherDate(0.1, 0.01)] * 20, 0.2) > 3 * usual
    assert drift([OtherDate(0.0, 0.01)] * 20, 0.2) < usual / 2
    assert drift([OtherDate(0.0, 0.2)] * 20, 0.2) == pytest.approx(usual, rel=0.01)


def test_one_rewrite_says_little_of_other_dates():
    calm = [OtherDate(0.02, 0.01)] * 20
    assert drift([*calm, OtherDate(0.7, 0.01)], 0.2) < 0.03
