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
        ("Assisted-by: Claude Code (claude-opus-4-5)", ("claude", "claude-opus-4-5", None)),
        ("Assisted-by: ClaudeCode:claude-opus-4-8", ("claude", "claude-opus-4-8", None)),
        ("Assisted-by: Claude Code:Claude Opus 4.8", ("claude", "Claude Opus 4.8", None)),
        ("Assisted-by: Claude Code: Opus 4.8", ("claude", "Opus 4.8", None)),
        ("Assisted-by: Claude Code (model: sonnet)", ("claude", "sonnet", None)),
        ("Assisted-by: Claude Code 2.1.3", ("claude", None, None)),
        ("Assisted-by: Claude (Anthropic)", ("claude", None, None)),
        ("Assisted-by: Claude Opus 5 (1M context)", ("claude", "Claude Opus 5 (1M context)", None)),
        ("Assisted-by: Claude Opus 4.5 via Cursor", ("cursor", "Claude Opus 4.5", None)),
        ("Assisted-by: Cursor AI, claude-4-sonnet", ("cursor", "claude-4-sonnet", None)),
        ("Assisted-by: GitHub Copilot:gpt-5.2", ("copilot", "gpt-5.2", None)),
        ("Assisted-by: OpenAI Codex GPT-5", ("codex", "GPT-5", None)),
        ("Assisted-by: opencode/anthropic/opus-5", ("opencode", "anthropic/opus-5", None)),
        ("Assisted-by: gemini-2.5-pro (Gemini CLI)", ("gemini", "gemini-2.5-pro", None)),
        ("Assisted-by: Gemini 2.5 Pro", ("gemini", "Gemini 2.5 Pro", None)),
        ("Assisted-by: Kimi-K2 via Crush <crush@charm.land>", ("crush", "Kimi-K2", None)),
        ("Assisted-by: Claude Code <ai@example.com>", ("claude", None, None)),
        ("Assisted-by: GPT-6.1-Sol", ("unknown", "GPT-6.1-Sol", None)),
        ("Assisted-by: Newcomer:own-7", ("newcomer", "own-7", None)),
        ("Generated-by: Codex (gpt-5.5)", ("codex", "gpt-5.5", None)),
        ("Co-authored-by: Roo Code <roomote@roocode.com>", ("roo", None, None)),
    ],
)
def test_marks_in_the_message(message, author):
    assert marked(message) == [author]


OPUS, SONNET = (
    f"Co-Authored-By: {name} <noreply@anthropic.com>" for name in ("Opus 5", "Sonnet 5")
)
ONE, TWO = "Claude-Session: one", "Claude-Session: two"
PAIRED = {("Opus 5", "one"), ("Sonnet 5", "two")}


@pytest.mark.parametrize(
    ("message", "pairs"),
    [
        (f"* a\n\n{OPUS}\n{ONE}\n\n* b\n\n{SONNET}\n{TWO}\n\n-----\n\n{OPUS}\n{SONNET}", PAIRED),
        (f"* a\n\n{ONE}\n\n{OPUS}\n\n* b\n\n{TWO}\n\n{SONNET}", PAIRED),
        (f"{OPUS}\n{ONE}\n\n{TWO}\n{SONNET}", PAIRED),
        (f"{OPUS}\n{ONE}\n{SONNET}\n{TWO}", PAIRED),
        (f"* a\n\n{OPUS}\n{ONE}\n\n* b\n\n{TWO}", {("Opus 5", "one"), (None, "two")}),
        (f"* a\n\n{OPUS}\n\n* b\n\n{SONNET}\n{TWO}", {("Opus 5", None), ("Sonnet 5", "two")}),
        (
            f"* a\n\n{ONE}\n\n* b\n\n{TWO}\n\n-----\n\n{OPUS}",
            {("Opus 5", "one"), ("Opus 5", "two")},
        ),
    ],
    ids=range(7),
)
def test_each_block_of_a_squash_pairs_its_session_with_its_model(message, pairs):
    assert {(model, session) for _, model, session in marked(message)} == pairs


def test_marks_in_the_author():
    assert marked(name="Dev (aider)") == [("aider", None, None)]
    roomote = {"name": "roomote[bot]", "email": "219738659+roomote[bot]" + GH}
    assert marked(**roomote) == [("roo", None, None)]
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
        {"message": "Assisted-by: Devin (Acme)"},
        {"message": "Assisted-by: Pat Doe (Cursor)"},
        {"message": "Assisted-by: Gemma Jones, Claude Dupont"},
        {"message": "Generated-by: protoc:3.21"},
        {"name": "Pat", "email": "pat@example.bot"},
        {"name": "Pat Bot", "email": "pat.bot@example.com"},
        {"name": "Anne Le Bot"},
        {"name": "Staff", "email": "staff@roocode.com"},
        {"message": f"Document the line `{CLAUDE}`"},
        {"subject": "aider: update to 0.86"},
        {"name": "Haider", "email": "dev+claude@example.com"},
        {"name": "Abbot", "email": "aider.fan@example.com"},
    ],
)
def test_what_is_not_an_agent(facts):
    assert marked(**facts) == [("unattributed", None, None)]


@pytest.mark.parametrize(
    "name",
    [
        "dependabot[bot]",
        "github-actions[bot]",
        "release-robot",
        "dlp-bot",
        "CI Bot",
        "OpenHands Bot",
    ],
)
def test_bots_are_not_agents(name):
    assert marked(name=name, email=f"41898282+{name}{GH}") == [("bot", None, None)]


@pytest.mark.parametrize("email", ["github-actions@github.com", "bot@example.com"])
def test_a_bot_may_be_known_by_its_address(email):
    assert marked(name="Maintenance", email=email) == [("bot", None, None)]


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


def test_entire_may_keep_one_ref_for_each_checkpoint(repo):
    checkpoint = "01KVBJCWYA4YW6J5M9GP655HZN"
    session = {"session_id": "s", "agent": "Codex", "model": "gpt-5.5"}
    tip = repo.commit(
        {"metadata.json": json.dumps({"sessions": [{}]}), "0/metadata.json": json.dumps(session)}
    )
    repo.git("update-ref", f"refs/entire/checkpoints/ZN/{checkpoint}", tip)
    commit = repo.commit(message=f"x\n\nEntire-Checkpoint: {checkpoint}")
    assert sessions(repo, commit) == [("codex", "s", "entire")]
    assert repo.json("explain", commit)["sessions"][0]["model"] == "gpt-5.5"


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
