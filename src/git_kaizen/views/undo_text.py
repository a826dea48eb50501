"""Undos and one commit's fate as lines of text, with what is needed to check them by hand."""

from __future__ import annotations

import shlex
from collections.abc import Iterator, Sequence

from git_kaizen.attribution.author import Author
from git_kaizen.index.facts import IndexedCommit, Undo
from git_kaizen.metrics.lines import Lines
from git_kaizen.queries.explain import Explanation
from git_kaizen.queries.undos import UndoList
from git_kaizen.text import DAY
from git_kaizen.undo.status import STATUSES
from git_kaizen.views import figures

_MOST_PATHS = 3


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


def agents_text(commit: IndexedCommit) -> str:
    return ", ".join(dict.fromkeys(author.agent for author in commit.authors))


def _undo(undo: Undo) -> Iterator[str]:
    target, later = undo.target, undo.undone_by
    yield f"{undo.status}: {undo.share:.0%} undone after {figures.span(undo.age)}"
    yield figures.cut(f"  target    {_commit(target)}")
    yield figures.cut(f"  undone by {_commit(later)}")
    yield from figures.wrapped("  evidence  ", evidence_text(undo))
    if undo.paths:
        more = f" and {len(undo.paths) - _MOST_PATHS} more" if undo.paths[_MOST_PATHS:] else ""
        yield from figures.wrapped("  paths     ", ", ".join(undo.paths[:_MOST_PATHS]) + more)
    yield f"  check     git show {target.oid[:12]} {later.oid[:12]}"
    if undo.older_commit and undo.older_path:
        commits, path = f"{undo.older_commit[:12]} {later.oid[:12]}", shlex.quote(undo.older_path)
        yield f"            git diff {commits} -- {path}  # prints nothing"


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
        yield figures.cut(f"{count:>9,} removed by {_commit(remover)}")
    if found.on_branch and not found.undone_by:
        yield "Undone    by no later commit"
    for undo in found.undone_by + found.undoes:
        yield ""
        yield from _undo(undo)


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


def _commit(commit: IndexedCommit) -> str:
    agents = agents_text(commit)
    return f"{commit.oid[:10]} {figures.day(commit.time)} [{agents}] {commit.subject}"
