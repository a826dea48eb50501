"""Pull requests as a document, with what is needed to check them with plain git."""

from __future__ import annotations

from git_kaizen.attribution.author import shown_name
from git_kaizen.metrics.pulls import Pull
from git_kaizen.pulls.facts import Landing
from git_kaizen.queries.pulls import PullList
from git_kaizen.views import figures
from git_kaizen.views.document import (
    Clipped,
    Document,
    Entry,
    Facts,
    Paragraph,
    Text,
    with_code,
)
from git_kaizen.views.pair_text import tally

_HOW = {"merge": "by a merge", "squash": "by a squash", "rebase": "by a rebase"}
_MOST_COMMITS = 3


def pulls_document(found: PullList) -> Document:
    if found.pulls:
        return Document([*map(_pull, found.pulls), tally(found.tally, found.meanings)])
    if found.has_source:
        text = "No pull request matches. `--all` reads those of all history."
    else:
        text = "This clone has no pull requests to read. `git kaizen sync --pulls` fetches them."
    return Document([Paragraph(with_code(text))])


def outcome_document(pull: Pull) -> Document:
    return Document([Paragraph([f"#{pull.number} {_outcome(pull)}: ", Clipped(pull.subject)])])


def _pull(pull: Pull) -> Entry:
    landing, review = pull.landing, pull.review
    agents = ", ".join(map(shown_name, pull.agents))
    tip = f"{pull.tip[:10]} {figures.day(pull.updated)} [{agents}] {pull.subject}"
    landed_in = [oid[:10] for oid in landing.commits] if landing else []
    rows: list[tuple[str, Text]] = [
        ("tip", Clipped(tip)),
        ("landed in", figures.first_few(landed_in, _MOST_COMMITS, " ")),
        ("evidence", _evidence(landing) if landing else ""),
    ]
    if review and review.agent_lines:
        lines = f"{review.replaced:,} of {figures.plural(review.agent_lines, 'line')}"
        rows.append(("review", f"another hand replaced {lines} by agents"))
    return Entry(f"#{pull.number} {_outcome(pull)}", [Facts(rows)])


def _outcome(pull: Pull) -> str:
    if pull.superseded_by:
        return f"{pull.status}: #{pull.superseded_by} landed the same work in its place"
    if pull.merged_elsewhere:
        return f"{pull.status}: merged into another branch, which has not landed"
    if not pull.landing:
        return pull.status
    how = _HOW.get(pull.landing.how, f"through #{pull.landing.through}")
    wait = pull.seconds_to_land
    when = "before its own last commit" if wait is None else f"after {figures.span(wait)}"
    return f"{pull.status} {how} {when}" + (", and was taken back" if pull.taken_back else "")


def _evidence(landing: Landing) -> str:
    holder = f"#{landing.through}" if landing.through else "the branch"
    words = {
        "ancestry": f"{holder} holds its tip",
        "number": "a message names it",
        "commits": f"{holder} has copies of its commits",
        "lines": f"{landing.share:.0%} of its changed lines arrived",
    }
    return "; ".join(words[kind] for kind in landing.evidence)
