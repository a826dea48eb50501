"""The tokens of the sessions in Entire's checkpoints, also of those that reached no branch."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Mapping
from contextlib import suppress
from typing import Any, NamedTuple

from git_kaizen.agents.agent import Agent
from git_kaizen.agents.known import AGENTS
from git_kaizen.agents.table import agent_table
from git_kaizen.agents.usage import Tokens, counts, inner
from git_kaizen.attribution.entire import ENTIRE_REFS, list_checkpoints, read_checkpoints
from git_kaizen.attribution.git_ai import MAX_FOREIGN_BYTES
from git_kaizen.attribution.marks import Marks
from git_kaizen.config import Config
from git_kaizen.git.objects import ObjectReader
from git_kaizen.git.repository import Repository
from git_kaizen.git.sandbox import Sandbox
from git_kaizen.text import parse_time
from git_kaizen.usage.readings import Reading

_COUNTS = "input_tokens", "cache_read_tokens", "cache_creation_tokens", "output_tokens"
_MAX_NESTING = 8


class _Checkpoint(NamedTuple):
    time: float
    tokens: Tokens
    may_be_total: bool
    tool: str | None
    model: str | None


def read_entire_usage(repo: Repository, config: Config, as_of: float) -> list[Reading]:
    """One reading for each session."""
    if not (refs := repo.refs(*ENTIRE_REFS)):
        return []
    with Sandbox(repo) as sandbox, ObjectReader(sandbox, MAX_FOREIGN_BYTES) as reader:
        sessions = _checkpoints(reader, refs, Marks(agent_table(config)), as_of)
    return [_reading(session, list(found.values())) for session, found in sessions.items()]


def _checkpoints(
    reader: ObjectReader, refs: Mapping[str, str], marks: Marks, as_of: float
) -> dict[str, dict[str, _Checkpoint]]:
    """By session, then by id."""
    sessions: defaultdict[str, dict[str, _Checkpoint]] = defaultdict(dict)
    for name, session, fields in read_checkpoints(reader, refs, list_checkpoints(reader, refs)):
        tool = session.tool and marks.tool_named(session.tool)
        with suppress(ValueError):
            tokens = _tokens(inner(fields, "token_usage"), AGENTS.get(tool or "", Agent()))
            time = parse_time(str(fields["created_at"])) if "created_at" in fields else 0
            if sum(tokens) and time <= as_of and session.session_id:
                checkpoint = _Checkpoint(time, tokens, _may_be_total(fields), tool, session.model)
                sessions[session.session_id][name] = checkpoint
    return sessions


def _reading(session_id: str, checkpoints: list[_Checkpoint]) -> Reading:
    checkpoints.sort(key=lambda checkpoint: checkpoint[:2])
    last, total = checkpoints[-1], _total(checkpoints)
    reading = Reading(
        session_id, "entire", None, total, None, last.time, None, last.tool, last.model
    )
    # For some tools it knows the input only once the session has ended.
    return reading._replace(is_incomplete=sum(last.tokens) == last.tokens.output)


def _tokens(usage: dict[str, Any], agent: Agent, depth: int = 0) -> Tokens:
    """With its subagents', which Entire counts apart."""
    if not usage or depth > _MAX_NESTING:
        return Tokens()
    own = Tokens(*counts(usage, *_COUNTS))
    if agent.entire_counts_cache_twice and own.input >= own.cache_read + own.cache_write:
        own = Tokens.with_cache_in_input(*own)
    return Tokens.added([own, _tokens(inner(usage, "subagent_tokens"), agent, depth + 1)])


def _may_be_total(fields: dict[str, Any]) -> bool:
    """A checkpoint should count from the one before, but some count from the session's start.

    Releases without `cli_version` often did. Later ones do when they give no start, which means 0.
    """
    if "cli_version" in fields:
        return not fields.get("checkpoint_transcript_start")
    return "transcript_lines_at_start" in fields


def _total(checkpoints: list[_Checkpoint]) -> int:
    """A running total is at least all that came before it, in every kind of token."""
    so_far = Tokens()
    for checkpoint in checkpoints:
        covers_all = all(new >= old for new, old in zip(checkpoint.tokens, so_far, strict=True))
        is_total = checkpoint.may_be_total and covers_all
        so_far = checkpoint.tokens if is_total else Tokens.added([so_far, checkpoint.tokens])
    return sum(so_far)
