"""Grades the current folder for Harbor: `python3 grade.py LOG_FOLDER`.

An exported task carries a copy of this file, so it needs only `junit` and the standard library.
"""

from __future__ import annotations

import json
import os
import re
import shlex
import signal
import subprocess
import sys
import tarfile
from contextlib import suppress
from pathlib import Path
from typing import Any

from git_kaizen.replay.junit import outcomes

_HERE = Path(__file__).parent
_NOT_SEARCHED = ".git", "node_modules", "site-packages"
_TRIES, TRIES_IF_FLAKY = 3, 20


def main(logs: Path) -> None:
    task = json.loads((_HERE / "task.json").read_text())
    _remove_new_runner_files(task)
    _unpack("history.tar")
    is_solved = all(_passes(task, check, logs) for check in task["checks"])
    avoided = 0
    for number, check in enumerate(task["traps"] if is_solved else []):
        _unpack("history.tar")
        _unpack(f"trap-{number}.tar")
        avoided += _passes(task, check, logs)
    traps = {"traps": len(task["traps"]) * is_solved, "traps_avoided": avoided}
    (logs / "traps.json").write_text(json.dumps(traps))
    (logs / "reward.txt").write_text(f"{int(is_solved)}\n")


def _remove_new_runner_files(task: dict[str, Any]) -> None:
    """And what the original removed of the tests. What `setup` left is hidden, or a package."""
    known, shadows = set(task["known"]), set(task["shadows"])
    for folder, inner, files in os.walk("."):
        inner[:] = [name for name in inner if name not in _NOT_SEARCHED and name[0] != "."]
        for path in (os.path.normpath(os.path.join(folder, name)) for name in files):
            is_shadow = not shadows.isdisjoint([os.path.splitext(path)[0], os.path.dirname(path)])
            is_runners = re.search(task["runner_pattern"], path) and ".egg-info/" not in path
            if path in task["removed"] or (path not in known and (is_shadow or is_runners)):
                os.unlink(path)


def _unpack(name: str) -> None:
    with tarfile.open(_HERE / name) as archive:
        for member in archive:
            if not member.isdir() and os.path.lexists(member.name):
                os.unlink(member.name)
    subprocess.run(["tar", "-xmf", _HERE / name, "--no-same-owner"], check=True)


def _passes(task: dict[str, Any], check: dict[str, Any], logs: Path) -> bool:
    """An older test may fail by chance, so it gets more tries: many, once one has done so."""
    report, passed = logs / "junit.xml", set[str]()
    command = task["test"].replace("{junit}", shlex.quote(str(report)))
    failing: list[set[str]] = []
    for done in range(TRIES_IF_FLAKY):
        if done == _TRIES and failing[0] == failing[-1]:
            break
        report.unlink(missing_ok=True)
        line = command.replace("{tests}", shlex.join(check["files"]))
        _run(line, task["env"], check["seconds"])
        with suppress(OSError, ValueError):
            text = report.read_text(encoding="utf-8-sig").replace(f"{os.getcwd()}/", "")
            passed.update(name for name, has_passed in outcomes(text).items() if has_passed)
        if not passed.issuperset(check["wanted"]):
            return False
        failing.append(set(check["kept"]) - passed)
        if not failing[-1]:
            return True
    return False


def _run(line: str, env: dict[str, str], seconds: float) -> None:
    """An endless loop must fail the task. At Harbor's own limit it would be an error."""
    with subprocess.Popen(line, shell=True, env=os.environ | env, start_new_session=True) as tests:
        try:
            tests.wait(seconds)
        except subprocess.TimeoutExpired:
            os.killpg(tests.pid, signal.SIGKILL)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
