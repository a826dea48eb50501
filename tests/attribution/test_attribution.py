import json

import pytest

from git_kaizen.agents.table import agent_table
from git_kaizen.attribution.marks import Marks
from git_kaizen.config import Config
from git_kaizen.git.commits import Commit

GH = "@users.noreply.github.com"
CLAUDE = "Co-Authored-By: Claude Opus 4.6 <NoReply@Anthropic.com>"
SECRET = "a private conversation"


def marked(message="", name="Dev", email="dev@example.com", subject="Fix it"):
    commit = Commit("0", "0", (), 0, 0, name, email, f"{subject}\n\n{message}\n")
    return [(a.agent, a.model, a.session_id) for a in Marks(agent_table(Config())).authors(commit)]


def sessions(repo, commit):
    found = repo.json("explain", commit)["sessions"]
    return [(row["agent"], row["session_id"], row["source"]) for row in found]


@pytest.mark.parametrize(
    ("message", "author"),
    [
        (f"{CLAUDE}\n\nExecuted-By: ci", ("claude", "Claude Opus 4.6", None)),
        (f"* Squashed\n\n    {CLAUDE}\n\n* More", ("claude", "Claude Opus 4.6", None)),
        ("Co-authored-by: Night Shift <noreply@anthropic.com>", ("claude", None, None)),
        ("🤖 Generated with [Claude Code](https://claude.com)", ("claude", None, None)),
        ("Claude-Session: https://claude.ai/code/session_01", ("claude", None, "session_01")),
        ("https://claude.ai/code/session_01Ab", ("claude", None, "session_01Ab")),
        ("Co-authored-by: aider (gpt-4o) <aider@aider.chat>", ("aider", "gpt-4o", None)),
        ("Co-authored-by: Codex <noreply@openai.com>", ("codex", None, None)),
        ("Made-with: Cursor", ("cursor", None, None)),
        ("Amp-Thread-ID: https://ampcode.com/threads/T-1?x=1", ("amp", None, "T-1")),
        ("Copilot-Session: 4f1c", ("copilot", None, "4f1c")),
        ("Assisted-by: Claude:claude-3-opus sparse", ("claude", "claude-3-opus", None)),
        ("Assisted-by: Opus 4.7", ("claude", "Opus 4.7", None)),
        ("Assisted-by: LLM sparse", ("unknown", None, None)),
    ],
)
def test_marks_in_the_message(message, author):
    assert marked(message) == [author]


def test_marks_in_the_author():
    assert marked(name="Dev (aider)") == [("aider", None, None)]
    logs = "Agent-Logs-Url: https://github.com/acme/shop/sessions/77"
    assert marked(logs, email="198982749+Copilot" + GH) == [("copilot", None, "77")]


@pytest.mark.parametrize(
    "facts",
    [
        {"message": "Co-authored-by: Copilot <175728472+Copilot" + GH + ">"},
        {"message": "Co-authored-by: Devin <devin@example.com>"},
        {"message": "Co-authored-by: Staff <staff@anthropic.com>"},
        {"message": "Co-authored-by: Claude <not.noreply@anthropic.com>"},
        {"message": "Assisted-by: Claude Example <claude@example.com>"},
        {"message": "Assisted-by: Jules"},
        {"message": f"Document the line `{CLAUDE}`"},
        {"subject": "aider: update to 0.86"},
        {"name": "Haider", "email": "dev+claude@example.com"},
        {"name": "Abbot", "email": "aider.fan@example.com"},
    ],
)
def test_what_is_not_an_agent(facts):
    assert marked(**facts) == [("unattributed", None, None)]


@pytest.mark.parametrize("name", ["dependabot[bot]", "github-actions[bot]", "release-robot"])
def test_bots_are_not_agents(name):
    assert marked(name=name, email=f"41898282+{name}{GH}") == [("bot", None, None)]


def test_aider_as_committer_alone_is_no_mark(repo):
    repo.git("commit", "--allow-empty", "-m", "x", env={"GIT_COMMITTER_NAME": "Dev (aider)"})
    assert [group["name"] for group in repo.json("report")["groups"]] == ["unattributed"]


