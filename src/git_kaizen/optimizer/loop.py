"""Analysing agents, and keeping the history of what was recommended."""

from __future__ import annotations

import hashlib
import time
from collections.abc import Callable
from dataclasses import asdict
from typing import Any

from git_kaizen.executions import files
from git_kaizen.git.repository import Repository
from git_kaizen.history.progress import Progress
from git_kaizen.metrics.measurement import ENOUGH
from git_kaizen.metrics.profiles import AgentProfile, read_profiles
from git_kaizen.metrics.window import Query
from git_kaizen.optimizer import self_reports, witnessed
from git_kaizen.optimizer.lesson import Lesson
from git_kaizen.optimizer.past import read_past
from git_kaizen.optimizer.undone_paths import advise
from git_kaizen.optimizer.values import AgentAnalysis, Optimization, Recommendation
from git_kaizen.records import encode, timestamp
from git_kaizen.store.documents import ANALYSIS, RECOMMENDATION, document_record, documents
from git_kaizen.store.read import RecordSet, without_private_records

_PRIVATE_LEFT_OUT = (
    "the analysis is stored, so it leaves out the records from `sync --no-merge`; "
    "--dry-run takes them in"
)


def optimize(
    repo: Repository,
    agent: str | None,
    query: Query,
    *,
    dry_run: bool = False,
    progress: Progress | None = None,
) -> Optimization:
    """Analyse one agent, or each that has enough to analyse, and store what is new.

    The history may be unpublished, so what is stored quotes none of it.
    """
    warnings = [] if dry_run else files.refresh(repo)
    source = repo if dry_run else without_private_records(repo)
    if source.hidden_refs:
        warnings.append(_PRIVATE_LEFT_OUT)
    profiles = read_profiles(source, query, progress)
    if agent is None:
        chosen = [profiles.of(name) for name in profiles.agents()]
        chosen = [one for one in chosen if one.executions or one.undone or one.commits >= ENOUGH]
    else:
        chosen = [profiles.find(agent)]
    past = read_past(repo, profiles.whole.analyses)
    advised = [(profile, advise(past, profile.agent)) for profile in chosen]
    stored = [_analyse_agent(*pair, Lesson.without_quotes) for pair in advised]
    records = [] if dry_run else _new_records(stored, profiles.stored.records)
    if records:
        warnings += files.store_records(repo, records)
    added = sum(record["kind"] == RECOMMENDATION for record in records)
    shown = [_analyse_agent(*pair, Lesson.recommendation) for pair in advised]
    return Optimization(shown, added, profiles.warnings + warnings)


def _analyse_agent(
    profile: AgentProfile, lessons: list[Lesson], worded: Callable[[Lesson], Recommendation]
) -> AgentAnalysis:
    fields = [execution.fields for execution in profile.executions]
    return AgentAnalysis(
        agent=profile.agent,
        input_fingerprint=_fingerprint(profile, lessons),
        executions=len(fields),
        executions_needed=max(0, self_reports.FEWEST_EXECUTIONS - len(fields)),
        commits=profile.commits,
        commits_needed=max(0, ENOUGH - profile.commits),
        recommendations=[
            *witnessed.recommend(profile),
            *map(worded, lessons),
            *self_reports.recommend(fields),
        ],
    )


def _fingerprint(profile: AgentProfile, lessons: list[Lesson]) -> str:
    """Of the agent's own figures and the lessons' evidence, and so not of the time."""
    figures = [profile.independent[name] for name in ("revert_rate", "line_survival")]
    history = [(found.numerator, found.denominator) for found in figures]
    undone = [(undo.target.oid, undo.undone_by.oid) for undo in profile.undone]
    lines = [encode([profile.agent, history, undone]), *(e.line for e in profile.executions)]
    lines += [encode(lesson.evidence) for lesson in lessons]
    return hashlib.sha256(b"\n".join(lines)).hexdigest()


def _new_records(analyses: list[AgentAnalysis], records: RecordSet) -> list[dict[str, Any]]:
    """The analysis holds every agent's latest, so analysing one forgets no other."""
    earlier = documents(records, ANALYSIS)
    before = earlier[-1].get("agents") if earlier else None
    before = before if isinstance(before, dict) else {}
    agents = before | {analysis.agent: asdict(analysis) for analysis in analyses}
    if agents == before:
        return []
    # Later than the last analysis, whatever the clock that dated it.
    now = timestamp(max([time.time(), *(r.time + 0.001 for r in records.of_kind(ANALYSIS))]))
    fingerprint = hashlib.sha256(encode(agents)).hexdigest()
    content = {"timestamp": now, "input_fingerprint": fingerprint, "agents": agents}
    stored = (r.fields.get("content") for r in records.stored if r.kind == RECOMMENDATION)
    advised = {str(c.get("input_fingerprint")) for c in stored if isinstance(c, dict)}
    advice = [
        {"timestamp": now, "agent": analysis.agent, "input_fingerprint": analysis.input_fingerprint}
        | asdict(recommendation)
        for analysis in analyses
        if analysis.input_fingerprint not in advised
        for recommendation in analysis.recommendations
    ]
    new = [document_record(RECOMMENDATION, line) for line in advice]
    return [*new, document_record(ANALYSIS, content)]
