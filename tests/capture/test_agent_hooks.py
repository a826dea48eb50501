"""Agents' own hooks: the settings that `init --agent` writes, run with each vendor's payloads."""

import json
import sys

import pytest
from hypothesis import given
from hypothesis import strategies as st

from git_kaizen.agents.known import HOOK_SETTINGS
from git_kaizen.capture.lifecycle import handle
from git_kaizen.install import agent_settings, json_edit
from git_kaizen.install.hooks import Hooks

from scratch import numbered

PRIVATE = "private words"
BASE = {"session_id": "s1", "transcript_path": "/private/log", "cwd": "/private"}
CURSOR = {
    "conversation_id": "s1",
    "generation_id": "g",
    "model": "m",
    "cursor_version": "2.4.0",
    "workspace_roots": ["/private"],
    "user_email": "private@example.com",
    "transcript_path": None,
}
GEMINI = BASE | {"timestamp": "2026-01-01T00:00:00.000Z"}
COPILOT = {"sessionId": "s1", "timestamp": 1_767_225_600_000, "cwd": "/private"}
TOOL = {"tool_name": "Bash", "tool_input": {"command": PRIVATE}, "tool_use_id": "t1"}
PAYLOADS = {
    "claude": {
        "SessionStart": BASE | {"source": "startup", "model": "m", "session_title": PRIVATE},
        "Stop": BASE | {"model": "m", "last_assistant_message": PRIVATE},
        "PermissionDenied": BASE | TOOL | {"permission_mode": "auto", "reason": PRIVATE},
        "SessionEnd": BASE | {"reason": "prompt_input_exit"},
    },
    "codex": {
        "SessionStart": BASE | {"source": "startup", "model": "m", "permission_mode": "default"},
        "SessionEnd": BASE | {"reason": "other", "transcript_path": None},
    },
    "cursor": {
        "sessionStart": CURSOR | {"session_id": "s1", "is_background_agent": False},
        "postToolUseFailure": CURSOR
        | TOOL
        | {"failure_type": "permission_denied", "error_message": PRIVATE, "duration": 5},
        "sessionEnd": CURSOR | {"session_id": "s1", "reason": "completed", "duration_ms": 45_000},
    },
    "gemini": {
        "SessionStart": GEMINI | {"source": "startup"},
        "BeforeModel": GEMINI | {"llm_request": {"model": "m", "messages": [PRIVATE]}},
        "BeforeTool": GEMINI | {"tool_name": "run_shell_command", "tool_input": {"command": "x"}},
        "AfterTool": GEMINI
        | {"tool_input": {"command": "x"}, "tool_response": {"llmContent": PRIVATE}},
        "SessionEnd": GEMINI | {"reason": "exit"},
    },
    "copilot": {
        "sessionStart": COPILOT | {"source": "new", "initialPrompt": PRIVATE},
        "sessionEnd": COPILOT | {"reason": "complete"},
    },
}
GEMINI_SHELL = {
    "GEMINI_CLI": "1",
    "GIT_CONFIG_COUNT": "1",
    "GIT_CONFIG_KEY_0": "core.hooksPath",
    "GIT_CONFIG_VALUE_0": "",
}
GEMINI_IN_CI = """
import os, subprocess
kept = {k: v for k, v in os.environ.items() if k in ("PATH", "HOME") or k.startswith("GEMINI_CLI_")}
def hook(event):
    command = ["sh", ".git/kaizen/hooks/agent", "gemini", event]
    subprocess.run(command, env=kept, input=b'{"session_id": "own"}')
hook("start"), hook("before-shell")
subprocess.run("git HOOKS commit --allow-empty -m x".split(), env=kept | {"GEMINI_CLI": "1"})
hook("after-shell")
"""


def install(repo, agent):
    opened = repo.open()
    Hooks(opened).install()
    agent_settings.apply_edit(opened, agent_settings.plan_edit(opened, agent))


