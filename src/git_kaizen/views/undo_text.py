"""Undos and one commit's fate as documents, with what is needed to check them by hand."""

from __future__ import annotations

import shlex
from collections.abc import Iterator, Sequence

from git_kaizen.attribution.author import Author
from git_kaizen.index.facts import Undo
from git_kaizen.metrics.lines import Lines
from git_kaizen.queries.explain import Explanation
from git_kaizen.queries.undos import UndoList
from git_kaizen.text import DAY
from git_kaizen.undo.status import STATUSES
from git_kaizen.views import figures
from git_kaizen.views.document import (
    Clipped,
    Command,
    Document,
    Entry,
    Facts,
    Paragraph,
    Section,
    Text,
)
from git_kaizen.views.fix_text import fix_entry
from git_kaizen.views.incident_text import incident_list
from git_kaizen.views.pair_text import commit_text, pair_facts, tally


def reverts_document(found: UndoList, *, is_chosen: bool, full: bool) -> Document:
    if not found.undos:
        commits = figures.plural(found.commits, "commit")
        return Document([Paragraph(f"No undo found among {commits}.")])
    if not full:
        return Document(list(incident_list(found.undos, is_chosen=is_chosen)))
    return Document([*map(undo_entry, found.undos), tally(found.tally, STATUSES)])


def _evidence(undo: Undo) -> str:
    words = {
        "message": f"the message names merge {undo.merge[:10]}"
        if undo.merge
        else "the message names it",
        "lines": f"{undo.lines_reversed:,} of {undo.lines_changed:,} changed lines are reversed",
        "three_way": "a three-way revert gives the same tree",
    }
    parts = [words[kind] for kind in undo.evidence]
    if (
        "three_way" not in undo.evidence
        and undo.share * undo.lines_changed > undo.lines_reversed + 0.5
    ):
        parts.append("the rest went with the later edits to them")
    if undo.copy_of:
        parts.append(f"it is a cherry-picked copy of {undo.copy_of[:10]}")
    if undo.reason:
        parts.append(undo.reason)
    if undo.relanded_by:
        parts.append(f"put back by {undo.relanded_by[:10]}")
    return "; ".join(parts)


def undo_entry(undo: Undo) -> Entry:
    commits = {"target": undo.target, "undone by": undo.undone_by}
    facts = pair_facts(commits, _evidence(undo), undo.paths)
    if undo.older_commit and undo.older_path:
        ends = f"{undo.older_commit[:12]} {undo.undone_by.oid[:12]}"
        path = shlex.quote(undo.older_path)
        facts.append(("", Command(f"git diff {ends} -- {path}  # prints nothing")))
    title = f"{undo.status}: {undo.share:.0%} undone after {figures.span(undo.age)}"
    return Entry(title, [Facts(facts)])


def explanation_document(found: Explanation) -> Document:
    commit = found.commit
    subject = Clipped(f"{figures.day(commit.time)} {commit.person.name}: {commit.subject}")
    return Document(
        [
            Section([Paragraph(f"commit {commit.oid}"), Paragraph(subject)]),
            Facts(list(_fate(found))),
            *map(undo_entry, found.undone_by + found.undoes),
            *map(fix_entry, found.fixed_by + found.fixes),
        ]
    )


def _fate(found: Explanation) -> Iterator[tuple[str, Text]]:
    for author in found.commit.authors:
        yield "Made by", _author(author)
    for record in found.records:
        yield "Record", f"{record.kind} {record.id} {figures.day(record.time)}"
    yield "Lines", _lines(found)
    for authors, own in found.lines_by_authors.items():
        if authors != found.commit.authors or own.replaced_before:
            yield f"{own.added:,}", _portion(authors, own)
    for remover, count in found.lines.removed_by if found.lines else ():
        yield f"{count:,}", ["removed by ", *commit_text(remover)]
    if found.on_branch and not found.undone_by:
        yield "Undone", "by no later commit"
    if found.on_branch and not found.fixed_by and not found.is_merge:
        yield "Fixed", "no later fix was traced to it"


def _author(author: Author) -> str:
    if not author.is_agent:
        return f"{author.agent}: no record and no agent's mark"
    facts = {"tool": author.flavor, "model": author.model, "session": author.session_id}
    told = [f"{name} {value}" for name, value in facts.items() if value and value != author.agent]
    told += [f"{key}={value}" for key, value in author.labels]
    return f"{', '.join([author.shown, *told])} (source: {author.source})"


def _portion(authors: Sequence[Author], lines: Lines) -> str:
    names = (f"{a.shown}, session {a.session_id}" if a.session_id else a.shown for a in authors)
    facts = [f"by {' and '.join(names)}"]
    if lines.replaced_before:
        facts.append(f"another hand replaced {lines.replaced_before:,} before this commit")
    if lines.surviving is not None:
        facts.append(f"{lines.surviving:,} still there")
    return "; ".join(facts)


def _lines(found: Explanation) -> str:
    lines, days, commit = found.lines, found.survival_days, found.commit
    if found.is_merge:
        return "a merge is not scored; the commits that it brought in are"
    if lines is None:
        return "unknown: its files could not be read"
    left_out = {"the same hand replaced": lines.replaced, "were overwritten": lines.overwritten}
    others = ", and ".join(f"{count:,} that {why}" for why, count in left_out.items() if count)
    added = f"{lines.added:,} added" + (f" (and {others})" if others else "")
    if not found.on_branch:
        return f"{added}; none has reached the branch"
    if lines.surviving is None:
        return f"{added}; too young to score until {figures.day(commit.landed + days * DAY)}"
    return (
        f"{added}; {lines.surviving:,} still there {days} days after {figures.day(commit.landed)}"
    )
