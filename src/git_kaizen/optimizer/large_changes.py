"""The size beyond which an agent's changes have clearly more trouble."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from git_kaizen.optimizer.lesson import MOST_EXAMPLES, Lesson, examples
from git_kaizen.optimizer.past import Change
from git_kaizen.statistics.intervals import wilson

# Nobody could keep all changes under a lower limit.
_LIMITS = (100, 200, 400, 800)
_FEWEST_CAUSES = 5
_LEAST_RATIO = 1.5


def lessons(own: Sequence[Change]) -> Iterator[Lesson]:
    """At the limit that separates trouble from the rest best, among those that clearly do."""
    clear = [limit for limit in _LIMITS if _is_clear(*_sides(own, limit))]
    if not clear:
        return
    limit = max(clear, key=lambda limit: _separation(*_sides(own, limit)))
    larger, smaller = _sides(own, limit)
    troubled = [change.oid for change in reversed(larger) if change.had_trouble]
    others = sum(change.had_trouble for change in smaller)
    yield Lesson(
        "large_changes",
        f"Keep a change within {limit} lines, or else test and review it more than usual.",
        f"{len(troubled):,} of this agent's {len(larger):,} larger commits ({_rate(larger):.0%}) "
        f"needed a fix, were undone or overwrote others' work, {examples(troubled)}; "
        f"{others:,} of its {len(smaller):,} smaller ones ({_rate(smaller):.0%}) did.",
        {"limit": limit, "troubled": len(troubled), "commits": len(larger)}
        | {"smaller_troubled": others, "smaller_commits": len(smaller)}
        | {"examples": troubled[:MOST_EXAMPLES]},
        lambda change: change.size > limit,
    )


def _sides(own: Sequence[Change], limit: int) -> tuple[list[Change], list[Change]]:
    return [c for c in own if c.size > limit], [c for c in own if c.size <= limit]


def _rate(changes: Sequence[Change]) -> float:
    return sum(change.had_trouble for change in changes) / len(changes)


def _is_clear(larger: Sequence[Change], smaller: Sequence[Change]) -> bool:
    if not smaller or len({_cause(c) for c in larger if c.had_trouble}) < _FEWEST_CAUSES:
        return False
    are_apart = wilson(_rate(larger), len(larger))[0] > wilson(_rate(smaller), len(smaller))[1]
    return are_apart and _rate(larger) >= _LEAST_RATIO * _rate(smaller)


def _cause(change: Change) -> str:
    """One revert of many commits is one piece of evidence."""
    later = change.undos[0].undone_by if change.undos else change.work.fixed_by
    return later.oid if later else change.oid


def _separation(larger: Sequence[Change], smaller: Sequence[Change]) -> float:
    """In proportion to the chi-squared statistic of the two sides."""
    return (_rate(larger) - _rate(smaller)) ** 2 * len(larger) * len(smaller)
