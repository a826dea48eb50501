"""ADR-004's files, which are made from the notes, and what prune and retract take out of them."""

import json
import os
import random
import shutil
import sqlite3
from contextlib import closing

import pytest

from git_kaizen.errors import BadInput
from git_kaizen.executions import files, withdrawal
from git_kaizen.executions.folder import ChangedSinceRead, Folder
from git_kaizen.executions.importing import import_ledgers
from git_kaizen.executions.read import read_executions
from git_kaizen.executions.recording import record_execution
from git_kaizen.executions.summary import direction, shift
from git_kaizen.store import staging
from git_kaizen.store.append import flush
from git_kaizen.store.parse import MAX_LINE_BYTES
from git_kaizen.store.retention import retention_records

from ledger_samples import as_lines, bring_in, exported, metrics_file, rows_of, run

FULL = os.environ.get("KAIZEN_TEST_FULL")


def files_of(repo):
    root = repo.path / ".kaizen/metrics"
    return {path: path.read_bytes() for path in root.rglob("*") if path.is_file()}


def standing(repo):
    return [execution.fields for execution in read_executions(repo.open()).ledger.standing]


@pytest.mark.parametrize(
    ("values", "trend"),
    [
        ([1, 1, 1, 0, 0], None),
        ([1, 1, 1, 0, 0, 0], "down"),
        ([1] * 11 + [0], "stable"),
        ([1] * 90 + [0] * 10, "down"),
        ([0.80] * 10 + [0.84] * 10, "stable"),
        ([0.80] * 10 + [0.85] * 10, "up"),
    ],
)
def test_a_trend_is_a_change_that_is_both_large_and_clear(values, trend):
    assert direction(shift(values)) == trend


def test_a_line_that_only_the_file_holds_stays_there_and_a_broken_one_is_kept(repo):
    first, theirs, last = run(3), run(2, note="from another tool"), run(1)
    record_execution(repo.open(), first)
    with metrics_file(repo, "docs").open("a") as file:
        file.write(as_lines([theirs]) + "{broken\n")
    before = metrics_file(repo, "docs").read_bytes()
    assert "not in the notes yet" in read_executions(repo.open()).warnings[0]
    warnings = record_execution(repo.open(), last).warnings
    assert rows_of(metrics_file(repo, "docs").read_text()) == [first, theirs, last]
    assert standing(repo) == [first, last]
    assert "line 3" in warnings[0]
    [copy] = metrics_file(repo, "docs").parent.glob("*.rejected")
    assert copy.read_bytes() == before


def test_the_files_give_back_records_when_the_notes_are_deleted(repo):
    rows = [run(2), run(1)]
    record_execution(repo.open(), rows[0])
    repo.git("update-ref", "-d", "refs/notes/kaizen")
    record_execution(repo.open(), rows[1])
    repo.kaizen("metrics", "import", ".kaizen/metrics")
    assert standing(repo) == rows


def test_a_file_is_replaced_whole_and_never_over_another_programs_write(repo):
    record_execution(repo.open(), run(2))
    with metrics_file(repo, "docs").open() as reader:
        record_execution(repo.open(), run(1))
        assert len(reader.readlines()) == 1
    folder = Folder(str(repo.path))
    metrics_file(repo, "docs").write_text("theirs")
    with pytest.raises(ChangedSinceRead):
        folder.write("docs/executions.jsonl", b"ours")
    assert metrics_file(repo, "docs").read_text() == "theirs"


def test_a_new_record_does_not_read_the_old_ones(repo, monkeypatch):
    bring_in(repo, [run(days) for days in range(1, 150)])
    monkeypatch.setattr(files, "read_records", None)
    repo.commit(session="s1")
    for days in (0, 75.5, 500):
        assert record_execution(repo.open(), run(days)).warnings == []
    assert rows_of(metrics_file(repo, "docs").read_text()) == standing(repo)


@pytest.mark.parametrize("seed", range(20 if FULL else 1))
def test_losing_or_corrupting_the_cache_never_changes_the_files(repo, seed):
    chance, git, rows, ids = random.Random(seed), repo.open(), [], []
    for step in range(24):
        row = run(chance.randrange(300), chance.choice("ab"), chance.random() < 0.7)
        row |= {"quality_score": chance.random(), "session_id": "s"}
        rows.append(chance.choice(rows) if rows and chance.random() < 0.2 else row)
        action = chance.choice(["record"] * 4 + ["stage", "release", "import", "retract", "prune"])
        if action == "import":
            repo.write({"in.jsonl": as_lines(rows[-2:])})
            import_ledgers(git, [repo.path / "in.jsonl"], agent=None, skip_invalid=False)
        elif action == "retract" and ids:
            withdrawal.retract(git, chance.choice(ids))
        elif action == "prune":
            withdrawal.prune(git)
        elif action == "release":
            staging.release(git)
            flush(git)
        else:
            ids.append(record_execution(git, rows[-1], stage=action == "stage").id)
        if step % 4 == 3:
            before = files_of(repo)
            with closing(sqlite3.connect(repo.path / ".git/kaizen/cache/history.sqlite")) as cache:
                (data,) = map(bytearray, cache.execute("SELECT value FROM results").fetchone())
                data[chance.randrange(len(data))] ^= 1
                cache.execute("UPDATE results SET value = ?", [data])
                cache.commit()
            assert files.refresh(git) == []
            assert files_of(repo) == before


