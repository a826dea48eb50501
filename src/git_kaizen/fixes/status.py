"""Whether a fix counts against its cause."""

from __future__ import annotations

STATUSES = {
    "self": "the same hand made both commits",
    "late": "it came after the fix horizon",
    "doubtful": "the fault or its cause is too unsure to hold against anyone",
    "counted": "it counts in fix_rate",
}


def status_of(is_same_hand: bool, is_late: bool, is_sure: bool) -> str:
    if is_same_hand:
        return "self"
    if is_late:
        return "late"
    return "counted" if is_sure else "doubtful"