def fire(repo, agent, event, payload=None, env=None):
    """Run what the agent's settings say, as the agent would."""
    (entry,) = json.loads((repo.path / HOOK_SETTINGS[agent].path).read_text())["hooks"][event]
    (handler,) = entry.get("hooks", [entry])
    if payload is None:
        named = {} if agent == "copilot" else {"hook_event_name": event}
        payload = PAYLOADS[agent][event] | named
    text = payload if isinstance(payload, str) else json.dumps(payload)
    done = repo.run("sh", "-c", handler.get("bash") or handler["command"], stdin=text, env=env)
    assert done.stdout == done.stderr == ""


def call(repo, agent, event, payload):
    """The handler alone, where its errors are not swallowed."""
    data = payload if isinstance(payload, bytes) else json.dumps(payload).encode()
    handle(repo.open(), agent, event, data)


def story(repo):
    return [record.get("phase") or record.get("type") for record in repo.records()]


@pytest.mark.parametrize("agent", PAYLOADS)
def test_a_session_without_commits_is_recorded_once(repo, agent):
    install(repo, agent)
    for event in PAYLOADS[agent]:
        fire(repo, agent, event)
        call(repo, agent, HOOK_SETTINGS[agent].events[event], PAYLOADS[agent][event])
    denials = ["watch", "denial"] if agent in ("claude", "cursor") else []
    assert story(repo) == ["start", *denials, "end"]
    start, *_, end = records = repo.records()
    assert {record["session_id"] for record in records} == {"s1"}
    assert start["agent"] == start["flavor"] == agent
    assert end.get("model") == (None if agent == "copilot" else "m")
    assert end["duration_s"] == 45 if agent == "cursor" else end["duration_s"] >= 0
    assert "private" not in str(records) and "success" not in str(records)


@pytest.mark.parametrize("agent", PAYLOADS)
def test_empty_or_broken_input_records_nothing(repo, agent):
    install(repo, agent)
    for event, ours in HOOK_SETTINGS[agent].events.items():
        fire(repo, agent, event, "")
        for data in (b"{", b"[]", b"null", b"\xff", b"[" * 10**5, b"{}", b'{"session_id": 7}'):
            call(repo, agent, ours, data)
    assert repo.records() == []


def test_fields_of_the_wrong_type_are_left_out(repo):
    call(repo, "cursor", "end", b'{"conversation_id":"\\ud800","model":[],"duration_ms":NaN}')
    (record,) = repo.records("session")
    assert not {"model", "duration_s"} & set(record)


def test_committed_settings_are_silent_where_init_has_not_run(repo):
    install(repo, "cursor")
    Hooks(repo.open()).uninstall()
    fire(repo, "cursor", "sessionStart")
    assert repo.records() == []


def test_only_a_denied_tool_is_a_denial_and_each_counts(repo):
    denied = PAYLOADS["cursor"]["postToolUseFailure"]
    call(repo, "cursor", "tool-failure", denied | {"failure_type": "timeout"})
    assert story(repo) == []
    for use in ("t1", "t2"):
        call(repo, "cursor", "tool-failure", denied | {"tool_use_id": use})
    assert story(repo) == ["watch", "denial", "denial"]


def test_a_resumed_session_adds_to_its_duration(repo, monkeypatch):
    for event, now in [("start", 100), ("end", 110), ("start", 500), ("end", 505)]:
        monkeypatch.setattr("time.time", lambda now=now: now)
        call(repo, "codex", event, BASE)
    assert [record.get("duration_s") for record in repo.records()] == [None, 10, None, 15]


@pytest.mark.parametrize(
    ("flavor", "payload"),
    [
        ("cursor", PAYLOADS["cursor"]["sessionStart"]),
        ("copilot", {"hook_event_name": "SessionStart", "session_id": "s1", "timestamp": "2026"}),
        (
            "copilot",
            BASE | {"hook_event_name": "SessionStart", "timestamp": "2026", "source": "new"},
        ),
        ("grok", {"hookEventName": "x", "sessionId": "s1", "workspaceRoot": "/", "timestamp": "1"}),
    ],
)
def test_another_agent_that_runs_claudes_hooks_is_not_taken_for_claude(repo, flavor, payload):
    call(repo, "claude", "start", payload)
    assert [(record["kind"], record["flavor"]) for record in repo.records()] == [
        ("session", flavor)
    ]


