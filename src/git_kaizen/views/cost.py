"""The report's cost, as JSON and as a table."""

from __future__ import annotations

import math
from dataclasses import asdict
from typing import Any, NamedTuple

from git_kaizen.metrics.cost import WITNESS, Cost
from git_kaizen.metrics.scores import Report
from git_kaizen.views import figures

_DIGITS = {
    "usd": 8,
    "coverage": 4,
    "usd_coverage": 4,
    "tokens_per_lasting_line": 4,
    "usd_per_lasting_line": 10,
}


class CostTable(NamedTuple):
    """A row is a group's name, its figures and its coverage. The last row is the total."""

    title: str
    witness: str
    headings: list[str]
    rows: list[list[str]]
    note: str


def cost_json(cost: Cost) -> dict[str, Any]:
    fields = asdict(cost)
    rounded = {k: round(fields[k], n) for k, n in _DIGITS.items() if fields[k] is not None}
    return fields | rounded | {"witness": WITNESS}


def cost_table(report: Report, most_groups: int) -> CostTable | None:
    """None unless some session has a known cost."""
    total = report.totals.cost
    if not total.known:
        return None
    groups, unlisted = report.groups_with_cost(most_groups)
    rows = [(group.name, _cells(group.cost)) for group in [*groups, report.totals]]
    used = [c for c in rows[0][1] if any(cells[c] != figures.NOTHING for _, cells in rows)]
    body = [[name, *(cells[column] for column in used)] for name, cells in rows]
    return CostTable("Cost", WITNESS, [report.by, *used], body, _note(total, unlisted))


def _cells(cost: Cost) -> dict[str, str]:
    return {
        "tokens": _tokens(cost.tokens),
        "tokens/line": _tokens(cost.tokens_per_lasting_line),
        "dollars": _dollars(cost.usd),
        "dollars/line": _dollars(cost.usd_per_lasting_line),
        "sessions": f"{cost.known:,} of {cost.sessions:,}",
    }


def _note(total: Cost, unlisted: int) -> str:
    notes = [
        "Reported by the agents' own tools, for each line that lasted. Only sessions with a known "
        "cost count, also those that landed nothing."
    ]
    if 0 < total.priced < total.known:
        notes.append(f"Dollars cover the {figures.plural(total.priced, 'session')} with a price.")
    if total.maturing:
        waiting = figures.plural(total.maturing, "session")
        notes.append(f"The cost of a line leaves out {waiting} whose lines' fate is not known yet.")
    if unlisted:
        notes.append(f"{unlisted:,} more groups are in the JSON.")
    return " ".join(notes)


def _tokens(count: float | None) -> str:
    if count is None:
        return figures.NOTHING
    for size, sign in ((1e12, "T"), (1e9, "B"), (1e6, "M")):
        if count >= size:
            return f"{count / size:,.1f}{sign}"
    return f"{count:,.1f}" if count < 100 and count % 1 else f"{count:,.0f}"


def _dollars(amount: float | None) -> str:
    """With at least two significant digits."""
    if amount is None:
        return figures.NOTHING
    digits = min(8, 1 - math.floor(math.log10(amount))) if 0 < amount < 1 else 2
    return f"${amount:,.{digits}f}"
