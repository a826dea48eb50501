import json
import os
import shutil

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from git_kaizen.executions.batch import Batch
from git_kaizen.executions.importing import import_ledgers
from git_kaizen.executions.read import read_executions
from git_kaizen.ledgers.rows import LedgerRow
from git_kaizen.records import encode, timestamp
from git_kaizen.store.executions import as_record, imported_line
from git_kaizen.store.parse import MAX_LINE_BYTES

from ledger_samples import (
    AGENT,
    SUMMARY,
    as_lines,
    bring_in,
    exported,
    metrics_file,
    run,
    twelve_runs,
)
from scratch import Repo

FULL = os.environ.get("KAIZEN_TEST_FULL")
NESTED_DIGEST = {
    "session_uid": "claude:5b1d",
    "repo": "shop",
    "flavor": "claude",
    "digest": {"outcome": "success", "cost": {"wall_clock_s": 312.5}, "prompt": "never stored"},
    "tokens": 12500,
    "infra_overhead_share": 0.12,
}


def checked(*rows, agent=None):
    batch = Batch()
    batch.add_executions([LedgerRow(n, dict(row)) for n, row in enumerate(rows, 1)], "file", agent)
    return batch


def test_the_example_of_adr_004_comes_out_and_importing_again_adds_nothing(any_repo):
    assert bring_in(any_repo, twelve_runs())["imported"] == 12
    tip = any_repo.git("rev-parse", "refs/notes/kaizen")
    again = bring_in(any_repo, twelve_runs()[::-1])
    assert (again["imported"], again["known"]) == (0, 12)
    assert any_repo.git("rev-parse", "refs/notes/kaizen") == tip
    assert json.loads(metrics_file(any_repo, name="summary.json").read_text()) == SUMMARY
    assert exported(any_repo, AGENT) == twelve_runs()
    assert any_repo.git("status", "--porcelain") == ""
    any_repo.assert_sound()


def test_invalid_lines_are_all_named_and_refuse_the_file_unless_skipped(repo):
    good = run()
    rows = [
        good,
        {"timestamp": good["timestamp"], "agent": "docs"},
        run(quality_score=75),
        run(agent="../../tmp"),
        run(execution_time_s=float("nan")),
    ]
    repo.write({"bad.jsonl": as_lines(rows) + '{"agent": "docs", "su'})
    errors = repo.kaizen("metrics", "import", "bad.jsonl", status=2).stderr.splitlines()
    faults = ["`success`", "`quality_score`", "`agent`", "finite", "cut off"]
    for number, (error, fault) in enumerate(zip(errors[:-1], faults, strict=True), 2):
        assert f"line {number}:" in error and fault in error
    assert repo.records() == [] and not (repo.path / ".kaizen").exists()
    result = repo.json("metrics", "import", "bad.jsonl", "--skip-invalid")
    assert (result["imported"], result["invalid"]) == (1, 5)
    assert exported(repo) == [good]


@pytest.mark.parametrize(
    ("field", "value"),
    [
        ("timestamp", None),
        ("timestamp", "last week"),
        ("timestamp", "2026-02-30T00:00:00Z"),
        ("timestamp", 1_700_000_000),
        ("agent", None),
        ("agent", "Optimizer"),
        ("agent", ".git"),
        ("agent", "-rf"),
        ("agent", "a b"),
        ("agent", "docs\n"),
        ("agent", "x" * 300),
        ("agent", ["docs"]),
        ("success", "false"),
        ("success", 1),
        ("quality_score", -0.1),
        ("quality_score", True),
        ("execution_time_s", -1),
        ("execution_time_s", float("inf")),
        ("execution_time_s", 10**400),
        ("tokens", -5),
        ("infra_overhead_share", 12),
        ("primary_metric", {"value": float("nan")}),
        ("primary_metric", {"value": -1}),
        ("metadata", "text"),
        ("metadata", {"log": "x" * MAX_LINE_BYTES}),
    ],
    ids=lambda value: repr(value)[:24],
)
def test_a_bad_field_is_named(field, value):
    batch = checked(run() | {field: value})
    assert not batch.executions
    assert batch.faults[0].startswith(f"file, line 1: `{field}")


