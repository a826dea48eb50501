"""`run` picks up the usage that its command prints, and changes nothing that it prints."""

import os
import pty
import subprocess
from pathlib import Path

import pytest

from git_kaizen.store.read import read_records
from git_kaizen.usage.output import OutputReader
from git_kaizen.usage.sessions import session_costs

SAMPLES = Path(__file__).with_name("samples")
CLAUDE = "c0819e51-fe74-4a76-a5e1-5f7fd5ac03c5"
RUN = ("git", "kaizen", "run", "tdd", "--")


def run(repo, script, **options):
    return repo.run(*RUN, "sh", "-c", f"cd {SAMPLES}; {script}", **options)


def keeps_terminal(repo, command):
    ours, theirs = pty.openpty()
    with open(ours), open(theirs) as terminal:
        return not subprocess.run([*RUN, *command], cwd=repo.path, stdout=terminal).returncode


def tokens(repo):
    return {s: cost.tokens for s, cost in session_costs(read_records(repo.open())).items()}


@pytest.mark.parametrize("size", [7, 1 << 20])
def test_usage_is_found_among_other_output_however_it_arrives(size):
    names = ("gemini.json", "codex.jsonl", "ccusage.json", "opencode.jsonl", "claude.json")
    data = b"{\nnoise \xff\n" + b"".join((SAMPLES / name).read_bytes() for name in names).strip()
    reader = OutputReader(["agent"])
    for start in range(0, len(data), size):
        reader.feed(data[start : start + size])
    found = {usage.source: sum(usage.tokens) for usage in reader.finish()}
    assert found == {"gemini": 2250, "codex": 2240, "opencode": 2240, "claude": 2340}


def test_output_passes_through_byte_for_byte_and_in_order(repo):
    script = "printf '\\377\\r\\n'; echo e >&2; seq 99999; echo e >&2; cat claude.json; exit 3"
    both = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
    command = ["sh", "-c", f"cd {SAMPLES}; {script}"]
    wrapped = subprocess.run([*RUN, *command], cwd=repo.path, **both)
    assert (wrapped.returncode, wrapped.stdout) == (3, subprocess.run(command, **both).stdout)
    [execution] = repo.records("execution")
    assert tokens(repo) == {execution["session_id"]: 2340}
    assert (execution["flavor"], execution["model"]) == ("claude", "claude-sonnet-4-5")
    assert "MOCK REPLY" not in str(repo.records())


def test_a_resume_in_a_second_run_costs_what_it_added_even_after_an_import(repo):
    run(repo, "cat claude.json", env={"KAIZEN_SESSION": "first"})
    run(repo, "cat claude-resumed.jsonl", env={"KAIZEN_SESSION": "second"})
    repo.kaizen("metrics", "import", SAMPLES / "claude-resumed.jsonl")
    assert tokens(repo) == {"first": 2340, "second": 1170}


def test_usage_under_the_tools_id_reaches_the_run_but_not_from_the_agent_outside(repo):
    repo.init()
    commit = f"git -C {repo.path} commit -q --allow-empty -m x"
    run(repo, commit, env={"KAIZEN_SESSION": "inner", "CLAUDE_CODE_SESSION_ID": CLAUDE})
    run(repo, f"CLAUDE_CODE_SESSION_ID={CLAUDE} {commit}", env={"KAIZEN_SESSION": "wrapper"})
    repo.kaizen("metrics", "import", SAMPLES / "claude.json")
    assert tokens(repo) == {"wrapper": 2340}


def test_copilots_file_is_read_if_the_command_wrote_it(repo):
    script = ("sh", "-c", f'test -e "$1" || cp {SAMPLES}/copilot-usage.json "$1"')
    for _ in range(2):
        repo.run(*RUN, *script, "--usage-output-file", "usage.json")
    assert list(tokens(repo).values()) == [2240] and len(repo.records("usage")) == 1
    [usage] = repo.records("usage")
    repo.record("commit", session_id=usage["session_id"], flavor="copilot", tool_session_id="id")
    repo.kaizen("metrics", "import", "usage.json", "--set", "session_id=id")
    assert tokens(repo) == {usage["session_id"]: 2240}


def test_invalid_usage_costs_neither_the_output_nor_the_execution(repo):
    done = run(repo, "sed s/:2200/:-5/ codex.jsonl")
    assert ":-5" in done.stdout and "is not stored: `input_tokens`" in done.stderr
    assert [record["kind"] for record in repo.records()] == ["execution"]


def test_a_process_left_behind_neither_holds_run_up_nor_loses_its_output(repo):
    os.mkfifo(repo.path / "go")
    command = [*RUN, "sh", "-c", "(cat go; echo late) &"]
    with subprocess.Popen(command, cwd=repo.path, stdout=subprocess.PIPE) as process:
        assert process.wait(60) == 0
        (repo.path / "go").write_text("")
        assert process.stdout.read() == b"late\n"


def test_a_closed_reader_ends_the_command(repo):
    assert repo.run("sh", "-c", f"{' '.join(RUN)} yes | head -1").stdout == "y\n"
    assert repo.records("execution")[0]["metadata"] == {"exit_status": 141}


@pytest.mark.parametrize(("option", "has_terminal"), [("--model=json", True), ("--json", False)])
def test_the_command_keeps_its_terminal_unless_it_asks_for_json(repo, option, has_terminal):
    assert keeps_terminal(repo, ["sh", "-c", "test -t 1", option]) == has_terminal


@pytest.mark.parametrize(
    ("command", "has_terminal"),
    [
        (["sh", "-c", "test -t 1", "add a --json flag"], True),
        (["sh", "-c", ": 'use -o json'; test -t 1"], True),
        (["sh", "-ec", "test -t 1; : --output-format=json"], False),
    ],
)
def test_a_prompts_text_is_no_flag(repo, command, has_terminal):
    assert keeps_terminal(repo, command) == has_terminal


def test_output_that_cannot_be_written_fails_the_run(repo):
    done = repo.run("sh", "-c", f"{' '.join(RUN)} echo x > /dev/full", status=1)
    assert "No space left" in done.stderr
    assert [record["success"] for record in repo.records("execution")] == [False]


@pytest.mark.parametrize(("name", "count"), [("claude.json", 2340), ("gemini.json", 2250)])
def test_usage_that_shares_a_line_with_progress_is_kept(repo, name, count):
    script = f'printf \'\\r{{1/2}} "busy"... \' >&2; printf %s "$(cat {name})"; echo done >&2'
    done = run(repo, f"exec 2>&1; {script}")
    assert list(tokens(repo).values()) == [count] and not done.stderr


@pytest.mark.parametrize(
    "script",
    [
        "sed 's/,/,busy/' claude.json",
        "sed 's/^ *\"cached\"/busy&/' gemini.json",
        "head -40 gemini.json",
    ],
)
def test_usage_that_other_output_has_broken_gives_a_warning(repo, script):
    assert "is not stored" in run(repo, script).stderr and not tokens(repo)
