"""Invented replays, to see how often and how soon the decision tells arms apart.

python tests/replay_simulation.py
"""

import math
from random import Random
from statistics import mean

from git_kaizen.replay.decision import complete_rows, decide, stopping_point
from git_kaizen.store.replays import Attempt, Replay

# The share of the tasks on which all arms have the same luck, as a task is easy or hard for all.
SHARED_LUCK = 0.5


def invent(chance, rates, tasks, costs=None):
    """Each arm solves its share of the tasks. Cost and time vary by task and by attempt."""
    arms = {f"arm{n}": {} for n in range(len(rates))}
    replay = Replay("0" * 16, "invented", arms, [str(n) for n in range(tasks)])
    for task in replay.tasks:
        shared, is_shared, size = chance.random(), chance.random() < SHARED_LUCK, chance.gauss(0, 1)
        for arm, rate, cost in zip(arms, rates, costs or [1] * len(arms), strict=True):
            is_solved = (shared if is_shared else chance.random()) < rate
            seconds, usd = (scale * math.exp(chance.gauss(size, 0.4)) for scale in (200, cost))
            traps = int(is_solved and size > 0.8)
            avoided = int(traps and chance.random() < 0.5)
            outcome = "solved" if is_solved else "unsolved"
            replay.attempts.append(
                Attempt("", arm, task, outcome, seconds, usd, 0, None, traps, avoided)
            )
    return replay


def false_winners(arms, runs, tasks=60):
    """The share of replays of equal arms in which any comparison names a winner."""
    chance = Random(arms)
    decisions = (decide(invent(chance, [0.5] * arms, tasks)) for _ in range(runs))
    return mean(any(found.winner for found in one.comparisons) for one in decisions)


def tasks_needed(gap, runs, most=3000):
    """The mean, and the share of the replays that found the better arm."""
    chance, needed, right = Random(gap), [], 0
    for _ in range(runs):
        rows = complete_rows(invent(chance, [0.5 + gap / 2, 0.5 - gap / 2], most))
        needed.append(stopping_point(rows, margin=0) or most)
        right += (
            sum(row["arm0"].is_solved - row["arm1"].is_solved for row in rows[: needed[-1]]) > 0
        )
    return mean(needed), right / runs


def cheaper_found(runs, tasks=30):
    """The share of replays that show an arm to be better which solves as much at half the cost."""
    chance = Random(tasks)
    decisions = [decide(invent(chance, [0.6, 0.6], tasks, [1, 2])) for _ in range(runs)]
    return mean(any(c.winner == "arm0" for c in one.comparisons) for one in decisions)


if __name__ == "__main__":
    for arms in (2, 4):
        for tasks in (60, 200):
            share = false_winners(arms, 1000, tasks)
            print(f"{arms} equal arms, {tasks} tasks: {share:.1%} told apart")
    for gap in (0.1, 0.2, 0.4):
        print("gap of {:.0%}: {:.0f} tasks, {:.1%} right".format(gap, *tasks_needed(gap, 300)))
    print(f"half the cost, 30 tasks: {cheaper_found(1000):.1%} shown")
