"""The default report is one screen."""

import os
import pty
import re
import shlex
import subprocess

import pytest

from generated import GeneratedHistory
from scratch import numbered


def test_it_starts_with_the_finding_and_ends_with_a_command_that_works(repo):
    GeneratedHistory(0, commits=300).write(repo.path)
    rows = repo.kaizen("report", "--since", "30w", "--path", "src").stdout.splitlines()
    finding = repo.json("report", "--since", "30w", "--path", "src")["finding"]
    assert " ".join(rows[: rows.index("")]) == finding
    assert len(rows) <= 31 and max(map(len, rows)) <= 80
    assert sum(row.startswith("No source") for row in rows) == 1
    command = shlex.split(rows[-1].removeprefix("Next: git kaizen "))
    assert command[0] == "compare" and command[3:] == ["--since", "30w", "--path", "src"]
    assert command[1] in repo.kaizen(*command).stdout


def test_many_agents_still_fit(repo):
    for n in range(16):
        repo.commit({f"f{n}.py": numbered(f"f{n}", 3)}, session=f"s{n}", agent=f"agent-{n}")
    rows = repo.kaizen("report").stdout.splitlines()
    assert len(rows) <= 31 and any(row.startswith("total (+") for row in rows)


def test_the_next_command_follows_what_is_missing(repo):
    def last():
        return repo.kaizen("report").stdout.splitlines()[-1].removeprefix("Next: git kaizen ")

    repo.commit({"a.py": "a = 1\n"})
    assert last() == "init"
    repo.wait(100)
    target = repo.commit({"b.py": numbered("b", 5)})
    assert last() == "report --all"
    repo.revert(target)
    assert last() == "reverts --status counted"


@pytest.mark.parametrize("command", [["report"], ["report", "--full"], ["reverts"]])
def test_force_color_colours_a_pipe_and_changes_no_text(shop, command):
    def printed(**env):
        return shop.kaizen(*command, "--as-of", "2024-03-01", env=env).stdout

    forced, plain = printed(FORCE_COLOR="1"), printed()
    assert "\x1b[1m" in forced and "\x1b" not in plain
    assert re.sub(r"\x1b\[\d+m", "", forced) == plain


@pytest.mark.parametrize(
    ("env", "has_colour"),
    [
        ({}, True),
        ({"NO_COLOR": "1"}, False),
        ({"NO_COLOR": ""}, True),
        ({"NO_COLOR": "1", "FORCE_COLOR": "1"}, False),
        ({"FORCE_COLOR": "0"}, False),
        ({"TERM": "dumb"}, False),
        ({"TERM": "dumb", "FORCE_COLOR": "1"}, True),
    ],
)
def test_colour_on_a_terminal_follows_the_environment(repo, env, has_colour):
    repo.commit({"a.py": "a = 1\n"})
    reader, writer = pty.openpty()
    command = ["git", "kaizen", "report"]
    subprocess.run(command, cwd=repo.path, env=os.environ | env, stdout=writer, check=True)
    printed = os.read(reader, 4096)
    os.close(reader)
    os.close(writer)
    assert b"commit" in printed and (b"\x1b" in printed) == has_colour


def test_a_file_never_gets_colour(shop, tmp_path):
    shop.kaizen("report", "-o", tmp_path / "a.txt", env={"FORCE_COLOR": "1"})
    assert "\x1b" not in (tmp_path / "a.txt").read_text()
