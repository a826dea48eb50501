"""Whether a fix counts against its cause."""

from __future__ import annotations

# Each status with its meaning. The first that fits applies.
STATUSES = {
    "self": "the same hand made both commits",
    "in_review": "both came in one topic branch, so the fault never shipped",
    "late": "it came after the fix horizon",
    "doubtful": "the fault or its cause is too unsure to hold against anyone",
    "counted": "it is a traced fix, and counts in fix_rate",
}