def test_config_adds_an_agent(repo):
    commit = repo.commit(message="x\n\nCo-authored-by: Helper <helper@example.com>\nRun-Id: 12")
    row = "agents:\n  helper:\n    emails: [helper@example.com]\n    session_trailers: Run-Id\n"
    prefixed = repo.commit(message="aider: fix")
    repo.write({".kaizen/config.yaml": row + '  aider:\n    subject_prefixes: "aider: "\n'})
    assert sessions(repo, prefixed) == [("aider", None, "commit")]
    assert sessions(repo, commit) == [("helper", "12", "commit")]


def add_git_ai_note(repo, commit, attested):
    def agent(tool, session):
        identity = {"tool": tool, "id": session, "model": "default"}
        return {"agent_id": identity, "messages": [{"text": SECRET}]}

    metadata = {
        "sessions": {"s_1": agent("codex-cloud", "one"), "s_2": agent("cursor", "unattested")},
        "prompts": {"abcdef0": agent("claude", "two")},
        "humans": {"h_1": {}},
    }
    keys = "".join(f"  {key} 1-4\n" for key in attested)
    note = f'"a b.py"\n{keys}---\n{json.dumps(metadata)}'
    repo.git("notes", "--ref=ai", "add", "-F", "-", commit, stdin=note)


def test_sources_rank_records_then_git_ai_then_the_commit(repo):
    ours = repo.commit(message=f"x\n\n{CLAUDE}", session="s", agent="tdd")
    theirs, by_hand = repo.commit(message=f"x\n\n{CLAUDE}"), repo.commit(message=f"x\n\n{CLAUDE}")
    add_git_ai_note(repo, ours, ["s_1::t_1"])
    add_git_ai_note(repo, theirs, ["s_1::t_1", "abcdef0", "s_9::t_1"])
    add_git_ai_note(repo, by_hand, ["h_1"])
    assert sessions(repo, ours) == [("tdd", "s", "record")]
    assert sessions(repo, theirs) == [("codex", "one", "git-ai"), ("claude", "two", "git-ai")]
    assert sessions(repo, by_hand) == [("claude", None, "commit")]
    report = repo.json("report")
    commits = {group["name"]: group["commits"] for group in report["groups"]}
    assert (report["totals"]["commits"], commits) == (3, {"tdd": 1, "codex": 1, "claude": 2})
    stored = b"".join(p.read_bytes() for p in (repo.path / ".git/kaizen").rglob("*") if p.is_file())
    assert SECRET not in repo.kaizen("explain", theirs, "--json").stdout + stored.decode("latin-1")


def test_entire_checkpoints_give_their_sessions(repo):
    repo.git("checkout", "-qb", "entire/checkpoints/v1")
    uuid = "3f2c9a1e-0b7d-4c55-9e21-6a8d4f0c7b13"
    first = {"session_id": f"2026-01-05-{uuid}", "agent": "Claude Code", "summary": SECRET}
    repo.commit(
        {
            "ab/cdef012345/metadata.json": json.dumps({"sessions": [{}, {}]}),
            "ab/cdef012345/0/metadata.json": json.dumps(first),
            "ab/cdef012345/1/metadata.json": json.dumps({"session_id": "b", "agent": "Agent"}),
        }
    )
    repo.git("checkout", "-q", "--orphan", "main")
    known = repo.commit(message="x\n\nEntire-Checkpoint: abcdef012345")
    lost = repo.commit(message="x\n\nEntire-Checkpoint: 000000000000")
    assert sessions(repo, known) == [("claude", uuid, "entire"), ("unknown", "b", "entire")]
    assert sessions(repo, lost) == []
    repo.kaizen("report", "--branch", "entire/checkpoints/v1", status=2)


def test_the_persona_comes_from_the_one_agent_that_closed_the_session(repo):
    commit = repo.commit()
    repo.record("commit", commit=commit, agent="claude", flavor="claude", session_id="s")
    repo.record("session", session_id="s", phase="start", flavor="claude", model="m1")
    repo.record("execution", session_id="s", agent="tdd", success=True)
    assert sessions(repo, commit) == [("tdd", "s", "record")]
    assert [group["name"] for group in repo.json("report", "--by", "model")["groups"]] == ["m1"]
    repo.record("execution", session_id="s", agent="docs", success=True)
    assert sessions(repo, commit) == [("claude", "s", "record")]


def test_records_left_on_head_claim_nothing(repo):
    commit = repo.commit()
    repo.record("execution", session_id="s", agent="tdd", success=True)
    assert sessions(repo, commit) == []