def test_spelling_does_not_change_which_run_a_row_is():
    spellings = ["2026-06-16T12:00:00Z", "2026-06-16 14:00+02:00", "20260616T063000.000-0530"]
    rows = [run() | {"timestamp": text, "execution_time_s": 41.0} for text in spellings]
    rows.append(rows[0] | {"execution_time_s": 41})
    assert len({checked(row).executions[0].id for row in rows}) == 1


def test_equal_lines_in_one_file_are_separate_runs(repo):
    row = run()
    assert bring_in(repo, [row, row])["imported"] == 2
    assert bring_in(repo, [row, row, row])["imported"] == 1


def test_a_whole_tree_is_imported_with_the_optimizers_history(repo, tmp_path):
    advice, analysis = {"agent": "docs", "advice": "write less"}, {"fingerprint": "abc"}
    old = Repo.create(tmp_path / "old")
    old.write(
        {
            f".kaizen/metrics/{AGENT}/executions.jsonl": as_lines(twelve_runs()).encode("utf-16"),
            f".kaizen/metrics/{AGENT}/summary.json": json.dumps(SUMMARY),
            ".kaizen/metrics/docs/executions.jsonl": as_lines([run()]),
            ".kaizen/metrics/optimizer/recommendations.jsonl": as_lines([advice]),
            ".kaizen/metrics/optimizer/analysis.json": json.dumps(analysis, indent=2),
        }
    )
    assert repo.json("metrics", "import", old.path / ".kaizen/metrics")["imported"] == 15
    for path in (old.path, old.path / ".kaizen", repo.path):
        assert import_ledgers(repo.open(), [path], agent=None, skip_invalid=False).imported == 0
    assert (
        json.loads(metrics_file(repo, "optimizer", "recommendations.jsonl").read_text()) == advice
    )
    assert json.loads(metrics_file(repo, "optimizer", "analysis.json").read_text()) == analysis


@pytest.mark.parametrize(
    "digest",
    [
        NESTED_DIGEST,
        {
            "session_uid": "claude:5b1d",
            "repo": "shop",
            "outcome": "success",
            "wall_clock_s": 312.5,
            "input_tokens": 12000,
            "output_tokens": 500,
            "infra_overhead_share": 0.12,
        },
        {
            "session": {"session_uid": "claude:5b1d", "repo": "shop", "flavor": "claude"},
            "digest.outcome": "success",
            "digest.cost.wall_clock_s": 312.5,
            "tokens": {"input": 12000, "output": 500},
            "metrics": {"infra_overhead_share": 0.12},
        },
    ],
)
def test_a_helix_digest_is_mapped_nested_or_flat(digest):
    fields = checked(digest, agent="docs").executions[0].fields
    assert fields | {"timestamp": None} == {
        "timestamp": None,
        "agent": "docs",
        "success": True,
        "execution_time_s": 312.5,
        "helix_session_uid": "claude:5b1d",
        "repo": "shop",
        "flavor": "claude",
        "tokens": 12500,
        "infra_overhead_share": 0.12,
        "metadata": {"infra_overhead_share": 0.12, "timestamp_source": "import"},
    }


def test_a_digest_gives_its_own_time_and_failure_and_a_transcript_is_refused():
    digest = {"session_uid": "codex:1", "outcome": "abandoned", "ended_at": "2026-06-01T10:00Z"}
    fields = checked(digest).executions[0].fields
    assert (fields["agent"], fields["success"]) == ("codex", False)
    assert fields["timestamp"] == "2026-06-01T10:00:00Z"
    turn = {"type": "user", "sessionId": "1", "message": {"content": "private words"}}
    assert "private" not in checked(turn, agent="docs").faults[0]


