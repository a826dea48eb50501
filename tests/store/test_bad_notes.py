"""Whatever a remote's notes hold, none of our records is lost and the clones agree."""

import pytest

from git_kaizen.errors import BadInput, KaizenError
from git_kaizen.git.objects import FILE, FOLDER, ObjectWriter
from git_kaizen.records import encode, new_record
from git_kaizen.store import append as appending
from git_kaizen.store import notes, read
from git_kaizen.store.append import append
from git_kaizen.store.notes import FULL_NOTE_BYTES, MAX_NOTE_LINES
from git_kaizen.store.read import collect, read_records
from git_kaizen.sync import merge
from git_kaizen.sync.checkup import problems

from hub import NOTES, Hub, ids, sync, watch

NOTE_LIMIT = 4 << 20


@pytest.fixture
def hub(tmp_path):
    return Hub.start(tmp_path / "hub.git")


def line(kind="event", **fields):
    return encode(new_record(kind, **{"type": "watch", "session_id": "s", **fields}))


def plant(hub, build):
    writer = ObjectWriter(hub.open())
    commit = writer.commit(writer.tree(build(writer, hub.head().encode())), [], "Planted")
    writer.flush()
    hub.git("update-ref", NOTES, commit)


def note(content):
    return lambda writer, head: {head: (FILE, writer.blob(content()))}


def junk():
    return b"\n".join(
        [
            b"\xff\0 junk\r",
            b'{"a":' * 100_000,
            b'{"v":1,"x":"' + b"x" * (2 << 20) + b'"}',
            line(v=2),
            line(id="twice"),
            line(id="twice", session_id="other"),
            line(
                "fingerprint", commits=["--all", "\ud800"], base="-", paths="", patch="", marks=[]
            ),
        ]
    )


def bomb(writer, head):
    """256**19 names for one note."""
    tree = writer.tree({b"%02x" % n: (FILE, writer.blob(line())) for n in range(2)})
    for _ in range(19):
        entries = {b"%02x" % n: (FOLDER, tree) for n in range(256)}
        tree = writer.tree(entries)
    return entries


def misplaced(writer, head):
    inner = writer.tree({head[2:]: (FILE, writer.blob(line()))})
    return {
        head: (FILE, writer.blob(line())),
        head[:2]: (FOLDER, inner),
        b"README": (FILE, writer.blob(b"hello")),
        b"a" * 40: (b"160000", "1" * 40),
        b"b" * 40: (FOLDER, inner),
    }


PLANTED = {
    "junk": note(junk),
    "too long": note(lambda: b"x" * (NOTE_LIMIT + 1)),
    "too many lines": note(lambda: b"x\n" * (MAX_NOTE_LINES + 1)),
    "bomb": bomb,
    "misplaced": misplaced,
}


@pytest.mark.parametrize("name", PLANTED)
def test_clones_agree_and_keep_their_records(hub, name, monkeypatch):
    for module in (appending, notes, read):
        monkeypatch.setattr(module, "MAX_NOTE_BYTES", NOTE_LIMIT)
    early, late = hub.member("early"), hub.member("late")
    written = {early.record("commit")["id"]}
    plant(hub, PLANTED[name])
    sync(late, push=False)
    written.add(late.record("commit")["id"])
    for clone in (early, late, early):
        sync(clone)
    seen = [read_records(repo.open()) for repo in (early, late)]
    assert [r.line for r in seen[0]] == [r.line for r in seen[1]]
    assert seen[0].warnings == seen[1].warnings
    assert written <= {record.id for record in seen[0].on(hub.head())}
    assert early.git("rev-parse", NOTES) == late.git("rev-parse", NOTES)


def test_junk_is_kept_byte_for_byte(hub):
    one, content = hub.member("one"), junk()
    watch(one)
    plant(hub, note(lambda: content))
    sync(one)
    kept = hub.open().run("notes", "--ref=kaizen", "show").split(b"\n")
    assert set(content.split(b"\n")) < set(kept)


def test_notes_past_the_total_limit_are_not_merged(hub, monkeypatch):
    one = hub.member("one")
    written = watch(one)
    plant(hub, note(junk))
    monkeypatch.setattr(merge, "MAX_TOTAL_BYTES", 1)
    monkeypatch.setattr(read, "MAX_TOTAL_BYTES", 1)
    with pytest.raises(KaizenError, match="were not merged"):
        sync(one)
    assert ids(one) == {written}


def test_a_remote_ref_that_is_no_commit_is_named(hub):
    one = hub.member("one")
    written = watch(one)
    hub.git("update-ref", NOTES, "HEAD:app.py")
    with pytest.raises(KaizenError, match="is not a commit"):
        sync(one)
    assert ids(one) == {written}


@pytest.mark.parametrize("lost", [False, True])
def test_a_local_ref_that_is_no_commit_only_delays_records(repo, lost):
    repo.commit({"a": "1"})
    first = watch(repo)
    value = "1" * 40 if lost else repo.git("rev-parse", "HEAD:a")
    (repo.path / ".git" / NOTES).write_text(value + "\n")
    second = new_record("session", session_id="s")
    assert append(repo.open(), [second])
    assert second["id"] in ids(repo)
    [problem] = problems(repo.open())
    problem.fix()
    sync(repo)
    assert ids(repo) == {first, second["id"]}


def test_a_record_that_no_reader_would_take_is_refused(repo):
    with pytest.raises(BadInput):
        append(repo.open(), [new_record("session", session_id="x" * (1 << 20))])


def test_one_large_append_leaves_a_note_that_is_cheap_to_extend(repo):
    repo.commit()
    append(repo.open(), [new_record("session", session_id="x" * 500) for _ in range(1000)])
    assert len(repo.git("notes", "--ref=kaizen", "show")) < FULL_NOTE_BYTES
    assert len(ids(repo)) == 1000


@pytest.mark.parametrize(
    ("retractions", "stands"),
    [
        ({"r1": ["x"], "r2": ["r1"]}, True),
        ({"r1": ["x"], "r2": ["r1"], "r3": ["r2"]}, False),
        ({"r1": ["x"], "r2": ["r1"], "r3": ["x"]}, False),
        ({"r1": ["x", "r2"], "r2": ["r1"]}, False),
    ],
)
def test_retracting_a_retraction_restores_the_record(retractions, stands):
    lines = [line("retraction", id=name, ids=named) for name, named in retractions.items()]
    records = collect([("-", [line(id="x"), *lines])])
    assert bool(records.of_kind("event")) == stands
