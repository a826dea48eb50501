"""The difference between two groups on like work: the same week, kind of file and size.

It is the coefficient of a weighted regression with a constant for each such cell and a slope on
the logarithm of size. Its variance is the largest that any way of clustering the rows gives.
"""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from itertools import accumulate, chain, compress
from operator import attrgetter
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from git_kaizen.statistics.estimate import Estimate, Spread
from git_kaizen.statistics.rows import MOST_WEIGHT, SIZE_CLASSES, WEEK, WEEK_OFFSET, Row, column
from git_kaizen.text import DAY

Array = NDArray[Any]

# Where each group keeps to a size of its own, size cannot be told from group. This damps the slope.
_SLOPE_DAMPING = 0.05
# A few clusters cannot show their correlation, so one is assumed. It is halved at so many clusters.
_ASSUMED_CORRELATION, _FEW_CLUSTERS = 0.1, 10
# At most this share of a variance is taken to be hidden by the cells' own constants.
_MOST_HIDDEN = 0.75
_CLUSTER_KEYS = attrgetter("session"), attrgetter("cause")


class _Clustering(NamedTuple):
    cluster: Array
    # A piece is the part of a cluster that lies in one cell.
    piece: Array


class _Fit(NamedTuple):
    """The difference is the sum of `influence` times outcome."""

    influence: Array
    residual: Array
    # Weight times the row's distance from its cell's mix of the groups.
    leverage: Array
    cell_weight: Array
    information: float


