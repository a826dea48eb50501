"""Each tool's usage, from what the real program printed, and what each session cost."""

import json
from pathlib import Path

import pytest

from git_kaizen.errors import BadInput
from git_kaizen.executions.importing import import_ledgers
from git_kaizen.ledgers.columns import Columns
from git_kaizen.store.read import read_records
from git_kaizen.usage.sessions import session_costs

SAMPLES = Path(__file__).with_name("samples")
CLAUDE, CODEX = "c0819e51-fe74-4a76-a5e1-5f7fd5ac03c5", "01a2b133-8de0-7360-94ad-1f6754281673"
GEMINI, COPILOT = "32e0d750-ead9-4e5b-b21f-bf040305f2f1", "67e01bda-9129-4c04-8671-59e724b09977"
OPENCODE, UNPRICED = "ses_d4ecc1814ffennh8Xp378wrqY6", "cacc91a8-4c11-42e2-a074-0a18666e5ea2"


def bring(repo, *names, **options):
    paths = [SAMPLES / name for name in names]
    return import_ledgers(repo.open(), paths, agent=None, skip_invalid=False, **options)


def edited(repo, name, old, new):
    text = (SAMPLES / name).read_text()
    assert old in text
    repo.write({name: text.replace(old, new)})
    return repo.path / name


def costs(repo):
    found = session_costs(read_records(repo.open()))
    return {s: (cost.tokens, cost.usd and round(cost.usd, 7)) for s, cost in found.items()}


@pytest.mark.parametrize(
    ("names", "session", "model", "tokens", "usd"),
    [
        ("claude.json", CLAUDE, "claude-sonnet-4-5", (200, 2000, 100, 40), 0.002175),
        ("claude-resumed.jsonl", CLAUDE, "claude-sonnet-4-5", (300, 3000, 150, 60), 0.0032625),
        ("claude-unpriced.json", UNPRICED, "own-model-1", (100, 1000, 50, 20), None),
        ("codex.jsonl", CODEX, None, (200, 2000, 0, 40), None),
        ("gemini.json", GEMINI, "gemini-2.5-pro", (200, 2000, 0, 50), None),
        ("gemini-resumed.jsonl", GEMINI, "gemini-2.5-pro", (100, 1000, 0, 25), None),
        ("copilot-usage.json copilot.jsonl", COPILOT, "gpt-4.1", (200, 2000, 0, 40), None),
        ("opencode.jsonl", OPENCODE, None, (200, 2000, 0, 40), 0.0018),
        ("ccusage-codex.json", CODEX, "gpt-5.1-codex", (300, 3000, 0, 60), 0.00135),
    ],
    ids=lambda value: value if "json" in str(value) else "",
)
def test_each_format_gives_the_tokens_that_the_model_reported(
    repo, names, session, model, tokens, usd
):
    repo.record("session", session_id=session)
    bring(repo, *names.split())
    [record] = repo.records("usage")
    kinds = ("input", "cache_read", "cache_write", "output")
    assert record["tokens"] == dict(zip(kinds, tokens, strict=True))
    assert (record["session_id"], record.get("model")) == (session, model)
    assert costs(repo) == {session: (sum(tokens), usd)}
    assert "MOCK REPLY" not in str(record) and "RUN<<" not in str(record)
    assert bring(repo, *names.split()).imported == 0


@pytest.mark.parametrize(
    ("names", "tokens"),
    [
        (["claude.json", "claude-resumed.jsonl"], 3510),
        (["codex-resumed.jsonl", "codex.jsonl"], 3360),
        (["gemini.json", "gemini-resumed.jsonl"], 3375),
        (["copilot-usage.json", "copilot-usage-resumed.json"], 3360),
    ],
)
def test_a_resumed_session_counts_each_call_once(repo, names, tokens):
    for name in names:
        bring(repo, name, columns=Columns(defaults={"session_id": COPILOT}))
    assert [cost[0] for cost in costs(repo).values()] == [tokens]


def test_opencodes_turns_count_once_in_whatever_files_they_come(repo):
    second = edited(repo, "opencode.jsonl", "prt_", "prt_next")
    repo.write({"both": (SAMPLES / "opencode.jsonl").read_text() * 2 + second.read_text()})
    bring(repo, second)
    bring(repo, repo.path / "both")
    assert costs(repo) == {OPENCODE: (4480, 0.0036)}


@pytest.mark.parametrize(
    ("name", "session", "call"),
    [
        ("codex.jsonl", CODEX, {"type": "item.completed", "item": {"type": "collab_tool_call"}}),
        ("opencode.jsonl", OPENCODE, {"type": "tool_use", "part": {"tool": "task"}}),
    ],
)
def test_a_session_with_unreported_subagents_has_no_known_cost(repo, name, session, call):
    repo.commit({"a.py": "a = 1\n"}, session=session)
    first, *rest = (SAMPLES / name).read_text().splitlines()
    repo.write({name: "\n".join([first, json.dumps(call | {"sessionID": session}), *rest])})
    bring(repo, repo.path / name, "codex-resumed.jsonl" if session == CODEX else name)
    cost = repo.json("report")["totals"]["cost"]
    assert (cost["coverage"], cost["incomplete"], cost["tokens_per_lasting_line"]) == (0, 1, None)
    assert "only a part of 1 session" in repo.kaizen("report").stdout
    repo.record("execution", agent="a", success=True, session_id=session, tokens=9000)
    assert costs(repo)[session][0] == 9000


