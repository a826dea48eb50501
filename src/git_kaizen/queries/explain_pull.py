"""Which commits does a pull request's number stand for, and what became of them?"""

from __future__ import annotations

import re
from dataclasses import dataclass, replace
from typing import NamedTuple

from git_kaizen.errors import BadInput
from git_kaizen.git.commits import read_commits
from git_kaizen.git.pull_refs import read_heads
from git_kaizen.git.repository import Repository
from git_kaizen.history.message import parse_message
from git_kaizen.history.progress import Progress
from git_kaizen.index.facts import Fix, Undo
from git_kaizen.metrics.analysis import analyse
from git_kaizen.metrics.lines import Lines, total
from git_kaizen.metrics.pulls import Pull
from git_kaizen.metrics.window import Query, open_window
from git_kaizen.metrics.work import Work
from git_kaizen.records import timestamp

_NUMBER = re.compile(r"[#!]([0-9]{1,9})")


class PullRange(NamedTuple):
    """`revisions` is what it adds, as a range. `landed` are its commits on the branch."""

    number: int
    revisions: str
    landed: list[str]
    # None unless it was found by its head.
    known: Pull | None = None


@dataclass(frozen=True)
class PullExplanation:
    """Of one that landed several commits. The pairs are those that hit them, newest first."""

    work: list[Work]
    lines: Lines
    survival_days: int
    undos: list[Undo]
    fixes: list[Fix]
    warnings: list[str]


def find_pull(
    repo: Repository, revision: str, query: Query, progress: Progress | None = None
) -> PullRange | None:
    """None unless `revision` is like `#341`. A message that names it saves reading the heads."""
    if not (given := _NUMBER.fullmatch(revision)):
        return None
    number, tip = int(given[1]), open_window(repo, query).tip.oid
    # The oldest, as a backport repeats the number.
    for commit in reversed(read_commits(repo, [tip], f"--grep={number}")):
        if parse_message(commit.message).pull_request == number:
            ends = [commit.oid, *(f"^{parent}" for parent in commit.parents[:1])]
            own = [one.oid for one in read_commits(repo, ends, "--no-merges", "--reverse")]
            return PullRange(number, commit.oid, own or [commit.oid])
    if not (head := read_heads(repo).tips.get(number)):
        raise BadInput(
            f"no commit on {query.branch} names pull request {revision}, and its head is not here",
            hint="`git kaizen sync --pulls` fetches the heads of pull requests",
        )
    analysis = analyse(repo, query, progress)
    known = next((pull for pull in analysis.pulls if pull.number == number), None)
    if known and known.landing and known.landing.commits:
        commits = read_commits(repo, known.landing.commits, "--no-walk", "--reverse")
        own = [one.oid for one in commits]
        return PullRange(number, f"{own[0]}^..{own[-1]}", own, known)
    return PullRange(number, f"{tip}..{head}", [], known)


def explain_pull(
    repo: Repository, pull: PullRange, query: Query, progress: Progress | None = None
) -> PullExplanation:
    start = min(commit.time for commit in read_commits(repo, pull.landed, "--no-walk"))
    query = replace(query, since=timestamp(start))
    analysis, own = analyse(repo, query, progress, detail=True, pulls=False), set(pull.landed)
    work = [item for item in analysis.work if item.commit.oid in own]
    lines = [item.lines for item in work]
    return PullExplanation(
        work,
        total(lines, matured=all(one.surviving is not None for one in lines if one.added)),
        analysis.config.survival_days,
        [undo for undo in reversed(analysis.undos) if undo.target.oid in own],
        [fix for fix in reversed(analysis.fixes) if fix.target.oid in own],
        analysis.warnings,
    )
