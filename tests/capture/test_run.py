"""`run` makes any program one session, and stays out of its way."""

import os
import pty
import signal
import subprocess
import sys

import pytest

from git_kaizen.install.hooks import Hooks

COMMIT = "git commit -q --allow-empty -m change"


@pytest.fixture
def hooked(repo):
    Hooks(repo.open()).install()
    return repo


def test_commits_and_the_outcome_belong_to_one_session(hooked):
    options = ("--model", "m", "--label", "prompt=v2", "--label", "arm=b")
    script = f"{COMMIT}; {COMMIT}; cat; echo err >&2"
    done = hooked.kaizen("run", "tdd", *options, "--", "sh", "-c", script, stdin="typed\n")
    assert (done.stdout, done.stderr) == ("typed\n", "err\n")
    records = hooked.records()
    assert [record["kind"] for record in records] == ["commit", "commit", "execution"]
    assert len({record["session_id"] for record in records}) == 1
    for record in records:
        assert (record["agent"], record["model"]) == ("tdd", "m")
        assert record["labels"] == {"prompt": "v2", "arm": "b"}
    assert records[2]["success"] is True and records[2]["execution_time_s"] > 0
    assert "echo" not in str(records)


def test_a_failure_without_commits_is_recorded_and_claims_nothing(hooked):
    hooked.commit()
    hooked.kaizen("run", "tdd", "--", "sh", "-c", "exit 7", status=7)
    (record,) = hooked.records()
    assert (record["success"], record["metadata"]) == (False, {"exit_status": 7})
    assert "commit" not in record


@pytest.mark.parametrize("options", ["", "--stage"])
def test_a_command_that_closes_its_own_session_gets_no_second_record(hooked, options):
    hooked.commit()
    hooked.kaizen("run", "tdd", "--", *f"git kaizen metrics record tdd --failure {options}".split())
    assert [record["success"] for record in hooked.records()] == [False]
    assert '"execution"' in hooked.git("notes", "--ref=kaizen", "show")


def test_a_given_session_id_is_used_but_a_nested_run_gets_its_own(hooked):
    inner = ("git", "kaizen", "run", "inner", "--", "true")
    hooked.kaizen("run", "outer", "--", *inner, env={"KAIZEN_SESSION": "given"})
    sessions = {record["agent"]: record["session_id"] for record in hooked.records()}
    assert sessions["outer"] == "given" != sessions["inner"]


def test_without_hooks_the_commits_are_found_in_the_reflog(repo):
    repo.commit()
    done = repo.kaizen("run", "tdd", "--", "sh", "-c", f"{COMMIT}; {COMMIT}")
    assert "no hook of ours fires" in done.stderr
    made = repo.git("rev-list", "--reverse", "-2", "HEAD").split()
    assert [record["commit"] for record in repo.records("commit")] == made


@pytest.mark.parametrize(
    ("arguments", "status"),
    [
        ("../x -- touch ran", 2),
        ("tdd --label bare -- touch ran", 2),
        ("tdd --label a=1,2 -- touch ran", 2),
        ("tdd -- no-such-program", 127),
        ("tdd -- ./.git/HEAD", 126),
    ],
)
def test_bad_input_runs_and_records_nothing(repo, arguments, status):
    assert "hint:" in repo.kaizen("run", *arguments.split(), status=status).stderr
    assert repo.records() == [] and not (repo.path / "ran").exists()


def test_a_store_that_fails_does_not_change_the_exit_status(hooked):
    hooked.write({".git/kaizen/spool": "no folder"})
    done = hooked.kaizen("run", "tdd", "--", "sh", "-c", "exit 3", status=3)
    assert "warning: the session's end" in done.stderr


@pytest.mark.parametrize(("number", "status"), [(signal.SIGTERM, 143), (signal.SIGINT, -2)])
def test_a_signal_reaches_the_command(repo, number, status):
    command = ["git-kaizen", "run", "tdd", "--", "sh", "-c", "echo ready; exec sleep 60"]
    with subprocess.Popen(
        command,
        cwd=repo.path,
        stdout=subprocess.PIPE,
        start_new_session=True,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as wrapper:
        wrapper.stdout.readline()
        wrapper.send_signal(number)
        assert wrapper.wait() == status
    assert [record["metadata"] for record in repo.records()] == [{"exit_status": 128 + number}]


def test_the_command_keeps_the_terminal_and_gets_ctrl_c_once(repo):
    program = (
        "import os, signal as s; s.signal(2, print); s.pthread_sigmask(s.SIG_BLOCK, [2]); "
        "print('ready', os.isatty(0), flush=True); s.sigwait([2]); input(); "
        "exit(9 if s.sigpending() else 0)"
    )
    master, terminal = pty.openpty()

    def take_terminal():
        signal.signal(signal.SIGINT, signal.SIG_DFL)
        os.login_tty(terminal)

    command = ["git-kaizen", "run", "tdd", "--", sys.executable, "-c", program]
    with (
        subprocess.Popen(command, cwd=repo.path, preexec_fn=take_terminal) as wrapper,
        open(master, "r+b", buffering=0) as screen,
    ):
        os.close(terminal)
        assert screen.readline().strip() == b"ready True"
        screen.write(b"\x03\n")
        assert wrapper.wait() == 0
    assert [record["success"] for record in repo.records()] == [True]
