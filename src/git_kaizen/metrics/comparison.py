"""Comparing groups on like work. Every claim in every view comes from these comparisons."""

from __future__ import annotations

from collections.abc import Mapping

from git_kaizen.metrics.catalogue import CATALOGUE
from git_kaizen.metrics.metric import Metric
from git_kaizen.metrics.rates import Rate
from git_kaizen.metrics.slices import Slice
from git_kaizen.statistics.rows import Row
from git_kaizen.statistics.verdicts import Rule

# The metric that ranks has the most evidence in it, so it gets the largest part of the 5%.
_RANKING_PRIORITY = 3


def compared_metrics() -> list[Metric]:
    """The one that ranks the groups comes first."""
    own = [m for m in CATALOGUE.values() if m.advantage and isinstance(m.compute, Rate)]
    return sorted(own, key=lambda metric: not metric.ranks)


def rule_of(metric: Metric) -> Rule:
    priority = _RANKING_PRIORITY if metric.ranks else 1
    return Rule(metric.name, metric.higher_is_better, metric.margin, priority)


def matured_rows(metric: Metric, part: Slice) -> list[Row]:
    """Empty if the metric is not made of rows."""
    return metric.compute.rows(part).matured if isinstance(metric.compute, Rate) else []


def rows_by_group(parts: Mapping[str, Slice]) -> dict[Rule, dict[str, list[Row]]]:
    return {
        rule_of(metric): {name: matured_rows(metric, part) for name, part in parts.items()}
        for metric in compared_metrics()
    }
