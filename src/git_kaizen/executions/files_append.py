"""Add new executions to ADR-004's files without reading the older records."""

from __future__ import annotations

from git_kaizen.executions import files_cache
from git_kaizen.executions.folder import (
    EXECUTIONS_FILE,
    SUMMARY_FILE,
    ChangedSinceRead,
    Folder,
    as_document,
)
from git_kaizen.executions.summary import TREND_WINDOW, Totals, summary_of
from git_kaizen.git.repository import Repository
from git_kaizen.store.changes import gained, position
from git_kaizen.store.digests import sessions_named
from git_kaizen.store.documents import ANALYSIS, RECOMMENDATION
from git_kaizen.store.executions import Execution, Ledger, content_id, from_record, is_plain_name
from git_kaizen.store.parse import BrokenLine, OtherVersion, parse_line

_MOST_NEW_LINES = 500
_KINDS_THAT_CHANGE_OLD_LINES = ("retraction", "retention", ANALYSIS, RECOMMENDATION)


def append_new_executions(repo: Repository, folder: Folder) -> bool:
    """False if the files must be regenerated: one was edited, or more than executions arrived."""
    cache = files_cache.load(repo)
    if cache is None or cache.stamps != folder.stamps:
        return False
    now = position(repo)
    if now == cache.position:
        return True
    arrived = _new_executions(gained(repo, cache.position, now), cache)
    if arrived is None:
        return False
    for agent, executions in Ledger(sorted(arrived), [], set()).by_agent().items():
        name = f"{agent}/{EXECUTIONS_FILE}"
        totals = cache.totals.setdefault(agent, Totals()).add(executions)
        try:
            folder.insert(name, executions)
            summary = summary_of(agent, totals, folder.last_rows(name, TREND_WINDOW))
            folder.write(f"{agent}/{SUMMARY_FILE}", as_document(summary))
        except ChangedSinceRead:
            return False
    cache.position, cache.stamps = now, folder.stamps
    files_cache.save(repo, cache)
    return True


def _new_executions(
    lines: set[bytes] | None, cache: files_cache.FilesCache
) -> list[Execution] | None:
    """None if a line might hide, repeat or replace an older one."""
    if lines is None or len(lines) > _MOST_NEW_LINES:
        return None
    executions = []
    for line in lines:
        try:
            record = parse_line(line)
        except (BrokenLine, OtherVersion):
            continue
        if cache.has_line(line):
            continue
        ids = [record.id]
        if record.kind == "execution" and is_plain_name(record.fields["agent"]):
            executions.append(from_record(record))
            ids.append(content_id(executions[-1].line))
            if record.fields.get("imported"):
                return None
        if record.kind in _KINDS_THAT_CHANGE_OLD_LINES or any(map(cache.may_have_id, ids)):
            return None
        # The sessions of digests are among the ids, and this record may hide one.
        if any(map(cache.may_have_id, sessions_named(record.fields))):
            return None
        cache.remember(ids, [line])
    return executions
