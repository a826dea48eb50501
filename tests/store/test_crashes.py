"""Kills and full disks. Each process is a fork, so that the time goes into the code under test."""

import contextlib
import os
import random
import resource
import signal
import subprocess
import time
from pathlib import Path

import pytest

from git_kaizen.errors import KaizenError
from git_kaizen.records import new_record
from git_kaizen.store import append as appending
from git_kaizen.store.append import append

from hub import NOTES, Hub, ids, sync, watch

KILLS = 200 if os.environ.get("KAIZEN_TEST_FULL") else 4
SMALL_DISK = os.environ.get("KAIZEN_TEST_SMALL_DISK")
pytestmark = pytest.mark.filterwarnings("ignore:.*fork.*:DeprecationWarning")


@pytest.fixture
def hub(tmp_path):
    return Hub.start(tmp_path / "hub.git")


@contextlib.contextmanager
def forked(work):
    """Gives the child's id and a file of what it acknowledges."""
    reading, writing = os.pipe()
    if not (pid := os.fork()):
        try:
            work(lambda text: os.write(writing, f"{text}\n".encode()))
        finally:
            os._exit(0)
    os.close(writing)
    with open(reading) as acknowledged:
        yield pid, acknowledged
    os.waitpid(pid, 0)


def kill_tree(pid):
    """Kill a child and every git under it, but for the remote's side, which a server would run."""
    with contextlib.suppress(ProcessLookupError):
        os.kill(pid, signal.SIGSTOP)
        table = subprocess.check_output(["ps", "-Aww", "-o", "pid=,ppid=,args="], text=True)
        for child, parent, command in (row.split(None, 2) for row in table.splitlines()):
            if int(parent) == pid and "-pack '" not in command and "receive-pack" not in command:
                kill_tree(int(child))
        os.kill(pid, signal.SIGKILL)


def test_a_kill_at_any_point_loses_no_acknowledged_record(hub, monkeypatch):
    monkeypatch.setattr(appending, "STALE_LOCK_SECONDS", 0.5)
    victim, other = hub.member("victim"), hub.member("other")
    opened, chance, promised = victim.open(), random.Random(4), set()

    def keep_appending(acknowledge):
        while True:
            record = new_record("session", session_id="s")
            append(opened, [record])
            acknowledge(record["id"])

    def keep_syncing(_):
        while True:
            sync(victim)

    took = 0.0
    for turn in range(KILLS):
        promised |= {watch(other), watch(victim)}
        sync(other)
        work, span = (keep_syncing, took) if turn % 2 else (keep_appending, 0.05)
        with forked(work) as (pid, acknowledged):
            time.sleep(chance.uniform(0, span))
            kill_tree(pid)
            promised.update(acknowledged.read().split())
        assert promised <= ids(victim) | ids(other)
        started = time.monotonic()
        sync(victim)
        took = min(time.monotonic() - started, 0.5)
        assert promised <= ids(hub)
    victim.assert_sound(), hub.assert_sound()


def test_the_locks_and_drafts_of_a_killed_process_are_cleared(hub):
    one, other = hub.member("one"), hub.member("other")
    written = {watch(one)}
    sync(one)
    written.add(watch(other))
    sync(other)
    names = [
        f"{NOTES}.lock",
        "refs/kaizen/remotes/origin/kaizen.lock",
        "refs/kaizen/exchanged/origin/kaizen.lock",
        "kaizen/spool/1.jsonl.0.tmp",
    ]
    left = [one.path / ".git" / name for name in names]
    for path in left:
        path.parent.mkdir(parents=True, exist_ok=True)
        path.touch()
        os.utime(path, (0, 0))
    written.add(watch(one))
    sync(one)
    assert ids(hub) == written and not any(path.exists() for path in left)


@pytest.mark.parametrize("room", [100, 250])
def test_writes_that_fail_midway_lose_no_acknowledged_record(hub, room):
    """A limit on the size of files stands in for a full disk."""
    one, other = hub.member("one"), hub.member("other")
    promised = {watch(clone, session=os.urandom(600).hex()) for clone in (one, other)}
    sync(other)

    def work(acknowledge):
        resource.setrlimit(resource.RLIMIT_FSIZE, (room, room))
        record = new_record("session", session_id="s")
        with contextlib.suppress(KaizenError):
            append(one.open(), [record])
            acknowledge(record["id"])
        try:
            sync(one)
        except KaizenError:
            acknowledge("refused")

    with forked(work) as (_, acknowledged):
        *stored, outcome = acknowledged.read().split()
    assert outcome == "refused" and len(stored) == (room >= 250)
    sync(one)
    assert ids(hub) == promised | set(stored)
    one.assert_sound()


@pytest.mark.skipif(not SMALL_DISK, reason="needs an empty file system of a few MiB to fill")
def test_a_full_disk_loses_no_acknowledged_record(hub):
    one, other = hub.clone(Path(SMALL_DISK, "one")), hub.member("other")
    filler, promised, refusals = Path(SMALL_DISK, "filler"), set(), 0
    for blocks_left in range(40):
        promised |= {watch(other), watch(one)}
        sync(other)
        with contextlib.suppress(OSError), filler.open("wb", buffering=0) as file:
            while True:
                file.write(bytes(1 << 16))
        os.truncate(filler, filler.stat().st_size - blocks_left * 4096)
        record = new_record("session", session_id="s")
        with contextlib.suppress(KaizenError):
            append(one.open(), [record])
            promised.add(record["id"])
        refusals += one.kaizen("sync", status=None).returncode == 4
        filler.unlink()
        sync(one)
        assert ids(hub) == promised
    assert refusals
    one.assert_sound()
