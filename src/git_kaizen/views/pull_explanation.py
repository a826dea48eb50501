"""The fate of a pull request that landed several commits, as a document and as JSON."""

from __future__ import annotations

from git_kaizen.index.facts import Fix, Undo
from git_kaizen.metrics.incidents import COUNTING, incidents
from git_kaizen.queries.explain_pull import PullExplanation
from git_kaizen.views import figures
from git_kaizen.views.author_json import author_json
from git_kaizen.views.document import Document, Entry, Facts, Items, Paragraph, Text
from git_kaizen.views.incident_text import incident_entry
from git_kaizen.views.json_view import Json, fix_json, undo_json
from git_kaizen.views.pair_text import commit_text

_MOST_COMMITS = 10


def pull_document(number: int, found: PullExplanation) -> Document:
    commits, lines = [item.commit for item in found.work], found.lines
    listed: list[Text] = [commit_text(commit) for commit in commits[:_MOST_COMMITS]]
    listed += [f"and {len(commits) - _MOST_COMMITS:,} more"] if commits[_MOST_COMMITS:] else []
    day = figures.day(max(commit.landed for commit in commits))
    fate = "too young to score"
    if lines.surviving is not None:
        fate = f"{lines.surviving:,} still there {found.survival_days} days later"
    pairs: list[Undo | Fix] = [*found.undos, *found.fixes]
    hits = [incident_entry(one) for one in incidents(p for p in pairs if p.status in COUNTING)]
    title = f"#{number} landed {figures.plural(len(commits), 'commit')} on {day}"
    return Document(
        [
            Entry(title, [Items(listed)]),
            Facts([("Lines", f"{lines.added:,} added; {fate}")]),
            *hits,
            Paragraph("" if hits else "No undo or fix counts against it."),
        ]
    )


def pull_json(found: PullExplanation) -> Json:
    authors = dict.fromkeys(author for item in found.work for author in item.authors)
    return {
        "warnings": found.warnings,
        "commits": [item.commit.oid for item in found.work],
        "sessions": [author_json(author) for author in authors if author.is_agent],
        "lines_added": found.lines.added,
        "lines_surviving": found.lines.surviving,
        "reverts": [undo_json(undo) for undo in found.undos],
        "fixes": [fix_json(fix) for fix in found.fixes],
    }
