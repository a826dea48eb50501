"""The demo's sessions: who ran when, and what was to become of their work."""

from __future__ import annotations

from dataclasses import dataclass, field
from random import Random
from typing import NamedTuple

from git_kaizen.text import DAY

# Days before the tip at which each period starts and ends, its sessions, and the idle among them.
_PERIODS = ((75, 30, 226, 42), (30, 7, 400, 54), (7, 0, 280, 2))
_COMMITS_IN_30_DAYS = 1510
_COMMITS_BEFORE = 420
_MOST_COMMITS = 7
# Seconds between a session's commits.
PAUSE = 200


class Persona(NamedTuple):
    """`reworked` is the share of its commits that others soon rewrite, under the prompt v1."""

    name: str
    flavor: str
    model: str
    reworked: float
    quality: float
    # Dollars for a million tokens; None if its tool gives no price.
    price: float | None
    # The share of its sessions that only add tests, which nobody rewrites.
    on_tests: float = 0.2


# Invented figures must not rank a real product, so no name here is one.
_AGENTS = {
    Persona("generalist", "tool-a", "model-a-large", 0.32, 0.84, 2.4): 4,
    Persona("generalist", "tool-a", "model-a-small", 0.55, 0.80, 0.8): 2,
    Persona("refactorer", "tool-b", "model-b", 0.60, 0.82, None): 3,
    # Its lines last longest, but only because it gets the tests: on like work it is no better.
    Persona("scaffolder", "tool-b", "model-b", 0.60, 0.82, None, on_tests=0.92): 2,
    Persona("tdd-workflow", "tool-a", "model-a-large", 0.14, 0.76, 2.4): 3,
    # It thinks the most of itself, and its work lasts the least.
    Persona("quick-fix", "tool-c", "model-c", 0.95, 0.93, 1.1): 3,
}
# What befalls a session's first commit: the days before the tip between which the session ran,
# and how many such stories there are. A `self` undo takes a commit of the session's own.
_STORIES = (
    ("declared", 28, 4, 9),
    ("silent", 28, 4, 6),
    ("declared", 72, 35, 3),
    ("silent", 72, 35, 2),
    ("self", 28, 4, 3),
    ("relanded", 28, 6, 2),
    ("partial", 28, 4, 1),
    ("unconfirmed", 28, 4, 1),
    ("late", 60, 45, 2),
)
# Days after the commit at which the maintainer acts.
DELAYS = {"declared": (1.3,), "silent": (2.6,), "relanded": (0.4, 2.2), "late": (40.1,)}
DELAYS |= {"partial": (1.1,), "unconfirmed": (0.8,), "self": ()}


@dataclass(eq=False)
class DemoSession:
    """One session. An `idle` one touches no code."""

    id: str
    agent: Persona
    labels: dict[str, str]
    start: int
    idle: bool
    commits: int
    story: str | None = None
    made: list[str] = field(default_factory=list)

    @property
    def end(self) -> int:
        return self.start + self.commits * PAUSE

    @property
    def adds_tests(self) -> bool:
        return not self.story and Random(f"tests {self.id}").random() < self.agent.on_tests

    @property
    def reworked(self) -> float:
        return self.agent.reworked * (0.25 if self.labels["prompt"] == "v2" else 1)


def cast(chance: Random, tip: int) -> list[DemoSession]:
    """Oldest first. The maintainer's last commit, at `tip`, completes the last 30 days' count."""
    runs = [run for period in _PERIODS for run in _period(chance, tip, *period)]
    for story, earliest, latest, count in _STORIES:
        free = [r for r in runs if not (r.idle or r.story)]
        free = [r for r in free if latest * DAY < tip - r.start < earliest * DAY]
        for _ in range(count):
            run = chance.choices(free, [one.reworked**2 for one in free])[0]
            run.story, run.commits = story, 4
            free.remove(run)
    month = tip - 30 * DAY
    acts = [r.start + delay * DAY for r in runs if r.story for delay in DELAYS[r.story]]
    by_maintainer = 1 + sum(time >= month for time in acts)
    _fill(chance, [r for r in runs if r.start >= month], _COMMITS_IN_30_DAYS - by_maintainer)
    _fill(chance, [r for r in runs if r.start < month], _COMMITS_BEFORE)
    return runs


def _period(
    chance: Random, tip: int, first: int, last: int, count: int, idle: int
) -> list[DemoSession]:
    step = (first - last) * DAY // (count + 1)
    # In the last week no two idle sessions are neighbours.
    idlers = set(chance.sample(range(0, count, 1 if last else 2), idle))
    return [
        DemoSession(
            id=f"{agent.name}-{chance.getrandbits(32):08x}",
            agent=agent,
            labels={
                "prompt": chance.choice(("v1", "v2")),
                "plan": chance.choice(("first", "none")),
            },
            start=tip - first * DAY + (index + 1) * step,
            idle=index in idlers,
            commits=chance.randint(0, 1) if index in idlers else 1,
        )
        for index, agent in enumerate(chance.choices([*_AGENTS], [*_AGENTS.values()], k=count))
    ]


def _fill(chance: Random, runs: list[DemoSession], commits: int) -> None:
    growing = [run for run in runs if not run.idle]
    for _ in range(commits - sum(run.commits for run in runs)):
        run = chance.choice(growing)
        run.commits += 1
        if run.commits == _MOST_COMMITS:
            growing.remove(run)
