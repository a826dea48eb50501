"""One model is one group, however it is spelt."""

import pytest

from git_kaizen.agents.models import normal_model

SPELLINGS = {
    "claude-sonnet-4.5": [
        "claude-sonnet-4-5-20250929",
        "Claude Sonnet 4.5",
        "anthropic/claude-sonnet-4.5",
        "claude-4.5-sonnet",
        "claude-4.5-sonnet-thinking",
        "Sonnet 4.5",
        "Sonnet4.5",
        "claude-sonnet-4-5[1m]",
        "Claude Sonnet 4.5 (1M context)",
        "us.anthropic.claude-sonnet-4-5-20250929-v1:0",
        "vertex_ai/claude-sonnet-4-5@20250929",
        "openrouter/anthropic/claude-sonnet-4.5:thinking",
    ],
    "claude-sonnet-4": ["claude-sonnet-4-20250514", "claude-sonnet-4-0", "claude-4-sonnet"],
    "claude-sonnet-3.5": ["claude-3-5-sonnet-latest", "claude-3-5-sonnet-v2@20241022"],
    "claude-opus-4.6": ["claude-4.6-opus-max-thinking", "global.anthropic.claude-opus-4-6-v1"],
    "claude-ballad-12.1": ["Claude Ballad 12.1", "claude-ballad-12-1-20290301"],
    "gpt-5": ["GPT-5", '"gpt-5"', "gpt5", "openai/gpt-5-2025-08-07", "gpt-5-high", "OpenAI GPT 5"],
    "gpt-5.1-codex": ["GPT-5.1-Codex", "gpt-5-1-codex"],
    "gemini-2.5-pro": ["Gemini 2.5 Pro", "gemini/gemini-2.5-pro-exp-03-25", "gemini-2.5-pro-001"],
    "o3-mini": ["o3-mini-high", "o3-mini-2025-01-31"],
}
OTHER_MODELS = """gpt-5.1-codex-max gpt-5.1-codex-mini gpt-4o gpt-4 gpt-4.1 gemini-2.5-flash
    gemini-2.5-flash-lite kimi-k2 kimi-k2-thinking mistral-medium-3 deepseek-v3 deepseek-v2
    qwen3:8b qwen3:32b llama-3-70b sonnet m1 In-House"""


@pytest.mark.parametrize("model", SPELLINGS)
def test_every_spelling_gives_one_name(model):
    assert {normal_model(spelling) for spelling in [model, *SPELLINGS[model]]} == {model}


def test_other_models_keep_their_own_names():
    assert list(map(normal_model, OTHER_MODELS.split())) == OTHER_MODELS.split()


def test_reports_group_by_that_name_and_explain_keeps_the_spelling(repo):
    first = repo.commit({"a.py": "a\n"}, session="a", model="claude-sonnet-4-5-20250929")
    repo.commit(message="x\n\nCo-authored-by: Claude Sonnet 4.5 <noreply@anthropic.com>")
    [group] = repo.json("report", "--by", "model")["groups"]
    assert (group["name"], group["commits"]) == ("claude-sonnet-4.5", 2)
    assert repo.json("explain", first)["sessions"][0]["model"] == "claude-sonnet-4-5-20250929"
    gate = ("check", "revert_rate", "--max=1", "--by=model", "--group=Claude Sonnet 4.5")
    assert repo.json(*gate, status=3)["checks"][0]["group"] == "claude-sonnet-4.5"
