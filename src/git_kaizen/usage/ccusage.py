"""Read `ccusage session --json`, and the same command for one agent."""

from __future__ import annotations

import re

from git_kaizen.agents.known import AGENTS
from git_kaizen.agents.usage import (
    Fields,
    InvalidUsage,
    Reader,
    Tokens,
    Usage,
    amount,
    counts,
    inner,
    main_model,
    moment,
    name_in,
    price,
)

_COUNTS = "inputTokens", "cacheReadTokens", "cacheCreationTokens", "outputTokens"


class Ccusage(Reader):
    """Each session's running total. Input leaves out cached tokens, whichever agent it was."""

    def knows(self, row: Fields) -> bool:
        listed = row.get("sessions", row.get("session"))
        if not isinstance(listed, list):
            return False
        return "totals" in row or any(isinstance(s, dict) and "inputTokens" in s for s in listed)

    def read(self, row: Fields) -> list[Usage]:
        listed = row["sessions" if "sessions" in row else "session"]
        unpriced = inner(row, "totals").get("unpricedModels")
        found = []
        for number, session in enumerate(listed, 1):
            try:
                if not isinstance(session, dict):
                    raise InvalidUsage("not a JSON object")
                found.append(_usage(session, unpriced if isinstance(unpriced, list) else []))
            except InvalidUsage as error:
                raise InvalidUsage(f"session {number}: {error}") from None
        return found


def _usage(session: Fields, unpriced: list[str]) -> Usage:
    tokens = Tokens(*counts(session, *_COUNTS))
    # Thoughts are in the total alone.
    thoughts = max(round(amount(session, "totalTokens") or 0) - sum(tokens), 0)
    models = _models(session)
    by_model = {
        name: Tokens(*counts({"inputTokens": 0, **m}, *_COUNTS)) for name, m in models.items()
    }
    usd = price(session, "totalCost" if "totalCost" in session else "costUSD")
    for name, model in models.items():
        is_free = amount(model, "cost") == 0 and any(by_model[name])
        if name in unpriced or model.get("missingPricing") or is_free:
            usd = None
    given = name_in(session, "sessionId") or name_in(session, "period") or ""
    session_id, flavor = _id_and_agent(given, session, list(models))
    project = session.get("projectPath")
    return Usage(
        "ccusage",
        name_in(session, "agent") or flavor,
        session_id or None,
        tokens._replace(output=tokens.output + thoughts),
        main_model(by_model),
        usd,
        time=moment(inner(session, "metadata") | session, "lastActivity"),
        project=project if isinstance(project, str) else None,
    )


def _id_and_agent(given: str, session: Fields, models: list[str]) -> tuple[str, str | None]:
    for name, agent in AGENTS.items():
        if agent.ccusage.id_prefix and (prefix := re.match(agent.ccusage.id_prefix, given)):
            return given[prefix.end() :], name
    for name, agent in AGENTS.items():
        if agent.ccusage.is_its_row and agent.ccusage.is_its_row(session, models):
            return given, name
    return given, None


def _models(session: Fields) -> dict[str, Fields]:
    named = inner(session, "models")
    used, listed = (session.get(key) for key in ("modelsUsed", "modelBreakdowns"))
    models: dict[str, Fields] = {str(name): {} for name in used} if isinstance(used, list) else {}
    models |= {name: inner(named, name) for name in named}
    for model in listed if isinstance(listed, list) else []:
        if isinstance(model, dict):
            models[name_in(model, "modelName") or ""] = model
    return models
