"""What was to be expected of each piece of work, from one regression on all of it.

Each group and each week has a constant, and each trait of a change a slope. Rows of one day,
sitting, folder or file share an effect, as far as this history shows such rows to go alike.
"""

from __future__ import annotations

from collections.abc import Hashable, Iterable, Sequence
from itertools import combinations_with_replacement
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from git_kaizen.statistics.rows import MOST_WEIGHT, WEEK, WEEK_OFFSET, Row, column
from git_kaizen.text import DAY

Array = NDArray[Any]

MONTH = 4 * WEEK
# A slope is held towards zero as if by so many rows. Size matters little, so it is held more.
_SLOPE_ROWS, _SIZE_ROWS = 4.0, 50.0
# Lets a group that nothing links to the others have a constant, with a huge variance.
_GROUP_ROWS = 1e-6
# A few days or sittings cannot show their correlation, so one is assumed: half of it at so many.
_ASSUMED_CORRELATION, _FEW_CLUSTERS = 0.1, 10
_LEAST_CORRELATION, _MOST_IN_ALL = 0.002, 0.9
_MOST_LEVERAGE = 0.75
# Keeps any row from counting over five times as much as another of as many lines.
_LEAST_NOISE = 1 / 16
_SWEEPS = 3
_ROUNDING = 1e-5


class Effect(NamedTuple):
    """Each row's cluster, and the correlation that a cluster adds between its rows."""

    cluster: Array
    correlation: float