def test_two_clones_that_import_the_same_end_with_each_run_once(repo, tmp_path):
    repo.commit()
    clone = repo.clone(tmp_path / "clone")
    repo.kaizen("metrics", "record", "docs", "--success")
    for place in (repo, clone):
        bring_in(place, [*twelve_runs(), NESTED_DIGEST])
    assert bring_in(clone, [NESTED_DIGEST])["imported"] == 0
    shutil.copytree(metrics_file(repo, "docs").parent, metrics_file(clone, "docs").parent)
    assert clone.json("metrics", "import", ".")["imported"] == 1
    clone.kaizen("sync")
    done = clone.kaizen("metrics", "export")
    assert (done.stdout.count("\n"), done.stderr) == (14, "")
    assert done.stdout == repo.kaizen("metrics", "export").stdout
    assert bring_in(repo, exported(repo))["imported"] == 0


def test_a_secret_is_named_by_its_line_and_not_repeated(repo):
    token = "ghp_" + "a" * 36
    done = repo.kaizen("metrics", "import", stdin=as_lines([run(), run(metadata={"n": token})]))
    assert "line 2 seems to hold a GitHub token" in done.stderr
    assert token not in done.stderr + done.stdout


def test_many_records_are_spread_over_notes_that_no_append_rewrites(repo):
    repo.commit()
    bring_in(repo, [run(session_id=str(n)) for n in range(2500)])
    before = set(repo.git("notes", "--ref=kaizen", "list").splitlines())
    repo.kaizen("metrics", "record", "docs", "--success")
    assert len(before) == 3
    assert before < set(repo.git("notes", "--ref=kaizen", "list").splitlines())


ANY_TEXT = st.text(st.characters(exclude_categories=["Cs"]), max_size=8)
ANY_JSON = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats(-1e308, 1e308) | ANY_TEXT,
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(ANY_TEXT, inner, max_size=3),
    max_leaves=5,
)
OUR_NAMES = ["v", "id", "kind", "commit", "imported", "given", "ids", "labels", "session_id"]
EXECUTIONS = st.builds(
    lambda extra, fields: extra | fields,
    st.dictionaries(st.sampled_from(OUR_NAMES) | ANY_TEXT, ANY_JSON, max_size=5),
    st.fixed_dictionaries(
        {
            "timestamp": st.integers(0, 2 * 10**12).map(lambda millis: timestamp(millis / 1000)),
            "agent": st.sampled_from(["docs", "révision_2.0"]),
            "success": st.booleans(),
        },
        optional={
            "quality_score": st.none() | st.floats(0, 1),
            "execution_time_s": st.floats(0, 1e9) | st.integers(0, 10**9),
            "metadata": st.dictionaries(ANY_TEXT, ANY_JSON, max_size=3),
        },
    ),
)


@settings(max_examples=60)
@given(EXECUTIONS, st.sampled_from([{}, {"metadata": {"a": 1, "success": 2}}, {"j": 1, "w": 2}]))
def test_an_imported_line_is_spelt_as_any_record_is(row, more):
    [execution] = checked(row | more).executions
    assert imported_line(execution) == encode(as_record(execution, imported=True))


@settings(max_examples=500 if FULL else 25)
@given(rows=st.lists(EXECUTIONS, min_size=1, max_size=8))
def test_import_then_export_returns_every_field(tmp_path_factory, rows):
    repo = Repo.create(tmp_path_factory.mktemp("round-trip"))
    repo.write({"in.jsonl": as_lines(rows)})
    import_ledgers(repo.open(), [repo.path / "in.jsonl"], agent=None, skip_invalid=False)
    found = read_executions(repo.open())
    lines = [json.dumps(json.loads(e.line), sort_keys=True) for e in found.ledger.standing]
    assert sorted(lines) == sorted(json.dumps(row, sort_keys=True) for row in rows)
    assert found.warnings == []
    assert not any(record.claims_authorship for record in found.records)
