"""The real Claude Code and Codex in the sandbox, against a mock model server on loopback."""

import json
import shutil
from contextlib import ExitStack

import pytest

from mock_model import INPUT_TOKENS, OUTPUT_TOKENS, mock_model
from replays import ADD, MEAN, add_mean, needs_bubblewrap, plan_file, start_project, writing

pytestmark = [
    needs_bubblewrap,
    pytest.mark.skipif(
        not (shutil.which("claude") and shutil.which("codex")), reason="needs both agents"
    ),
]

CODEX_SETTINGS = """\
model_provider = "mock"
check_for_update_on_startup = false
[analytics]
enabled = false
[features]
plugins = false
[model_providers.mock]
name = "mock"
base_url = "{url}/v1"
env_key = "CODEX_API_KEY"
request_max_retries = 0
stream_max_retries = 0
"""


def replay(repo, statuses, exit_status):
    """Each agent against a server for each status. Gives the arms, and each one's requests."""
    start_project(repo)
    add_mean(repo)
    arms, requests = {}, {}
    with ExitStack() as stack:
        for name in (f"{agent}-{status}" for agent in ("claude", "codex") for status in statuses):
            agent, status = name.split("-")
            url, requests[name] = stack.enter_context(mock_model(writing(ADD + MEAN), int(status)))
            (repo.path.parent / name).write_text(CODEX_SETTINGS.format(url=url))
            # Whatever else an agent would fetch goes to the mock, which refuses it.
            env = {"HTTPS_PROXY": url, "HTTP_PROXY": url, "NO_PROXY": "127.0.0.1"}
            arms[name] = {"agent": agent, "env": env} | {
                "claude": {
                    "model": "claude-sonnet-4-5",
                    "env": env | {"ANTHROPIC_BASE_URL": url, "CLAUDE_CODE_MAX_RETRIES": "0"},
                },
                "codex": {
                    "model": "mock-1",
                    "files": {"~/.codex/config.toml": name},
                    "prices": {"input": 2, "output": 10},
                },
            }[agent]
        plan = plan_file(repo, arms, budget_usd=100, retries=0)
        keys = {"ANTHROPIC_API_KEY": "key-of-claude", "OPENAI_API_KEY": "key-of-codex"}
        done = repo.kaizen("replay", "run", plan, "-j4", "--json", env=keys, status=exit_status)
    return json.loads(done.stdout)["arms"], requests


def test_each_solves_a_task_and_its_cost_is_read(repo):
    (claude, codex), requests = replay(repo, [200], 0)
    assert claude["solved"] == codex["solved"] == 1
    assert claude["usd"] == pytest.approx(2 * (3 * INPUT_TOKENS + 15 * OUTPUT_TOKENS) / 1e6)
    assert codex["usd"] == pytest.approx(2 * (2 * INPUT_TOKENS + 10 * OUTPUT_TOKENS) / 1e6)
    for name, [first, *_] in requests.items():
        assert "arithmetic mean" in json.dumps(first)
        assert f"key-of-{name.split('-')[0]}" in first["headers"]
        tools = {tool.get("name", tool.get("type")) for tool in first["tools"]}
        assert tools.isdisjoint(["WebSearch", "WebFetch", "web_search"])


def test_a_rate_limit_and_a_failed_login_score_nothing(repo):
    arms, requests = replay(repo, [429, 401], 1)
    assert all(requests.values())
    assert [(arm["attempts"], arm["outages"]) for arm in arms] == [(0, 1)] * 4
