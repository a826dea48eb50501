import hashlib
import json
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import dulwich.repo
import pygit2
import pytest

from git_kaizen.git.process import Process
from git_kaizen.records import encode, new_record
from git_kaizen.store import spool
from git_kaizen.store.append import append, flush, write_notes
from git_kaizen.store.lock import Lock
from git_kaizen.store.notes import FULL_NOTE_BYTES, NOTES_REF
from git_kaizen.store.read import collect, read_records

from scratch import START, Repo


def event(**fields):
    return new_record("event", **{"type": "watch", "session_id": "s", **fields})


def show(repo, oid):
    return [json.loads(x) for x in repo.git("notes", "--ref=kaizen", "show", oid).split("\n") if x]


def fake_ids(count):
    return [hashlib.sha1(b"%d" % n).hexdigest() for n in range(count)]


def test_stock_git_reads_a_record_in_every_storage_format(any_repo):
    oid = any_repo.commit({"a": "1\n"})
    record = any_repo.record("commit", agent="café\u2028")
    assert show(any_repo, oid) == any_repo.records() == [record]
    assert any_repo.git("notes", "--ref=kaizen", "show", oid).isascii()
    any_repo.assert_sound()


def test_no_identity_and_no_commit_are_needed(any_repo, home):
    (home / ".gitconfig").write_text("[user]\nuseConfigOnly = true\n")
    record = any_repo.record("session", session_id="s")
    any_repo.git("notes", "--ref=kaizen", "prune")
    assert any_repo.records() == [record]
    any_repo.assert_sound()


def test_concurrent_writers_lose_nothing(any_repo):
    oid = any_repo.commit()
    records = [event() for _ in range(48)]
    with ThreadPoolExecutor(8) as pool:
        delays = list(pool.map(lambda r: append(any_repo.open(), [r], oid, 60), records))
    assert delays == [None] * 48
    assert {r["id"] for r in show(any_repo, oid)} == {r["id"] for r in records}


def test_a_stale_ref_lock_only_delays_a_record(repo):
    oid = repo.commit()
    first = repo.record("session", session_id="s")
    lock = repo.path / ".git" / f"{NOTES_REF}.lock"
    lock.touch()
    second = event()
    assert "kaizen.lock" in str(append(repo.open(), [second]))
    assert repo.records() == [first, second]
    lock.unlink()
    flush(repo.open())
    assert len(show(repo, oid)) == 2
    assert spool.entries(repo.open()) == []


def test_a_held_lock_only_delays_a_record(repo):
    record = event()
    with Lock(repo.open(), 0):
        assert "another git kaizen process" in str(append(repo.open(), [record], patience=0))
    assert repo.records() == [record]


def test_git_pygit2_and_dulwich_read_a_tree_that_has_fanned_out(repo):
    oid = repo.commit()
    record = repo.record("commit", agent="a")
    others = {target: [encode(event())] for target in fake_ids(600)}
    write_notes(repo.open(), others)
    later = repo.record("commit", agent="b")
    assert sorted(show(repo, oid), key=lambda r: r["agent"]) == [record, later]
    assert len(repo.records()) == len(repo.git("notes", "--ref=kaizen", "list").split("\n")) + 1
    assert record["id"] in pygit2.Repository(repo.path).lookup_note(oid, NOTES_REF).message
    with dulwich.repo.Repo(repo.path) as other:
        tree = other[other[NOTES_REF.encode()].tree]
        _, blob = tree.lookup_path(other.__getitem__, f"{oid[:2]}/{oid[2:]}".encode())
        assert encode(later) in other[blob].data
    repo.assert_sound()


def test_notes_at_mixed_depths_are_found_and_extended_in_place(repo):
    ids = fake_ids(3)
    paths = [ids[0], f"{ids[1][:2]}/{ids[1][2:]}", f"{ids[2][:2]}/{ids[2][2:4]}/{ids[2][4:]}"]
    repo.commit({path: encode(event()) + b"\n" for path in paths} | {"README": "no note"})
    repo.git("update-ref", NOTES_REF, "HEAD")
    for target in ids:
        repo.record("session", on=target, session_id="s")
    assert [len(show(repo, target)) for target in ids] == [2, 2, 2]
    assert set(repo.git("ls-tree", "-r", "--name-only", NOTES_REF).split()) == {*paths, "README"}
    assert len(repo.records()) == 6


def test_broken_and_unknown_lines_are_kept_skipped_and_counted(repo):
    oid = repo.commit()
    junk = ["not json", '{"v":1}', "[" * 5000, encode(event(type=7)).decode(), '{"v":2,"x": 1}']
    repo.git("notes", "--ref=kaizen", "add", "-F", "-", oid, stdin="\n".join(junk))
    record = repo.record("novel", extra=[1])
    found = read_records(repo.open())
    assert [r.fields for r in found] == [record]
    assert [w.split(" ")[:2] for w in found.warnings] == [["4", "broken"], ["1", "record(s)"]]
    assert set(junk) < set(repo.git("notes", "--ref=kaizen", "show", oid).split("\n"))


def test_two_records_with_one_id_give_one_result_in_any_order():
    early = encode(event(id="x", timestamp="2024-01-01T00:00:00Z"))
    late = encode(event(id="x", timestamp="2024-01-02T00:00:00Z"))
    for lines in ([early, late], [late, early]):
        found = collect([("a", lines), ("b", lines)])
        assert [(r.line, r.holders) for r in found] == [(early, ["a", "b"])]
        assert "1 record(s) reuse" in found.warnings[0]


def test_unattached_records_outlive_gc_and_notes_prune(repo):
    append(repo.open(), [event() for _ in range(2500)], spool.UNATTACHED)
    repo.git("gc", "-q", "--prune=now")
    repo.git("notes", "--ref=kaizen", "prune")
    assert len(repo.git("notes", "--ref=kaizen", "list").split("\n")) == 3
    assert len(repo.records()) == 2500


def test_a_full_note_takes_only_claims_of_authorship(repo):
    oid = repo.commit()
    repo.record("event", type="watch", session_id="s", padding="x" * FULL_NOTE_BYTES)
    append(repo.open(), [event(), new_record("commit", commit=oid, agent="a")])
    assert sorted(r["kind"] for r in show(repo, oid)) == ["commit", "event"]
    assert len(repo.records()) == 3


def test_as_of_hides_later_records_but_not_authorship(repo):
    repo.commit()
    claim = repo.record("commit", agent="a")
    repo.record("session", session_id="s")
    assert [r.fields for r in read_records(repo.open()).as_of(START)] == [claim]
    repo.record("retraction", ids=[claim["id"]])
    assert read_records(repo.open()).as_of(START).of_kind("commit") == []


@pytest.mark.parametrize("notes", [1, 700])
def test_reading_takes_two_processes(repo, monkeypatch, notes):
    opened = repo.open()
    write_notes(opened, {target: [encode(event())] for target in fake_ids(notes)})
    started, start = [], Process.__init__
    monkeypatch.setattr(Process, "__init__", lambda *args: started.append(args) or start(*args))
    assert len(read_records(opened).stored) == notes
    assert len(started) == 2


def test_worktrees_share_one_store(repo, tmp_path):
    repo.commit()
    repo.git("worktree", "add", "-q", tmp_path / "linked")
    linked = Repo(tmp_path / "linked")
    record = linked.record("session", session_id="s")
    assert repo.records() == [record]
    assert Path(linked.open().state_dir) == repo.path / ".git/kaizen"
