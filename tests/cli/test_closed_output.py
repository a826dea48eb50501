"""A reader that stops early, as `head` does, changes no exit status."""

import os
import subprocess

import pytest

from scratch import numbered


@pytest.fixture
def reverted(repo):
    repo.revert(repo.commit({"a.py": numbered("a", 9)}, session="s"))
    return repo


def into_closed_pipe(repo, *args, streams=("stdout",)):
    reader, writer = os.pipe()
    os.close(reader)
    with open(writer, "wb") as pipe:
        targets = {"stderr": subprocess.PIPE} | dict.fromkeys(streams, pipe)
        return subprocess.run(["git-kaizen", *args], cwd=repo.path, **targets)


@pytest.mark.parametrize("command", ["report", "reverts --json", "-h"])
def test_a_result_that_nobody_reads_is_a_quiet_success(reverted, command):
    done = into_closed_pipe(reverted, *command.split())
    assert (done.returncode, done.stderr) == (0, b"")


@pytest.mark.parametrize("closed", [">&-", "<&- >&- 2>&-"])
def test_closed_streams_are_a_quiet_success(reverted, closed):
    assert reverted.run("sh", "-c", f"git-kaizen report {closed}").stderr == ""


@pytest.mark.parametrize(
    ("command", "status"), [("doctor", 1), ("check revert_rate --max 0.1", 3), ("explain none", 2)]
)
def test_a_verdict_is_kept(reverted, command, status):
    done = into_closed_pipe(reverted, *command.split(), streams=("stdout", "stderr"))
    assert done.returncode == status


def test_a_full_disk_is_still_an_error(reverted):
    if not os.path.exists("/dev/full"):
        pytest.skip("there is no /dev/full")
    done = reverted.run("sh", "-c", "git-kaizen reverts --json >/dev/full", status=4)
    assert done.stderr.startswith("error:") and done.stderr.count("\n") == 2
