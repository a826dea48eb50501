"""The tokens of the sessions in Entire's checkpoints, also of those that reached no branch."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Mapping
from contextlib import suppress
from typing import Any, NamedTuple

from git_kaizen.agents.table import agent_table
from git_kaizen.agents.usage import Tokens, counts, inner
from git_kaizen.attribution.entire import ENTIRE_REFS, list_checkpoints, read_checkpoints
from git_kaizen.attribution.git_ai import ForeignSession
from git_kaizen.attribution.marks import Marks
from git_kaizen.config import Config
from git_kaizen.git.objects import ObjectReader
from git_kaizen.git.repository import Repository
from git_kaizen.git.sandbox import Sandbox
from git_kaizen.text import parse_time
from git_kaizen.usage.readings import Reading

_COUNTS = "input_tokens", "cache_read_tokens", "cache_creation_tokens", "output_tokens"
_MAX_NESTING = 8
_MAX_METADATA_BYTES = 64 << 20


class _Checkpoint(NamedTuple):
    time: float
    tokens: Tokens
    may_be_total: bool
    session: ForeignSession


def read_entire_usage(repo: Repository, config: Config, as_of: float) -> list[Reading]:
    """One reading for each session."""
    if not (refs := repo.refs(*ENTIRE_REFS)):
        return []
    with Sandbox(repo) as sandbox, ObjectReader(sandbox, _MAX_METADATA_BYTES) as reader:
        readings = _readings(reader, refs, as_of)
    marks = Marks(agent_table(config))
    return [r._replace(flavor=r.flavor and marks.tool_named(r.flavor)) for r in readings]


def _readings(reader: ObjectReader, refs: Mapping[str, str], as_of: float) -> list[Reading]:
    sessions: defaultdict[str, dict[str, _Checkpoint]] = defaultdict(dict)
    for name, session, fields in read_checkpoints(reader, refs, list_checkpoints(reader, refs)):
        with suppress(ValueError):
            tokens = _tokens(inner(fields, "token_usage"))
            time = parse_time(str(fields["created_at"])) if "created_at" in fields else 0
            if sum(tokens) and time <= as_of and session.session_id:
                checkpoint = _Checkpoint(time, tokens, _may_be_total(fields), session)
                sessions[session.session_id][name] = checkpoint
    readings = []
    for session_id, found in sessions.items():
        checkpoints = sorted(found.values(), key=lambda checkpoint: checkpoint[:2])
        tool, model = checkpoints[-1].session.tool, checkpoints[-1].session.model
        total, time = _total(checkpoints), checkpoints[-1].time
        readings.append(Reading(session_id, "entire", None, total, None, time, None, tool, model))
    return readings


def _tokens(usage: dict[str, Any], depth: int = 0) -> Tokens:
    """With its subagents', which Entire counts apart."""
    if not usage or depth > _MAX_NESTING:
        return Tokens()
    subagents = _tokens(inner(usage, "subagent_tokens"), depth + 1)
    return Tokens.added([Tokens(*counts(usage, *_COUNTS)), subagents])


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
