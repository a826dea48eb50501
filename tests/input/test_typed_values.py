"""A value means what was typed: no parser retypes it, or completes it with a guess."""

import pytest

from git_kaizen.config import parse_config
from git_kaizen.experiments.plan import read_plan
from git_kaizen.ledgers.times import read_time


def plan(tmp_path, label="v2", deadline="2999-01-01", name="trial"):
    (path := tmp_path / "plan.yaml").write_text(
        f"name: {name}\nmetric: revert_rate\nledger: history\nmin_sample: 30\n"
        f"treatment:\n  prompt: {label}\nmin_improvement: 0.2\ndeadline: {deadline}\n"
    )
    return read_plan(path)


@pytest.mark.parametrize(
    "typed", ["1.10", "010", "0x1F", "1e3", "1_000", "True", ".inf", "+5", "2026-06-16T12:00:00Z"]
)
def test_a_plans_label_is_as_typed(tmp_path, typed):
    assert plan(tmp_path, typed).treatment == {"prompt": typed}


def test_names_and_patterns_are_as_typed(tmp_path):
    assert plan(tmp_path, name="2.50").name == "2.50"
    config = parse_config("ignore_paths: [1.10, 2024]\nfollow_moves: False\nsurvival_days: 010")
    assert config.ignore_paths == ("1.10", "2024")
    assert (config.follow_moves, config.survival_days) == (False, 10)


@pytest.mark.parametrize(
    ("typed", "ends"),
    [
        ("2027-03-01", "2027-03-01T23:59:59Z"),
        ("1 March 2027", "2027-03-01T23:59:59Z"),
        ("1 March 2027 5pm", "2027-03-01T17:00:00Z"),
        ("2027-03-01T00", "2027-03-01T00:00:00Z"),
        ("1803859200", "2027-03-01T00:00:00Z"),
    ],
)
def test_only_a_deadline_without_a_time_runs_to_the_end_of_its_day(tmp_path, typed, ends):
    assert plan(tmp_path, deadline=typed).deadline == ends


@pytest.mark.parametrize(
    "typed",
    [
        "2026-06-16 12.30",
        "2026-06-16+02:00",
        "24-06-16",
        "240616",
        "2026-06-16T12:00:00.123456 x Z",
    ],
)
def test_a_time_that_needs_a_guess_is_refused(typed):
    with pytest.raises(ValueError):
        read_time(typed)


@pytest.mark.parametrize("typed", ["16.06.24", "6/16/24", "16/06/24", "20240616", "2024-W24-7"])
def test_a_spreadsheets_short_dates_are_read(typed):
    assert read_time(typed) == read_time("2024-06-16")
