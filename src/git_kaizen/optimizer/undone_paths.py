"""The files where an agent's work is taken back more often than like work."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from git_kaizen.index.facts import IndexedCommit
from git_kaizen.optimizer.lesson import Lesson, short_id
from git_kaizen.optimizer.past import Past, PastCommit
from git_kaizen.optimizer.quoting import quoted
from git_kaizen.optimizer.reasons import reason_given
from git_kaizen.statistics.intervals import wilson

# Undoing commits: one revert of many commits is one piece of evidence.
_FEWEST_UNDOS = 2
_MOST_FILES, _MOST_EXAMPLES = 5, 5


class _Example(NamedTuple):
    commit: IndexedCommit
    fate: str
    later: str
    reason: str


def advise(past: Past, agent: str) -> list[Lesson]:
    """The worst first. Files in which the same commits were undone share a lesson."""
    own = past.changes_of(agent)
    undone: defaultdict[str, list[PastCommit]] = defaultdict(list)
    for change in reversed(own):
        hit = past.today(path for undo in change.undos for path in undo.paths)
        for path in change.paths.intersection(hit):
            undone[path].append(change)
    rows = [
        _row(path, changes, past, own)
        for path, changes in undone.items()
        if len({change.undos[0].undone_by.oid for change in changes}) >= _FEWEST_UNDOS
    ]
    alike: defaultdict[tuple[_Example, tuple[str, ...]], list[dict[str, Any]]] = defaultdict(list)
    for row in sorted(rows, key=lambda row: (-row["low"], row["path"])):
        if row["low"] > row["like_work_rate"] and sum(map(len, alike.values())) < _MOST_FILES:
            changes = undone[row["path"]]
            if example := next(_examples(row["path"], changes, past), None):
                alike[example, tuple(change.oid for change in changes)].append(row)
    return [_lesson(shared, example) for (example, _), shared in alike.items()]


def _examples(path: str, undone: list[PastCommit], past: Past) -> Iterator[_Example]:
    """What says what went wrong in a file, newest first: undos with a reason, then fixes."""
    for change in undone:
        later = change.undos[0].undone_by
        if reason := reason_given(past.messages.get(later.oid, "")):
            yield _Example(change.work.commit, "undone", later.oid, reason)
    here = {change.oid: change for change in past.changes if path in change.paths}
    for change in reversed(here.values()):
        if (fix := change.work.fixed_by) and fix.oid in here:
            yield _Example(change.work.commit, "fixed", fix.oid, fix.subject)


def _row(
    path: str, undone: list[PastCommit], past: Past, own: Sequence[PastCommit]
) -> dict[str, Any]:
    here = [change for change in own if path in change.paths]
    elsewhere = [change for change in past.changes if path not in change.paths]
    like = Counter(change.likeness for change in elsewhere)
    like_undone = Counter(change.likeness for change in elsewhere if change.work.reverted)
    expected = sum(like_undone[c.likeness] / max(1, like[c.likeness]) for c in here)
    return {
        "path": path,
        "reverted": len(undone),
        "commits": len(here),
        "undone": [change.oid for change in undone[:_MOST_EXAMPLES]],
        "low": round(wilson(len(undone) / len(here), len(here))[0], 4),
        "like_work_rate": round(expected / len(here), 4),
    }


def _lesson(rows: list[dict[str, Any]], example: _Example) -> Lesson:
    paths, first = tuple(row["path"] for row in rows), rows[0]
    commit, fate, later, reason = example
    return Lesson(
        "undone_paths",
        f"Before you change {' or '.join(map(quoted, paths))}, read commit {short_id(later)}.",
        f"{first['reverted']:,} of this agent's {first['commits']:,} commits "
        f"{'to the first' if rows[1:] else 'there'} were undone, against "
        f"{first['like_work_rate']:.1%} of like work.",
        f"{short_id(commit.oid)} {quoted(commit.subject)} was {fate} by "
        f"{short_id(later)}: {quoted(reason)}.",
        {"paths": [{key: row[key] for key in row if key != "path"} for row in rows]}
        | {"commit": commit.oid, f"{fate}_by": later},
        paths,
        quoted_evidence={"paths": rows},
    )
