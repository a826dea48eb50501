"""Incidents: as a list with the commits that each hit, as one sentence each, and as JSON."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Sequence

from git_kaizen.index.facts import Fix, Undo
from git_kaizen.metrics.incidents import COUNTING, Incident, incidents
from git_kaizen.views import figures
from git_kaizen.views.document import (
    Block,
    Clipped,
    Entry,
    Facts,
    Link,
    Paragraph,
    Span,
    Text,
    with_code,
)
from git_kaizen.views.json_view import Json, fix_json, undo_json
from git_kaizen.views.pair_text import commit_text

_VERBS = {"undo": "undid", "overwrite": "overwrote", "fix": "fixed"}
_MOST_HIT, _MOST_AGENTS = 3, 2


def incident_list(pairs: Sequence[Undo | Fix], *, is_chosen: bool) -> Iterator[Block]:
    """Unless the user has chosen their statuses, the pairs that do not count get one line."""
    shown = [pair for pair in pairs if is_chosen or pair.status in COUNTING]
    yield from map(incident_entry, incidents(shown))
    rest = Counter(pair.status for pair in pairs if not (is_chosen or pair.status in COUNTING))
    listed = ", ".join(f"{count:,} {status}" for status, count in rest.most_common())
    text = f"Not counted: {listed}. " if rest else ""
    text = text if shown else f"Nothing counts. {text}"
    yield Paragraph(with_code(f"{text}`--full` explains each."), "note")


def incident_entry(incident: Incident, commit_pages: str | None = None) -> Entry:
    def label(pair: Undo | Fix) -> str:
        return (
            _VERBS[Incident(incident.commit, [pair]).kind]
            if pair.status in COUNTING
            else pair.status
        )

    rows: list[tuple[str, Text]] = [
        (label(pair), commit_text(pair.target, commit_pages)) for pair in incident.pairs[:_MOST_HIT]
    ]
    if more := len(incident.pairs) - len(rows):
        rows.append(("", f"and {more:,} more{_lines(incident)}"))
    return Entry(commit_text(incident.commit, commit_pages), [Facts(rows)])


def _lines(incident: Incident) -> str:
    count = incident.lines_reversed
    return f": {figures.plural(count, 'line')} in all" if count else ""


def incident_title(incident: Incident, pages: str | None) -> list[Span]:
    oid = incident.commit.oid
    return [
        Link(oid[:10], pages + oid) if pages else oid[:10],
        " ",
        Clipped(incident.commit.subject),
    ]


def incident_line(incident: Incident, commit_pages: str | None) -> list[Span]:
    return [*incident_title(incident, commit_pages), f": {what_it_hit(incident)}"]


def what_it_hit(incident: Incident) -> str:
    """Such as `undid 3 commits by claude (120 lines), after 2 days`."""
    targets = [pair.target for pair in incident.pairs]
    agents = Counter(name for one in targets for name in {a.shown: 0 for a in one.authors})
    names = ", ".join(name for name, _ in agents.most_common(_MOST_AGENTS))
    names += ", ..." * (len(agents) > _MOST_AGENTS)
    what = figures.plural(len(targets), "commit") if targets[1:] else targets[0].oid[:10]
    lines = f", {figures.plural(incident.lines_reversed, 'line')}" * bool(incident.lines_reversed)
    longest = max(pair.age for pair in incident.pairs)
    age = f"{'up to ' * (len(targets) > 1)}{figures.span(longest)}"
    # An overwrite counts against its own commit.
    own = ", ".join(dict.fromkeys(author.shown for author in incident.commit.authors))
    who = f"[{own}] " if incident.kind == "overwrite" else ""
    return f"{who}{_VERBS[incident.kind]} {what} [{names}]{lines}, after {age}"


def incident_json(incident: Incident, commit_pages: str | None) -> Json:
    commit = incident.commit
    return {
        "kind": incident.kind,
        "commit": commit.oid,
        "subject": commit.subject,
        "url": commit_pages and commit_pages + commit.oid,
        "targets": [pair.target.oid for pair in incident.pairs],
        "agents": sorted({a.agent for pair in incident.pairs for a in pair.target.authors}),
        "lines_reversed": incident.lines_reversed,
        "seconds_on_branch": incident.seconds_on_branch,
        "pairs": [undo_json(p) if isinstance(p, Undo) else fix_json(p) for p in incident.pairs],
    }
