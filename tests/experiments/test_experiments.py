"""Registering, collecting and deciding."""

import time
from dataclasses import asdict

import pytest
from sessions import add_records, add_sessions
from trials import PLAN, V1, V2, register, registered_long_ago, state

import git_kaizen
from git_kaizen.errors import BadInput
from git_kaizen.experiments.arms import assign
from git_kaizen.experiments.plan import parse_plan, read_plan
from git_kaizen.experiments.registry import experiment_record, read_registry
from git_kaizen.metrics.measurement import Measurement
from git_kaizen.records import timestamp
from git_kaizen.store.append import append
from git_kaizen.store.read import read_records

from scratch import DAY, START, numbered


def add_baseline(repo):
    """A third of 300 matured commits are reverted."""
    add_sessions(repo, 200, wiped=100)
    repo.wait(31)


def test_a_plan_is_stored_once_with_its_baseline_and_a_forecast(repo):
    add_sessions(repo, 40, wiped=20, **V1)
    done = register(repo)
    text = " ".join(done.stdout.split())
    assert "needs 91 matured sessions an arm" in text and "at most half the time" in text
    assert "40.0 sessions a day, that takes 35 days" in text and "below the 91" in done.stderr
    assert "already registered" in register(repo).stdout
    [record] = repo.records("experiment")
    assert (record["baseline"]["value"], record["plan"]["min_sample"]) == (0.5, 30)
    register(repo, min_sample=100)
    first, second = repo.json("experiment", "list")["experiments"]
    assert repo.json("experiment", "show", "trial")["id"] == second["id"] != first["id"]
    assert repo.json("experiment", "show", first["id"][:8])["plan"]["min_sample"] == 30


@pytest.mark.parametrize(
    ("changes", "reasons"),
    [
        ({"metric": "line survival"}, ["not in the catalogue; did you mean `line_survival`"]),
        (
            {"metric": "real_value_rate", "min_improvement": 0.34, "deadline": "2020-01-01"},
            ["has passed", "`sessions`", "headroom of 0.2500: the baseline is 0.7500", "--allow"],
        ),
        ({"metric": "stall_resume_rate", "ledger": "events"}, ["no_source"]),
        ({"metric": "denials_per_session", "ledger": "events"}, ["no_denominator (1 over 0)"]),
        ({"metric": "noop_streak", "ledger": "sessions"}, ["no interval", "self-witnessed"]),
        ({"control": {"prompt": "v2", "a": "b"}}, ["in both"]),
        ({"control": None}, ["headroom of 0.0000"]),
    ],
)
def test_a_plan_that_could_never_be_decided_is_refused_with_every_reason(repo, changes, reasons):
    session, *_ = add_sessions(repo, 8, idle=2)
    add_records(repo, "event", [{"session_id": session, "type": "denial"}])
    errors = register(repo, status=1, **changes).stderr.splitlines()[:-1]
    assert all(reason in error for reason, error in zip(reasons, errors, strict=True))
    assert not repo.records("experiment")


def test_a_self_witnessed_metric_is_accepted_with_the_flag(repo):
    add_sessions(repo, 8, idle=4)
    register(repo, "--allow-self-witnessed", metric="real_value_rate", ledger="sessions")
    assert len(repo.records("experiment")) == 1


def test_a_misspelt_key_names_the_nearest(repo):
    assert "`min_sample`" in register(repo, status=2, min_sample=None, min_smaple=3).stderr


@pytest.mark.parametrize(
    "change",
    [
        {"name": "../x"},
        {"min_sample": 2.5},
        {"min_sample": True},
        {"min_improvement": -0.1},
        {"min_improvement": float("nan")},
        {"treatment": {}},
        {"treatment": {"prompt": "a,b"}},
        {"control": ["v1"]},
        {"deadline": "soon"},
        {"ledger": None},
    ],
    ids=str,
)
def test_a_malformed_value_names_its_key(change):
    with pytest.raises(BadInput, match=f"`{next(iter(change))}`"):
        parse_plan(PLAN | change, "plan")


def test_the_same_plan_has_one_id_however_it_is_spelt(tmp_path):
    (path := tmp_path / "plan.yaml").write_text(
        "deadline: 2999-01-01\nname: trial\nhypothesis: It lasts.\nmetric: revert_rate\n"
        "ledger: history\ntreatment: prompt=v2\ncontrol:\n  prompt: v1\nmin_sample: '30'\n"
        "min_improvement: 20%\n",
        "utf-16",
    )
    plan = read_plan(path)
    assert plan.id == parse_plan(PLAN, "plan").id == parse_plan(asdict(plan), "record").id


