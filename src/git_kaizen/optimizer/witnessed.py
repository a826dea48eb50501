"""Recommendations where later commits contradict an agent's reports of success."""

from __future__ import annotations

from collections.abc import Iterator

from git_kaizen.metrics.profiles import AgentProfile
from git_kaizen.optimizer.self_reports import FEWEST_EXECUTIONS
from git_kaizen.optimizer.values import Recommendation

# Good work is reverted now and then, and some of its lines are reworked.
_USUAL_REVERTS, _USUAL_REWORK = 0.05, 0.3
_MOST_CITED = 5


def recommend(profile: AgentProfile) -> Iterator[Recommendation]:
    if len(profile.executions) >= FEWEST_EXECUTIONS:
        yield from _contradictions(profile)


def _contradictions(profile: AgentProfile) -> Iterator[Recommendation]:
    """Only where the whole 95% interval is worse than the agent's failures account for."""
    success = profile.summary["success_rate"] or 0
    claim = f"The agent reports success in {success:.0%} of {len(profile.executions)} executions"
    reverts, survival = profile.independent["revert_rate"], profile.independent["line_survival"]
    figures = {"success_rate": success, "executions": len(profile.executions)}
    if reverts.low is not None and reverts.low > 1 - success + _USUAL_REVERTS:
        cited = [undo.target.oid for undo in profile.undone[:_MOST_CITED]]
        yield Recommendation(
            "reverts_contradict_success",
            "independent",
            f"{claim}, but {reverts.numerator} of its {reverts.denominator} commits were undone.",
            "Let tests or a reviewer decide success, not the agent. `git kaizen reverts` says why.",
            figures
            | {"reverted": reverts.numerator, "commits": reverts.denominator}
            | {"low": round(reverts.low, 4), "undone": cited},
        )
    if survival.high is not None and survival.high < success - _USUAL_REWORK:
        yield Recommendation(
            "survival_contradicts_success",
            "independent",
            f"{claim}, but only {survival.numerator} of its {survival.denominator} lines survived.",
            "Find what others keep rewriting, and put it in the agent's memory. "
            "`git kaizen explain REV` names who removed a commit's lines.",
            figures
            | {"surviving": survival.numerator, "lines": survival.denominator}
            | {"high": round(survival.high, 4)},
        )
