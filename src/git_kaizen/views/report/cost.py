"""What the report's sessions cost."""

from __future__ import annotations

from collections.abc import Iterator

from git_kaizen.metrics.cost import Cost
from git_kaizen.metrics.scores import Group
from git_kaizen.views import figures
from git_kaizen.views.document import Block, Paragraph, Section, Table
from git_kaizen.views.report.scope import Scope, without_empty_columns


def cost(scope: Scope) -> Iterator[Block]:
    report = scope.report
    if not report.totals.cost.known:
        if report.totals.cost.incomplete:
            yield Section([Paragraph(f"No cost is known. {_incomplete(report.totals.cost)}")])
        return
    every = [report.by, "tokens", "tokens/line", "dollars", "dollars/line", "sessions"]
    listed = scope.rows(report.groups_with_cost(scope.room.groups), _cells)
    headings, *rows = without_empty_columns([every, *listed])
    caption = "Cost of a lasting line, as the agents' own tools report it"
    table = Table(headings, rows, has_total=True, caption=caption, note=_note(report.totals.cost))
    yield Section([table], "What lasting work cost")


def _cells(group: Group) -> list[str]:
    spent = group.cost
    return [
        figures.tokens(spent.tokens),
        figures.tokens(spent.tokens_per_lasting_line),
        figures.dollars(spent.usd),
        figures.dollars(spent.usd_per_lasting_line),
        f"{spent.known:,} of {spent.sessions:,}",
    ]


def _note(total: Cost) -> str:
    notes = ["Only sessions with a known cost count, also those that landed nothing."]
    if 0 < total.priced < total.known:
        notes.append(f"Dollars cover the {figures.plural(total.priced, 'session')} with a price.")
    if total.incomplete:
        notes.append(_incomplete(total))
    if total.maturing:
        waiting = figures.plural(total.maturing, "session")
        notes.append(f"The cost of a line leaves out {waiting} whose lines' fate is not known yet.")
    return " ".join(notes)


def _incomplete(total: Cost) -> str:
    sessions = figures.plural(total.incomplete, "session")
    return f"The tools reported only a part of {sessions}, as without subagents' tokens."