def test_a_note_that_was_missing_is_in_the_files_once_it_arrives(repo):
    repo.record("execution", agent="docs", success=True)
    note = repo.git("notes", "--ref=kaizen", "list").split()[0]
    path = repo.path / ".git/objects" / note[:2] / note[2:]
    aside = path.rename(repo.path / "aside")
    files.refresh(repo.open())
    assert not metrics_file(repo, "docs").exists()
    aside.rename(path)
    files.refresh(repo.open())
    assert len(rows_of(metrics_file(repo, "docs").read_text())) == 1


def test_nothing_is_written_through_a_link_or_under_a_name_from_a_remote(repo, tmp_path):
    outside = tmp_path / "outside"
    outside.mkdir()
    repo.record("execution", agent="../../../outside", success=True)
    assert files.refresh(repo.open()) == []
    (repo.path / ".kaizen").mkdir()
    (repo.path / ".kaizen/metrics").symlink_to(outside)
    assert "symbolic link" in record_execution(repo.open(), run()).warnings[0]
    assert list(outside.iterdir()) == []
    assert len(standing(repo)) == 1


def test_only_prune_prunes_and_nothing_brings_the_aged_back(repo, tmp_path):
    repo.commit()
    expired, young = [run(400), run(181)], [run(179)]
    repo.kaizen("metrics", "record", "--json", json.dumps(expired[0]))
    bring_in(repo, [expired[1], *young])
    stale = metrics_file(repo, "docs").read_bytes()
    teammate = repo.clone(tmp_path / "teammate")
    teammate.write({".kaizen/metrics/docs/executions.jsonl": stale})
    files.refresh(teammate.open())
    assert repo.json("metrics", "prune", "--dry-run")["agents"] == {"docs": 2}
    assert standing(repo) == expired + young
    assert repo.json("metrics", "prune")["pruned"] == 2
    teammate.kaizen("sync")
    metrics_file(repo, "docs").write_bytes(stale)
    assert bring_in(repo, expired)["imported"] == 0
    for place in (repo, teammate):
        assert exported(place) == rows_of(metrics_file(place, "docs").read_text()) == young
        assert (
            json.loads(metrics_file(place, "docs", "summary.json").read_text())["execution_count"]
            == 1
        )


def test_the_config_sets_the_retention(repo):
    repo.write({".kaizen/config.yaml": "retention_days: 7\r\n".encode("utf-16")})
    for row in (run(8), run(8, "other"), run(6)):
        record_execution(repo.open(), row)
    assert withdrawal.prune(repo.open(), "other").agents == {"other": 1}
    assert withdrawal.prune(repo.open()).agents == {"docs": 1}
    assert metrics_file(repo, "other").read_text() == ""


def test_a_long_list_of_pruned_ids_is_split_into_readable_lines():
    ids = [f"{n:032x}" for n in range(40_000)]
    records = retention_records(ids, 180)
    assert [name for record in records for name in record["ids"]] == ids
    assert max(len(json.dumps(record)) for record in records) < MAX_LINE_BYTES


def test_a_retracted_record_leaves_everything_but_the_notes(repo):
    kept, wrong = run(2), run(1, success=False)
    record_execution(repo.open(), kept)
    name = record_execution(repo.open(), wrong).id
    assert repo.json("metrics", "retract", name[:8], "--reason", "typo")["id"] == name
    assert withdrawal.retract(repo.open(), name).already_retracted
    assert bring_in(repo, [wrong])["imported"] == 0
    assert standing(repo) == rows_of(metrics_file(repo, "docs").read_text()) == [kept]
    assert repo.git("grep", "-c", '"success":false', "refs/notes/kaizen")
    for unknown in ("0" * 32, name[:2]):
        with pytest.raises(BadInput):
            withdrawal.retract(repo.open(), unknown)
    withdrawal.retract(repo.open(), repo.records("retraction")[0]["id"])
    assert rows_of(metrics_file(repo, "docs").read_text()) == [kept, wrong]


def test_sync_makes_the_files_in_a_fresh_clone(repo, tmp_path):
    repo.commit()
    record_execution(repo.open(), run())
    clone = repo.clone(tmp_path / "clone")
    clone.kaizen("sync")
    assert metrics_file(clone, "docs").read_bytes() == metrics_file(repo, "docs").read_bytes()
    shutil.rmtree(clone.path / ".kaizen")
    clone.kaizen("sync")
    assert metrics_file(clone, "docs").read_bytes() == metrics_file(repo, "docs").read_bytes()
