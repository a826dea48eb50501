"""One repository as flat tables. docs/many-repositories.md describes each column."""

from __future__ import annotations

import hashlib
import json
import os
from collections.abc import Callable, Iterator
from dataclasses import asdict, replace
from typing import Any, NamedTuple

from git_kaizen.attribution.author import Author
from git_kaizen.git.repository import Repository
from git_kaizen.history.progress import Progress
from git_kaizen.metrics.analysis import Analysis
from git_kaizen.metrics.catalogue import CATALOGUE
from git_kaizen.metrics.events import observe
from git_kaizen.metrics.slices import Slice
from git_kaizen.metrics.sources import Sources
from git_kaizen.metrics.value import has_real_value
from git_kaizen.metrics.verdicts import deciding
from git_kaizen.metrics.window import Query
from git_kaizen.queries.pool import Repositories, read_pool
from git_kaizen.sync.website import find_website

TEXT, TEXTS, FLAG, COUNT, SHARE = "VARCHAR", "VARCHAR[]", "BOOLEAN", "BIGINT", "DOUBLE"
# Its values are seconds since the epoch.
TIME = "TIMESTAMPTZ"
Row = dict[str, Any]


class DumpTable(NamedTuple):
    columns: dict[str, str]
    rows: Callable[[Analysis], Iterator[Row]]


def _repositories(analysis: Analysis) -> Iterator[Row]:
    yield {
        "schema_version": 1,
        "tip": analysis.window.tip.oid,
        "tip_at": analysis.window.tip.time,
        "since": analysis.window.since,
        "as_of": analysis.window.as_of,
        "revert_horizon_days": analysis.config.revert_horizon_days,
        "fix_horizon_days": analysis.config.fix_horizon_days,
        "survival_days": analysis.config.survival_days,
        "record_count": len(analysis.records.stored),
        "warnings": analysis.warnings,
    }


def _commits(analysis: Analysis) -> Iterator[Row]:
    for item in analysis.work:
        yield {
            "commit_id": item.commit.oid,
            "committed_at": item.commit.time,
            "subject": item.commit.subject,
            "paths": item.paths,
            "touches_code": item.touches_code,
            "readable": item.readable,
            "matured": item.matured,
            "reverted": item.reverted,
            "fixed": item.fixed,
            "overwrites": item.overwrites,
            "landed_at": item.commit.landed,
            "lines_added": item.lines.added,
            "lines_surviving": item.lines.surviving,
        }


def _authors(analysis: Analysis) -> Iterator[Row]:
    for item in analysis.work:
        for author in item.authors:
            yield {"commit_id": item.commit.oid, **_author(author)}


def _line_credit(analysis: Analysis) -> Iterator[Row]:
    for item in analysis.work:
        for part, (authors, lines) in enumerate(item.lines_by_authors().items()):
            counts = {"part": part, "lines_added": lines.added, "lines_surviving": lines.surviving}
            for author in authors:
                yield {"commit_id": item.commit.oid, **counts, **_author(author)}


def _author(author: Author) -> Row:
    return author._asdict() | {"labels": json.dumps(dict(author.labels))}


def _sessions(analysis: Analysis) -> Iterator[Row]:
    sources = Sources([analysis])
    for session in analysis.sessions:
        seen, opinions = observe(session.records), sources.opinions.get(session.id)
        yield _author(session.author) | {
            "session_id": session.id,
            "began_at": session.began,
            "ended_at": session.ended,
            "commits_known": session.commits_known,
            "real_value": has_real_value(session),
            "verdict": deciding(opinions) if opinions else None,
            "watched": seen.watched,
            "denials": seen.denials,
            "stalls": seen.stalls,
            "stalls_resumed": seen.resumed,
            "checks": len(seen.checks),
            "checks_passed": sum(seen.checks.values()),
            "tokens": session.cost and session.cost.tokens,
            "usd": session.cost and session.cost.usd,
            "cost_sources": session.cost.sources if session.cost else (),
        }


