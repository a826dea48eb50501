"""The paired test, and the recommendation that follows from it."""

import math
from random import Random

import pytest

from git_kaizen.replay.decision import decide
from git_kaizen.statistics.paired import Tally
from git_kaizen.store.read import read_records
from git_kaizen.store.replays import Attempt, Replay, read_replays

from replay_simulation import false_winners


def replay_of(name="trial", usd=None, **arms):
    """Each arm is a text with a digit for each task: 1 if it solved it."""
    tasks = [f"{n:040x}" for n in range(max(map(len, arms.values())))]
    replay = Replay(name.encode().hex().ljust(16, "0"), name, {arm: {} for arm in arms}, tasks)
    for arm, marks in arms.items():
        for task, mark in zip(tasks, marks, strict=False):
            outcome = {"1": "solved", "0": "unsolved", "-": "outage"}[mark]
            cost = (usd or {}).get(arm)
            replay.attempts.append(Attempt(f"{name}{arm}{task}", arm, task, outcome, 60, cost))
    return replay


@pytest.mark.parametrize(("wins", "losses"), [(7, 0), (8, 0), (3, 14), (30, 12)])
def test_the_evidence_against_no_gap_is_the_published_formula(wins, losses):
    evidence = 2 ** (wins + losses) / math.comb(wins + losses, wins) / (wins + losses + 1)
    for gap in (0, 1e-12):
        assert Tally(wins, losses, 9).rules_out(gap, 1.001 / evidence)
        assert not Tally(wins, losses, 9).rules_out(gap, 0.999 / evidence)


def test_the_interval_holds_the_true_gap_at_every_look():
    chance, missed = Random(1), 0
    for _ in range(100):
        draws = chance.choices([1, -1, 0], [0.3, 0.1, 0.6], k=50)
        missed += any(Tally.of(draws[:size]).rules_out(0.2, 0.05) for size in range(1, 51))
    assert missed <= 5


@pytest.mark.parametrize("arms", [2, 4])
def test_equal_arms_are_seldom_told_apart(arms):
    assert false_winners(arms, runs=400 // arms) <= 0.05


@pytest.mark.parametrize(
    ("arms", "usd", "expected"),
    [
        ({"a": "1" * 8, "b": "0" * 8}, None, ("prefer", "a", "solve_rate")),
        ({"a": "1" * 7, "b": "0" * 7}, None, ("lean", "a", "solve_rate")),
        ({"a": "1101", "b": "1011"}, None, ("test", None, "solve_rate")),
        ({"a": "1" * 60, "b": "1" * 60}, None, ("either", None, "solve_rate")),
        ({"a": "1" * 60, "b": "1" * 60}, {"a": 2, "b": 1}, ("either", "b", "solve_rate")),
        ({"a": "1" * 12, "b": "1" * 12}, {"a": 2, "b": 1}, ("prefer", "b", "usd_per_solved")),
        ({"a": "1" * 6, "b": "1" * 6}, {"a": 2, "b": 1}, ("lean", "b", "usd_per_solved")),
        ({"a": "1" * 12, "b": "1" * 12}, {"a": 1.02, "b": 1}, ("test", None, "solve_rate")),
        ({"a": "1" * 20, "b": "1" * 12 + "0" * 8}, {"a": 9, "b": 1}, ("lean", "a", "solve_rate")),
        ({"a": "1" * 9, "b": "0" * 9, "c": "0" * 9}, None, ("lean", "a", "solve_rate")),
        ({"a": "1" * 10, "b": "0" * 10, "c": "0" * 10}, None, ("prefer", "a", "solve_rate")),
        ({"a": "1" * 9, "b": "-" + "0" * 8}, None, ("test", None, "solve_rate")),
        ({"a": "111"}, None, ("record", None, "solve_rate")),
    ],
)
def test_recommendations(arms, usd, expected):
    assert decide(replay_of(usd=usd, **arms)).recommendation[:3] == expected


def test_later_attempts_do_not_change_a_decision():
    found = decide(replay_of(a="1" * 8 + "0" * 8, b="0" * 8 + "1" * 8))
    assert (found.tasks, found.recommendation.choice) == (8, "a")


def test_the_newest_decided_replay_leads_the_report_among_malformed_records(repo):
    for replay in (replay_of("done", a="0" * 8, b="1" * 8), replay_of("open", a="1", b="0")):
        for record in (replay.record(), *(one.record(replay.id) for one in replay.attempts)):
            repo.now += 1
            del record["timestamp"]
            repo.record(record.pop("kind"), **record)
    repo.record("replay", replay="1" * 16, name="../up", arms={"a": {}}, tasks=[])
    repo.record("attempt", replay="1" * 16, arm="a", task="0" * 40, outcome="solved", usd="free")
    records = read_records(repo.open())
    repo.commit({"a.py": "a = 1\n"})
    advice = repo.json("report")["recommendation"]
    assert (advice["choice"], advice["next"]) == ("b", "git kaizen replay show done")
    assert repo.json("report", "--by", "model")["recommendation"]["action"] == "record"
    assert read_replays(records).warnings[0].startswith("2 malformed")
