"""Undos and one commit's fate as lines of text, with what is needed to check them by hand."""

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
from git_kaizen.views.fix_text import fix_lines
from git_kaizen.views.pair_text import commit_text, pair_lines


def reverts_text(found: UndoList) -> Iterator[str]:
    if not found.undos:
        yield f"No undo found among {figures.plural(found.commits, 'commit')}."
    for undo in found.undos:
        yield from _undo(undo)
        yield ""
    for status, count in found.tally.items():
        yield f"{count:>6,} {status}: {STATUSES[status]}"


def evidence_text(undo: Undo) -> str:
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


def _undo(undo: Undo) -> Iterator[str]:
    yield f"{undo.status}: {undo.share:.0%} undone after {figures.span(undo.age)}"
    commits = {"target": undo.target, "undone by": undo.undone_by}
    yield from pair_lines(commits, evidence_text(undo), undo.paths)
    if undo.older_commit and undo.older_path:
        ends = f"{undo.older_commit[:12]} {undo.undone_by.oid[:12]}"
        path = shlex.quote(undo.older_path)
        yield f"            git diff {ends} -- {path}  # prints nothing"


def explanation_text(found: Explanation) -> Iterator[str]:
    commit = found.commit
    yield f"commit {commit.oid}"
    yield figures.cut(f"{figures.day(commit.time)} {commit.person.name}: {commit.subject}")
    yield ""
    for author in commit.authors:
        yield from figures.wrapped("Made by   ", _author(author))
    for record in found.records:
        yield f"Record    {record.kind} {record.id} {figures.day(record.time)}"
    yield from figures.wrapped("Lines     ", _lines(found))
    for authors, own in found.lines_by_authors.items():
        if authors != commit.authors or own.replaced_before:
            yield from figures.wrapped(f"{own.added:>9,} ", _portion(authors, own))
    for remover, count in found.lines.removed_by if found.lines else ():
        yield figures.cut(f"{count:>9,} removed by {commit_text(remover)}")
    if found.on_branch and not found.undone_by:
        yield "Undone    by no later commit"
    if found.on_branch and not found.fixed_by and not found.is_merge:
        yield "Fixed     by no later commit"
    for undo in found.undone_by + found.undoes:
        yield ""
        yield from _undo(undo)
    for fix in found.fixed_by + found.fixes:
        yield ""
        yield from fix_lines(fix)


def _author(author: Author) -> str:
    if not author.is_agent:
        return f"{author.agent}: no record and no agent's mark"
    facts = {"tool": author.flavor, "model": author.model, "session": author.session_id}
    told = [f"{name} {value}" for name, value in facts.items() if value and value != author.agent]
    told += [f"{key}={value}" for key, value in author.labels]
    return f"{', '.join([author.agent, *told])} (source: {author.source})"


def _portion(authors: Sequence[Author], lines: Lines) -> str:
    names = (f"{a.agent}, session {a.session_id}" if a.session_id else a.agent for a in authors)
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
