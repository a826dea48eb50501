"""The demo's pull requests: one for each session's commits, and attempts that were dropped."""

from __future__ import annotations

from random import Random
from typing import NamedTuple

from git_kaizen.demo.cast import DemoSession
from git_kaizen.demo.code import Codebase
from git_kaizen.demo.history import OPERATOR
from git_kaizen.git.invented import InventedHistory
from git_kaizen.git.repository import Repository

_SEED = 15
# The share of each agent's sessions that also left a pull request which nobody took. The
# scaffolder's lines last, but the branch shows only about half of what it proposed.
_DROPPED = {"tdd-workflow": 0.05, "scaffolder": 0.85, "quick-fix": 0.5}
_USUALLY_DROPPED = 0.2


class Head(NamedTuple):
    run: DemoSession
    tip: str
    landed: bool


def invent_pulls(history: InventedHistory, runs: list[DemoSession]) -> list[Head]:
    """In the order of their numbers. Those that landed were fast-forwarded."""
    chance, heads = Random(_SEED), []
    code = Codebase(chance)
    for run in (run for run in runs if run.made):
        if not run.idle and chance.random() < _DROPPED.get(run.agent.name, _USUALLY_DROPPED):
            invent = code.invent_test if run.adds_tests else code.invent
            functions = [invent() for _ in run.made]
            files = {f"{one.name}.py": "\n".join(one.lines) + "\n" for one in functions}
            message = f"Add {functions[0].name}"
            tip = history.commit_beside(run.made[0], files, message, OPERATOR, run.start)
            heads.append(Head(run, tip, landed=False))
        if run.story and run.story != "self":  # The commit at stake came alone.
            heads.append(Head(run, run.made[0], landed=True))
        heads.append(Head(run, run.made[-1], landed=True))
    return heads


def write_heads(repo: Repository, heads: list[Head]) -> None:
    lines = (f"create refs/pull/{n}/head {head.tip}\n" for n, head in enumerate(heads, 1))
    repo.run("-c", "core.fsync=none", "update-ref", "--stdin", stdin="".join(lines).encode())
    repo.run("pack-refs", "--all")
