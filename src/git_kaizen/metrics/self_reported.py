"""What executions say of themselves."""

from __future__ import annotations

from statistics import fmean

from git_kaizen.metrics.measurement import Measurement, status_for_sample
from git_kaizen.metrics.slices import Slice


def success_rate(part: Slice, _matured_only: bool) -> Measurement:
    return Measurement.of_flags([record.fields["success"] for _, record in part.executions])


def avg_quality_score(part: Slice, _matured_only: bool) -> Measurement:
    given = [record.fields.get("quality_score") for _, record in part.executions]
    if not (scores := [score for score in given if score is not None]):
        return Measurement("no_denominator", form="mean")
    count = len(scores)
    return Measurement(status_for_sample(count), 0, count, fmean(scores), sample=count, form="mean")