def _undos(analysis: Analysis) -> Iterator[Row]:
    for undo in analysis.undos:
        yield {
            "target": undo.target.oid,
            "undone_by": undo.undone_by.oid,
            "undone_at": undo.undone_by.time,
            "status": undo.status,
            "evidence": undo.evidence,
            "share": undo.share,
            "lines_reversed": undo.lines_reversed,
            "lines_changed": undo.lines_changed,
            "paths": undo.paths,
            "merge_id": undo.merge,
            "relanded_by": undo.relanded_by,
            "reason": undo.reason or None,
        }


def _fixes(analysis: Analysis) -> Iterator[Row]:
    for fix in analysis.fixes:
        yield {
            "target": fix.target.oid,
            "fixed_by": fix.fixed_by.oid,
            "fixed_at": fix.fixed_by.time,
            "status": fix.status,
            "evidence": fix.evidence,
            "clue": fix.clue,
            "likelihood": fix.likelihood,
            "paths": fix.paths,
        }


def _records(analysis: Analysis) -> Iterator[Row]:
    for record in analysis.records.stored:
        yield {
            "id": record.id,
            "kind": record.kind,
            "recorded_at": record.time,
            "session_id": record.text("session_id"),
            "retracted": record.id in analysis.records.retracted,
            "noted_on": record.holders,
            "record": record.line.decode(errors="replace"),
        }


def _file_changes(analysis: Analysis) -> Iterator[Row]:
    for item in analysis.work:
        for file in item.files:
            yield {"commit_id": item.commit.oid, **file._asdict()}


def _line_removals(analysis: Analysis) -> Iterator[Row]:
    for item in analysis.work:
        for remover, lines in item.lines.removed_by:
            yield {"commit_id": item.commit.oid, "removed_by": remover.oid, "lines": lines}


def _pulls(analysis: Analysis) -> Iterator[Row]:
    for pull in analysis.pulls:
        landing, review = pull.landing, pull.review
        yield {
            "number": pull.number,
            "tip": pull.tip,
            "subject": pull.subject,
            "status": pull.status,
            "matured": pull.matured,
            "commits": pull.commits,
            "began_at": pull.began,
            "updated_at": pull.updated,
            "landed_at": pull.landed_at,
            "how": landing and landing.how,
            "through": landing and landing.through,
            "landed_in": landing.commits if landing else [],
            "taken_back": pull.taken_back,
            "agent_lines": review and review.agent_lines,
            "replaced_in_review": review and review.replaced,
            "superseded_by": pull.superseded_by,
        }


def _pull_authors(analysis: Analysis) -> Iterator[Row]:
    for pull in analysis.pulls:
        for author in pull.authors:
            yield {"number": pull.number, **_author(author)}


def _metrics(analysis: Analysis) -> Iterator[Row]:
    whole = Slice.whole([analysis])
    for metric in CATALOGUE.values():
        about = {"metric": metric.name, "witness": metric.witness, "ledger": metric.ledger}
        yield about | asdict(metric.measure(whole, False))


def _typed(kind: str, names: str) -> dict[str, str]:
    return dict.fromkeys(names.split(), kind)