def test_commits_get_the_model_and_the_end_goes_on_the_newest(repo):
    install(repo, "claude")
    fire(repo, "claude", "SessionStart")
    repo.git("commit", "--allow-empty", "-m", "x", env={"CLAUDE_CODE_SESSION_ID": "s1"})
    repo.commit()
    fire(repo, "claude", "SessionEnd")
    note = map(json.loads, repo.git("notes", "--ref=kaizen", "show", "HEAD^").split("\n"))
    assert sorted((r["kind"], r["model"]) for r in note) == [("commit", "m"), ("session", "m")]


def test_kaizens_variables_win_as_they_do_for_commits(repo):
    install(repo, "codex")
    own = {"KAIZEN_AGENT": "tdd", "KAIZEN_SESSION": "run", "KAIZEN_LABELS": "a=b"}
    fire(repo, "codex", "SessionStart", env=own | {"CLAUDE_CODE_SESSION_ID": "outer"})
    (record,) = repo.records()
    said = [record[name] for name in ("agent", "flavor", "session_id", "labels")]
    assert said == ["tdd", "codex", "run", {"a": "b"}]


@pytest.mark.parametrize("shell", [GEMINI_SHELL, {"GEMINI_CLI": "1"}], ids=["hooks off", "on"])
def test_geminis_commits_are_recorded_and_a_persons_are_not(repo, shell):
    install(repo, "gemini")
    fire(repo, "gemini", "SessionStart")
    repo.commit({"person": "1\n"})
    fire(repo, "gemini", "BeforeTool")
    for name in "ab":
        repo.write({name: numbered(name, 3)})
        repo.git("add", name)
        repo.git("commit", "-m", name, env=shell)
    made = repo.git("rev-list", "--reverse", "-2", "HEAD").split()
    repo.git("commit", "--amend", "-m", "reworded", env=shell)
    fire(repo, "gemini", "AfterTool")
    repo.commit({"person": "2\n"})
    fire(repo, "gemini", "AfterTool")
    claims = [(r["commit"], r["flavor"], r["session_id"]) for r in repo.records("commit")]
    assert claims == [(oid, "gemini", "s1") for oid in made]
    assert made[1] in repo.git("notes", "--ref=kaizen", "show", "HEAD^")


@pytest.mark.parametrize("hooks", ["", "-c core.hooksPath="], ids=["hooks on", "off"])
def test_a_run_keeps_its_session_where_gemini_strips_the_environment(repo, hooks):
    install(repo, "gemini")
    repo.write({"../gemini": GEMINI_IN_CI.replace("HOOKS", hooks)})
    command = ("run", "tdd", "--model=m", "--label=a=b", "--", sys.executable, "../gemini")
    repo.kaizen(*command, env={"KAIZEN_SESSION": "run"})
    said = [(r["kind"], r["agent"], r["session_id"], r["labels"]) for r in repo.records()]
    kinds = "session", "commit", "execution"
    assert said == [(kind, "tdd", "run", {"a": "b"}) for kind in kinds]


def test_a_persons_commit_during_geminis_command_is_not_taken(repo):
    install(repo, "gemini")
    repo.commit()
    call(repo, "gemini", "before-shell", GEMINI)
    repo.commit()
    repo.git("commit", "--allow-empty", "-m", "own", env=GEMINI_SHELL)
    call(repo, "gemini", "after-shell", GEMINI)
    assert [record["commit"] for record in repo.records()] == [repo.head()]


@pytest.mark.parametrize(("other_command", "expected"), [("make", ["s1"]), ("git commit", [])])
def test_of_two_gemini_commands_at_once_only_a_sole_committer_is_credited(
    repo, other_command, expected
):
    own = GEMINI | {"tool_input": {"command": "git commit"}}
    other = GEMINI | {"session_id": "s2", "tool_input": {"command": other_command}}
    for payload in (own, other):
        call(repo, "gemini", "before-shell", payload)
    repo.commit()
    for payload in (other, own):
        call(repo, "gemini", "after-shell", payload)
    assert [record["session_id"] for record in repo.records()] == expected


