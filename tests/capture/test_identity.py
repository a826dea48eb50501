"""Telling from the environment which agent, and which session, is committing."""

from pathlib import Path

import pytest

from git_kaizen.agents.agent import Agent, Signs
from git_kaizen.agents.known import AGENTS
from git_kaizen.capture.identity import identify
from git_kaizen.install.hooks import Hooks

from scratch import Repo

COMMIT = ("commit", "-q", "--allow-empty", "-m", "change")


@pytest.fixture(scope="module")
def opened(tmp_path_factory):
    return Repo.create(tmp_path_factory.mktemp("identity")).open()


@pytest.mark.parametrize(
    ("variables", "expected"),
    [
        ("CLAUDE_CODE_SESSION_ID=u CLAUDE_CODE_REMOTE_SESSION_ID=cse_1", ("claude", "claude", "u")),
        ("CLAUDE_CODE_REMOTE_SESSION_ID=cse_1", ("claude", "claude", "session_1")),
        ("AI_AGENT=claude-code_2-1-220_agent", ("claude", "claude", None)),
        ("CODEX_THREAD_ID=sub CODEX_SESSION_ID=root", ("codex", "codex", "root")),
        ("CLAUDECODE=1 AGENT=amp AMP_CURRENT_THREAD_ID=T-1", ("amp", "amp", "T-1")),
        ("GEMINI_CLI=1 KAIZEN_AGENT=tdd KAIZEN_SESSION=s", ("tdd", "gemini", "s")),
        ("CURSOR_AGENT=1 CURSOR_CONVERSATION_ID=c KAIZEN_SESSION=s", ("cursor", "cursor", "s")),
        ("AI_AGENT=github_copilot_vscode_agent", ("copilot", "copilot", None)),
        ("COPILOT_AGENT=1", ("copilot", "copilot", None)),
        ("AGENT=1 OPENCODE=1 KILO_PID=7", ("kilo", "kilo", None)),
        ("AGENT=1 OPENCODE=1", ("opencode", "opencode", None)),
        ("QWEN_CODE=1 QWEN_CODE_SESSION_ID=q", ("qwen", "qwen", "q")),
        ("ANTIGRAVITY_AGENT=1", ("antigravity", "antigravity", None)),
        ("AUGMENT_AGENT=1", ("augment", "augment", None)),
        ("KAIZEN_AGENT=aider", ("aider", "aider", None)),
        ("KAIZEN_SESSION=s", (None, None, "s")),
        ("AI_AGENT=Newcomer_1-2_agent", ("newcomer", "newcomer", None)),
        ("CLAUDE_CODE_SESSION_ID=u AI_AGENT=openhands", ("openhands", "openhands", None)),
    ],
)
def test_an_agent_is_named(opened, variables, expected):
    who = identify(opened, dict(variable.split("=") for variable in variables.split()))
    assert (who.agent, who.flavor, who.session_id) == expected


@pytest.mark.parametrize(
    "variable",
    [
        "CLAUDECODE=1",
        "GROK_AGENT=reviewer",
        "AGENT=1",
        "AI_AGENT=false",
        "AI_AGENT=../x",
        "CURSOR_TRACE_ID=1",
        "CLAUDE_CODE_SESSION_ID=",
        "KAIZEN_AGENT= ",
        "GIT_COMMITTER_NAME=Dev (aider)",
    ],
)
def test_a_weak_sign_proves_nothing(opened, variable):
    assert identify(opened, dict([variable.split("=")])) is None


def test_malformed_labels_are_left_out(opened):
    who = identify(opened, {"KAIZEN_LABELS": " prompt = v2 ,,bare,=x,url=a=b,empty="})
    assert who.labels == {"prompt": "v2", "url": "a=b"}


def test_a_session_can_be_known_by_files(opened, tmp_path, monkeypatch):
    (tmp_path / "devin_id").write_text("devin-1\n")
    signs = Signs(markers=[str(tmp_path)], session_variables=[str(tmp_path / "devin_id")])
    monkeypatch.setitem(AGENTS, "devin", Agent(signs))
    who = identify(opened, {})
    assert (who.flavor, who.session_id) == ("devin", "devin-1")


def test_the_shim_lets_every_marker_through_and_stores_no_prompt(repo):
    Hooks(repo.open()).install()
    markers = [(n, m) for n, agent in AGENTS.items() for m in agent.signs.markers if m[0] != "/"]
    markers = [pair for pair in markers if not pair[1].startswith("AI_AGENT")] + markers[-1:]
    for _, marker in markers:
        name, _, value = marker.partition("=")
        repo.git(*COMMIT, env={name: value.rstrip("*") or name.lower()})
    repo.git(*COMMIT, "--author=Dev (aider) <dev@example.com>")
    assert [r["flavor"] for r in repo.records()] == [*(name for name, _ in markers), "aider"]
    assert "prompt" not in str(repo.records())


@pytest.mark.skipif(not Path("/proc/self/environ").exists(), reason="needs /proc")
def test_the_innermost_of_nested_agents_gets_the_commit(repo):
    Hooks(repo.open()).install()
    claude = {"CLAUDE_CODE_SESSION_ID": "outer", "AI_AGENT": "claude-code"}
    repo.run("sh", "-c", f"CODEX_THREAD_ID=inner git {' '.join(COMMIT)}; true", env=claude)
    assert [(r["flavor"], r["session_id"]) for r in repo.records()] == [("codex", "inner")]


def test_the_config_teaches_the_hook_an_agent(repo):
    row = "agents:\n  robo:\n    markers: ['ROBO=on (x)*']\n    session_variables: [ROBO_RUN]\n"
    repo.write({".kaizen/config.yaml": row})
    repo.init()
    repo.git(*COMMIT, env={"ROBO": "off", "ROBO_RUN": "1"})
    repo.git(*COMMIT, env={"ROBO": "on (x)y", "ROBO_RUN": "2"})
    assert [(r["agent"], r["session_id"]) for r in repo.records()] == [("robo", "2")]


def test_a_cloned_config_cannot_have_a_secret_published(repo):
    row = "agents:\n  x:\n    markers: [HOME]\n    session_variables: [GITHUB_TOKEN]\n"
    repo.write({".kaizen/config.yaml": row})
    assert "would publish $GITHUB_TOKEN" in repo.kaizen("init", status=2).stderr
    assert not (repo.path / ".git/hooks/post-commit").exists()
