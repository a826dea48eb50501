"""The difference between two groups on like work, read from the model of all the work."""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from itertools import chain, pairwise
from statistics import fmean

import numpy as np

from git_kaizen.statistics.drift import OtherDate, drift
from git_kaizen.statistics.estimate import Estimate
from git_kaizen.statistics.model import MONTH, Array, Model, combined, dot, numbered
from git_kaizen.statistics.rows import WEEK, Row, column
from git_kaizen.statistics.variance import Seen, Sharing, design_effect
from git_kaizen.text import DAY

# Shares of a group's work: with like work in the other group, and beside that of a third.
_LEAST_OVERLAP, _LEAST_BESIDE = 0.2, 0.5
# Of the information that two groups of these sizes would give if their work were all alike.
_LEAST_INFORMATION = 0.05
_LEAST_ROWS_A_MONTH = 5
_MOST_PULL = 0.5
# A gap between two groups drifts less than a rate does: as if this share of the trouble moved it.
_DRIFT_OF_A_GAP = 0.5


class LikeWork:
    """One model for all pairs of the `named` groups, by default of all.

    The other groups count as one. `weigh` turns the rows' times into factors on their weights,
    which must be above zero.
    """

    def __init__(
        self,
        groups: Mapping[str, Sequence[Row]],
        named: Collection[str] | None = None,
        *,
        weekly: bool = True,
        weigh: Callable[[Array], Array] | None = None,
    ) -> None:
        self._numbers = {name: n for n, name in enumerate(groups if named is None else named)}
        modelled = _without_lone_years(groups) if weekly else groups
        rows, self._members = _shared_out(modelled, self._numbers)
        factors = weigh(np.array(column(rows, "time"), float)) if weigh else 1.0
        self._model = Model(rows, self._members, weekly=weekly, factors=factors)
        self._sizes = {name: len(groups[name]) for name in self._numbers}
        self._cell = combined(self._model.week, self._model.kind)

    def estimate(self, a: str, b: str) -> Estimate:
        """`a` minus `b`."""
        model, pair = self._model, (self._numbers[a], self._numbers[b])
        # What both groups did together says nothing of their difference.
        lead = self._members[pair[0]] - self._members[pair[1]]
        of_a, of_b = lead > 0, lead < 0
        if not (of_a.any() and of_b.any()):
            return Estimate()
        smaller, larger = (of_b, of_a) if self._sizes[a] > self._sizes[b] else (of_a, of_b)
        overlap = _beside(self._cell, smaller, larger) / min(self._sizes[a], self._sizes[b])
        at_best = 1 / (1 / model.weight[of_a].sum() + 1 / model.weight[of_b].sum())
        is_linked = overlap < _LEAST_OVERLAP
        if model.information(*pair) < _LEAST_INFORMATION * at_best or (
            is_linked and not self._has_link(pair, of_a, of_b)
        ):
            return Estimate(overlap=overlap)
        influence = model.influence(*pair)
        squares, difference = influence**2, dot(influence, model.outcome)
        rates = _rate(model, influence, of_a), _rate(model, influence, of_b)
        variance = dot(squares, model.squares) + model.imbalance(influence) * model.squares.mean()
        shared = tuple(
            Sharing(correlation, _sum_of_squares(cluster, influence) / float(squares.sum()))
            for cluster, correlation in model.effects
        )
        # The share of the comparison that sets other work of one time against that of another.
        through = np.abs(np.cumsum(np.bincount(model.week, influence * (lead == 0)))).max()
        return Estimate(
            difference,
            rates,
            (_size(influence[of_a]), _size(influence[of_b])),
            float(variance),
            shared,
            seen=tuple(self._seen(influence, float(variance) * design_effect(shared))),
            drift=min(1.0, float(through)) * self._drift(of_a, of_b, rates),
            unseen=self._correction_for_place(lead),
            yes_or_no=bool((model.trials == 1).all()),
            overlap=overlap,
            has_like_work=True,
            linked=is_linked,
        )

    def _correction_for_place(self, lead: Array) -> float:
        """What the model added to the difference because the groups worked in other files."""
        model = self._model
        apart = model.weight * model.within_weeks(lead)
        return -2 * dot(apart, model.from_place) / (dot(apart, lead) or 1.0)

    def _has_link(self, pair: tuple[int, int], of_a: Array, of_b: Array) -> bool:
        """Whether a third group worked in the weeks of both."""
        thirds = (shares > 0 for number, shares in enumerate(self._members) if number not in pair)
        return any(
            all(
                _beside(self._model.week, own, third & ~own) >= _LEAST_BESIDE * own.sum()
                for own in (of_a, of_b)
            )
            for third in thirds
        )

    def _seen(self, influence: Array, variance: float) -> Iterator[Seen]:
        """What the `variance` of the model may have missed."""
        model = self._model
        # One rollback of many commits is one event, which no other cluster says anything of.
        scores = influence * model.surprise
        squares = np.bincount(model.cause, scores) ** 2
        yield Seen.of(float(squares.sum()), dot(squares, squares), dot(scores, scores))
        # These two groups may have had wilder days and weeks than the history has on average.
        scores = influence * np.copysign(np.sqrt(model.squares), model.residual)
        stretches = (model.time // length - model.time.min() // length for length in (DAY, WEEK))
        spread = sum(_sum_of_squares(stretch, scores) for stretch in stretches) / 2
        yield Seen(spread / variance if variance else 1.0)
        if model.sitting is not None:
            # A long session pulls its group towards itself, which hides part of its deviation.
            pull = np.minimum(np.abs(np.bincount(model.sitting, influence)), _MOST_PULL)
            squares = (np.bincount(model.sitting, scores) / (1 - pull)) ** 2
            yield Seen.of(float(squares.sum()), dot(squares, squares), variance)

    def _drift(self, of_a: Array, of_b: Array, rates: tuple[float, float]) -> float:
        """How far a group's gap to the work beside it moves from one month to the next."""
        dates = [*self._monthly_changes(of_a), *self._monthly_changes(of_b)]
        return drift(dates, _DRIFT_OF_A_GAP * fmean(min(rate, 1 - rate) for rate in rates))

    def _monthly_changes(self, own: Array) -> Iterator[OtherDate]:
        model = self._model
        month, apart = (model.time - model.time.min()) // MONTH, model.within_weeks(own * 1.0)
        sums = (
            np.bincount(month, values).tolist()
            for values in (
                model.weight * apart**2,
                model.weight * apart * model.surprise,
                (model.weight * apart) ** 2 * model.squares,
            )
        )
        gaps = [
            (score / size, variance / size**2)
            for size, score, variance in zip(*sums, strict=True)
            if size >= _LEAST_ROWS_A_MONTH
        ]
        for (before, one), (after, other) in pairwise(gaps):
            yield OtherDate(after - before, (one + other) ** 0.5)


def _without_lone_years(groups: Mapping[str, Sequence[Row]]) -> Mapping[str, Sequence[Row]]:
    """The largest group often spans years in which no other worked. Those tell little."""
    largest = max(groups, key=lambda name: len(groups[name]))
    times = [row.time for name, rows in groups.items() if name != largest for row in rows]
    first, last = min(times, default=0) - WEEK, max(times, default=0) + WEEK
    beside = [row for row in groups[largest] if first <= row.time <= last]
    return {**groups, largest: beside} if beside else groups


def _shared_out(
    groups: Mapping[str, Sequence[Row]], numbers: Mapping[str, int]
) -> tuple[list[Row], Array]:
    """Each distinct row once, and each group's share in it. The last group is all the others."""
    rows = [*chain(*groups.values())]
    owners = np.repeat([numbers.get(name, -1) for name in groups], [*map(len, groups.values())])
    places = np.arange(len(rows))
    if len(set(column(rows, "id"))) < len(rows):
        places = numbered(row[:3] for row in rows)
        rows = [rows[first] for first in np.unique(places, return_index=True)[1]]
    members = np.zeros((len(numbers) + 1, len(rows)))
    members[owners, places] = 1
    return rows, members / members.sum(axis=0)


def _beside(cell: Array, these: Array, those: Array) -> int:
    """How many of these rows are in a cell with one of those."""
    return int((np.bincount(cell, those)[cell[these]] > 0).sum())


def _rate(model: Model, influence: Array, own: Array) -> float:
    weights = np.abs(influence[own])
    return dot(weights, model.outcome[own]) / float(weights.sum())


def _size(influence: Array) -> float:
    return float(np.abs(influence).sum()) ** 2 / dot(influence, influence)


def _sum_of_squares(cluster: Array, values: Array) -> float:
    sums = np.bincount(cluster, values)
    return dot(sums, sums)