class LikeWork:
    """The rows of several groups, sorted into cells once for all of their pairs.

    `weigh` turns the rows' times into factors on their weights, which must be above zero.
    """

    def __init__(
        self,
        groups: Mapping[str, Sequence[Row]],
        *,
        same_week: bool = True,
        weigh: Callable[[Array], Array] | None = None,
    ) -> None:
        self._sizes = {name: len(rows) for name, rows in groups.items()}
        has_keys = [any(map(key, chain(*groups.values()))) for key in _CLUSTER_KEYS]
        groups = _without_lone_weeks(groups) if same_week else groups
        ends = accumulate(map(len, groups.values()))
        self._rows = {
            name: np.arange(end - len(rows), end)
            for (name, rows), end in zip(groups.items(), ends, strict=True)
        }
        every = list(chain.from_iterable(groups.values()))
        ids, hits, trials, times, kinds, sizes, sessions, causes = (
            column(every, field) for field in Row._fields
        )
        self._outcome = np.array(hits, float) / (counts := np.array(trials, float))
        self._weight, self._one_trial = np.minimum(counts, MOST_WEIGHT), counts == 1
        if weigh:
            self._weight *= weigh(np.array(times, float))
        size, time = np.array(sizes, float), np.array(times, np.int64) + WEEK_OFFSET
        self._log_size = np.log1p(size)
        week = time // WEEK if same_week else np.zeros_like(time)
        self._cell = _combined(week, _numbered(kinds), np.searchsorted(SIZE_CLASSES, size))
        clusters = [_numbered_or_alone(keys) for keys in compress((sessions, causes), has_keys)]
        self._clusterings = [
            _Clustering(cluster, _combined(cluster, self._cell))
            for cluster in (_combined(time // DAY), *clusters)
        ]
        shared = len(set(ids)) < len(ids)
        self._work = _numbered(zip(ids, hits, trials, strict=True)) if shared else None

    def estimate(self, a: str, b: str) -> Estimate:
        """`a` minus `b`."""
        of_a, of_b = self._matched(self._rows[a], self._rows[b])
        if not len(of_a):
            return Estimate.without_like_work()
        sizes = self._sizes[a], self._sizes[b]
        overlap = len(of_b if sizes[0] > sizes[1] else of_a) / min(sizes)
        rows, first = np.concatenate([of_a, of_b]), len(of_a)
        fit = self._fit(rows, first)
        parts = fit.influence * self._outcome[rows]
        squares = fit.influence**2
        scores = fit.influence * fit.residual
        clustered = [self._spread(one, rows, fit, scores) for one in self._clusterings]
        return Estimate(
            difference=float(parts.sum()),
            rates=(float(parts[:first].sum()), float(-parts[first:].sum())),
            sizes=(1 / float(squares[:first].sum()), 1 / float(squares[first:].sum())),
            variance=_dot(scores, scores) / _share_seen(fit, fit.leverage, fit.cell_weight),
            clustered=tuple(clustered),
            yes_or_no=bool(self._one_trial[rows].all()),
            matched=(len(of_a), len(of_b)),
            overlap=overlap,
        )

    def _matched(self, a: Array, b: Array) -> tuple[Array, Array]:
        """The rows that have like work in the other group."""
        if self._work is not None:
            # What both groups did together says nothing of their difference.
            a, b = a[~_among(self._work, a, b)], b[~_among(self._work, b, a)]
        return a[_among(self._cell, a, b)], b[_among(self._cell, b, a)]

    def _fit(self, rows: Array, first: int) -> _Fit:
        cell, weight = self._cell[rows], self._weight[rows]
        cell_weight = np.bincount(cell, weight)[cell]

        def centred(values: Array) -> Array:
            return np.asarray(values - np.bincount(cell, weight * values)[cell] / cell_weight)

        group = centred(np.arange(len(rows)) < first)
        size, outcome = centred(self._log_size[rows]), centred(self._outcome[rows])
        slope = weight * size / (_dot(weight, size**2) + _SLOPE_DAMPING * weight.sum())
        influence = weight * (group - _dot(slope, group) * size)
        influence /= _dot(influence, group)
        rest = outcome - _dot(influence, outcome) * group
        residual = rest - _dot(slope, rest) * size
        return _Fit(influence, residual, weight * group, cell_weight, _dot(weight, group**2))

    def _spread(self, clustering: _Clustering, rows: Array, fit: _Fit, scores: Array) -> Spread:
        cluster, piece = clustering.cluster[rows], clustering.piece[rows]
        # A large cluster pulls the difference towards itself, which hides part of its deviation.
        pull = np.bincount(cluster, fit.leverage**2 / self._weight[rows]) / fit.information
        squares = np.bincount(cluster, scores) ** 2 / (1 - np.minimum(pull, _MOST_HIDDEN)) ** 2
        pieces = np.bincount(piece, fit.leverage / np.sqrt(fit.cell_weight))
        imbalance = np.bincount(cluster, fit.influence) ** 2
        together = float(imbalance.sum()) / _dot(fit.influence, fit.influence) - 1
        count = float(imbalance.sum()) ** 2 / _dot(imbalance, imbalance) if together > 0 else 0
        assumed = _ASSUMED_CORRELATION * _FEW_CLUSTERS / (_FEW_CLUSTERS + count)
        total, fourth = float(squares.sum()), _dot(squares, squares)
        return Spread(
            variance=total / _share_seen(fit, pieces, 1.0),
            # Satterthwaite's, with each cluster's square as the estimate of its own variance.
            freedom=2 * total**2 / fourth if fourth else 1.0,
            least_effect=1 + assumed * max(0.0, together),
        )


def _numbered(keys: Iterable[Hashable]) -> Array:
    """The same number for the same key, counting from 0."""
    listed = list(keys)
    numbers = {key: number for number, key in enumerate(dict.fromkeys(listed))}
    return np.fromiter(map(numbers.__getitem__, listed), np.intp, len(listed))


def _numbered_or_alone(keys: Sequence[str | None]) -> Array:
    numbers = _numbered([None, *keys])[1:]
    alone = numbers == 0
    numbers[alone] = numbers.max() + 1 + np.arange(alone.sum())
    return numbers


def _combined(*columns: Array) -> Array:
    """One number for each distinct combination of whole numbers."""
    key = np.zeros(len(columns[0]), np.int64)
    for values in columns:
        offsets = (values - values.min()).astype(np.int64)
        key = key * (offsets.max() + 1) + offsets
    return np.unique(key, return_inverse=True)[1]


def _without_lone_weeks(groups: Mapping[str, Sequence[Row]]) -> Mapping[str, Sequence[Row]]:
    """The largest group often spans years in which no other worked. Those rows match nothing."""
    largest = max(groups, key=lambda name: len(groups[name]))
    times = [row.time for name, rows in groups.items() if name != largest for row in rows]
    if not times:
        return groups
    first, last = min(times) - WEEK, max(times) + WEEK
    return {**groups, largest: [row for row in groups[largest] if first <= row.time <= last]}


def _dot(one: Array, other: Array) -> float:
    """Not by `@`, whose threads are slow to meet on a busy machine."""
    return float(np.einsum("i,i", one, other))


def _among(numbers: Array, these: Array, those: Array) -> Array:
    present = np.zeros(len(numbers), bool)
    present[numbers[those]] = True
    return np.asarray(present[numbers[these]])


def _share_seen(fit: _Fit, leverage: Array, cell_weight: Array | float) -> float:
    """Residuals understate a variance, since each cell's constant was fitted to the same rows."""
    return 1 - min(_MOST_HIDDEN, float((leverage**2 / cell_weight).sum()) / fit.information)
