"""Every session that was dealt an arm counts, whatever became of it."""

import time

import pytest
from sessions import add_records, add_sessions
from trials import V1, V2, register, registered_long_ago, state

from git_kaizen.records import timestamp

from scratch import DAY, numbered

SURVIVAL = {"metric": "line_survival", "min_sample": 50, "min_improvement": 0.05}


def end(repo, sessions, arm, *, success, usd=1.0):
    who = {"agent": "claude", "success": success, **arm}
    add_records(repo, "execution", [{"session_id": name, **who} for name in sessions])
    usage = {"source": "claude", "cost_usd": usd, "tokens": {"input": 10, "output": 10}}
    add_records(repo, "usage", [{"session_id": name, **usage} for name in sessions])


def fail(repo, count, arm):
    end(repo, [f"failed-{n}" for n in range(count)], arm, success=False)


def test_an_arm_that_fails_two_sessions_in_five_is_rejected_though_its_work_lasts_better(repo):
    add_sessions(repo, 1)
    registered_long_ago(repo, **SURVIVAL)
    fail(repo, 20, V2)
    end(repo, add_sessions(repo, 30, **V2), V2, success=True)
    end(repo, add_sessions(repo, 50, wiped=25, **V1), V1, success=True, usd=0.5)

    undecided = repo.json("report", "--by", "label:prompt")["recommendation"]
    shown = repo.kaizen("experiment", "evaluate", "trial").stdout
    assert "trial: reject" in shown and "30 of 50 delivered, at $1.67 a delivered task" in shown
    found = repo.json("experiment", "show", "trial")
    assert found["decision"]["low"] > 0.05 and found["decision"]["by_delivery"]
    delivery = {arm: (d["rate"], d["usd_per_delivered"]) for arm, d in found["delivery"].items()}
    assert delivery == {"treatment": (0.6, 1.6667), "control": (1.0, 0.5)}
    for advised in (undecided, repo.json("report")["recommendation"]):
        assert [advised[k] for k in ("action", "choice", "basis")] == [
            "prefer",
            "prompt=v1",
            "delivery",
        ]
        assert "$1.67 with prompt=v2" in advised["sentences"][-1]


def test_only_work_from_outside_the_trial_is_called_uncontrolled(repo):
    def said():
        return str(repo.json("report", "--by", "label:prompt")["recommendation"]["sentences"])

    add_sessions(repo, 1)
    registered_long_ago(repo, **SURVIVAL)
    add_sessions(repo, 40, **V2)
    add_sessions(repo, 40, wiped=30, **V1)
    assert "those of the experiment trial" in said() and "controlled" not in said()
    add_sessions(repo, 1, labels={"prompt": "v3"})
    assert "not a controlled trial" in said()


@pytest.mark.parametrize(("failed", "outcome"), [(2, "inconclusive"), (20, "adopt")])
def test_a_control_loses_only_if_it_is_shown_to_deliver_less(repo, failed, outcome):
    add_sessions(repo, 1)
    registered_long_ago(repo, **SURVIVAL)
    fail(repo, failed, V1)
    add_sessions(repo, 50, wiped=25, **V2)
    add_sessions(repo, 50 - failed, wiped=(50 - failed) // 2, **V1)
    assert state(repo).pending.outcome == outcome


def test_without_a_control_delivery_is_held_against_the_baseline(repo):
    add_sessions(repo, 60, wiped=30)
    repo.wait(31)
    registered_long_ago(repo, control=None, **SURVIVAL)
    fail(repo, 20, V2)
    add_sessions(repo, 30, **V2)
    decision = state(repo).pending
    assert decision.outcome == "reject" and "the baseline in 60 of 60" in decision.reason


def test_work_that_never_landed_and_a_bad_end_are_no_delivery(repo):
    add_sessions(repo, 1)
    registered_long_ago(repo)
    end(repo, add_sessions(repo, 2, **V2)[:1], V2, success=False)
    repo.git("switch", "-qc", "unmerged")
    repo.commit({"lost.py": numbered("lost", 6)}, session="elsewhere", **V2)
    repo.git("switch", "-q", "main")
    assert state(repo).delivery["treatment"][:2] == (3, 1)


def test_a_slow_review_does_not_fill_the_sample_with_later_failures(repo):
    add_sessions(repo, 1)
    registered_long_ago(repo, control=None, min_sample=1)
    repo.git("switch", "-qc", "topic")
    repo.commit({"slow.py": numbered("slow", 6)}, session="slow", **V2)
    repo.git("switch", "-q", "main")
    fail(repo, 1, V2)
    repo.wait(5)
    repo.make("merge", "--no-ff", "--no-edit", "topic")
    assert state(repo, repo.now + 27 * DAY).status == "collecting"
    assert state(repo).pending.delivery["treatment"][:2] == (1, 1)


def test_a_new_repository_registers_a_trial_and_a_killed_run_counts(repo):
    repo.now = int(time.time()) - DAY
    repo.commit({"app.py": numbered("app", 6)})
    assert "no_denominator" in register(repo, status=1, control=None, **SURVIVAL).stderr
    assert "no work has matured yet" in register(repo, **SURVIVAL).stderr
    killing = ("sh", "-c", "git commit -q --allow-empty -m half; kill -9 $PPID")
    repo.kaizen("run", "--experiment=trial", "coder", "--", *killing, status=None)
    found = repo.json("experiment", "show", "trial", "--as-of", timestamp(time.time() + 20 * DAY))
    assert sum(found["matured"].values()) == 1 and not repo.records("execution")
    assert sorted(one["sessions"] - one["delivered"] for one in found["delivery"].values()) == [
        0,
        1,
    ]
