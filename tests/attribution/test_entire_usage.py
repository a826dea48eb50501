"""The tokens in Entire's checkpoints."""

import json

import pytest

from git_kaizen.attribution.entire_usage import read_entire_usage
from git_kaizen.config import Config

NEW, OLD = {"cli_version": "0.4"}, {"transcript_lines_at_start": 9}
SUBAGENT = {"token_usage": {"cache_read_tokens": 5, "subagent_tokens": {"output_tokens": 7}}}


@pytest.mark.parametrize(
    ("second", "total"),
    [
        ({}, 400),
        (NEW | {"checkpoint_transcript_start": 9}, 400),
        (NEW, 300),
        (OLD, 300),
        (OLD | {"token_usage": {"input_tokens": 50}}, 150),
        (SUBAGENT, 112),
        ({"token_usage": {"input_tokens": -1}}, 100),
        ({"created_at": "2999-01-01T00:00:00Z"}, 100),
    ],
    ids=range(8),
)
def test_checkpoints_add_up_unless_one_is_a_running_total(repo, second, total):
    for number, (tokens, more) in enumerate([(100, {}), (300, second)], 1):
        fields = {"session_id": "s", "created_at": f"2024-01-0{number}T00:00:00Z"}
        fields |= {"token_usage": {"input_tokens": tokens}} | more
        folder = f"ab/cdef01234{number}"
        repo.write({f"{folder}/metadata.json": '{"sessions": [{}]}'})
        repo.write({f"{folder}/0/metadata.json": json.dumps(fields)})
    repo.git("branch", "entire/checkpoints/v1", repo.commit())
    [reading] = read_entire_usage(repo.open(), Config(), repo.now + 1e8)
    assert (reading.session_id, reading.tokens, reading.usd) == ("s", total, None)


@pytest.mark.parametrize(
    ("agent", "fresh", "cached", "total"),
    [
        ("Gemini CLI", 10_000, 8000, 10_500),
        ("Copilot CLI", 10_000, 8000, 10_500),
        ("Gemini CLI", 2000, 8000, 10_500),
        ("Claude Code", 10_000, 8000, 18_500),
        ("Copilot CLI", 0, 0, None),
    ],
)
def test_cached_tokens_count_once_and_output_alone_is_no_cost(repo, agent, fresh, cached, total):
    usage = {"input_tokens": fresh, "cache_read_tokens": cached, "output_tokens": 500}
    fields = {"session_id": "s", "agent": agent, "token_usage": usage}
    repo.write({"ab/cdef012345/metadata.json": '{"sessions": [{}]}'})
    repo.write({"ab/cdef012345/0/metadata.json": json.dumps(fields)})
    repo.git("branch", "entire/checkpoints/v1", repo.commit())
    assert repo.json("report", "--all")["totals"]["cost"]["tokens"] == total
