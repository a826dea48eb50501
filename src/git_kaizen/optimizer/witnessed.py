"""Recommendations from what later commits did with an agent's work."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Iterator

from git_kaizen.metrics.profiles import Profile
from git_kaizen.optimizer.self_reports import FEWEST_EXECUTIONS
from git_kaizen.optimizer.values import Recommendation
from git_kaizen.statistics.intervals import wilson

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
    """The files and folders where the share of undone commits is most surely high."""
    undone: dict[str, set[str]] = {}
    for undo in profile.undone:
        for place in _places(undo.paths):
            undone.setdefault(place, set()).add(undo.target.oid)
    candidates = [place for place in undone if len(undone[place]) >= _FEWEST_UNDOS_A_PATH]
    if not candidates:
        return
    touched = Counter(place for item in profile.work for place in _places(item.paths))
    # An undo may name a file as it was called later.
    sizes = {place: max(touched[place], len(undone[place])) for place in candidates}
    surely = {place: wilson(len(undone[place]) / size, size)[0] for place, size in sizes.items()}
    cited: list[str] = []
    for place in sorted(candidates, key=lambda p: (-surely[p], -p.rstrip("/").count("/"), p)):
        inner = [undone[other] for other in cited if place[-1] == "/" and other.startswith(place)]
        if undone[place] not in inner and len(cited) < _MOST_CITED:
            cited.append(place)
    listed = ", ".join(f"{place} ({len(undone[place])} of {sizes[place]})" for place in cited)
    paths = [
        {"path": place, "reverted": len(undone[place]), "commits": sizes[place]}
        | {"undone": sorted(undone[place])[:_MOST_CITED]}
        for place in cited
    ]
    yield Recommendation(
        "undone_paths",
        "independent",
        f"Its commits get undone in {listed}.",
        "Require review or tests there, or tell the agent the rules of that code.",
        {"paths": paths},
    )


def _places(paths: Iterable[str]) -> set[str]:
    """The files, and every folder above them with a closing slash."""
    files = set(paths)
    return files | {path[: n + 1] for path in files for n, c in enumerate(path) if c == "/"}
