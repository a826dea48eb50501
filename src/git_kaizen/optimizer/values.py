"""What the optimizer says."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any


@dataclass(frozen=True)
class Recommendation:
    """`finding` states the figures of `evidence` in a sentence; `witness` wrote their source."""

    rule: str
    witness: str
    finding: str
    advice: str
    evidence: dict[str, Any]


@dataclass(frozen=True)
class AgentAnalysis:
    """The `_needed` counts say how much more data it takes for figures to rely on."""

    agent: str
    input_fingerprint: str
    executions: int
    executions_needed: int
    commits: int
    commits_needed: int
    recommendations: list[Recommendation]


@dataclass(frozen=True)
class Optimization:
    """`added` counts the recommendations that are new to the history."""

    agents: list[AgentAnalysis]
    added: int
    warnings: list[str]