def test_it_collects_comes_due_and_is_decided_once(repo):
    add_sessions(repo, 30, wiped=30, **V2)  # Before the registration.
    registered_long_ago(repo)
    add_sessions(repo, 30, wiped=1, **V2)
    add_sessions(repo, 29, wiped=15, **V1)
    found = repo.json("experiment", "evaluate", "trial")
    assert (found["status"], found["matured"]) == ("collecting", {"treatment": 30, "control": 29})
    add_sessions(repo, 1, **V1)
    add_sessions(repo, 40, wiped=40, **V2)  # After the sample.
    young = state(repo, repo.now + 29 * DAY)
    assert (young.status, young.maturing) == ("collecting", {"treatment": 70, "control": 30})

    shown = repo.json("experiment", "show", "trial")
    assert (shown["status"], shown["decision"]) == ("due", None)
    assert repo.json("audit", "--strict", status=1)["due_experiments"] == ["trial"]
    assert git_kaizen.report(repo.path).due == ("trial",)
    assert "Experiment trial is due" in repo.kaizen("report", "--since", "1h").stdout
    preview = repo.json("experiment", "evaluate", "trial", "--as-of", "2025-01-01")
    assert preview["status"] == "adopt" and not repo.records("decision")

    decision = repo.json("experiment", "evaluate", "trial")["decision"]
    assert (decision["outcome"], decision["improvement"]) == ("adopt", round(14 / 30, 4))
    repo.git("reset", "-q", "--hard", "HEAD~150")
    assert repo.json("experiment", "evaluate")["experiments"][0]["decision"] == decision
    assert len(repo.records("decision")) == 1 and not repo.json("report")["due_experiments"]


@pytest.mark.parametrize(
    ("wiped", "outcome", "words"),
    [
        (0, "adopt", "excludes zero"),
        (7, "inconclusive", "holds it"),
        (20, "reject", "are below"),
    ],
)
def test_without_a_control_the_baseline_is_the_rival(repo, wiped, outcome, words):
    add_baseline(repo)
    registered_long_ago(repo, control=None)
    add_sessions(repo, 30, wiped=wiped, **V2)
    decision = state(repo).pending
    assert decision.outcome == outcome and words in decision.reason


def test_arms_that_ran_in_different_weeks_decide_nothing(repo):
    registered_long_ago(repo)
    add_sessions(repo, 30, wiped=20, **V1)
    repo.wait(14)
    add_sessions(repo, 30, **V2)
    decision = state(repo).pending
    assert decision.outcome == "inconclusive" and "the same weeks" in decision.reason


@pytest.mark.parametrize("window", ["stored", "left out, as by earlier releases"])
def test_the_baseline_is_the_work_that_had_matured_in_its_window(repo, window):
    add_sessions(repo, 60, wiped=60)  # Too old for a baseline.
    repo.wait(200)
    add_sessions(repo, 100, wiped=4)
    repo.wait(40)
    add_sessions(repo, 20, wiped=20)  # Too young.
    plan = parse_plan(PLAN | {"control": None}, "plan")
    stored = Measurement.proportion(100, 200, 200, 200)
    record = experiment_record(plan, stored, repo.now - 60 * DAY, repo.now + 1)
    if window != "stored":
        del record["since"]
    append(repo.open(), [record])
    add_sessions(repo, 30, wiped=3, **V2)
    assert repo.json("experiment", "show", "trial")["baseline"]["numerator"] == 4
    assert repo.json("experiment", "evaluate", "trial")["status"] == "reject"
    baseline = repo.json("experiment", "show", "trial")["baseline"]
    assert (baseline["numerator"], baseline["denominator"]) == (4, 104)


@pytest.mark.parametrize(
    ("changes", "counts"),
    [({}, (10, 50)), ({"metric": "real_value_rate", "ledger": "sessions"}, (30, 40))],
)
def test_the_baseline_keeps_its_window_and_follows_the_settings(repo, changes, counts):
    def baseline():
        found = repo.json("experiment", "show", "trial")["baseline"]
        return found["numerator"], found["denominator"]

    add_sessions(repo, 5, wiped=5)
    repo.wait(20)
    add_sessions(repo, 40, wiped=10, idle=10)
    register(repo, "--since=10d", "--allow-self-witnessed", **changes)
    [stored] = (record["baseline"] for record in repo.records("experiment"))
    assert baseline() == counts == (stored["numerator"], stored["denominator"])
    repo.write({".kaizen/config.yaml": "ignore_paths: ['*.py']\n"})
    assert baseline()[0] == 0


def test_a_large_improvement_whose_interval_holds_zero_is_inconclusive(repo):
    registered_long_ago(repo, min_sample=4)
    add_sessions(repo, 4, wiped=1, **V2)
    add_sessions(repo, 4, wiped=2, **V1)
    assert "holds zero" in state(repo).pending.reason


