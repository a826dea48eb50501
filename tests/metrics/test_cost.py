"""What a lasting line cost."""

import json

import git_kaizen
from git_kaizen.records import timestamp

from scratch import numbered


def spend(repo, session, tokens, usd=None, **who):
    repo.record("usage", session_id=session, tokens={"input": tokens}, cost_usd=usd, **who)


def work(repo, session, lines, **who):
    return repo.commit({f"{session}.py": numbered(session, lines)}, session=session, **who)


def costs(repo, **options):
    return {group.name: group.cost for group in git_kaizen.report(repo.path, **options).groups}


def test_the_ratios_use_the_sessions_with_a_known_cost_and_idle_ones_count(repo):
    work(repo, "priced", 40), work(repo, "unpriced", 10), work(repo, "unknown", 500)
    repo.commit({"priced.py": numbered("priced", 30)})
    work(repo, "other", 5, agent="codex")
    spend(repo, "priced", 3000, 1.5), spend(repo, "unpriced", 600)
    spend(repo, "idle", 400, 0.6, flavor="claude")
    report = repo.json("report")
    found = {group["name"]: group["cost"] for group in report["groups"]}
    assert found["claude"] == {
        "tokens": 4000,
        "usd": 2.1,
        "coverage": 0.75,
        "usd_coverage": 0.5,
        "tokens_per_lasting_line": 100,
        "usd_per_lasting_line": 0.07,
        "sessions": 4,
        "known": 3,
        "priced": 2,
        "maturing": 0,
        "lasting_lines": 40,
        "sources": ["usage"],
        "incomplete": 0,
        "witness": "self",
    }
    assert [found["codex"][key] for key in ("tokens", "usd", "coverage")] == [None, None, 0]
    assert found["unattributed"]["coverage"] is None
    assert report["totals"]["cost"]["coverage"] == 0.6
    assert report["totals"]["metrics"]["real_value_rate"]["denominator"] == 4


def test_young_sessions_and_the_idle_ones_among_them_wait(repo):
    work(repo, "old", 10), spend(repo, "old", 100)
    repo.wait(30)
    work(repo, "young", 10), spend(repo, "young", 7000)
    repo.wait(1)
    spend(repo, "idle", 900, flavor="claude")
    cost = costs(repo, as_of=timestamp(repo.now))["claude"]
    assert (cost.tokens, cost.tokens_per_lasting_line, cost.maturing) == (8000, 10, 2)
    assert costs(repo)["claude"].tokens_per_lasting_line == 400


def test_a_late_import_does_not_bring_an_old_session_into_the_window(repo):
    repo.commit({"a.py": numbered("a", 9)}, message="x\n\nClaude-Session: marked")
    work(repo, "recorded", 9)
    repo.wait(200)
    repo.commit()
    spend(repo, "marked", 90, flavor="claude"), spend(repo, "recorded", 90)
    assert "claude" not in costs(repo)
    assert costs(repo, since=None)["claude"].tokens_per_lasting_line == 10


def test_entires_tokens_count_whether_or_not_a_commit_names_the_checkpoint(repo):
    for checkpoint, session in (("abcdef012345", "landed"), ("abcdef012346", "dropped")):
        fields = {
            "session_id": session,
            "agent": "Claude Code",
            "token_usage": {"input_tokens": 50},
        }
        fields["created_at"] = timestamp(repo.now)
        files = {"metadata.json": '{"sessions": [{}]}', "0/metadata.json": json.dumps(fields)}
        repo.git(
            "update-ref",
            f"refs/entire/checkpoints/{checkpoint[-2:]}/{checkpoint}",
            repo.commit(files),
        )
    repo.commit({"a.py": numbered("a", 20)}, message="x\n\nEntire-Checkpoint: abcdef012345")
    cost = costs(repo)["claude"]
    assert (cost.tokens, cost.tokens_per_lasting_line, cost.usd) == (100, 5, None)


def test_every_format_shows_the_cost_and_says_who_reported_it(repo):
    work(repo, "s", 40, agent="<b>x")
    assert "cost" not in repo.kaizen("report").stdout.lower()
    run = ("--success", "--session=s", "--tokens=2500000", "--cost-usd=1.5")
    repo.kaizen("metrics", "record", "a", *run)
    for form in ("terminal", "markdown", "html"):
        shown = repo.kaizen("report", "--format", form).stdout
        assert all(text in shown for text in ("2.5M", "62,500", "1.50", "0.037", "own tools"))
        assert form == "terminal" or "<b>x" not in shown
