"""Comparing a replay's arms task by task, and deciding."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from itertools import combinations, takewhile
from statistics import median
from typing import NamedTuple

from git_kaizen.metrics.recommendation import LEAN_CHANCE, Recommendation
from git_kaizen.statistics.paired import Tally, median_interval
from git_kaizen.store.replays import Attempt, Replay

SOLVED, COST, TIME, TRAPS = "solve_rate", "usd_per_solved", "seconds_per_solved", "trap_rate"
# Each outcome's part of the 5%, which all pairs of arms share.
_LEVELS = {SOLVED: 0.04, COST: 0.008, TIME: 0.001, TRAPS: 0.001}
_AMOUNTS = {COST: "usd", TIME: "seconds"}
_AGAINST = {COST: "costs more for a solved task", TRAPS: "falls into more traps"}
# A smaller gap in cost or time is not worth acting on.
_SMALLEST_SHARE, _FEWEST_SECONDS = 0.1, 1.0

# One task's attempts, by arm.
Row = Mapping[str, Attempt]


class ArmComparison(NamedTuple):
    """`difference` is a minus b. `tally` counts the tasks on which a did better and worse.

    For cost and time it is the median over the tasks that both solved, and `raw_difference` is
    between all that each spent, divided by the tasks that it solved.
    """

    metric: str
    a: str
    b: str
    tally: Tally
    difference: float
    raw_difference: float
    interval: tuple[float, float] | None
    status: str
    winner: str | None

    def chance_of(self, arm: str) -> float:
        return self.tally.chance if arm == self.a else 1 - self.tally.chance


class ReplayDecision(NamedTuple):
    """It rests on so many `tasks`: all that every arm has tried, or the first that decided it."""

    tasks: int
    comparisons: list[ArmComparison]
    recommendation: Recommendation


def complete_rows(replay: Replay) -> list[Row]:
    """Only up to the first gap, so that quick attempts do not get to decide."""
    rows = replay.scored().values()
    keep = filter if replay.is_imported else takewhile
    return list(keep(lambda row: len(row) == len(replay.arms), rows))


def stopping_point(rows: Sequence[Row], margin: float, start: int = 0) -> int | None:
    """After how many tasks one arm was left, or only arms that are alike. It was not by `start`."""
    pairs = list(combinations(rows[0], 2)) if rows else []
    tallies = {pair: _solved(rows[:start], *pair) for pair in pairs}
    for size in range(start + 1, len(rows) + 1) if pairs else ():
        newest, level = rows[size - 1 : size], _LEVELS[SOLVED] / len(pairs)
        tallies = {pair: tally.plus(_solved(newest, *pair)) for pair, tally in tallies.items()}
        beaten = {pair[t.gap > 0] for pair, t in tallies.items() if t.rules_out(0, level)}
        left = [tally for pair, tally in tallies.items() if beaten.isdisjoint(pair)]
        if all(tally.is_within(margin, level) for tally in left):
            return size
    return None


def decide(replay: Replay) -> ReplayDecision:
    rows = complete_rows(replay)
    if not replay.is_imported:
        rows = rows[: stopping_point(rows, replay.margin)]
    pairs = list(combinations(replay.arms, 2)) if rows else []
    comparisons = [
        found
        for metric, level in _LEVELS.items()
        for a, b in pairs
        if (found := _compare(metric, rows, (a, b), replay.margin, level / len(pairs)))
    ]
    return ReplayDecision(len(rows), comparisons, _recommend(replay, rows, comparisons))


def per_solved(attempts: Sequence[Attempt], amount: str) -> float | None:
    """Of the attempts whose `usd` or `seconds` are known: all that they spent, for each solved."""
    known = [attempt for attempt in attempts if getattr(attempt, amount) is not None]
    solved = sum(attempt.is_solved for attempt in known)
    return sum(getattr(attempt, amount) for attempt in known) / solved if solved else None


def _solved(rows: Sequence[Row], a: str, b: str) -> Tally:
    return Tally.of(row[a].is_solved - row[b].is_solved for row in rows)


def _compare(
    metric: str, rows: Sequence[Row], pair: tuple[str, str], margin: float, level: float
) -> ArmComparison | None:
    """None if no task tells."""
    if metric in _AMOUNTS:
        return _compare_amounts(metric, rows, pair, level)
    a, b = pair
    if metric == SOLVED:
        tally, sign = _solved(rows, a, b), 1
    else:
        both = [(row[a], row[b]) for row in rows if row[a].traps and row[b].traps]
        tally, sign = Tally.of(x.traps_avoided - y.traps_avoided for x, y in both), -1
    if not sum(tally):
        return None
    winner = pair[tally.gap < 0] if tally.rules_out(0, level) else None
    status = "different" if winner else "same" if tally.is_within(margin, level) else "unclear"
    low, high = sorted(sign * end for end in tally.interval(level))
    gap = sign * tally.gap
    return ArmComparison(metric, a, b, tally, gap, gap, (low, high), status, winner)


def _compare_amounts(
    metric: str, rows: Sequence[Row], pair: tuple[str, str], level: float
) -> ArmComparison | None:
    amount = _AMOUNTS[metric]
    both = [[row[arm] for arm in pair] for row in rows if all(row[arm].is_solved for arm in pair)]
    spent = [[getattr(attempt, amount) for attempt in two] for two in both]
    if not (known := [two for two in spent if None not in two]):
        return None
    differences = [ours - theirs for ours, theirs in known]
    ours, theirs = (per_solved([row[arm] for row in rows], amount) or 0 for arm in pair)
    smallest = max(_SMALLEST_SHARE * median(map(max, known)), _FEWEST_SECONDS * (metric == TIME))
    gap, interval = median(differences), median_interval(differences, level)
    status, winner = "unclear", None
    if interval and max(map(abs, interval)) <= smallest:
        status = "same"
    elif interval and interval[0] * interval[1] > 0 < gap * (ours - theirs) and abs(gap) > smallest:
        status, winner = "different", pair[gap > 0]
    tally = Tally.of(-d if abs(d) > smallest else 0 for d in differences)
    return ArmComparison(metric, *pair, tally, gap, ours - theirs, interval, status, winner)


def _recommend(
    replay: Replay, rows: Sequence[Row], comparisons: Sequence[ArmComparison]
) -> Recommendation:
    if len(replay.arms) < 2:
        advice = "There is nothing to choose between: give the plan a second arm."
        return Recommendation("record", None, SOLVED, (advice,), next="git kaizen replay run PLAN")
    solved = {arm: sum(row[arm].is_solved for row in rows) for arm in replay.arms}
    costs = {arm: per_solved([row[arm] for row in rows], "usd") for arm in replay.arms}
    beaten = {
        c.b if c.winner == c.a else c.a for c in comparisons if c.metric == SOLVED and c.winner
    }
    left = sorted(solved.keys() - beaten, key=lambda arm: (-solved[arm], costs[arm] or 0, arm))
    cheapest = _cheapest({arm: costs[arm] for arm in left})
    score = _score(solved, len(rows))

    def against(arm: str, metric: str, others: Sequence[str] = left) -> list[ArmComparison]:
        own = (c for c in comparisons if c.metric == metric and arm in (c.a, c.b))
        return [c for c in own if {c.a, c.b} <= {arm, *others}]

    def chance(arm: str, metric: str, others: Sequence[str] = left) -> float:
        return min((c.chance_of(arm) for c in against(arm, metric, others)), default=0)

    best, everyone = left[0], list(solved)
    if len(left) == 1:
        sure = chance(best, SOLVED, everyone)
        if doubts := list(_doubts(best, comparisons)):
            said = f"Lean to {best}: it solves more tasks, but {' and '.join(doubts)}."
            return Recommendation("lean", best, SOLVED, (said, score), sure)
        said = f"Prefer {best}: it solves more tasks."
        return Recommendation("prefer", best, SOLVED, (said, score), sure)
    if rows and all(c.status == "same" for arm in left for c in against(arm, SOLVED)):
        said = f"{' and '.join(left)} are within {replay.margin * 100:g} points in solved tasks"
        said += f", so take {cheapest}, which costs less." if cheapest else ", so take either."
        return Recommendation("either", cheapest, SOLVED, (said, score))
    is_unfinished = len(rows) < len(replay.tasks) and not replay.is_imported
    step = "git kaizen replay run PLAN" if is_unfinished else "git kaizen replay tasks --all"
    is_level = cheapest is not None and solved[cheapest] == solved[best]
    if cheapest and is_level and (sure := chance(cheapest, COST)) >= LEAN_CHANCE:
        said = f"{cheapest}: it solved no fewer tasks, at ${costs[cheapest]:,.2f} for each, and "
        is_shown = sum(c.winner == cheapest for c in against(cheapest, COST)) == len(left) - 1
        if is_shown and not any(_doubts(cheapest, comparisons)):
            return Recommendation(
                "prefer", cheapest, COST, (f"Prefer {said}costs less.", score), sure
            )
        said = f"Lean to {said}probably costs less."
        return Recommendation("lean", cheapest, COST, (said, score), sure, step)
    if (sure := chance(best, SOLVED)) >= LEAN_CHANCE:
        said = f"Lean to {best}: it probably solves more tasks, but that is not yet shown."
        return Recommendation("lean", best, SOLVED, (said, score), sure, step)
    cure = "Raise the plan's max_tasks, or find more tasks if all were used; then run it again."
    if replay.is_imported:
        cure = "Find more tasks, export them, and import their results under the same name."
    elif is_unfinished:
        cure = "Finish the replay."
    return Recommendation(
        "test", None, SOLVED, ("No arm is shown to be better.", score, cure), None, step
    )


def _cheapest(costs: Mapping[str, float | None]) -> str | None:
    """None unless all costs are known and one is the lowest."""
    known = {arm: cost for arm, cost in costs.items() if cost is not None}
    lowest = [arm for arm, cost in known.items() if cost == min(known.values())]
    return lowest[0] if len(lowest) == 1 and len(known) == len(costs) else None


def _doubts(arm: str, comparisons: Sequence[ArmComparison]) -> Iterator[str]:
    for metric, fault in _AGAINST.items():
        lost = (c for c in comparisons if c.metric == metric and arm in (c.a, c.b))
        if better := [c.winner for c in lost if c.winner and c.winner != arm]:
            yield f"it {fault} than {' or '.join(better)}"


def _score(solved: Mapping[str, int], tasks: int) -> str:
    if not tasks:
        return "No task has been tried by every arm."
    ranked = sorted(solved, key=lambda arm: -solved[arm])
    counts = ", ".join(f"{arm} {solved[arm]}" for arm in ranked)
    return f"Solved of {tasks} task{'s' * (tasks != 1)}: {counts}."
