import json
from concurrent.futures import ThreadPoolExecutor

import pytest

from ledger_samples import as_lines, exported, metrics_file, rows_of, run
from scratch import Repo

SESSION = {"KAIZEN_SESSION": "s1", "KAIZEN_AGENT": "docs"}


def record(repo, *options, **how):
    return repo.kaizen("metrics", "record", *options, **how)


def executions_on(repo, commit):
    note = repo.run("git", "notes", "--ref=kaizen", "show", commit, status=None).stdout
    return [row for row in rows_of(note) if row["kind"] == "execution"]


def test_every_option_becomes_its_field(repo):
    options = """--failure --time 12.5 --quality 0 --metric pass_rate=0.5 --target 1
        --metadata task=lint --metadata {"tries":2} --timestamp 2026-06-16T14:00+02:00
        --session-id s9 --helix-session-uid claude:s9 --repo shop --flavor claude --tokens 0
        --infra-overhead-share 0.12"""
    record(repo, "docs", *options.split(), env={"KAIZEN_SESSION": "other", "KAIZEN_MODEL": "m"})
    assert exported(repo) == [
        {
            "agent": "docs",
            "success": False,
            "execution_time_s": 12.5,
            "quality_score": 0,
            "primary_metric": {"name": "pass_rate", "value": 0.5, "target": 1},
            "metadata": {"task": "lint", "tries": 2},
            "timestamp": "2026-06-16T12:00:00Z",
            "session_id": "s9",
            "helix_session_uid": "claude:s9",
            "repo": "shop",
            "flavor": "claude",
            "tokens": 0,
            "infra_overhead_share": 0.12,
        }
    ]


def test_a_whole_record_comes_by_json_or_stdin_and_equal_runs_all_count(repo):
    row = run(id=7, commit="HEAD", kind="nightly")
    text = json.dumps(row, indent=2)
    repo.write({"run.json": text.encode("utf-16")})
    record(repo, "docs", "--json", stdin=text)
    record(repo, "--json", "docs", stdin=text)
    record(repo, "docs", stdin=text)
    record(repo, "docs", "--json", "run.json")
    record(repo, "--json", text)
    assert exported(repo) == rows_of(metrics_file(repo, "docs").read_text()) == [row] * 5
    assert not any("commit" in stored for stored in repo.records())


@pytest.mark.parametrize(
    ("options", "stdin", "named"),
    [
        ("docs", "", "`success`"),
        ("docs --success --failure", "", "`success`"),
        ("docs --success --time nan", "", "`execution_time_s`"),
        ("docs --success --metric speed", "", "`primary_metric`"),
        ("optimizer --success", "", "`agent`"),
        ("docs --json", '\n{"success": true, "quality_score": 2}', "line 2: `quality_score`"),
        ("docs --json", '{"success": true, "agent": "other"}', "`agent`"),
        ("docs --json", as_lines([{"success": True}] * 2), "metrics import"),
        ("docs --success --stage", "", "session id"),
        ("docs --success --commit nowhere", "", "unknown revision"),
    ],
)
def test_bad_input_stores_nothing(repo, options, stdin, named):
    assert named in record(repo, *options.split(), stdin=stdin, status=2).stderr
    assert repo.records() == []


def test_a_record_goes_on_its_sessions_newest_commit_and_claims_only_when_told(repo):
    repo.commit(session="s1")
    newest = repo.commit(session="s1")
    head = repo.commit()
    record(repo, "docs", "--success", env=SESSION | {"KAIZEN_LABELS": "prompt=v2"})
    record(repo, "docs", "--success", "--session-id", "idle")
    record(repo, "docs", "--failure", "--commit", "HEAD")
    [closing] = executions_on(repo, newest)
    assert (closing["session_id"], closing["labels"]) == ("s1", {"prompt": "v2"})
    claims = {row["success"]: row.get("commit") for row in executions_on(repo, head)}
    assert claims == {True: None, False: head}


def test_a_staged_record_is_read_at_once_and_waits_for_its_own_sessions_commit(repo):
    repo.init()
    record(repo, "docs", "--success", "--stage", env=SESSION)
    assert len(exported(repo)) == len(rows_of(metrics_file(repo, "docs").read_text())) == 1
    assert executions_on(repo, repo.commit(session="s2")) == []
    assert len(executions_on(repo, repo.commit(session="s1"))) == 1
    assert executions_on(repo, repo.commit(session="s1")) == []
    assert len(exported(repo)) == 1


def test_sync_appends_a_staged_record_that_no_commit_took(repo, tmp_path):
    head = repo.commit()
    clone = repo.clone(tmp_path / "clone")
    record(clone, "docs", "--success", "--stage", env=SESSION)
    clone.kaizen("sync")
    assert len(executions_on(repo, head)) == 1


def test_sessions_that_close_together_are_all_in_the_files(repo):
    with ThreadPoolExecutor(6) as pool:
        list(pool.map(lambda _: record(repo, "docs", "--success"), range(6)))
    assert rows_of(metrics_file(repo, "docs").read_text()) == exported(repo)
    assert (
        json.loads(metrics_file(repo, "docs", "summary.json").read_text())["execution_count"] == 6
    )


def test_a_bare_repository_takes_records_and_gets_no_files(tmp_path):
    bare = Repo.create(tmp_path / "bare", "--bare")
    assert record(bare, "docs", "--success").stderr == ""
    assert len(exported(bare, "docs")) == 1
    assert not (bare.path / ".kaizen").exists()


@pytest.mark.parametrize(
    ("option", "culprit"),
    [
        ("--lower-is-better", "--lower-is-better belongs to no metric"),
        ("--target=1", "--target belongs to no metric"),
        ('--json={"tokens": {"input": -5}}', "`tokens.input`"),
        ('--metadata={"infra_overhead_share": -0.1}', "`metadata.infra_overhead_share`"),
    ],
)
def test_a_wrong_part_of_a_nested_field_is_refused(repo, option, culprit):
    assert culprit in record(repo, "docs", "--success", option, status=2).stderr
    assert exported(repo) == []


def test_a_null_timestamp_defaults_like_a_missing_one(repo):
    record(repo, "docs", stdin='{"success": true, "agent": null, "timestamp": null}')
    [stored] = exported(repo)
    assert stored["agent"] == "docs" and stored["timestamp"].endswith("Z")