def test_an_unannounced_gemini_command_claims_only_the_commits_it_names(repo):
    repo.commit()
    oid = repo.commit()
    call(repo, "gemini", "after-shell", GEMINI | {"tool_input": {"command": "git commit -am x"}})
    assert [record["commit"] for record in repo.records()] == [oid]


def test_uninstall_removes_the_files_and_folders_that_init_made(repo):
    exclude = (repo.path / ".git/info/exclude").read_bytes()
    for _ in range(2):
        repo.init(*(f"--agent={agent}" for agent in HOOK_SETTINGS))
    assert ".claude" not in repo.git("status", "--porcelain")
    fire(repo, "claude", "SessionStart")
    repo.kaizen("uninstall")
    assert [path.name for path in repo.path.iterdir()] == [".git"]
    assert (repo.path / ".git/info/exclude").read_bytes() == exclude


THEIRS = """{
\t// mine
\t"theme": "caf\u00e9 // no comment", /* ] */
\t"hooks": {
\t\t"SessionStart": [{"hooks": [{"type": "command", "command": "mine"}]}] // last
\t}
}
"""


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
@pytest.mark.parametrize("later", ["theme", "changed"], ids=["untouched", "edited since"])
def test_the_users_settings_survive_byte_for_byte(repo, newline, later):
    path = repo.path / ".gemini/settings.json"
    original = THEIRS.replace("\n", newline).encode()
    repo.write({".gemini/settings.json": original})
    path.chmod(0o600)
    install(repo, "gemini")
    settings = json_edit.parse(path.read_text())
    assert settings["hooks"]["SessionStart"][0]["hooks"][0]["command"] == "mine"
    assert [len(groups) for groups in settings["hooks"].values()] == [2, 1, 1, 1, 1]
    path.write_bytes(path.read_bytes().replace(b"theme", later.encode()))
    agent_settings.undo_edits(repo.open())
    assert path.read_bytes() == original.replace(b"theme", later.encode())
    assert path.stat().st_mode & 0o777 == 0o600


def test_a_handler_added_beside_ours_stays(repo):
    install(repo, "codex")
    path = repo.path / ".codex/hooks.json"
    settings = json.loads(path.read_text())
    settings["hooks"]["SessionEnd"][0]["hooks"].append({"command": "mine"})
    path.write_text(json.dumps(settings))
    agent_settings.undo_edits(repo.open())
    left = {"hooks": {"SessionEnd": [{"hooks": [{"command": "mine"}]}]}}
    assert json.loads(path.read_text()) == left


@pytest.mark.parametrize("text", ['{"a": 1,}', "[]", '{"hooks": {"SessionEnd": {}}}'])
def test_broken_settings_are_refused_untouched(repo, text):
    repo.write({".codex/hooks.json": text})
    assert "hooks.json" in repo.kaizen("init", "--agent", "codex", status=2).stderr
    assert (repo.path / ".codex/hooks.json").read_text() == text
    assert not (repo.path / ".git/hooks/post-commit").exists()


VALUES = st.recursive(
    st.none() | st.integers() | st.text('/*"\\,]}a\n'),
    lambda v: st.lists(v, max_size=3) | st.dictionaries(st.text(max_size=2), v, max_size=3),
    max_leaves=5,
)


@given(st.lists(VALUES, max_size=3), VALUES, st.sampled_from([None, 2, "\t"]), st.integers(0, 3))
def test_editing_the_text_equals_editing_the_value(items, new, indent, place):
    text = json_edit.append(json.dumps({"k": items}, indent=indent), ["k"], new)
    items.append(new)
    assert json.loads(text) == {"k": items}
    place %= len(items)
    del items[place]
    assert json.loads(json_edit.remove(text, ["k", place])) == {"k": items}
