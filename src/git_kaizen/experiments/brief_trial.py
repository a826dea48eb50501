"""Telling the session-start hook, which reads no records, that a trial of the brief is open."""

from __future__ import annotations

from git_kaizen.capture.briefs import (
    LABEL,
    SHOWN,
    TRIAL_ARMS,
    WITHHELD,
    brief_settings,
    save_trial,
)
from git_kaizen.experiments.plan import Plan
from git_kaizen.experiments.registry import read_registry
from git_kaizen.git.repository import Repository
from git_kaizen.store.read import read_records


def tell_hooks(repo: Repository) -> None:
    if brief_settings(repo):
        undecided = [e for e in read_registry(read_records(repo)).experiments if not e.decision]
        ends = [one.plan.ends for one in undecided if one.plan.arms == TRIAL_ARMS]
        save_trial(repo, max(ends, default=None))


def hook_warnings(repo: Repository, plan: Plan) -> list[str]:
    """For a plan that seems to be about the brief, but that no hook would fill with sessions."""
    if plan.arms == TRIAL_ARMS and not brief_settings(repo):
        return ["no hook of this clone hands over the brief; run `init --agent NAME --brief`"]
    if plan.arms != TRIAL_ARMS and LABEL in plan.treatment:
        arms = f"treatment {{{LABEL}: {SHOWN}}} and control {{{LABEL}: {WITHHELD}}}"
        return [f"the session-start hook assigns sessions only to {arms}"]
    return []
