"""Invented rows with a known truth: drift, confounding, shared causes and a few huge commits."""

import math
import os
from itertools import accumulate
from random import Random

from git_kaizen.index.facts import Place
from git_kaizen.statistics.rows import Row
from git_kaizen.statistics.verdicts import Rule
from git_kaizen.text import DAY

FULL = bool(os.environ.get("KAIZEN_TEST_FULL"))
MONDAY = 1_704_067_200
SURVIVAL = Rule("line_survival", True, 0.05, decides=True)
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
    for day, today in _days(chance, weeks):
        lean = 0.2 + 0.6 * day / (7 * weeks) + chance.uniform(-0.2, 0.2)
        for number in range(sessions_a_day):
            group = "a" if chance.random() < lean else "b"
            kept = 0.68 + today + gain * (group == "a")
            _session(chance, rows, group, f"{day}.{number}", day, kept, 1 - 3 * today)
    return rows


def successors(chance: Random, gain=0.0, weeks=16):
    """`a` takes over from `b` half way. The other work runs throughout, and drifts by itself."""
    rows, own_drift = {SURVIVAL: {"a": [], "b": [], "other": []}}, 0.0
    for day, today in _days(chance, weeks):
        own_drift += chance.gauss(0, 0.005)
        model = "b" if day < 7 * weeks / 2 else "a"
        for number in range(5):
            group = "other" if chance.random() < 0.4 else model
            kept = 0.68 + today + {"a": gain, "b": 0, "other": own_drift}[group]
            _session(chance, rows, group, f"{day}.{number}", day, kept)
    return rows


def riskier_files(chance: Random, gain=0.0, weeks=16):
    """`a` is given the files that lose most lines. Their recent changes show only part of that."""
    rows, paths = {SURVIVAL: {"a": [], "b": []}}, [f"part{n % 6}/{n}.py" for n in range(60)]
    busy = {path: chance.gauss(0, 1) for path in paths}
    risk = {path: 0.06 * busy[path] + chance.gauss(0, 0.03) for path in paths}
    days_changed = {path: [] for path in paths}
    odds = {
        group: list(accumulate(math.exp(busy[path] + liking * risk[path]) for path in paths))
        for group, liking in (("a", 5), ("b", -5))
    }

    def place_for(group, day):
        (path,) = chance.choices(paths, cum_weights=odds[group])
        recent = math.log1p(sum(day - earlier < 14 for earlier in days_changed[path]))
        days_changed[path].append(day)
        return Place(path, recent, recent), risk[path]

    for day, today in _days(chance, weeks):
        for number in range(4):
            group = chance.choice("ab")
            kept = 0.72 + today + gain * (group == "a")
            _session(chance, rows, group, f"{day}.{number}", day, kept, place_for=place_for)
    return rows


def _days(chance, weeks):
    """Each with how much more of its lines last than usual."""
    level = 0.0
    for day in range(7 * weeks):
        level = max(-0.1, min(0.1, level + chance.gauss(0, 0.012)))
        yield day, level + chance.uniform(-0.04, 0.04)


def _session(chance, rows, group, session, day, kept, trouble=1, place_for=None):
    rolled_back, kept = chance.random() < 0.01, kept + chance.uniform(-0.05, 0.05)
    for number in range(1 + int(chance.expovariate(0.6))):
        kind = chance.choices(list(_KINDS), (8, 1, 1) if group == "a" else (4, 3, 3))[0]
        size = 1 + int(chance.lognormvariate(3.8 if group == "a" else 3, 1.3))
        size *= 200 if chance.random() < 0.004 else 1
        place, risk = place_for(group, day) if place_for else (Place(), 0)
        time = MONDAY + day * DAY + number
        work = Row(f"{session}.{number}", 0, 1, time, kind, size, session, None, place)
        mean = min(0.99, max(0.01, kept + _KINDS[kind] + 0.01 * min(6, math.log(size)) - risk))
        share = chance.betavariate(0.6 * mean, 0.6 * (1 - mean))
        surviving = int(size * share + chance.random())
        rows[SURVIVAL][group].append(work._replace(hits=surviving, trials=size))
        for rule in list(rows)[1:]:
            hit = chance.random() < RATES[rule] * trouble * (0.4 + 0.2 * math.log(size))
            cause = session if rolled_back and rule.metric == "revert_rate" else None
            rows[rule][group].append(work._replace(hits=int(hit or bool(cause)), cause=cause))
