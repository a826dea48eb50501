"""Read the usage in the JSON that each agent prints when it runs without a terminal.

A reader takes one JSON object at a time. It keeps counts, ids and model names, and nothing else.
"""

from __future__ import annotations

import hashlib
import json
from abc import ABC, abstractmethod
from dataclasses import replace
from typing import Any

from git_kaizen.ledgers.times import read_time
from git_kaizen.usage.report import (
    InvalidUsage,
    Tokens,
    Usage,
    amount,
    counts,
    inner,
    main_model,
    name_in,
    price,
)

Fields = dict[str, Any]


class Reader(ABC):
    """Reads one file. Raises InvalidUsage."""

    @abstractmethod
    def knows(self, row: Fields) -> bool:
        """Whether its tool prints such an object, with or without usage in it."""

    @abstractmethod
    def read(self, row: Fields) -> list[Usage]:
        """What an object that it knows says of usage."""


class Claude(Reader):
    """`claude -p --output-format json` or `stream-json`. Totals run on in a resume or fork."""

    def knows(self, row: Fields) -> bool:
        if row.get("type") == "system":
            return "session_id" in row and "subtype" in row
        return "modelUsage" in row or {"total_cost_usd", "usage"} <= row.keys()

    def read(self, row: Fields) -> list[Usage]:
        if row.get("type") == "system":
            return []
        models = inner(row, "modelUsage")
        by_model = self._by_model(models)
        # `usage` leaves out subagents and earlier turns, so it only stands in.
        tokens = Tokens.added(by_model.values()) if models else self._main_loop(row)
        costs = [amount(models[model], "costUSD") for model in models]
        # For a model that it does not know, Claude Code borrows another model's price.
        is_guessed = any(models[model].get("costBasis") == "unknown" for model in models)
        has_free = any(
            cost == 0 and sum(by_model[m]) for m, cost in zip(models, costs, strict=True)
        )
        usd = price(row, "total_cost_usd")
        usd = None if is_guessed or has_free else usd
        session = name_in(row, "session_id")
        model, earlier = main_model(by_model), self._earlier(row, tokens)
        return [Usage("claude", "claude", session, tokens, model, usd, earlier=earlier)]

    def _earlier(self, row: Fields, total: Tokens) -> Tokens | None:
        try:
            added = self._by_model(inner(row, "model_usage_since_last_result"))
            own = Tokens.added(added.values()) if added else self._main_loop(row)
        except InvalidUsage:
            return None
        earlier = Tokens(*(whole - part for whole, part in zip(total, own, strict=True)))
        return earlier if any(earlier) and min(earlier) >= 0 else None

    @staticmethod
    def _by_model(models: Fields) -> dict[str, Tokens]:
        names = "inputTokens", "cacheReadInputTokens", "cacheCreationInputTokens", "outputTokens"
        return {model: Tokens(*counts(inner(models, model), *names)) for model in models}

    @staticmethod
    def _main_loop(row: Fields) -> Tokens:
        cache = "cache_read_input_tokens", "cache_creation_input_tokens"
        return Tokens(*counts(inner(row, "usage"), "input_tokens", *cache, "output_tokens"))


class Codex(Reader):
    """`codex exec --json`. Each turn gives the thread's running total."""

    _thread: str | None = None

    def knows(self, row: Fields) -> bool:
        return row.get("type") in ("thread.started", "turn.completed")

    def read(self, row: Fields) -> list[Usage]:
        if row["type"] == "thread.started":
            self._thread = name_in(row, "thread_id")
            return []
        cache = "cached_input_tokens", "cache_write_input_tokens"
        # Reasoning tokens are among the output tokens.
        found = counts(inner(row, "usage"), "input_tokens", *cache, "output_tokens")
        amount(row["usage"], "reasoning_output_tokens")
        return [Usage("codex", "codex", self._thread, Tokens.with_cache_in_input(*found))]


