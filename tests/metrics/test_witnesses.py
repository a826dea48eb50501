"""Events and verdicts, and the six metrics that records feed."""

import pytest
from sessions import add_records, add_sessions, fraction, totals

from git_kaizen.metrics.catalogue import CATALOGUE
from git_kaizen.records import timestamp

from scratch import DAY


def events(repo, *rows):
    add_records(repo, "event", [{"session_id": s, "type": t, **dict(more)} for s, t, *more in rows])


def verdicts(repo, *rows):
    keys = ("session_id", "verdict", "reviewer")
    add_records(repo, "verdict", [dict(zip(keys, row, strict=True)) for row in rows])


def test_without_records_seven_metrics_have_no_source_and_share_one_note(repo):
    repo.commit({"a.py": "a = 1\n"})
    metrics = totals(repo)
    assert list(metrics) == list(CATALOGUE)
    assert [m["witness"] for m in metrics.values()] == [
        *["independent"] * 6,
        *["observer"] * 3,
        *["self"] * 2,
    ]
    assert {(m["status"], m["value"]) for m in list(metrics.values())[4:]} == {("no_source", None)}
    text = repo.kaizen("report", "--full").stdout
    assert text.count("No source") == 1 and text.count("; witness: ") == 4


def test_zero_denials_differ_from_no_guard(repo):
    one, other, unwatched = add_sessions(repo, 3)
    repo.kaizen("event", "denial", "--session", unwatched)
    found = totals(repo)["denials_per_session"]
    assert (found["status"], found["value"]) == ("no_denominator", None)
    events(repo, (one, "watch"), (other, "watch"))
    report = repo.json("report")
    assert report["totals"]["metrics"]["denials_per_session"]["value"] == 0
    assert "1 denial(s) are in sessions with no `watch`" in report["warnings"][0]
    events(repo, *[(one, "denial")] * 5)
    found = totals(repo)["denials_per_session"]
    assert found["low"] < found["value"] == 2.5 < found["high"]
    assert "2.50    5 in 2" in repo.kaizen("report", "--full").stdout


def test_odd_events_are_kept_and_flagged_and_lift_no_rate_above_1(repo):
    one, other = add_sessions(repo, 2)
    events(repo, (one, "stall"), (one, "resume"), (one, "resume"), (other, "resume"))
    events(repo, (other, "stall"), (one, "watch"), (one, "watch"), (one, "hiccup"))
    report = repo.json("report")
    metrics, warnings = report["totals"]["metrics"], "\n".join(report["warnings"])
    assert fraction(metrics["stall_resume_rate"]) == (1, 2, "too_few")
    assert metrics["denials_per_session"]["denominator"] == 1
    assert "2 resume(s) follow no open stall" in warnings and "1 event(s) repeat" in warnings
    assert len(repo.records("event")) == 8


def test_a_named_check_counts_once_by_its_latest_result(repo):
    [session] = add_sessions(repo, 1)
    for options in (["--name=unit", "--failed"], ["--name=unit", "--passed"], ["--name=lint"]):
        repo.kaizen("event", "acceptance", "--session", session, *options)
    events(repo, (session, "acceptance", ("passed", True)), (session, "acceptance"))
    assert fraction(totals(repo)["acceptance_completion_rate"]) == (2, 4, "too_few")


def test_each_reviewers_latest_verdict_stands_and_the_worst_decides(repo):
    a, b, c, *_ = add_sessions(repo, 40, idle=10)
    verdicts(repo, (a, "broken", "ci"), (a, "good", "CI"), (b, "suspect", "ci"), (b, "good", "bot"))
    repo.kaizen("review", c, "Broken", "--reviewer", "ci")
    metrics = totals(repo)
    found = metrics["reviewed_value_rate"]
    assert fraction(metrics["real_value_rate"]) == (30, 40, "ok")
    assert metrics["noop_streak"]["value"] == 10
    assert fraction(found) == (28, 40, "ok")
    assert found["verdicts"] == {"good": 1, "suspect": 1, "broken": 1}
    assert fraction(found["coverage"])[:2] == (3, 40)
    assert fraction(found["reviewed_slice"])[:2] == (1, 3)
    assert fraction(found["disagreement"])[:2] == (2, 3)
    assert found["disputed"] == 1 and found["only_passed_reviewed"]


def test_a_good_verdict_promotes_no_idle_session(repo):
    _, idle = add_sessions(repo, 2, idle=1)
    verdicts(repo, (idle, "good", "ci"))
    found = totals(repo)["reviewed_value_rate"]
    assert found["numerator"] == found["disagreement"]["numerator"] == 1
    assert not found["only_passed_reviewed"]


