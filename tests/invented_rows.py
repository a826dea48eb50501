"""Invented rows with a known truth: drift, confounding, shared causes and a few huge commits."""

import math
import os
from random import Random

from git_kaizen.statistics.rows import Row
from git_kaizen.statistics.verdicts import Rule
from git_kaizen.text import DAY

FULL = bool(os.environ.get("KAIZEN_TEST_FULL"))
MONDAY = 1_704_067_200
SURVIVAL = Rule("line_survival", True, 0.05, priority=3)
REVERTS = Rule("revert_rate", False, 0.02)
RATES = {
    REVERTS: 0.04,
    Rule("fix_rate", False, 0.03): 0.1,
    Rule("overwrite_rate", False, 0.01): 0.01,
}
_KINDS = {"code": 0.0, "docs": -0.15, "config": -0.25}


def steady(name, count, rate, *, kind="code", size=50, trials=None, start=MONDAY, days=28):
    """Commits that all fare alike, spread evenly over some days."""
    trials = trials or size
    return [
        Row(f"{name}{n}", round(rate * trials), trials, start + n * days * DAY // count, kind, size)
        for n in range(count)
    ]


def confounded(chance: Random, gain=0.0, weeks=16, sessions_a_day=4):
    """Rows by rule and group. On like work, `a` keeps `gain` more of its lines than `b`.

    `a` works later, more on code, and in larger commits; all three affect the outcomes.
    """
    rows = {rule: {"a": [], "b": []} for rule in (SURVIVAL, *RATES)}
    level = 0.0
    for day in range(7 * weeks):
        level = max(-0.1, min(0.1, level + chance.gauss(0, 0.012)))
        today = level + chance.uniform(-0.04, 0.04)
        lean = 0.2 + 0.6 * day / (7 * weeks) + chance.uniform(-0.2, 0.2)
        for number in range(sessions_a_day):
            group = "a" if chance.random() < lean else "b"
            kept = 0.68 + today + chance.uniform(-0.05, 0.05) + gain * (group == "a")
            _session(chance, rows, group, f"{day}.{number}", day, kept, 1 - 3 * today)
    return rows


def _session(chance, rows, group, session, day, kept, trouble):
    rolled_back = chance.random() < 0.01
    for number in range(1 + int(chance.expovariate(0.6))):
        kind = chance.choices(list(_KINDS), (8, 1, 1) if group == "a" else (4, 3, 3))[0]
        size = 1 + int(chance.lognormvariate(3.8 if group == "a" else 3, 1.3))
        size *= 200 if chance.random() < 0.004 else 1
        work = Row(f"{session}.{number}", 0, 1, MONDAY + day * DAY + number, kind, size, session)
        mean = min(0.99, kept + _KINDS[kind] + 0.01 * min(6, math.log(size)))
        share = chance.betavariate(0.6 * mean, 0.6 * (1 - mean))
        surviving = int(size * share + chance.random())
        rows[SURVIVAL][group].append(work._replace(hits=surviving, trials=size))
        for rule, rate in RATES.items():
            hit = chance.random() < rate * trouble * (0.4 + 0.2 * math.log(size))
            cause = session if rolled_back and rule.metric == "revert_rate" else None
            rows[rule][group].append(work._replace(hits=int(hit or bool(cause)), cause=cause))