class Gemini(Reader):
    """`gemini -o json` or `stream-json`. A resumed session counts from zero again."""

    _session: str | None = None

    def knows(self, row: Fields) -> bool:
        if row.get("type") == "init":
            return "session_id" in row and "model" in row
        return isinstance(row.get("stats"), dict) and "models" in row["stats"]

    def read(self, row: Fields) -> list[Usage]:
        if row.get("type") == "init":
            self._session = name_in(row, "session_id")
            return []
        models = inner(row["stats"], "models")
        by_model = {model: self._tokens(inner(models, model)) for model in models}
        tokens, session = Tokens.added(by_model.values()), name_in(row, "session_id")
        part, time = _digest([row["stats"], row.get("timestamp")]), moment(row, "timestamp")
        model = main_model(by_model)
        return [
            Usage("gemini", "gemini", session or self._session, tokens, model, None, part, time)
        ]

    @staticmethod
    def _tokens(model: Fields) -> Tokens:
        if "tokens" not in model:
            names = "input_tokens", "cached", "output_tokens", "total_tokens"
            prompt, cached, output, total = counts(model, *names)
            # The stream has thoughts only in its total.
            return Tokens.with_cache_in_input(prompt, cached, 0, max(output, total - prompt))
        more = "cached", "tool", "candidates", "thoughts", "total"
        prompt, fresh, cached, tool, reply, thoughts, _ = counts(
            inner(model, "tokens"), "prompt", "input", *more
        )
        return Tokens.with_cache_in_input(
            (prompt or fresh + cached) + tool, cached, 0, reply + thoughts
        )


class Copilot(Reader):
    """The file of `copilot --usage-output-file`, with running totals and no session id.

    The id is in the last line of `--output-format json`, which has no tokens.
    """

    def knows(self, row: Fields) -> bool:
        is_event = {"type", "data", "parentId"} <= row.keys()
        return is_event or "modelMetrics" in row or {"sessionId", "exitCode", "usage"} <= row.keys()

    def read(self, row: Fields) -> list[Usage]:
        if "modelMetrics" not in row:
            session = name_in(row, "sessionId")
            return [Usage("copilot", "copilot", session, Tokens())] if session else []
        models = inner(row, "modelMetrics")
        names = "inputTokens", "cacheReadTokens", "cacheWriteTokens", "outputTokens"
        by_model = {
            model: Tokens.with_cache_in_input(*counts(inner(inner(models, model), "usage"), *names))
            for model in models
        }
        tokens, session = Tokens.added(by_model.values()), name_in(row, "sessionId")
        time = moment(row, "sessionStartTime")
        return [Usage("copilot", "copilot", session, tokens, main_model(by_model), time=time)]


class OpenCode(Reader):
    """`opencode run --format json`. Each step gives its own usage; those of a turn are one part."""

    def __init__(self) -> None:
        self._turns: dict[str | None, Usage] = {}
        self._steps: set[tuple[str | None, str]] = set()

    def knows(self, row: Fields) -> bool:
        return "sessionID" in row and "part" in row

    def read(self, row: Fields) -> list[Usage]:
        if row.get("type") != "step_finish":
            return []
        step, session = inner(row, "part"), name_in(row, "sessionID")
        if step_id := name_in(step, "id"):
            if (session, step_id) in self._steps:
                return []
            self._steps.add((session, step_id))
        counted = inner(step, "tokens")
        fresh, output, reasoning = counts(counted, "input", "output", "reasoning")
        read, write = counts({"read": 0, **inner(counted, "cache")}, "read", "write")
        tokens, usd = Tokens(fresh, read, write, output + reasoning), price(step, "cost")
        part = step_id or _digest([counted, row.get("timestamp"), len(self._steps)])
        self._steps.add((session, part))
        turn = Usage(
            "opencode", "opencode", session, tokens, None, usd, part, moment(row, "timestamp")
        )
        if (earlier := self._turns.pop(session, None)) and sum(earlier.tokens):
            is_priced = earlier.usd is not None and (usd is not None or not sum(tokens))
            usd = (earlier.usd or 0) + (usd or 0) if is_priced else None
            tokens = Tokens.added([earlier.tokens, tokens])
            turn = replace(turn, tokens=tokens, usd=usd, part=earlier.part)
        if step.get("reason") != "stop":
            self._turns[session] = turn
        return [turn]


def moment(row: Fields, name: str) -> float | None:
    """The time only places usage in a report's window, so an unreadable one is left out."""
    try:
        return read_time(row[name])
    except (KeyError, ValueError):
        return None


def _digest(value: Any) -> str:
    return hashlib.sha256(json.dumps(value, sort_keys=True).encode()).hexdigest()[:16]
