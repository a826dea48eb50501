"""A branch before it merges: for the terminal, for a comment on its pull request, and as JSON."""

from __future__ import annotations

import shlex
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from git_kaizen.attribution.author import Author
from git_kaizen.index.facts import IndexedCommit
from git_kaizen.queries.branch import BranchExplanation, Hand
from git_kaizen.queries.overwrites import Overwrite
from git_kaizen.views import figures
from git_kaizen.views.author_json import author_json
from git_kaizen.views.json_view import Json, fix_json, undo_json
from git_kaizen.views.markdown import escaped
from git_kaizen.views.plain import plain

_MOST_ROWS, _MOST_IN_COMMENT, _MOST_PATHS = 10, 5, 3
_LONGEST_IN_COMMENT = 160
_VERDICTS = {
    "pass": "It overwrites no other hand's work.",
    "inconclusive": "No overwrite was found, but this clone lacks history that could show one.",
}


class _Section(NamedTuple):
    title: str
    rows: list[str]
    command: str = ""


def branch_text(found: BranchExplanation) -> Iterator[str]:
    yield from figures.wrapped("", _summary(found))
    for title, rows, command in _sections(found):
        yield from ("", figures.cut(title))
        yield from (figures.cut(f"  {row}") for row in _first(rows, _MOST_ROWS))
        if command:
            yield f"  check: {command}"


def branch_markdown(found: BranchExplanation) -> str:
    blocks = ["### Before this merges", escaped(_summary(found))]
    for title, rows, command in _sections(found, _MOST_IN_COMMENT):
        blocks += [f"**{_escaped(title)}**", _list(rows)]
        # An indented block has no closing mark that a path could hold.
        blocks += ["To see it:", f"    {plain(command)}"] if command else []
    if found.warnings:
        blocks += ["**Warnings**", _list(found.warnings)]
    return "\n\n".join(blocks) + "\n"


def _list(rows: Sequence[str]) -> str:
    # Without the invisible space, a name such as `# x` would be markup at the start of an item.
    marked = (
        ("" if row[0].isalnum() else "&#8203;") + _escaped(row)
        for row in _first(rows, _MOST_IN_COMMENT)
    )
    return "\n".join(f"- {row}" for row in marked)


def _escaped(text: str) -> str:
    is_long = len(text) > _LONGEST_IN_COMMENT
    return escaped((text[:_LONGEST_IN_COMMENT] + "..." * is_long).strip())


def _first(rows: Sequence[str], most: int) -> list[str]:
    return [*rows[:most], *([f"and {len(rows) - most:,} more"] if rows[most:] else [])]


def _summary(found: BranchExplanation) -> str:
    if not found.commits:
        return "No commit is left to merge."
    size = figures.plural(len(found.commits), "commit")
    behind = f", {figures.plural(found.behind, 'commit')} behind its base" if found.behind else ""
    wiped = len({target.oid for overwrite in found.overwrites for target in overwrite.targets})
    verdict = _VERDICTS.get(
        found.outcome, f"It overwrites {figures.plural(wiped, 'commit')} by other hands."
    )
    return f"{size} and {figures.plural(found.lines_added, 'new line')}{behind}. {verdict}"


def _sections(found: BranchExplanation, most_overwrites: int | None = None) -> list[_Section]:
    """What is wrong comes first. The branch's own commits undoing each other is left out."""
    own = {commit.oid for commit in found.commits}
    undoes = [
        f"{_commit(undo.target)} ({undo.status}, by {undo.undone_by.oid[:10]})"
        for undo in found.undoes
        if undo.target.oid not in own and undo.status != "overwritten"
    ]
    fixes = [
        f"{_commit(fix.target)} ({fix.status}, by {fix.fixed_by.oid[:10]})"
        for fix in found.fixes
        if fix.target.oid not in own
    ]
    sections = [
        *map(_overwrite, found.overwrites[:most_overwrites]),
        _Section("Made by", [_hand(hand) for hand in found.hands]),
        _replaced(found),
        _Section("Undoes", undoes),
        _Section("Fixes", fixes),
    ]
    return [section for section in sections if section.rows]


def _overwrite(found: Overwrite) -> _Section:
    by = f"{'merge ' * found.is_merge}{_commit(found.by)}"
    return _Section(f"Overwritten by {by}", list(map(_commit, found.targets)), _command(found))


def _command(found: Overwrite) -> str:
    paths = shlex.join(found.paths[:_MOST_PATHS])
    return f"git diff {found.before[:12]} {found.by.oid[:12]} -- {paths}"


def _hand(hand: Hand) -> str:
    author = hand.author
    facts = [author.agent, author.model, author.session_id and f"session {author.session_id}"]
    size = f"{figures.plural(hand.commits, 'commit')}, {figures.plural(hand.lines, 'line')}"
    return f"{size}: {', '.join(filter(None, [*facts, hand.person]))}"


def _replaced(found: BranchExplanation) -> _Section:
    by_agents: Counter[str] = Counter()
    for writer, lines in found.replaced:
        by_agents[_agents(writer.authors)] += lines
    whose = ", ".join(f"{agents} {lines:,}" for agents, lines in by_agents.most_common())
    rows = [
        f"{figures.plural(lines, 'line')} of {_commit(commit._replace(authors=authors))}"
        for (commit, authors), lines in found.replaced
    ]
    return _Section(f"Replaces lines up to {found.recent_days} days old: {whose}", rows)


def _agents(authors: Iterable[Author]) -> str:
    return "+".join(dict.fromkeys(author.agent for author in authors))


def _commit(commit: IndexedCommit) -> str:
    return f"{commit.oid[:10]} [{_agents(commit.authors)}] {commit.subject}"


def branch_json(found: BranchExplanation) -> Json:
    hands = [
        author_json(hand.author)
        | {"author": hand.person, "commits": hand.commits, "lines": hand.lines}
        for hand in found.hands
    ]
    return {
        "warnings": found.warnings,
        "base": found.base,
        "tip": found.tip,
        "behind": found.behind,
        "outcome": found.outcome,
        "commits": [commit.oid for commit in found.commits],
        "lines_added": found.lines_added,
        "hands": hands,
        "sessions": [author_json(hand.author) for hand in found.hands if hand.author.session_id],
        "replaces": [
            {"commit": commit.oid, "agents": sorted({a.agent for a in authors}), "lines": lines}
            for (commit, authors), lines in found.replaced
        ],
        "undoes": [undo_json(undo) for undo in found.undoes],
        "fixes": [fix_json(fix) for fix in found.fixes],
        "overwrites": [
            {
                "overwritten_by": overwrite.by.oid,
                "targets": [target.oid for target in overwrite.targets],
                "paths": overwrite.paths,
                "command": _command(overwrite),
            }
            for overwrite in found.overwrites
        ],
    }
