"""Who wrote a file's lines or a folder's files, as a document and as JSON."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Iterator
from typing import Any

from git_kaizen.attribution.author import UNKNOWN, shown_name
from git_kaizen.index.writers import Writer
from git_kaizen.queries.blame import FileBlame, FolderBlame, Run, Shares
from git_kaizen.views import figures
from git_kaizen.views.author_json import author_json
from git_kaizen.views.document import (
    Block,
    Clipped,
    Document,
    Listing,
    Paragraph,
    Section,
    Table,
)

_WIDEST_NAME, _WIDEST_SESSION = 24, 8
_MOST_AGENTS = 4
_NOT_FOLLOWED = "not followed"


def blame_document(found: FileBlame | FolderBlame) -> Document:
    if isinstance(found, FileBlame):
        return Document([Listing(list(_file_lines(found)))])
    return Document([Section(list(_folder_blocks(found)))])


def _file_lines(found: FileBlame) -> Iterator[str]:
    """In the shape of `git blame`. A column that no line has a value for is left out."""
    cells = {run.writer: _cells(run.writer) for run in found.runs}
    widths = [max(map(len, column)) for column in zip(*cells.values(), strict=True)]
    digits = max((len(str(run.start + len(run.texts) - 1)) for run in found.runs), default=0)
    for run in found.runs:
        columns = zip(cells[run.writer], widths, strict=True)
        commit, *who = [(cell or figures.NOTHING).ljust(width) for cell, width in columns if width]
        for number, text in enumerate(run.texts, run.start):
            yield f"{commit} ({' '.join(who)} {number:>{digits}}) {text.expandtabs()}"


def _cells(writer: Writer | None) -> list[str]:
    if writer is None:
        return ["?" * 10, _NOT_FOLLOWED, "", "", ""]
    commit, authors = writer
    return [
        commit.oid[:10],
        _names(author.shown for author in authors),
        _names(author.model for author in authors),
        _names(_short_session(author.session_id or "") for author in authors),
        figures.day(commit.time),
    ]


def _short_session(session: str) -> str:
    """Random ids differ in their first characters, but names that people choose need not."""
    is_random = len(session) > _WIDEST_NAME
    return session[:_WIDEST_SESSION] if is_random else session


def _names(names: Iterable[str | None]) -> str:
    return Clipped("+".join(dict.fromkeys(filter(None, names)))).cut_to(_WIDEST_NAME)


def _folder_blocks(found: FolderBlame) -> Iterator[Block]:
    total = found.total
    rows = [[f.path, f"{f.lines:,}", _shares_text(f, _MOST_AGENTS)] for f in found.files]
    everything = f"all {figures.plural(len(rows), 'file')}"
    rows.append([everything, f"{total.lines:,}", _shares_text(total, len(total.agents))])
    yield Table(
        ["file", "lines", "written by"], rows, has_total=True, word_columns=[2], is_wide=True
    )
    if None in total.agents:
        yield Paragraph(
            "For lines that were not followed, such as a merge's own, blame their file."
        )
    if kinds := Counter(found.left_out.values()):
        listed = ", ".join(f"{count:,} {kind}" for kind, count in kinds.most_common())
        yield Paragraph(f"Left out: {figures.plural(kinds.total(), 'file')} ({listed}).")


def _shares_text(shares: Shares, most: int) -> str:
    parts = [
        f"{shown_name(agent or _NOT_FOLLOWED)} {figures.percent(n / shares.lines)}"
        for agent, n in shares.agents.items()
    ]
    return figures.first_few(parts, most) or figures.NOTHING


def blame_json(found: FileBlame | FolderBlame) -> dict[str, Any]:
    common = {"warnings": found.warnings, "tip": found.tip}
    if isinstance(found, FileBlame):
        return common | {"path": found.path, "runs": [_run_json(run) for run in found.runs]}
    return common | {
        **_shares_json(found.total),
        "files": [_shares_json(file) for file in found.files],
        "left_out": [{"path": path, "kind": kind} for path, kind in found.left_out.items()],
    }


def _run_json(run: Run) -> dict[str, Any]:
    authors = run.writer.authors if run.writer else ()
    return {
        "start": run.start,
        "lines": len(run.texts),
        "commit": run.writer.commit.oid if run.writer else None,
        "agent": authors[0].agent if authors else UNKNOWN,
        "model": authors[0].model if authors else None,
        "session_id": authors[0].session_id if authors else None,
        "sessions": [author_json(author) for author in authors if author.is_agent],
    }


def _shares_json(shares: Shares) -> dict[str, Any]:
    """`unknown` has both an unknown agent's lines and those that were not followed."""
    by_agent = Counter({agent: lines for agent, lines in shares.agents.items() if agent})
    not_followed = shares.agents.get(None, 0)
    agents = [
        {"agent": agent, "lines": lines, "share": round(lines / shares.lines, 4)}
        for agent, lines in (by_agent + Counter({UNKNOWN: not_followed})).most_common()
    ]
    return {
        "path": shares.path,
        "lines": shares.lines,
        "agents": agents,
        "not_followed": not_followed,
    }
