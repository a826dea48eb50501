"""What executions say of themselves. These figures are shown, but are in no catalogue."""

from __future__ import annotations

from statistics import fmean

from git_kaizen.metrics.catalogue import with_status
from git_kaizen.metrics.groups import Slice
from git_kaizen.metrics.measurement import Measurement, sized


def self_reported(part: Slice) -> dict[str, Measurement]:
    fields = [record.fields for _, record in part.executions]
    scores = [score for one in fields if (score := one.get("quality_score")) is not None]
    quality = Measurement("no_denominator", form="mean")
    if count := len(scores):
        quality = Measurement(sized(count), 0, count, fmean(scores), sample=count, form="mean")
    figures = {
        "success_rate": Measurement.of_flags([one["success"] for one in fields]),
        "avg_quality_score": quality,
    }
    health = part.sources.health("executions")
    return {name: with_status(found, health, can_saturate=True) for name, found in figures.items()}