class Model:
    """`members` has a row for each group: its share in each piece of work.

    Without `weekly`, one constant stands for all weeks. `factors` multiply the rows' weights.
    """

    def __init__(
        self, rows: Sequence[Row], members: Array, *, weekly: bool, factors: Array | float = 1.0
    ) -> None:
        self.trials = np.array(column(rows, "trials"), float)
        self.outcome = np.array(column(rows, "hits"), float) / self.trials
        self._factors = np.ones(len(rows)) * factors / np.mean(factors)
        self.weight = np.minimum(np.cbrt(self.trials), MOST_WEIGHT) * self._factors
        self.weight /= self.weight.mean()
        self.time = np.array(column(rows, "time"), np.int64) + WEEK_OFFSET
        self.week = combined(self.time // WEEK * weekly)
        self.kind, self.cause = numbered(column(rows, "kind")), _or_alone(column(rows, "cause"))
        traits, held, self._is_of_place = _traits(rows, self.kind)
        self._groups, self._design = len(members), np.vstack([members, traits])
        self._held = np.concatenate([np.full(len(members), _GROUP_ROWS), held])
        self.effects: list[Effect] = []
        # Each row's, if any has a session.
        self.sitting: Array | None = None
        self._fit()
        if self.trials.max() > 1:
            # Work of which about half is expected to go, as in an upheaval, says the least.
            expected = np.clip(self._expected, 0, 1)
            self.weight /= _LEAST_NOISE + expected * (1 - expected)
            self.weight /= self.weight.mean()
            self._fit()
        self._plain_inverse = self._inverse
        self.effects = self._effects(rows, members.argmax(axis=0))
        if self.effects:
            self._fit()

    def influence(self, a: int, b: int) -> Array:
        """The difference between two groups is the sum of these times the outcomes."""
        return np.asarray(np.einsum("k,kn", self._inverse[a] - self._inverse[b], self._weighted))

    def information(self, a: int, b: int) -> float:
        """One over the difference's variance, were all rows independent and of variance 1."""
        inverse = self._plain_inverse
        return 1 / float(inverse[a, a] + inverse[b, b] - inverse[a, b] - inverse[b, a])

    def imbalance(self, influence: Array) -> float:
        """The variance, for rows of variance 1, from slopes that the history leaves in doubt."""
        traits, held = self._design[self._groups :], self._held[self._groups :]
        return float((np.einsum("kn,n", traits, influence) ** 2 / held).sum())

    def within_weeks(self, values: Array) -> Array:
        sums = np.bincount(self.week, self.weight * values)
        return np.asarray(values - (sums / np.bincount(self.week, self.weight))[self.week])

    def _fit(self) -> None:
        """`residual` still holds the shared effects, and `surprise` does not.

        `from_place` is the part of each outcome that the history of its files predicts.
        """
        self._weighted = self.weight * self._unexplained(self._design)
        # Not by `@`, whose threads are slow to meet on a busy machine.
        products = np.einsum("jn,kn", self._weighted, self._design)
        self._inverse = np.linalg.inv(products + np.diag(self._held))
        slopes = np.einsum("jk,k", self._inverse, np.einsum("kn,n", self._weighted, self.outcome))
        self.residual = self.within_weeks(self.outcome - np.einsum("k,kn", slopes, self._design))
        # A perfect fit leaves rounding errors, whose pattern means nothing.
        self.residual *= np.abs(self.residual).max() > _ROUNDING
        self.surprise = self._unexplained(self.residual[None])[0]
        members = self._design[: self._groups]
        gaps = self.within_weeks(np.einsum("k,kn", slopes[: self._groups], members))
        self._expected = self.outcome - self.residual - gaps
        of_place = slopes[self._groups :] * self._is_of_place
        self.from_place = np.einsum("k,kn", of_place, self._design[self._groups :])
        # A residual understates its row's deviation by the pull of that row on the constants.
        sizes = np.maximum(np.einsum("kn,n", members, self.weight), 1e-9)
        pull = np.einsum("kn,k", members, 1 / sizes) + len(self._design) / len(self.week) / 2
        pull += 1 / np.bincount(self.week, self.weight)[self.week]
        self.squares = self.residual**2 / (1 - np.minimum(self.weight * pull, _MOST_LEVERAGE))

    def _unexplained(self, columns: Array) -> Array:
        """What the weeks and the shared effects leave of each, by fitting one after the other."""
        own = 1 - sum(effect.correlation for effect in self.effects)
        # The factors say how much a row matters, and must not change how far an effect is trusted.
        terms = [
            (
                cluster,
                own / correlation * np.bincount(cluster, self._factors) / np.bincount(cluster),
            )
            for cluster, correlation in self.effects
        ]
        sizes = [np.bincount(cluster, self.weight) for cluster, _ in terms]
        left = []
        for values in columns:
            rest, fitted = self.within_weeks(values), [np.zeros(len(size)) for size in sizes]
            for _ in range(_SWEEPS if terms else 0):
                for (cluster, held), size, effect in zip(terms, sizes, fitted, strict=True):
                    step = (np.bincount(cluster, self.weight * rest) - held * effect) / (
                        size + held
                    )
                    effect += step
                    rest -= step[cluster]
                rest = self.within_weeks(rest)
            left.append(rest)
        return np.array(left)

    def _effects(self, rows: Sequence[Row], group: Array) -> list[Effect]:
        day, session = combined(self.time // DAY), numbered([None, *column(rows, "session")])[1:]
        # Without a session, a group's work of one day stands in.
        sitting = combined(session, (session == 0) * combined(day, group))
        self.sitting = sitting if session.any() else None
        paths = [place.file or None for place in column(rows, "place")]
        folders = {path: path and f"{path.rpartition('/')[0]}/" for path in set(paths)}
        file, folder = _or_alone(paths), _or_alone([folders[path] for path in paths])
        clusters = [day, sitting, folder, file, combined(file, self.time // MONTH)]
        found = self._correlations(clusters)
        for number, cluster in enumerate((day, sitting)):
            sizes = np.bincount(cluster, self.weight)
            count = sizes.sum() ** 2 / dot(sizes, sizes)
            assumed = _ASSUMED_CORRELATION / 2 * _FEW_CLUSTERS / (_FEW_CLUSTERS + count)
            found[number] = max(found[number], assumed)
        found *= min(1, _MOST_IN_ALL / found.sum())
        effects = map(Effect, clusters, map(float, found))
        return [effect for effect in effects if effect.correlation >= _LEAST_CORRELATION]

    def _correlations(self, clusters: Sequence[Array]) -> Array:
        """Those that explain how alike the residuals of two rows are, in each kind of cluster."""
        weight, scores = self.weight, self.weight * self.residual
        # The weeks' constants make the rows of one week differ, which must not count for its days.
        kinds = [*clusters, self.week]
        # A cluster counts by its rows and not by its pairs, or the largest would decide alone.
        scales = [np.bincount(cluster)[cluster] ** -0.5 for cluster in kinds]
        pairs = np.zeros((len(kinds), len(kinds)))
        for j, k in combinations_with_replacement(range(len(kinds)), 2):
            both = kinds[j] if j == k else combined(kinds[j], kinds[k])
            pairs[j, k], pairs[k, j] = (_pair_products(both, weight * scales[n]) for n in (j, k))
        variance = dot(weight, self.squares) / weight.sum() or 1.0
        alike = np.array(list(map(_pair_products, kinds, scores * np.array(scales)))) / variance
        kept = np.ones(len(kinds), bool)
        while True:
            found = np.zeros(len(kinds))
            own = pairs[kept][:, kept]
            found[kept] = np.linalg.solve(own + np.diag(1 + np.diag(own) / 1000), alike[kept])
            if found[:-1].min() >= 0:
                return found[:-1]
            kept[found[:-1].argmin()] = False


def numbered(keys: Iterable[Hashable]) -> Array:
    """The same number for the same key, counting from 0."""
    listed = list(keys)
    numbers = {key: number for number, key in enumerate(dict.fromkeys(listed))}
    return np.fromiter(map(numbers.__getitem__, listed), np.intp, len(listed))


def combined(*columns: Array) -> Array:
    """One number for each distinct combination of whole numbers."""
    key = np.zeros(len(columns[0]), np.int64)
    for values in columns:
        offsets = (values - values.min()).astype(np.int64)
        key = key * (offsets.max() + 1) + offsets
    return np.unique(key, return_inverse=True)[1]


def dot(one: Array, other: Array) -> float:
    return float(np.einsum("i,i", one, other))


def _pair_products(cluster: Array, values: Array) -> float:
    """The sum, over all pairs of rows within a cluster, of the product of their values."""
    sums = np.bincount(cluster, values)
    return dot(sums, sums) - dot(values, values)


def _or_alone(keys: Sequence[str | None]) -> Array:
    """A row without a key is a cluster by itself."""
    numbers = numbered([None, *keys])[1:]
    alone = numbers == 0
    numbers[alone] = numbers.max() + 1 + np.arange(alone.sum())
    return combined(numbers)


def _traits(rows: Sequence[Row], kind: Array) -> tuple[Array, Array, Array]:
    """Those in which rows differ, how firmly each slope is held, and which are of the place."""
    size = np.log1p(np.array(column(rows, "size"), float))
    places = column(rows, "place")
    changes, reworks, young = (
        np.array([place[number] for place in places], float) for number in (1, 2, 3)
    )
    of_size = [size, (size - size.mean()) ** 2 / 4]
    # A few lines in a busy file, such as a version, go much sooner than many do.
    of_place = [changes, changes / (1 + size), changes**2 / 4, reworks, young]
    traits = np.vstack([*of_size, *of_place, np.arange(kind.max() + 1)[:, None] == kind])
    after_size = np.arange(len(traits)) - len(of_size)
    held = np.where(after_size < 0, _SIZE_ROWS, _SLOPE_ROWS)
    is_of_place = (after_size >= 0) & (after_size < len(of_place))
    varies = np.ptp(traits, axis=1) > 0
    return traits[varies], held[varies], is_of_place[varies]
