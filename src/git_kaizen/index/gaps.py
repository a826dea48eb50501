"""Warnings on what the index could not read."""

from __future__ import annotations

import os

from git_kaizen.git.patches import MAX_FILE_BYTES
from git_kaizen.history.delta import MAX_PATCH_LINES, MISSING, TOO_LARGE
from git_kaizen.history.path_names import is_never_text
from git_kaizen.index.facts import SHALLOW_EDGE, TREES_MISSING
from git_kaizen.index.reader import Index
from git_kaizen.index.schema import read_note

_MOST_NAMED = 3
_REASONS = {
    MISSING: "their blobs are missing, as in a partial clone (clone without --filter)",
    TOO_LARGE: f"they pass the limit of {MAX_FILE_BYTES >> 20} MiB a file or "
    f"{MAX_PATCH_LINES:,} changed lines a commit",
}


def gap_warnings(index: Index, since: float | None) -> list[str]:
    """On the commits from that date on, and on the records. Only lines that are scored matter."""
    start, found = float("-inf") if since is None else since, []
    commits = index.rows(
        "SELECT oid, state FROM commits WHERE state > 1 AND time >= ? ORDER BY time DESC", start
    )
    if any(state == SHALLOW_EDGE for _, state in commits):
        found.append(
            "this clone is shallow, so older commits and the changes of the oldest ones are "
            "unknown; `git fetch --unshallow` completes it"
        )
    if unreadable := [oid[:10] for oid, state in commits if state == TREES_MISSING]:
        found.append(
            f"trees are missing, as in a partial clone, so {len(unreadable):,} commit(s) could "
            f"not be read ({_some(unreadable)}); a clone without --filter has them"
        )
    files = index.rows(
        "SELECT f.state, path, oid FROM file_changes f CROSS JOIN commits USING (position) "
        "CROSS JOIN paths ON path = iif(length(new_path), new_path, old_path) "
        "WHERE f.state > 1 AND time >= ? AND (why_left_out ISNULL OR until NOTNULL) "
        "ORDER BY time, oid, path",
        start,
    )
    for wanted, reason in _REASONS.items():
        skipped = [
            f"{os.fsdecode(path)} in {oid[:10]}"
            for state, path, oid in files
            if state == wanted and not is_never_text(path)
        ]
        if skipped:
            found.append(
                f"the lines of {len(skipped):,} file change(s) were not read, because "
                f"{reason}; one is {skipped[0]}"
            )
    return [*found, *read_note(index.database, "warnings")]


def _some(listed: list[str]) -> str:
    return ", ".join(listed[:_MOST_NAMED]) + (", ..." * (len(listed) > _MOST_NAMED))
