"""A branch before it merges, as a document and as JSON."""

from __future__ import annotations

import shlex
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence

from git_kaizen.attribution.author import Author
from git_kaizen.index.facts import IndexedCommit
from git_kaizen.queries.branch import BranchExplanation, BranchHand
from git_kaizen.queries.overwrites import Overwrite
from git_kaizen.views import figures
from git_kaizen.views.author_json import author_json
from git_kaizen.views.document import (
    Block,
    Clipped,
    Command,
    Document,
    Entry,
    Items,
    Paragraph,
    Span,
    Text,
)
from git_kaizen.views.json_view import Json, fix_json, undo_json

_MOST_ROWS, _MOST_IN_COMMENT, _MOST_PATHS = 10, 5, 3
_VERDICTS = {
    "pass": "No overwrite of another hand's work was found.",
    "inconclusive": "No overwrite was found, but this clone lacks history that could show one.",
}


def branch_document(found: BranchExplanation, *, is_comment: bool) -> Document:
    """A comment on a pull request lists less. What is wrong comes first."""
    most = _MOST_IN_COMMENT if is_comment else _MOST_ROWS
    blocks: list[Block] = [Paragraph(_summary(found))]
    for overwrite in found.overwrites[:most] if is_comment else found.overwrites:
        title = [f"Overwritten by {'merge ' * overwrite.is_merge}", *_commit(overwrite.by)]
        check = Paragraph(["check: ", Command(_command(overwrite))])
        blocks.append(Entry(title, [_first(list(map(_commit, overwrite.targets)), most), check]))
    if possible := found.may_overwrite:
        paths = [path for one in possible for path in one.paths]
        check = Paragraph(["check: ", Command(_branch_diff(found, paths))])
        listed = _first([_commit(one.target) for one in possible], most)
        blocks.append(Entry("May undo, if it puts back an older version", [listed, check]))
    blocks += [Entry(title, [_first(rows, most)]) for title, rows in _lists(found) if rows]
    return Document(blocks, "Before this merges", found.warnings)


def _first(rows: Sequence[Text], most: int) -> Items:
    return Items([*rows[:most], *([f"and {len(rows) - most:,} more"] if rows[most:] else [])])


def _summary(found: BranchExplanation) -> str:
    if not found.commits:
        return "No commit is left to merge."
    size = figures.plural(len(found.commits), "commit")
    behind = f", {figures.plural(found.behind, 'commit')} behind its base" if found.behind else ""
    wiped = len({target.oid for overwrite in found.overwrites for target in overwrite.targets})
    verdict = _VERDICTS.get(
        found.outcome, f"It overwrites {figures.plural(wiped, 'commit')} by other hands."
    )
    if found.may_overwrite and found.outcome == "pass":
        commits = figures.plural(len(found.may_overwrite), "commit")
        verdict = f"It takes back most of {commits} by other hands: check that this is meant."
    return f"{size} and {figures.plural(found.lines_added, 'new line')}{behind}. {verdict}"


def _lists(found: BranchExplanation) -> Iterator[tuple[Text, list[Text]]]:
    """Titles with their rows. The branch's own commits undoing each other is left out."""
    own = {commit.oid for commit in found.commits}
    told = own | {one.target.oid for one in found.may_overwrite}
    undoes: list[Text] = [
        [*_commit(undo.target), f" ({undo.status}, by {undo.undone_by.oid[:10]})"]
        for undo in found.undoes
        if undo.target.oid not in told and undo.status != "overwritten"
    ]
    fixes: list[Text] = [
        [*_commit(fix.target), f" ({fix.status}, by {fix.fixed_by.oid[:10]})"]
        for fix in found.fixes
        if fix.target.oid not in own
    ]
    yield "Made by", [Clipped(_hand(hand)) for hand in found.hands]
    yield _replaced(found)
    yield "Undoes", undoes
    yield "Fixes", fixes


def _command(found: Overwrite) -> str:
    paths = shlex.join(found.paths[:_MOST_PATHS])
    return f"git diff {found.before[:12]} {found.by.oid[:12]} -- {paths}"


def _branch_diff(found: BranchExplanation, paths: Sequence[str]) -> str:
    named = shlex.join(list(dict.fromkeys(paths))[:_MOST_PATHS])
    return f"git diff {(found.base or found.tip)[:12]}...{found.tip[:12]} -- {named}"


def _hand(hand: BranchHand) -> str:
    author = hand.author
    facts = [author.shown, author.model, author.session_id and f"session {author.session_id}"]
    size = f"{figures.plural(hand.commits, 'commit')}, {figures.plural(hand.lines, 'line')}"
    return f"{size}: {', '.join(filter(None, [*facts, hand.person]))}"


def _replaced(found: BranchExplanation) -> tuple[Text, list[Text]]:
    by_agents: Counter[str] = Counter()
    for writer, lines in found.replaced:
        by_agents[_agents(writer.authors)] += lines
    whose = ", ".join(f"{agents} {lines:,}" for agents, lines in by_agents.most_common())
    rows: list[Text] = [
        [f"{figures.plural(lines, 'line')} of ", *_commit(commit._replace(authors=authors))]
        for (commit, authors), lines in found.replaced
    ]
    return Clipped(f"Replaces lines up to {found.recent_days} days old: {whose}"), rows


def _agents(authors: Iterable[Author]) -> str:
    return "+".join(dict.fromkeys(author.shown for author in authors))


def _commit(commit: IndexedCommit) -> list[Span]:
    return [f"{commit.oid[:10]} ", Clipped(f"[{_agents(commit.authors)}] {commit.subject}")]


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
        "may_overwrite": [
            {"target": target.oid, "paths": paths, "command": _branch_diff(found, paths)}
            for target, paths in found.may_overwrite
        ],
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
