"""The digest, as a document and as JSON."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace

from git_kaizen.metrics.periods import SURVIVAL, Move, Period, PullCost
from git_kaizen.queries.digest import Digest
from git_kaizen.records import timestamp
from git_kaizen.views import figures
from git_kaizen.views.document import (
    Block,
    Clipped,
    Command,
    Document,
    Entry,
    Items,
    Paragraph,
    Section,
    Span,
    Table,
    Text,
    with_code,
    words,
)
from git_kaizen.views.incident_text import incident_json, incident_line, incident_title, what_it_hit
from git_kaizen.views.json_view import Json, figure_json, rounded
from git_kaizen.views.recommendation import recommendation_blocks, recommendation_json
from git_kaizen.views.render import terminal

_MOST_ROWS = 40
_KINDS = {"undo": "commits undone", "fix": "commits fixed", "overwrite": "commits overwritten"}


def digest_document(found: Digest, *, has_links: bool) -> Document:
    """Where text cannot be a link, each address gets a line."""
    blocks: list[Block] = [
        Section(recommendation_blocks(found.report.recommendation)),
        Section([_table(found), Paragraph(_moved(found))]),
        Section(list(_incidents(found, has_links))),
    ]
    return Document(blocks, f"The digest of {found.repository}")


def screen_document(found: Digest, width: int) -> Document:
    """With as many incidents as the rows allow."""
    for count in range(len(found.incidents), -1, -1):
        document = digest_document(
            replace(found, incidents=found.incidents[:count]), has_links=False
        )
        if terminal.render(document, width).count("\n") <= _MOST_ROWS:
            break
    return document


def _dates(period: Period) -> str:
    return f"{figures.day(period.start)} to {figures.day(period.end - 1)}"


def _table(found: Digest) -> Table:
    def column(period: Period) -> dict[str, Text]:
        survival = period.survival
        return {
            "commits landed": f"{period.commits:,}",
            "pull requests landed": f"{period.pulls:,}",
            "cost of a landed pull request": _cost(period.cost, period.pulls),
            f"lines that lasted {found.survival_days} days": figures.flagged(survival),
            **{label: f"{period.commits_hit(kind):,}" for kind, label in _KINDS.items()},
        }

    now, before, empty = column(found.now), column(found.before), {"0", figures.NOTHING}
    rows: list[list[Text]] = [[label, now[label], before[label]] for label in now]
    rows[1:] = [row for row in rows[1:] if not empty.issuperset(map(words, row[1:]))]
    return Table([_dates(found.now), "now", "before"], rows)


def _cost(cost: PullCost, pulls: int) -> str:
    known = f" ({cost.pulls:,} known)" if cost.pulls < pulls else ""
    if cost.usd is not None:
        return figures.dollars(cost.usd) + known
    if cost.tokens is not None:
        return f"{figures.tokens(cost.tokens)} tokens{known}"
    return figures.NOTHING


def _moved(found: Digest) -> Text:
    said: list[Span] = [f"{_move(move)} " for move in found.moves]
    has_survival = found.now.survival.value is not None and found.before.survival.value is not None
    if has_survival and all(move.group for move in found.moves):
        said.insert(0, "Any change in line survival may be chance. ")
    if found.now.pulls and not found.now.cost.pulls:
        said += with_code("No cost is known: `git kaizen run` records it.")
    return said


def _move(move: Move) -> str:
    now, before = f"{move.now:.0%}", f"{move.before:.0%}"
    way = "up" if move.now > move.before else "down"
    if move.group is None:
        return f"Line survival is {way} by more than chance explains."
    return f"The share of commits by {move.group} is {way} from {before} to {now}."


def _incidents(found: Digest, has_links: bool) -> Iterator[Block]:
    count, pages = len(found.now.incidents), found.commit_pages
    if not count:
        yield Paragraph("No incident: nothing was taken back, and no fix was traced to a cause.")
        return
    if count > len(found.incidents):
        rest = "`reverts` and `fixes` list all"
        yield Paragraph(with_code(f"The worst of {figures.plural(count, 'incident')}; {rest}:"))
    else:
        yield Paragraph(f"{figures.plural(count, 'incident')}:")
    if has_links:
        yield Items([incident_line(one, pages) for one in found.incidents])
        return
    for one in found.incidents:
        place = pages + one.commit.oid[:12] if pages else f"git show {one.commit.oid[:12]}"
        yield Entry(incident_title(one, None), [Items([Clipped(what_it_hit(one)), Command(place)])])


def digest_json(found: Digest) -> Json:
    report = found.report
    return {
        "warnings": report.warnings,
        "tip": report.tip,
        "since": timestamp(found.now.start),
        "as_of": report.as_of,
        "by": report.by,
        "recommendation": recommendation_json(report.recommendation),
        "period": _period_json(found.now),
        "before": _period_json(found.before),
        "moved": [
            move._asdict() | {"now": rounded(move.now), "before": rounded(move.before)}
            for move in found.moves
        ],
        "incidents": [incident_json(one, found.commit_pages) for one in found.incidents],
    }


def _period_json(period: Period) -> Json:
    return {
        "since": timestamp(period.start),
        "until": timestamp(period.end),
        "commits": period.commits,
        "commits_by_group": dict(period.group_commits.most_common()),
        SURVIVAL.name: figure_json(period.survival),
        "incidents": len(period.incidents),
        **{label.replace(" ", "_"): period.commits_hit(kind) for kind, label in _KINDS.items()},
        "pulls_landed": period.pulls,
        "pulls_with_cost": period.cost.pulls,
        "usd_per_landed_pull": rounded(period.cost.usd),
        "tokens_per_landed_pull": rounded(period.cost.tokens),
    }
