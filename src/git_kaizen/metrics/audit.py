"""Does each metric have a source worth believing?"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

from git_kaizen.metrics.analysis import Analysis
from git_kaizen.metrics.catalogue import CATALOGUE, Metric
from git_kaizen.metrics.groups import Slice
from git_kaizen.metrics.measurement import ENOUGH, Measurement
from git_kaizen.metrics.oddities import oddities
from git_kaizen.metrics.sources import STALE_DAYS
from git_kaizen.metrics.value import Review, review

# For each source: what it is, who writes it, and how to start it.
_SOURCES = {
    "history": ("the branch's commits", "whoever commits later", "commit to the branch"),
    "verdicts": (
        "verdict records",
        "reviewers",
        "record verdicts with `git kaizen review SESSION VERDICT --reviewer NAME`",
    ),
    "guard": (
        "watch and denial events",
        "a guard",
        "have the guard run `git kaizen event watch --session ID` for every session that it sees",
    ),
    "watchdog": (
        "stall and resume events",
        "a watchdog",
        "have the watchdog run `git kaizen event stall --session ID`, and `event resume` after",
    ),
    "acceptance": (
        "acceptance events",
        "CI",
        "have CI run `git kaizen event acceptance --session ID --passed`, or --failed",
    ),
    "sessions": (
        "sessions and their commits",
        "the graded sessions",
        "record sessions with `git kaizen init` or `git kaizen run`",
    ),
}
_CODE_PATH = "whether a session's commits touch a code path"
# What each metric's numerator is made of. One field that is wrong spoils all who read it.
_FIELDS = {
    "revert_rate": {"counted undos"},
    "line_survival": {"surviving lines"},
    "reviewed_value_rate": {"verdicts", _CODE_PATH},
    "denials_per_session": {"denials"},
    "stall_resume_rate": {"resumes"},
    "acceptance_completion_rate": {"passed checks"},
    "real_value_rate": {_CODE_PATH},
    "noop_streak": {_CODE_PATH},
}


@dataclass(frozen=True)
class Entry:
    """`rows` are all that the source holds, but for history: the commits of the window."""

    metric: Metric
    found: Measurement
    source: str
    writer: str
    rows: int
    last_write: float | None
    headroom: float | None
    # None if the status is `ok`.
    cure: str | None
    same_field_as: list[str]


@dataclass(frozen=True)
class Audit:
    entries: list[Entry]
    review: Review
    findings: list[str]
    warnings: list[str]
    # Experiments that wait for their evaluation, by name.
    due: tuple[str, ...] = ()

    @property
    def sound(self) -> bool:
        return not self.due and all(entry.found.status == "ok" for entry in self.entries)


def audit(analyses: Sequence[Analysis], due: Sequence[str] = ()) -> Audit:
    whole = Slice.whole(analyses)
    entries, reviewed = [_entry(metric, whole) for metric in CATALOGUE.values()], review(whole)
    findings = [
        f"{', '.join(readers[:-1])} and {readers[-1]} read the same field, {field}: "
        "they do not confirm one another"
        for field in sorted(set().union(*_FIELDS.values()))
        if len(readers := [name for name in _FIELDS if field in _FIELDS[name]]) > 1
    ]
    if reviewed.only_passed:
        findings.append(
            "only sessions that had already passed were reviewed; "
            "`git kaizen review --pending` draws a fair sample"
        )
    warnings = [warning for analysis in analyses for warning in analysis.warnings]
    return Audit(entries, reviewed, findings + oddities(whole.sources), warnings, tuple(due))


def cure(metric: Metric, found: Measurement) -> str | None:
    _, writer, start = _SOURCES[metric.source]
    if found.maturing and not found.denominator:
        return f"wait for {found.maturing:,} young {metric.unit} to mature"
    few = f"it needs a sample of {ENOUGH} and has {found.sample}; wait, or widen the window"
    if found.sample >= ENOUGH:
        few = "no session in the window was reviewed; `git kaizen review --pending` lists some"
    return {
        "no_source": start,
        "no_denominator": f"{start}, or widen the window with --since",
        "too_few": few,
        "saturated": "it has no room left to show an improvement; decide by an independent metric",
        "stale": f"{writer} wrote nothing in the {STALE_DAYS} days before the tip; "
        "start that again, or fetch the records with `git kaizen sync`",
    }.get(found.status)


def _entry(metric: Metric, whole: Slice) -> Entry:
    found, health = metric.measure(whole, False), whole.sources.health(metric.source)
    source, writer, _ = _SOURCES[metric.source]
    own = _FIELDS[metric.name]
    return Entry(
        metric,
        found,
        source,
        writer,
        len(whole.work) if metric.source == "history" else health.rows,
        health.last_write,
        metric.headroom(found),
        cure(metric, found),
        same_field_as=[name for name in _FIELDS if name != metric.name and own & _FIELDS[name]],
    )