_AUTHOR = _typed(TEXT, "session_id agent flavor model labels source")
TABLES = {
    "repositories": DumpTable(
        {"tip": TEXT}
        | _typed(TIME, "tip_at since as_of")
        | _typed(COUNT, "revert_horizon_days survival_days record_count schema_version")
        | {"fix_horizon_days": COUNT}
        | {"warnings": TEXTS},
        _repositories,
    ),
    "commits": DumpTable(
        _typed(TEXT, "commit_id subject")
        | _typed(TIME, "committed_at landed_at")
        | _typed(FLAG, "touches_code readable matured reverted fixed overwrites")
        | _typed(COUNT, "lines_added lines_surviving")
        | {"paths": TEXTS},
        _commits,
    ),
    "authors": DumpTable({"commit_id": TEXT} | _AUTHOR, _authors),
    "line_credit": DumpTable(
        {"commit_id": TEXT} | _typed(COUNT, "part lines_added lines_surviving") | _AUTHOR,
        _line_credit,
    ),
    "sessions": DumpTable(
        _AUTHOR
        | _typed(TIME, "began_at ended_at")
        | _typed(FLAG, "commits_known real_value watched")
        | {"verdict": TEXT}
        | _typed(COUNT, "denials stalls stalls_resumed checks checks_passed tokens")
        | {"usd": SHARE, "cost_sources": TEXTS},
        _sessions,
    ),
    "undos": DumpTable(
        _typed(TEXT, "target undone_by status merge_id relanded_by reason")
        | {"undone_at": TIME, "share": SHARE}
        | _typed(COUNT, "lines_reversed lines_changed")
        | _typed(TEXTS, "evidence paths"),
        _undos,
    ),
    "fixes": DumpTable(
        _typed(TEXT, "target fixed_by status clue")
        | {"fixed_at": TIME, "likelihood": SHARE}
        | _typed(TEXTS, "evidence paths"),
        _fixes,
    ),
    "records": DumpTable(
        _typed(TEXT, "id kind session_id record")
        | {"recorded_at": TIME, "retracted": FLAG, "noted_on": TEXTS},
        _records,
    ),
    "file_changes": DumpTable(
        _typed(TEXT, "commit_id path old_path") | _typed(COUNT, "removed added"), _file_changes
    ),
    "line_removals": DumpTable(
        _typed(TEXT, "commit_id removed_by") | {"lines": COUNT}, _line_removals
    ),
    "pulls": DumpTable(
        _typed(COUNT, "number commits through superseded_by agent_lines replaced_in_review")
        | _typed(TEXT, "tip subject status how")
        | _typed(TIME, "began_at updated_at landed_at")
        | _typed(FLAG, "matured taken_back")
        | {"landed_in": TEXTS},
        _pulls,
    ),
    "pull_authors": DumpTable({"number": COUNT} | _AUTHOR, _pull_authors),
    "metrics": DumpTable(
        _typed(TEXT, "metric witness ledger status")
        | _typed(SHARE, "value low high")
        | _typed(COUNT, "numerator denominator maturing"),
        _metrics,
    ),
}


class FilledTable(NamedTuple):
    """`rows` can be read once."""

    columns: dict[str, str]
    rows: Iterator[Row]


class Origin(NamedTuple):
    """What tells a repository from another of its name. `id` is a digest of where it is."""

    id: str
    has_commit: Callable[[str], bool]


class Dump(NamedTuple):
    """By repository, its tables by name."""

    repositories: dict[str, dict[str, FilledTable]]
    origins: dict[str, Origin]
    warnings: list[str]


def _origin(repo: Repository, tip: str) -> Origin:
    """Its place on its host, the same in every clone; else its folder and its first commit."""
    if website := find_website(repo):
        place = website.commit_pages or website.project
    else:
        root = repo.run("rev-list", "--first-parent", "--max-parents=0", tip, "--")
        place = repo.common_dir + root.decode()
    digest = hashlib.sha256(os.fsencode(place)).hexdigest()
    return Origin(digest, lambda oid: repo.find_commit(oid) is not None)


def dump(
    repositories: Repositories, query: Query, name: str | None, progress: Progress | None = None
) -> Dump:
    """`name` replaces that of the only repository."""
    pool = read_pool(repositories, replace(query, unsure_causes=True), progress, detail=True)
    analyses = {name or one.name: one for one in sorted(pool.analyses, key=lambda one: one.name)}
    tables = {
        key: {
            table: FilledTable(columns, rows(analysis)) for table, (columns, rows) in TABLES.items()
        }
        for key, analysis in analyses.items()
    }
    own = [f"{key}: {warning}" for key, one in analyses.items() for warning in one.warnings]
    origins = {
        key: _origin(pool.repositories[one.name], one.window.tip.oid)
        for key, one in analyses.items()
    }
    return Dump(tables, origins, pool.warnings + own)
