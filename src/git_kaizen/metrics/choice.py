"""What the comparisons say to choose. One outcome decides, and the others can speak against it."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from git_kaizen.attribution.author import UNATTRIBUTED
from git_kaizen.metrics.catalogue import CATALOGUE
from git_kaizen.metrics.comparison import NEVER_CHOSEN
from git_kaizen.metrics.cost import Cost
from git_kaizen.metrics.dimensions import dimension_named
from git_kaizen.metrics.finding import (
    CAVEAT,
    like_work,
    listed,
    margin_of,
    percent,
    points,
    spoken,
    statement,
)
from git_kaizen.metrics.metric import Metric
from git_kaizen.metrics.recommendation import LEAN_CHANCE, Action, Recommendation
from git_kaizen.statistics.verdicts import ENOUGH_ROWS, Comparison

# Cost speaks against a choice at this ratio, if so many matured sessions of each have one.
_TIMES_AS_DEAR, _ENOUGH_SESSIONS = 2, 10


class Candidate(NamedTuple):
    """`matured` counts its commits or pull requests that the deciding outcome can judge."""

    matured: int
    cost: Cost


def recommend(
    comparisons: Sequence[Comparison],
    groups: Mapping[str, Candidate],
    by: str,
    metric: Metric,
    is_pair: bool = False,
) -> Recommendation:
    """`groups` are those with any work, or a pair of them. The caller adds the next command."""
    tested = [one for one in comparisons if one.status != "not_comparable"]
    noun = by.partition(":")[2] or dimension_named(by).choice
    if not noun or (is_pair and UNATTRIBUTED in groups):
        shown = sorted(tested, key=lambda one: (not one.winner, one.metric != metric.name))[:1]
        said = [f"{like_work(one).capitalize()}, {statement(one)}; {CAVEAT}" for one in shown]
        said.append(
            "Unattributed work is a reference, and is not there to be chosen."
            if noun
            else f"Unlike agents and models, groups by {by} are not there to be chosen."
        )
        names = tuple(name for one in shown for name in (one.a, one.b))
        return Recommendation("record", None, metric.name, tuple(said), groups=names)
    choices = [name for name in groups if name not in NEVER_CHOSEN]
    choices.sort(key=lambda name: (-groups[name].matured, name))
    contest = _Contest(tested, groups, choices, metric)
    if len(choices) < 2 or groups[choices[1]].matured < ENOUGH_ROWS:
        return contest.by_guardrail() or contest.too_few(noun)
    return contest.shown() or contest.likely() or contest.by_guardrail() or contest.undecided()


class _Contest:
    """`choices` are the groups that one could choose, the most used first."""

    def __init__(
        self,
        tested: Sequence[Comparison],
        groups: Mapping[str, Candidate],
        choices: list[str],
        metric: Metric,
    ) -> None:
        self._groups, self._choices, self._metric = groups, choices, metric
        self._references = [one for one in tested if UNATTRIBUTED in (one.a, one.b)]
        pairs = [one for one in tested if one.a in choices and one.b in choices]
        pairs.sort(key=lambda one: sorted(map(choices.index, (one.a, one.b)), reverse=True))
        self._deciding = [one for one in pairs if one.metric == metric.name]
        self._guardrails = [one for one in pairs if one.metric != metric.name and one.winner]

    def shown(self) -> Recommendation | None:
        """The unbeaten group that beats the most others."""
        beaten = {one.other(one.winner) for one in self._deciding if one.winner}
        unbeaten = [name for name in self._choices if name not in beaten]
        wins = {name: [one for one in self._deciding if one.winner == name] for name in unbeaten}
        best = max(unbeaten, key=lambda name: len(wins[name]), default="")
        if not (won := wins.get(best)):
            return None
        doubts = [*self._doubts(best, won[0].other(best))]
        doubts += [said for name in self._choices for said in self._guardrails_against(best, name)]
        if doubts:
            return self._choose("lean", won, f"But {doubts[0]}.")
        rivals = [one.other(best) for one in self._of(best) if one.other(best) in unbeaten]
        open_question = f"It is not shown to beat {listed(rivals)}." if rivals else ""
        return self._choose("prefer", won, open_question)

    def likely(self) -> Recommendation | None:
        """Only between the most used group and another: among all pairs, one would always lean."""
        likely = [one for one in self._deciding if one.chance_of(one.ahead) >= LEAN_CHANCE]
        behind = {one.other(one.ahead) for one in likely}
        for one in likely:
            is_open = one.status == "unclear" and self._choices[0] in (one.a, one.b)
            doubts = self._doubts(one.ahead, one.other(one.ahead))
            if is_open and one.ahead not in behind and not any(doubts):
                return self._choose("lean", [one], "")
        return None

    def by_guardrail(self) -> Recommendation | None:
        """Where the deciding outcome does not decide, a clear gap in another is worth a lean."""
        for one in self._guardrails:
            best, other = one.ahead, one.other(one.ahead)
            is_behind = any(
                own.status != "same" and own.chance_of(best) <= 1 - LEAN_CHANCE
                for own in self._of(best)
            )
            if not (is_behind or any(self._doubts(best, other))):
                return self._choose("lean", [one], f"{self._metric.title} does not separate them.")
        return None

    def undecided(self) -> Recommendation:
        metric, title = self._metric, self._metric.title.lower()
        if not self._deciding:
            a, b = self._choices[:2]
            said = f"History cannot tell {a} from {b}: too little of their work is alike, and too "
            said += "little other work ran beside both."
            return self._without_choice("test", (a, b), said)
        first = self._deciding[0]
        a, b = pair = first.ahead, first.other(first.ahead)
        if disputed := [*self._guardrails_against(a, b), *self._guardrails_against(b, a)]:
            said = f"History cannot choose between {a} and {b}: {statement(first)}."
            return self._without_choice("test", pair, said, f"Also, {disputed[0]}.")
        if first.status != "same":
            said = f"History cannot tell {a} from {b}: {like_work(first)}, {a} is ahead in {title} "
            said += f"by {margin_of(first, a)}, and the chance that it is better is only "
            said += f"{percent(first.chance_of(a))}."
            if first.chance_of(a) >= LEAN_CHANCE:
                doubt = next(self._doubts(a, b), "another is probably better still")
                said = (
                    f"History cannot choose between {a} and {b}: {statement(first)}, and {doubt}."
                )
            return self._without_choice("test", pair, said, self._cost(a, b))
        costs = self._costs(a, b)
        cheaper = pair[costs[1] < costs[0]] if costs and costs[0] != costs[1] else None
        advice = f"Take {cheaper}, the cheaper" if cheaper else "Take either"
        said = f"{advice}: {like_work(first)}, {a} and {b} are within "
        said += f"{points(first.reach)} in {title}."
        sentences = said, self._cost(a, b) or "Their cost is not known, so let the price decide."
        return Recommendation("either", cheaper, metric.name, sentences, groups=pair)

    def too_few(self, noun: str) -> Recommendation:
        names, unit = self._choices[:2], self._metric.unit.replace("lines", "commits")
        counts = [f"{name} has {self._groups[name].matured:,}" for name in names]
        if not self._groups:
            why = "no commit in this window can be scored"
        elif len(names) < 2:
            why = f"the only {noun} named is {names[0]}" if names else f"no commit names its {noun}"
        else:
            why = f"it takes {ENOUGH_ROWS} matured {unit} each, and {' and '.join(counts)}"
        shown = [
            one
            for one in self._references
            if one.winner or (one.metric, one.status) == (self._metric.name, "same")
        ]
        shown.sort(key=lambda one: not one.winner)
        said = f"There is nothing to choose between yet: {why}"
        said += "".join(f"; {like_work(one)}, {statement(one)}" for one in shown[:1])
        names += [name for one in shown[:1] for name in (one.a, one.b)]
        return self._without_choice("record", names, f"{said}.")

    def _choose(self, action: Action, won: list[Comparison], remark: str) -> Recommendation:
        first, best = won[0], won[0].ahead
        others, chance = [one.other(best) for one in won], min(one.chance_of(best) for one in won)
        advice = f"Prefer {best} to" if action == "prefer" else f"Lean to {best} over"
        claim = "probably " * (not first.winner) + str(CATALOGUE[first.metric].advantage)
        than = f" than {others[0]}" if others[1:] else ""
        said = (
            f"{advice} {listed(others)}: {like_work(first)}, it {claim}{than}, by "
            f"{margin_of(first, best)}.",
            f"The chance that it is better is {percent(chance)}; {CAVEAT}",
            remark,
            self._cost(best, others[0]),
        )
        sentences = tuple(filter(None, said))
        return Recommendation(action, best, first.metric, sentences, chance, groups=(best, *others))

    def _without_choice(self, action: Action, names: Sequence[str], *said: str) -> Recommendation:
        sentences = tuple(filter(None, said))
        return Recommendation(action, None, self._metric.name, sentences, groups=tuple(names))

    def _of(self, name: str) -> list[Comparison]:
        return [one for one in self._deciding if name in (one.a, one.b)]

    def _guardrails_against(self, name: str, other: str) -> Iterator[str]:
        lost = (one for one in self._guardrails if one.winner == other and one.other(other) == name)
        return map(statement, lost)

    def _doubts(self, name: str, other: str) -> Iterator[str]:
        yield from self._guardrails_against(name, other)
        if (costs := self._costs(name, other)) and costs[0] >= _TIMES_AS_DEAR * costs[1]:
            yield f"{name} costs {costs[0] / costs[1]:.1f} times as much as {spoken(other)}"

    def _costs(self, a: str, b: str) -> tuple[float, float, str] | None:
        """Of a lasting line, in dollars or else in tokens; and how to write such an amount."""
        one, other = self._groups[a].cost, self._groups[b].cost
        if min(cost.known - cost.maturing for cost in (one, other)) < _ENOUGH_SESSIONS:
            return None
        if one.usd_per_lasting_line and other.usd_per_lasting_line:
            return one.usd_per_lasting_line, other.usd_per_lasting_line, "${:,.3f}"
        if one.tokens_per_lasting_line and other.tokens_per_lasting_line:
            return one.tokens_per_lasting_line, other.tokens_per_lasting_line, "{:,.0f} tokens"
        return None

    def _cost(self, a: str, b: str) -> str:
        if not (costs := self._costs(a, b)):
            return ""
        ours, theirs = map(costs[2].format, costs[:2])
        return f"A lasting line costs {ours} with {a} and {theirs} with {b}."
