"""How many independent trials a figure amounts to, when its trials share causes."""

from __future__ import annotations

from collections import Counter
from collections.abc import Hashable, Sequence
from itertools import compress, repeat
from operator import add, mul, ne, not_

from git_kaizen.statistics.rows import WEEK, WEEK_OFFSET, Row, column
from git_kaizen.statistics.variance import Seen, Sharing, design_effect
from git_kaizen.text import DAY

# The hits and the trials of one independent unit: a session, or a commit that has none.
Cluster = tuple[int, int]
# Most clusters equal many others, so each is kept once, with how many times it occurs.
_Tally = Counter[Cluster]
_Squares = list[tuple[float, int]]

# What is left of the doubt that a cluster's trials all go alike, after each pair that was seen.
_DOUBT = 0.7
# A sample may show no large commit that was lost, but a commit's lines go at least this alike.
_LEAST_ALIKE = 0.6
# With fewer days or weeks than this, their differences are mostly chance.
_ENOUGH_STRETCHES = 8


def effective_trials(rows: Sequence[Row]) -> float:
    """The fewest that the rows amount to, taken by session, by cause or by stretch of days."""
    hits, trials = column(rows, "hits"), column(rows, "trials")
    found = _effective_size(_tally(column(rows, "session"), hits, trials))
    found = min(found, sum(trials) ** 2 / sum(map(mul, trials, trials)) / _LEAST_ALIKE)
    if sum(hits) in (0, sum(trials)):
        return found
    if any(causes := column(rows, "cause")):
        found = min(found, _seen_size(_tally(causes, hits, trials)))
    if len(rows) >= _ENOUGH_STRETCHES:
        for length in (WEEK, DAY):
            stretches = [(row.time + WEEK_OFFSET) // length + 1 for row in rows]
            if len(set(stretches)) >= _ENOUGH_STRETCHES:
                return min(found, _seen_size(_tally(stretches, hits, trials)))
    return found


def effective_size(clusters: Sequence[Cluster]) -> float:
    """How many independent trials would make the rate as uncertain as these clusters do.

    It lies between Kish's size, where a cluster's trials all go alike, and the trials' number.
    """
    return _effective_size(Counter(clusters))


def effective_units(counts: Sequence[int]) -> float:
    """How many Poisson counts would make the mean as uncertain as these counts do."""
    mean = sum(counts) / len(counts)
    if not mean or len(counts) < 2:
        return len(counts)
    squares = [((count - mean) ** 2, times) for count, times in Counter(counts).items()]
    # Counts have long tails: allow for one more unit as far out as the farthest that was seen.
    variance = (_total(squares) + max(squares)[0]) / len(counts)
    return len(counts) / design_effect(seen=[_seen(squares, mean, variance)])


def _tally(keys: Sequence[Hashable], hits: Sequence[int], trials: Sequence[int]) -> _Tally:
    """Rows with the same key are one cluster. A row without a key is one by itself."""
    if not any(keys):
        return Counter(zip(hits, trials, strict=True))
    tally = Counter(compress(zip(hits, trials, strict=True), map(not_, keys)))
    # Counting is quick, and most rows are one trial without a hit.
    trials_of = dict(Counter(filter(None, keys)))
    hits_of = dict.fromkeys(trials_of, 0)
    unusual = map(mul, map(bool, keys), map(ne, map(add, hits, trials), repeat(1)))
    for key, hit, size in compress(zip(keys, hits, trials, strict=True), unusual):
        hits_of[key] += hit
        trials_of[key] += size - 1
    tally.update(zip(hits_of.values(), trials_of.values(), strict=True))
    return tally


def _effective_size(tally: _Tally) -> float:
    hits, trials = _sums(tally)
    floor = _kish_size(tally, trials)
    if hits in (0, trials) or tally.total() < 2:
        return floor
    if 2 * hits > trials:
        hits = trials - hits
        tally = Counter({(size - hit, size): times for (hit, size), times in tally.items()})
    rate = hits / trials
    squares = _squares(tally, rate, trials)
    seen = design_effect(seen=[_seen(squares, trials * rate * (1 - rate))])
    # Rare hits mostly miss the few large clusters, so ask what those would have done.
    feared = design_effect([Sharing(_correlation(tally, rate), trials / floor)])
    return max(floor, trials / max(1.0, seen, feared))


def _seen_size(tally: _Tally) -> float:
    """By the clusters' own spread alone. Some trials must be hits, and some not."""
    hits, trials = _sums(tally)
    if tally.total() < 2:
        return trials
    rate = hits / trials
    effect = _seen(_squares(tally, rate, trials), trials * rate * (1 - rate)).effect
    return max(_kish_size(tally, trials), trials / max(1.0, effect))


def _kish_size(tally: _Tally, trials: int) -> float:
    """How many equal clusters carry as much information as these unequal ones."""
    return trials**2 / sum(size * size * times for (_, size), times in tally.items())


def _sums(tally: _Tally) -> tuple[int, int]:
    hits = sum(hit * times for (hit, _), times in tally.items())
    return hits, sum(size * times for (_, size), times in tally.items())


def _squares(tally: _Tally, rate: float, trials: int) -> _Squares:
    """A large cluster pulls the rate towards itself, which hides part of its own deviation."""
    return [
        ((hit - rate * size) ** 2 / (1 - size / trials), times)
        for (hit, size), times in tally.items()
    ]


def _total(squares: _Squares) -> float:
    return sum(square * times for square, times in squares)


def _correlation(tally: _Tally, rate: float) -> float:
    """How alike a cluster's trials go, from how often a hit's neighbours are hits too."""
    pairs = sum(hit * (size - 1) * times for (hit, size), times in tally.items())
    alike = sum(hit * (hit - 1) * times for (hit, _), times in tally.items()) / max(pairs, 1)
    return max(_DOUBT**pairs, alike - rate) / (1 - rate)


def _seen(squares: _Squares, independent: float, variance: float | None = None) -> Seen:
    """With a `variance`, that is taken in place of the sum of the squares."""
    fourth_powers = sum(square * square * times for square, times in squares)
    found = Seen.of(_total(squares), fourth_powers, independent)
    return found if variance is None else found._replace(effect=variance / independent)
