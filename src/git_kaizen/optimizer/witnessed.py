"""Recommendations from what later commits did with an agent's work."""

from __future__ import annotations

from collections.abc import Iterator
from pathlib import PurePosixPath

from git_kaizen.metrics.profiles import Profile
from git_kaizen.optimizer.self_reports import FEWEST_EXECUTIONS
from git_kaizen.optimizer.values import Recommendation

# Good work is reverted now and then, and some of its lines are reworked.
_USUAL_REVERTS, _USUAL_REWORK = 0.05, 0.3
_FEWEST_UNDOS_A_PATH = 2
_MOST_CITED = 5


def recommend(profile: Profile) -> Iterator[Recommendation]:
    if len(profile.executions) >= FEWEST_EXECUTIONS:
        yield from _contradictions(profile)
    yield from _undone_paths(profile)


def _contradictions(profile: Profile) -> Iterator[Recommendation]:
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


def _undone_paths(profile: Profile) -> Iterator[Recommendation]:
    """Each file or folder with several undone commits, unless a deeper one explains them all."""
    commits: dict[str, set[str]] = {}
    for undo in profile.undone:
        for path in undo.paths:
            for place in (path, *(f"{folder}/" for folder in PurePosixPath(path).parents[:-1])):
                commits.setdefault(place, set()).add(undo.target.oid)
    places: dict[str, set[str]] = {}
    for place in sorted(commits, key=lambda p: (-len(commits[p]), -p.rstrip("/").count("/"), p)):
        explained = place.endswith("/") and any(
            other.startswith(place) and commits[place] == theirs for other, theirs in places.items()
        )
        if len(commits[place]) >= _FEWEST_UNDOS_A_PATH and not explained:
            places[place] = commits[place]
        if len(places) == _MOST_CITED:
            break
    if places:
        listed = ", ".join(f"{place} ({len(oids)})" for place, oids in places.items())
        cited = [
            {"path": place, "commits": len(oids), "undone": sorted(oids)[:_MOST_CITED]}
            for place, oids in places.items()
        ]
        yield Recommendation(
            "undone_paths",
            "independent",
            f"Of its {len(profile.undone)} undone commits, several were undone in {listed}.",
            "Require review or tests there, or tell the agent the rules of that code.",
            {"paths": cited},
        )