def test_a_fork_that_prints_as_its_origin_does_is_recorded_as_itself(repo):
    repo.kaizen("run", "tdd", "--", "sh", "-c", f"cat {SAMPLES}/opencode.jsonl", "kilo")
    assert [record["flavor"] for record in repo.records()] == ["kilo", "kilo"]


def test_a_model_without_a_price_is_not_free(repo):
    bring(repo, edited(repo, "opencode.jsonl", '"cost":0.0009', '"cost":0'))
    assert costs(repo) == {OPENCODE: (2240, None)}


def test_a_session_known_from_two_sources_counts_once(repo):
    bring(repo, "claude-resumed.jsonl", "codex.jsonl", "gemini.json", "opencode.jsonl")
    repo.record("execution", agent="a", success=True, session_id=CODEX, tokens=240)
    assert "left out the usage of 2 session(s)" in bring(repo, "ccusage.json").warnings[0]
    assert costs(repo) == {
        CLAUDE: (3510, 0.0032625),
        CODEX: (3360, 0.00135),
        GEMINI: (3375, 0.0015),
        OPENCODE: (2240, 0.0018),
    }


def test_ccusages_sessions_of_other_projects_stay_out(repo):
    repo.commit(session=CLAUDE)
    assert "left out" in bring(repo, "ccusage-claude.json").warnings[0]
    bring(repo, "ccusage.json", known_sessions_only=True)
    assert costs(repo) == {CLAUDE: (3360, 0.0027)}
    bring(repo, edited(repo, "ccusage-claude.json", "-home-dev-shop", f"{repo.path}/src"))
    assert costs(repo)[UNPRICED] == (1120, None)


def test_a_sessions_executions_add_up_and_its_digest_does_not(repo):
    run = {"agent": "a", "success": True, "session_id": "s"}
    repo.record("execution", **run, tokens=100, cost_usd=1, helix_session_uid="claude:x")
    repo.record("execution", **run, tokens={"input": 20, "output": 5}, metadata={"cost_usd": 0.5})
    repo.record("execution", agent="a", success=True, helix_session_uid="claude:x", tokens=120)
    repo.record("execution", **run | {"session_id": "t"}, tokens="many")
    repo.record("usage", session_id="t", tokens={"input": -1}, cost_usd=[1])
    assert costs(repo) == {"s": (125, 1.5)}


@pytest.mark.parametrize(
    ("name", "old", "new", "words"),
    [
        ("claude.json", '"inputTokens":200', '"inputTokens":-2', "line 1: `inputTokens` .* not -2"),
        ("claude.json", '"total_cost_usd":0.002175', '"total_cost_usd":NaN', "line 1: .* finite"),
        ("claude.json", '"result_index":0}', "", "line 1: the JSON object is cut off"),
        ("codex.jsonl", '"output_tokens":40', '"output_tokens":1e999', "line 7: .* finite"),
        ("codex.jsonl", '"input_tokens":2200', '"input_tokens":22', "line 7: .* more cached"),
        ("codex.jsonl", "turn.completed", "turn.failed", "line 7: it holds no usage"),
        ("codex.jsonl", ":10}}", ":1", "line 7: the JSON object is cut off"),
        ("gemini.json", '"cached": 2000', '"cached": "MOCK REPLY"', "line 1: `cached`"),
        ("opencode.jsonl", '"read":1000', '"read":-1', "line 3: `read`"),
        ("ccusage.json", "3375", "-1", "line 1: session 4: `totalTokens`"),
        ("copilot-usage.json", "{", "{", "line 1: it names no session; give --set"),
        ("copilot.jsonl", "{", "{", "--usage-output-file"),
    ],
    ids=range(12),
)
def test_bad_usage_is_refused_by_file_and_line(repo, name, old, new, words):
    with pytest.raises(BadInput, match=f"{name}.*{words}") as refusal:
        bring(repo, "gemini-resumed.jsonl", edited(repo, name, old, new))
    assert not repo.records() and "MOCK REPLY" not in str(refusal.value)


def test_an_execution_that_carries_a_tools_fields_is_still_an_execution(repo):
    fields = {"agent": "a", "success": True, "timestamp": "2024-01-01T00:00:00Z", "modelUsage": {}}
    repo.kaizen("metrics", "import", stdin=json.dumps(fields))
    assert [record["kind"] for record in repo.records()] == ["execution"]