def test_a_commit_that_both_arms_share_counts_in_neither(repo):
    registered_long_ago(repo, min_sample=2)
    [treated, _], [control, _] = add_sessions(repo, 2, **V2), add_sessions(repo, 2, **V1)
    shared = repo.commit({"shared.py": numbered("shared", 6)}, session=treated, **V2)
    repo.record("commit", on=shared, session_id=control, agent="claude", **V1)
    repo.revert(shared)
    arms = state(repo).pending.arms.values()
    assert [(found.numerator, found.denominator) for found in arms] == [(0, 2), (0, 2)]


def test_a_session_that_began_before_the_registration_never_counts(repo):
    [early] = add_sessions(repo, 1, **V2)
    repo.wait(200)
    registered_long_ago(repo)
    repo.commit({"more.py": "more = 1\n"}, session=early, **V2)
    assert state(repo).matured["treatment"] == 0


def test_sessions_that_mature_after_the_deadline_leave_it_expired(repo):
    registered_long_ago(repo, min_sample=2, deadline=timestamp(START + 29 * DAY)[:10])
    add_sessions(repo, 2, **V2)
    add_sessions(repo, 2, wiped=2, **V1)
    assert "trial: expired" in repo.kaizen("experiment", "evaluate", "trial").stdout
    assert [record["outcome"] for record in repo.records("decision")] == ["expired"]


def test_a_history_ahead_of_the_clock_is_decided_as_of_its_own_time(repo):
    add_sessions(repo, 8, wiped=4)
    register(repo, min_sample=2, control=None)
    repo.now = int(time.time()) + DAY
    add_sessions(repo, 2, **V2)
    repo.kaizen("experiment", "evaluate", "--as-of", timestamp(repo.now + 31 * DAY))
    assert len(repo.records("decision")) == 1


def test_two_clones_that_decide_at_once_end_up_agreeing(repo, tmp_path):
    add_baseline(repo)
    registered_long_ago(repo, control=None)
    add_sessions(repo, 30, wiped=20, **V2)
    clone = repo.clone(tmp_path / "clone")
    clone.kaizen("sync")
    clone.git("reset", "-q", "--hard", "HEAD~20")
    assert repo.json("experiment", "evaluate", "trial")["status"] == "reject"
    assert clone.json("experiment", "evaluate", "trial")["status"] == "adopt"
    clone.kaizen("sync")
    here, there = (one.json("experiment", "show", "trial") for one in (repo, clone))
    assert here == there and here["status"] == "reject" and "earliest" in here["warnings"][0]


def test_a_shallow_clone_decides_nothing(repo, tmp_path):
    add_sessions(repo, 1)
    registered_long_ago(repo, control=None, deadline="2024-06-01")
    add_sessions(repo, 30, **V2)
    clone = repo.clone(tmp_path / "clone", "--depth=3")
    clone.kaizen("sync")
    assert "--unshallow" in clone.kaizen("experiment", "evaluate", status=2).stderr
    assert not clone.records("decision")


def test_malformed_records_from_a_remote_are_skipped(repo):
    plan = registered_long_ago(repo)
    good = repo.records("experiment")[0]
    plans = [None, [], PLAN | {"metric": "vibes"}, PLAN | {"name": "\x1b[2J"}]
    rows = [{"plan": one, "baseline": good["baseline"]} for one in plans]
    rows += [{"plan": PLAN | {"name": "b"}, "baseline": good["baseline"] | {"value": "x"}}]
    add_records(repo, "experiment", rows)
    decision = {"experiment": plan.id, "outcome": "adopt", "arms": {}}
    add_records(repo, "decision", [decision, decision | {"outcome": [], "sessions": {}}])
    registry = read_registry(read_records(repo.open()))
    assert [(one.plan, one.decision) for one in registry.experiments] == [(plan, None)]
    assert registry.warnings[0].startswith("7 malformed")


def test_run_draws_an_arm_and_tells_the_command(repo):
    add_sessions(repo, 1)
    registered_long_ago(repo)
    command = ["--experiment", "trial", "agent", "--", "sh", "-c", "echo $KAIZEN_ARM"]
    arm = repo.kaizen("run", *command).stdout.strip()
    assert repo.records("execution")[0]["labels"] == PLAN[arm]
    assert "chooses it" in repo.kaizen("run", "--label=prompt=v2", *command, status=2).stderr
    drawn = [assign(repo.open(), "trial", {}, "s").variables["KAIZEN_ARM"] for _ in range(40)]
    assert set(drawn) == {"treatment", "control"}


def test_a_commit_in_the_second_of_the_registration_goes_by_its_record(repo):
    for name, moment in (("before", 0.2), ("after", 0.8)):
        repo.now = START
        oid = repo.commit({f"{name}.py": numbered(name, 6)})
        stamp = timestamp(repo.now + moment)
        repo.record("commit", oid, timestamp=stamp, session_id=name, agent="a", **V2)
    repo.now += 0.5
    registered_long_ago(repo)
    assert state(repo).matured == {"treatment": 1, "control": 0}
