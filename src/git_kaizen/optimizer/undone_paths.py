"""The files and folders where an agent's work is taken back more often than like work."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from typing import Any

from git_kaizen.optimizer.lesson import MOST_EXAMPLES, Lesson, examples, touching, with_folders
from git_kaizen.optimizer.past import Change, Past
from git_kaizen.optimizer.quoting import quoted
from git_kaizen.statistics.intervals import wilson

# Undoing commits: one revert of many commits is one piece of evidence.
_FEWEST_UNDOS_A_FILE, _FEWEST_UNDOS_A_FOLDER = 2, 3
# A folder holds much work, so a share that is clearly above the usual may still be tiny.
_LEAST_SHARE_A_FOLDER = 0.05
_MOST_PATHS = 5


def lessons(past: Past, own: Sequence[Change]) -> Iterator[Lesson]:
    undone: defaultdict[str, dict[str, str]] = defaultdict(dict)
    for change in reversed(own):
        for undo in change.undos:
            for place in with_folders(change.paths.intersection(past.today(undo.paths))):
                undone[place].setdefault(change.oid, undo.undone_by.oid)
    rows = []
    for place, pairs in undone.items():
        is_folder = place.endswith("/")
        fewest = _FEWEST_UNDOS_A_FOLDER if is_folder else _FEWEST_UNDOS_A_FILE
        if len(set(pairs.values())) >= fewest:
            row = _row(place, list(pairs), past, own)
            if row["low"] > max(row["like_work_rate"], _LEAST_SHARE_A_FOLDER * is_folder):
                rows.append(row)
    cited: list[dict[str, Any]] = []
    for row in sorted(
        rows, key=lambda r: (-r["low"], -r["path"].rstrip("/").count("/"), r["path"])
    ):
        if not any(_is_inside(one["path"], row["path"]) for one in cited):
            cited.append(row)
    if cited := cited[:_MOST_PATHS]:
        yield _lesson(cited)


def _row(place: str, undone: list[str], past: Past, own: Sequence[Change]) -> dict[str, Any]:
    here = [change for change in own if _touches(change, place)]
    elsewhere = [change for change in past.changes if not _touches(change, place)]
    like = Counter(change.likeness for change in elsewhere)
    like_undone = Counter(change.likeness for change in elsewhere if change.work.reverted)
    expected = sum(like_undone[c.likeness] / max(1, like[c.likeness]) for c in here)
    return {
        "path": place,
        "reverted": len(undone),
        "commits": len(here),
        "undone": undone[:MOST_EXAMPLES],
        "low": round(wilson(len(undone) / len(here), len(here))[0], 4),
        "like_work_rate": round(expected / len(here), 4),
    }


def _touches(change: Change, place: str) -> bool:
    if place.endswith("/"):
        return any(path.startswith(place) for path in change.paths)
    return place in change.paths


def _is_inside(one: str, other: str) -> bool:
    """Whether either is a folder that holds the other."""
    shorter, longer = sorted((one, other), key=len)
    return shorter.endswith("/") and longer.startswith(shorter)


def _lesson(rows: list[dict[str, Any]]) -> Lesson:
    paths = tuple(row["path"] for row in rows)
    listed = ", ".join(f"{quoted(r['path'])} ({r['reverted']} of {r['commits']})" for r in rows)
    usual = max(row["like_work_rate"] for row in rows)
    return Lesson(
        "undone_paths",
        "Read what was reverted in these places, and why, before you change them.",
        f"This agent's commits were undone in {listed}, "
        f"{examples(oid for row in rows for oid in row['undone'])}; "
        f"of like work elsewhere, at most {usual:.1%} was.",
        {"paths": [{key: row[key] for key in row if key != "path"} for row in rows]},
        touching(paths),
        paths,
        summary="This agent's commits were undone more often than like work elsewhere.",
        quoted_evidence={"paths": rows},
    )
