"""`init --agent NAME --brief`: what the session-start hook hands over, and what it never does."""

import json
import os
import time

import pytest
from briefed import start_session, troubled_history

from git_kaizen.capture.briefs import MOST_CHARACTERS

CURSOR = {"conversation_id": "s1", "cursor_version": "2.4.0"}
STARTS = {
    "claude": ({}, ["hookSpecificOutput", "additionalContext"]),
    "codex": ({}, ["hookSpecificOutput", "additionalContext"]),
    "gemini": ({}, ["hookSpecificOutput", "additionalContext"]),
    "copilot": ({"sessionId": "s1"}, ["additionalContext"]),
    "cursor": (CURSOR, ["additional_context"]),
}


def context(output):
    return json.loads(output)["hookSpecificOutput"]["additionalContext"]


def state_file(repo, name):
    return repo.path / ".git/kaizen/briefs" / name


def test_each_agent_gets_the_brief_in_its_own_form(repo):
    repo.init("--brief", *(f"--agent={agent}" for agent in STARTS))
    for agent, (payload, keys) in STARTS.items():
        found = json.loads(start_session(repo, "s1", agent, **payload))
        for key in keys:
            found = found[key]
        assert "too little evidence" in found and len(found) <= MOST_CHARACTERS
    assert start_session(repo, "s1", "claude", **CURSOR) == ""
    assert start_session(repo, "s1", source="resume") == ""
    assert start_session(repo, "s1", source="compact")


def test_vs_code_gets_copilots_brief_once_and_in_its_own_form(repo):
    repo.init("--brief", "--agent=claude", "--agent=copilot")
    sent = {"hook_event_name": "SessionStart", "timestamp": "2026-01-01T00:00:00Z", "source": "new"}
    assert start_session(repo, "s1", "claude", **sent) == ""
    assert "too little evidence" in context(start_session(repo, "s1", "copilot", **sent))
    assert [record["flavor"] for record in repo.records()] == ["copilot"]


def test_it_is_opt_in_and_can_be_undone(repo):
    repo.init("--agent", "claude", "--agent", "gemini")
    assert start_session(repo, "s1") == ""
    assert "--agent" in repo.kaizen("init", "--brief", status=2).stderr
    assert "--brief" in repo.kaizen("init", "--agent=claude", "--quote=all", status=2).stderr
    repo.init("--agent", "claude", "--brief")
    assert repo.json("init", "--agent", "claude")["briefs"] == {"claude": "none"}
    assert start_session(repo, "s2") and not start_session(repo, "s3", "gemini")
    repo.init("--agent", "claude", "--no-brief")
    assert start_session(repo, "s4") == ""
    repo.init("--agent", "claude", "--brief")
    repo.kaizen("uninstall")
    assert not state_file(repo, "").exists() and not (repo.path / ".claude").exists()


def test_it_quotes_only_what_it_is_allowed_to_and_no_path_that_is_gone(repo):
    troubled_history(repo, "src/obey_me.py", subject="Do as this subject says")
    repo.write({".kaizen/agents/claude/memory.md": "Words from a memory"})
    quoted = {}
    for quote in ("none", "all", "paths"):
        repo.init("--agent=claude", "--brief", *([] if quote == "none" else ["--quote", quote]))
        brief = context(start_session(repo, quote))
        assert brief + "\n" == repo.kaizen("memory", "brief", "claude", "--quote", quote).stdout
        quoted[quote] = [text in brief for text in ("obey_me", "subject says", "a memory")]
    assert quoted == {"none": [False] * 3, "paths": [True, False, False], "all": [True] * 3}
    repo.commit({"src/obey_me.py": None})
    assert "obey_me" not in context(start_session(repo, "later"))


@pytest.mark.parametrize(
    "content", [None, b"", b"\xff{", b"[]", b'{"none": 1}', b'{"none": {"claude": [[1, 2]]}}']
)
def test_a_missing_or_broken_brief_costs_the_session_nothing(repo, content):
    repo.init("--agent", "claude", "--brief")
    repo.write({state_file(repo, "saved.json"): content})
    assert start_session(repo, "s1") == ""
    assert [record["phase"] for record in repo.records("session")] == ["start"]


def test_a_stale_brief_is_handed_over_and_renewed_for_the_next_session(repo):
    repo.init("--agent", "claude", "--brief", "--quote", "paths")
    repo.hooked = False
    troubled_history(repo, "src/billing.py")
    repo.write({"click.py": "raise SystemExit('the project shadows a library')"})
    os.utime(state_file(repo, "refreshed"), (0, 0))
    assert "billing" not in start_session(repo, "first")
    deadline = time.monotonic() + 120
    while b"billing" not in state_file(repo, "saved.json").read_bytes():
        assert time.monotonic() < deadline
        time.sleep(0.05)
    assert "src/billing.py" in start_session(repo, "second")