def test_a_demotion_reaches_another_clone(repo, tmp_path):
    session, _ = add_sessions(repo, 2)
    repo.kaizen("review", session, "broken", "--reviewer", "ci")
    clone = repo.clone(tmp_path / "clone")
    clone.kaizen("sync")
    assert totals(clone)["reviewed_value_rate"]["value"] == 0.5


def test_a_session_cannot_review_itself(repo):
    [session] = add_sessions(repo, 1)
    for reviewer, env in ((session, {}), ("ci", {"KAIZEN_SESSION": session})):
        done = repo.kaizen("review", session, "good", "--reviewer", reviewer, env=env, status=2)
        assert "cannot review itself" in done.stderr
    verdicts(repo, (session, "broken", "ci"))
    forged = {"session_id": session, "verdict": "good", "reviewer": "ci"}
    add_records(repo, "verdict", [forged | {"reviewer_session": session}])
    report = repo.json("report")
    assert report["totals"]["metrics"]["reviewed_value_rate"]["value"] == 0
    assert "review of itself" in report["warnings"][0]


def test_a_verdict_on_an_unknown_session_is_kept_and_flagged(repo):
    add_sessions(repo, 30, idle=5)
    assert "unknown" in repo.kaizen("review", "ghost", "good", "--reviewer", "ci").stderr
    report = repo.json("report")
    assert fraction(report["totals"]["metrics"]["reviewed_value_rate"]) == (25, 30, "too_few")
    assert "'ghost'" in report["warnings"][0]


def test_pending_draws_only_unreviewed_sessions_idle_ones_too(repo):
    reviewed, *others = add_sessions(repo, 6, idle=2)
    verdicts(repo, (reviewed, "good", "ci"))
    assert {s["session_id"] for s in repo.json("review", "--pending")["sessions"]} == set(others)
    assert "2 of 5 unreviewed" in repo.kaizen("review", "--pending", "--limit", "2").stdout


def test_a_self_witnessed_rate_saturates_and_a_silent_ledger_goes_stale(repo):
    sessions = add_sessions(repo, 50, idle=1)
    events(repo, *[(session, "watch") for session in sessions])
    verdicts(repo, (sessions[0], "good", "ci"))
    statuses = {name: found["status"] for name, found in totals(repo).items()}
    assert (statuses["real_value_rate"], statuses["reviewed_value_rate"]) == ("saturated", "ok")
    repo.wait(15)
    repo.commit({"later.py": "b = 2\n"})
    stale = [name for name, found in totals(repo).items() if found["status"] == "stale"]
    assert stale == ["reviewed_value_rate", "denials_per_session", "noop_streak"]


def test_imported_executions_are_self_reported_and_have_no_real_value_to_judge(repo):
    repo.commit({"a.py": "a = 1\n"})
    row = {"agent": "tdd", "imported": True}
    rows = [{"session_id": "x", "success": True, "quality_score": 0.5}, {"success": False}]
    add_records(repo, "execution", [row | more for more in rows])
    report = repo.json("report")
    assert report["totals"]["metrics"]["real_value_rate"]["status"] == "no_denominator"
    [own] = [group["self_reported"] for group in report["groups"] if group["name"] == "tdd"]
    assert own["success_rate"]["value"] == own["avg_quality_score"]["value"] == 0.5


@pytest.mark.parametrize(
    ("args", "words"),
    [
        ("event denail --session s", "`denial`"),
        ("event denial", "--session"),
        ("event denial --session=", "session_id"),
        ("event stall --session s --passed", "no result"),
        ("review s suspcet --reviewer ci", "`suspect`"),
        ("review s good", "--reviewer"),
    ],
)
def test_bad_usage_names_the_cure_and_stores_nothing(repo, args, words):
    assert words in repo.kaizen(*args.split(), status=2).stderr
    assert not repo.records()


def test_as_of_takes_the_authorship_of_later_records_and_nothing_else(repo):
    oid = repo.commit({"a.py": "a = 1\n"})
    made, then = timestamp(repo.now), ("--as-of", timestamp(repo.now + DAY))
    repo.kaizen("metrics", "record", "coder", "--success", "--session-id", "s", "--commit", oid)
    assert repo.json("audit", *then)["metrics"]["real_value_rate"]["last_write"] == made
    [group] = repo.json("report", *then)["groups"]
    assert (group["name"], group["commits"]) == ("coder", 1)
    assert group["self_reported"]["success_rate"]["status"] == "no_source"


def test_the_finding_compares_only_groups_that_have_commits(repo):
    add_sessions(repo, 2, labels={"prompt": "v1"})
    add_sessions(repo, 2)
    repo.kaizen("metrics", "record", "idler", "--success", "--session-id", "idle")
    assert "only agent named is claude" in repo.json("report")["finding"]
    assert "only prompt named is v1" in repo.json("report", "--by", "label:prompt")["finding"]
    assert "did you mean `prompt`" in repo.json("report", "--by", "label:promt")["warnings"][-1]
