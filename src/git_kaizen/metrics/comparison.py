"""Comparing groups on like work. Every claim in every view comes from these comparisons."""

from __future__ import annotations

from collections.abc import Mapping

from git_kaizen.attribution.author import BOT, UNATTRIBUTED, UNKNOWN
from git_kaizen.config import CONFIG_PATH
from git_kaizen.errors import BadInput
from git_kaizen.metrics.catalogue import CATALOGUE
from git_kaizen.metrics.metric import Metric
from git_kaizen.metrics.rates import Rate
from git_kaizen.metrics.slices import Slice
from git_kaizen.statistics.rows import Row
from git_kaizen.statistics.verdicts import Rule
from git_kaizen.text import nearest

# These groups are no one agent or model.
NEVER_COMPARED = BOT, UNKNOWN
# Unattributed work is compared, but only as a reference.
NEVER_CHOSEN = *NEVER_COMPARED, UNATTRIBUTED


def compared_metrics() -> list[Metric]:
    """The one that ranks the groups comes first."""
    own = [m for m in CATALOGUE.values() if m.advantage and isinstance(m.compute, Rate)]
    return sorted(own, key=lambda metric: not metric.ranks)


def deciding_metric(part: Slice) -> Metric:
    name, known = part.analyses[0].config.decide_by, [m.name for m in compared_metrics()]
    if name not in known:
        raise BadInput(f"{CONFIG_PATH}: `decide_by` cannot be {name!r:.80}", nearest(name, known))
    return CATALOGUE[name]


def matured_rows(metric: Metric, part: Slice) -> list[Row]:
    """Empty if the metric is not made of rows."""
    return metric.compute.rows(part).matured if isinstance(metric.compute, Rate) else []


def rules(whole: Slice) -> dict[Rule, Metric]:
    """The one that decides comes first."""
    deciding = deciding_metric(whole)
    return {
        Rule(metric.name, metric.higher_is_better, metric.margin, metric is deciding): metric
        for metric in sorted(compared_metrics(), key=lambda metric: metric is not deciding)
    }


def rows_by_group(whole: Slice, parts: Mapping[str, Slice]) -> dict[Rule, dict[str, list[Row]]]:
    return {
        rule: {name: matured_rows(metric, part) for name, part in parts.items()}
        for rule, metric in rules(whole).items()
    }
