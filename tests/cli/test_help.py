"""Help and completion work as they do for git's own commands."""

import os
import pty
import re
import shutil
import subprocess
import sys
import venv
from pathlib import Path

import pytest

from published import ROOT

GIT_COMPLETION = Path("/usr/share/bash-completion/completions/git")
SHELLS = {
    "bash": (["--norc", "-i"], f'. {GIT_COMPLETION}; eval "$(git kaizen completion bash)"'),
    "zsh": (["-f", "-i"], 'autoload compinit; compinit -uD; eval "$(git kaizen completion zsh)"'),
}
TYPED = {
    "git kaizen repo\t--form\tht\t": "git kaizen report --format html",
    "git -C . kaizen check line_\t": "git -C . kaizen check line_survival",
    "git-kaizen metrics rec\t": "git-kaizen metrics record",
    "git kaizen report --format=mark\t": "git kaizen report --format=markdown",
    "git kaizen report -o notes.\t": "git kaizen report -o notes.txt",
}


@pytest.mark.parametrize(
    ("page", "options"), [("commands.md", ["--markdown"]), ("git-kaizen.1", [])]
)
def test_the_reference_is_what_the_commands_say(repo, page, options):
    made = repo.kaizen("manual", *options).stdout
    assert (ROOT / "docs" / page).read_text() == made, "run .ci/reference"
    assert "git kaizen metrics record" in made and "git kaizen hook" not in made


def test_git_finds_the_man_page_after_an_install(repo, wheel, offline_pip, tmp_path):
    if not shutil.which("man"):
        pytest.skip("man is not installed")
    programs = tmp_path / "venv/bin"
    venv.create(programs.parent)
    repo.run(sys.executable, "-m", "pip", "--python", programs / "python", "install", wheel)
    others = [p for p in os.get_exec_path() if not shutil.which("git-kaizen", path=p)]
    env = {"PATH": os.pathsep.join([str(programs), *others])}
    for words in (["kaizen", "--help"], ["help", "kaizen"]):
        done = repo.run("git", *words, env=env)
        assert "git kaizen check [OPTIONS] METRIC" in done.stdout and not done.stderr


@pytest.mark.parametrize("shell", SHELLS)
def test_tab_completes_in_a_real_shell(shell, home):
    if not shutil.which(shell) or (shell == "bash" and not GIT_COMPLETION.exists()):
        pytest.skip(f"{shell} or git's completion for it is not installed")
    (home / "notes.txt").touch()
    options, setup = SHELLS[shell]
    ours, theirs = pty.openpty()
    env = os.environ | {"TERM": "dumb", "PS1": "ready>"}
    streams = {"stdin": theirs, "stdout": theirs, "stderr": theirs}
    with subprocess.Popen([shell, *options], env=env, start_new_session=True, **streams):
        os.close(theirs)
        # Ctrl-A goes to the start of the completed line, which is then written down, not run.
        for line in [setup, *(f"{typed}\x01echo >>completed " for typed in TYPED), "exit"]:
            shown = b""
            while not re.search(rb"(^|\n)[^\n]*ready>[^\n]*$", shown):
                shown += os.read(ours, 4096)
            os.write(ours, f"{line}\n".encode())
            while line != "exit" and os.read(ours, 1) != b"\n":
                pass
    os.close(ours)
    assert (home / "completed").read_text().splitlines() == list(TYPED.values())


def test_fish_completes_too(repo):
    if not shutil.which("fish"):
        pytest.skip("fish is not installed")
    repo.write({"notes.txt": ""})
    lines = ["git kaizen repo", "git-kaizen report --format=mark", "git kaizen report -o notes."]
    script = "git kaizen completion fish | source" + "".join(f"; complete -C '{x}'" for x in lines)
    offers = [line.split("\t")[0] for line in repo.run("fish", "-c", script).stdout.splitlines()]
    assert offers == ["report", "--format=markdown", "notes.txt"]


def test_the_usage_groups_the_commands_by_task(repo):
    sections = repo.kaizen("-h").stdout.split("\n\n")
    listed = {s.splitlines()[0]: [row.split()[0] for row in s.splitlines()[1:]] for s in sections}
    assert listed["Why?"] == ["reverts", "fixes", "explain", "blame"]
    assert "report" in listed["Who does lasting work?"] and "hook" not in listed["Other commands:"]
