"""A killed command's temporary folders go, at once or with the next command."""

import os
import shutil
import signal
import subprocess

import pytest


@pytest.mark.parametrize("number", [signal.SIGTERM, signal.SIGKILL])
def test_no_temporary_folder_stays(repo, tmp_path, number):
    repo.commit({"a.py": "a = 1\n"})
    (temporary := tmp_path / "tmp").mkdir()
    os.mkfifo(reached := tmp_path / "reached")
    # A git that stands still once it is run in a temporary folder.
    (slow := tmp_path / "bin/git").parent.mkdir()
    stall = f"case $GIT_DIR in {temporary}/*) echo > {reached}; exec sleep 600 ;; esac"
    slow.write_text(f'#!/bin/sh\n{stall}\nexec {shutil.which("git")} "$@"\n')
    slow.chmod(0o755)
    env = {"TMPDIR": str(temporary)}
    stalling = os.environ | env | {"PATH": f"{slow.parent}:{os.environ['PATH']}"}
    options = {"cwd": repo.path, "env": stalling, "start_new_session": True}
    with subprocess.Popen(["git-kaizen", "report"], **options) as report:
        try:
            reached.read_text()
            in_use = set(temporary.iterdir())
            repo.clone(tmp_path / "clone").kaizen("report", env=env)
            assert in_use and in_use <= set(temporary.iterdir())
        finally:
            os.killpg(report.pid, number)
    assert report.returncode == -number
    if number == signal.SIGKILL:
        repo.kaizen("report", env=env)
    assert not list(temporary.iterdir())
