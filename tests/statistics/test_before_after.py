"""Before against after, where the figure drifts anyway."""

from random import Random

import pytest

from git_kaizen.statistics.before_after import compare_around
from git_kaizen.statistics.rows import Row
from git_kaizen.text import DAY

from invented_rows import MONDAY, SURVIVAL

MOMENT, SPAN = MONDAY + 140 * DAY, 28 * DAY


def work(chance, name, level_on):
    return [
        Row(f"{name}{n}", 10 * (chance.random() < level_on(n // 20)), 10, MONDAY + n * DAY // 20)
        for n in range(20 * 280)
    ]


def change(own, others=()):
    (found,) = compare_around({SURVIVAL: own}, {SURVIVAL: others}, MOMENT, SPAN)
    return found


def waves(day):
    return 0.85 if day // 28 % 2 == 0 else 0.7


def test_a_drop_is_found_in_a_steady_history():
    found = change(work(Random(1), "a", lambda day: 0.85 if day < 140 else 0.7))
    assert (found.comparison.winner, found.controlled) == ("before", False)
    assert found.comparison.difference == pytest.approx(-0.15, abs=0.05)
    assert found.drift < 0.02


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
