"""Which sessions an experiment may use, and which arm a new one gets."""

from __future__ import annotations

import random
import time
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

from git_kaizen.capture.briefs import TRIAL_ARMS, arm_of_session
from git_kaizen.capture.identity import identify
from git_kaizen.config import Config
from git_kaizen.errors import BadInput
from git_kaizen.experiments.registry import Experiment, read_registry
from git_kaizen.git.repository import Repository
from git_kaizen.metrics.metric import Metric
from git_kaizen.metrics.sessions import Session
from git_kaizen.metrics.slices import Slice
from git_kaizen.records import new_record
from git_kaizen.store.append import append, delay_warnings
from git_kaizen.store.read import RecordSet, read_records
from git_kaizen.text import DAY


class Assignment(NamedTuple):
    """All of the session's labels, and the variables that tell its command the arm."""

    plan_id: str
    labels: dict[str, str]
    variables: dict[str, str]


def matures(session: Session, metric: Metric, config: Config) -> float:
    """When it has had its time. A later event or a rebase's record does not make it young again."""
    times: list[float] = [item.commit.landed for item in session.work]
    times = times or [record.time for record in session.records if record.kind != "event"]
    return max(times, default=session.ended) + metric.waiting_days(config) * DAY


def usable(whole: Slice, metric: Metric) -> list[Session]:
    return [s for s in whole.sessions if s.commits_known or metric.ledger == "events"]


def enrolled(experiment: Experiment, whole: Slice) -> dict[str, list[Session]]:
    """Each arm's sessions that began after registration, in the order in which they ended.

    In the order of maturing, a sample would favour failures, which wait for no review.
    """
    plan = experiment.plan
    arms: dict[str, list[Session]] = {arm: [] for arm in plan.arms}
    sessions = [*whole.sessions, *_unmerged(whole)]
    for session in sorted(sessions, key=lambda session: (_ended(session), session.id)):
        arm = plan.arm_of(dict(session.author.labels))
        if arm and _began_after(session, experiment.registered):
            arms[arm].append(session)
    return arms


def _unmerged(whole: Slice) -> Iterator[Session]:
    """Those that are known only by commits on other branches, which an analysis leaves out."""
    facts, window = whole.analyses[0].session_facts, whole.analyses[0].window
    for name in facts.records.keys() - {session.id for session in whole.sessions}:
        own = tuple(record for record in facts.records[name] if record.time <= window.as_of)
        if (times := [record.time for record in own]) and window.holds(min(times)):
            yield Session(name, facts.of_session(name), min(times), max(times), (), own, False)


def _ended(session: Session) -> float:
    """By its own records: a squashed commit is dated when it was merged."""
    return max((r.time for r in session.records if r.kind != "event"), default=session.ended)


def _began_after(session: Session, moment: float) -> bool:
    """A commit's date is cut to the second, and a rebase renews it. Records keep their times."""
    return session.began >= int(moment) and all(record.time > moment for record in session.records)


def arm_slice(whole: Slice, sessions: Sequence[Session], rival: Mapping[str, str] | None) -> Slice:
    """Without the commits in which a session with the `rival` labels also had a hand."""
    work = {
        item.commit.oid: item
        for session in sessions
        for item in session.work
        if not (rival and any(rival.items() <= dict(a.labels).items() for a in item.authors))
    }
    own = [replace(s, work=tuple(w for w in s.work if w.commit.oid in work)) for s in sessions]
    return Slice(whole.analyses, list(work.values()), own, cut_from=whole)


def assign(
    repo: Repository,
    name: str,
    given: Mapping[str, str],
    session_id: str,
    continued: str | None = None,
) -> Assignment:
    """An arm for a session that has the `given` labels so far.

    It is that of the session that it resumes or forks, whose context it has; else one at random.
    """
    records = read_records(repo)
    experiment = read_registry(records).find(name)
    plan = experiment.plan
    if experiment.decision or time.time() > plan.ends:
        raise BadInput(
            f"experiment {plan.name} takes no more sessions",
            hint=f"leave out --experiment; `git kaizen experiment evaluate {name}` has its outcome",
        )
    if taken := sorted(given.keys() & {key for labels in plan.arms.values() for key in labels}):
        raise BadInput(
            f"the label `{taken[0]}` is given, but experiment {plan.name} chooses it",
            hint="take it out of --label and KAIZEN_LABELS",
        )
    is_of_brief = plan.arms == TRIAL_ARMS
    arm = arm_of_session(session_id) if is_of_brief else random.SystemRandom().choice([*plan.arms])
    if continued:
        arm = plan.arm_of(_labels_of(records, continued)) or arm
    variables = {"KAIZEN_EXPERIMENT": plan.name, "KAIZEN_ARM": arm}
    return Assignment(plan.id, {**plan.arms[arm], **given}, variables)


def record_start(repo: Repository, plan_id: str, variables: dict[str, str]) -> list[str]:
    """So that the session counts even if it is killed. Gives the warnings."""
    who = identify(repo, variables)
    assert who
    record = new_record("session", phase="start", experiment=plan_id, **who.fields())
    return delay_warnings(append(repo, [record]))


def _labels_of(records: RecordSet, tool_session_id: str) -> dict[str, str]:
    """Those of the session, or of the runs that held it. The earliest stand."""
    runs = {r.text("session_id") for r in records if r.text("tool_session_id") == tool_session_id}
    own = [r for r in records if r.text("session_id") in {*runs, tool_session_id}]
    return {key: value for record in reversed(own) for key, value in record.labels.items()}
