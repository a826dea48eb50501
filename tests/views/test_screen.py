"""The default report is one screen."""

import os
import pty
import re
import subprocess

import pytest
from sessions import add_records

from generated import GeneratedHistory
from scratch import numbered


def test_it_starts_with_the_recommendation_and_its_command(repo):
    GeneratedHistory(0, commits=300).write(repo.path)
    rows = repo.kaizen("report", "--since", "30w", "--path", "src").stdout.splitlines()
    found = repo.json("report", "--since", "30w", "--path", "src")["recommendation"]
    assert (
        " ".join(rows[: rows.index("")]) == f"{' '.join(found['sentences'])} Next: {found['next']}"
    )
    assert len(rows) <= 31 and max(map(len, rows)) <= 80


def test_self_reported_figures_show_only_if_they_call_for_action(repo):
    repo.commit({"a.py": numbered("a", 9)})
    runs = [("calm", n > 0) for n in range(30)] + [("shaky", n % 2 > 0) for n in range(30)]
    add_records(repo, "execution", [{"agent": name, "success": ok} for name, ok in runs])
    screen = repo.kaizen("report").stdout
    assert "shaky: 15 of 30 executions failed" in screen
    assert not re.search("calm|success|Overwrite|No source", screen)
    assert "Self-reported success" in repo.kaizen("report", "--full").stdout


def test_many_agents_still_fit(repo):
    for n in range(16):
        repo.commit({f"f{n}.py": numbered(f"f{n}", 3)}, session=f"s{n}", agent=f"agent-{n}")
    rows = repo.kaizen("report").stdout.splitlines()
    assert len(rows) <= 31 and any(row.startswith("total (+") for row in rows)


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
