"""The tokens and dollars that the demo's tools report."""

from __future__ import annotations

from random import Random
from typing import Any

from git_kaizen.agents.usage import Tokens, Usage
from git_kaizen.demo.cast import DemoSession
from git_kaizen.usage.records import usage_record

_SHARE_REPORTED = 0.85
_TOKENS_A_COMMIT = 90_000


def usage_records(run: DemoSession) -> list[dict[str, Any]]:
    """None for some sessions, so that the coverage is under 100%."""
    chance, agent = Random(run.id), run.agent
    if chance.random() > _SHARE_REPORTED:
        return []
    total = (run.commits + 1) * _TOKENS_A_COMMIT * chance.lognormvariate(0, 0.4)
    tokens = Tokens(*(round(total * share) for share in (0.05, 0.85, 0.07, 0.03)))
    usd = None if agent.price is None else round(total * agent.price / 1e6, 4)
    usage = Usage(agent.flavor, agent.flavor, run.id, tokens, agent.model, usd, time=run.end)
    return [usage_record(usage)]
