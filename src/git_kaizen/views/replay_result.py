"""What a replay has shown: the decision, each arm, and each task by arm."""

from __future__ import annotations

from typing import Any

from git_kaizen.queries.replays import ArmResult, ReplayResult
from git_kaizen.replay.decision import COST, SOLVED, TIME, TRAPS, ArmComparison
from git_kaizen.store.replays import Attempt
from git_kaizen.views.document import Block, Command, Document, Paragraph, Table, Text
from git_kaizen.views.figures import NOTHING
from git_kaizen.views.recommendation import recommendation_blocks, recommendation_json

_TITLES = {SOLVED: "solved", COST: "dollars", TIME: "seconds", TRAPS: "traps"}
_LIMITS = {"time": "out of time", "cost": "over its cap"}


def result_json(found: ReplayResult) -> dict[str, Any]:
    return {
        "warnings": found.warnings,
        "name": found.replay.name,
        "id": found.replay.id,
        "witness": "observer",
        "recommendation": recommendation_json(found.decision.recommendation),
        "compared_tasks": found.decision.tasks,
        "comparisons": list(map(_comparison_json, found.decision.comparisons)),
        "arms": [_rounded(arm._asdict()) for arm in found.arms],
        "tasks": [
            {
                "commit": task,
                "attempts": [_attempt_json(row[arm]) for arm in found.replay.arms if arm in row],
            }
            for task, row in found.rows.items()
        ],
        "folder": found.folder and str(found.folder),
    }


def result_document(found: ReplayResult, *, with_tasks: bool) -> Document:
    blocks = [*recommendation_blocks(found.decision.recommendation), _arm_table(found)]
    if comparisons := found.decision.comparisons:
        headings = ["task by task", "", "better", "worse", "gap", "interval", "finding"]
        caption = "Dollars and seconds are the median gap on the tasks that both solved"
        if not any(one.metric in (COST, TIME) for one in comparisons):
            caption = ""
        rows = list(map(_comparison_cells, comparisons))
        blocks.append(Table(headings, rows, word_columns=[1], caption=caption))
    if not with_tasks:
        show = Command(f"git kaizen replay show {found.replay.name}")
        blocks.append(Paragraph(["Each task, with its patches and logs: ", show], "note"))
    elif found.rows:
        blocks.append(_task_table(found))
    if with_tasks and found.folder:
        where = Command(f"{found.folder}/TASK*/ARM/")
        blocks.append(Paragraph(["Prompts, patches and logs: ", where], "note"))
    return Document(blocks, f"Replay {found.replay.name}", found.warnings)


def spreadsheet_document(found: ReplayResult) -> Document:
    """The tasks by arms, with a column for each figure."""
    figures = "outcome", "traps", "traps_avoided", "usd", "tokens", "seconds"
    columns = [(arm, figure) for arm in found.replay.arms for figure in figures]
    rows = []
    for task, row in found.rows.items():
        values = (getattr(row.get(arm), figure, None) for arm, figure in columns)
        cells = ("" if value is None else str(value) for value in values)
        rows.append([task, found.subjects.get(task, ""), *cells])
    return Document([Table(["task", "subject", *map(" ".join, columns)], rows)])


def outcome_text(attempt: Attempt) -> str:
    if attempt.traps:
        return "solved, " + (
            "avoided trap" if attempt.traps_avoided == attempt.traps else "trapped"
        )
    return (
        _LIMITS[attempt.limit]
        if attempt.limit and attempt.outcome == "unsolved"
        else attempt.outcome
    )


def _arm_table(found: ReplayResult) -> Block:
    headings = [
        "arm",
        "solved",
        "traps avoided",
        "copied",
        "not scored",
        "dollars",
        "$/solved",
        "tokens",
        "s/solved",
    ]
    rows = list(map(_arm_cells, found.arms))
    is_shown = [any(row[n] != NOTHING for row in rows) for n in range(len(headings))]
    if is_shown[headings.index("dollars")] and all(arm.usd is not None for arm in found.arms):
        is_shown[headings.index("tokens")] = False
    headings, *rows = (
        [cell for cell, keep in zip(r, is_shown, strict=True) if keep] for r in [headings, *rows]
    )
    return Table(headings, rows)


def _arm_cells(arm: ArmResult) -> list[str]:
    amounts = (
        (arm.usd, ",.2f"),
        (arm.usd_per_solved, ",.2f"),
        (arm.tokens, ","),
        (arm.seconds_per_solved, ",.1f"),
    )
    return [
        arm.name,
        f"{arm.solved} of {arm.attempts}",
        f"{arm.traps_avoided} of {arm.traps}" if arm.traps else NOTHING,
        *(str(count or NOTHING) for count in (arm.copied, arm.outages)),
        *(NOTHING if amount is None else format(amount, form) for amount, form in amounts),
    ]


def _comparison_cells(found: ArmComparison) -> list[Text]:
    scale, form = {COST: (1, "+z.2f"), TIME: (1, "+z.1f")}.get(found.metric, (100, "+z.0f"))
    ends = [format(scale * end, form) for end in found.interval or ()]
    return [
        f"{found.a} - {found.b}",
        _TITLES[found.metric],
        str(found.tally.wins),
        str(found.tally.losses),
        format(scale * found.difference, form) + " pts" * (scale == 100),
        " to ".join(ends) or NOTHING,
        found.winner or found.status,
    ]


def _task_table(found: ReplayResult) -> Block:
    arms = list(found.replay.arms)
    rows = [
        [
            f"{task[:8]} {found.subjects.get(task, '')}",
            *(outcome_text(row[arm]) if arm in row else NOTHING for arm in arms),
        ]
        for task, row in found.rows.items()
    ]
    return Table(["task", *arms], rows, word_columns=range(1, len(arms) + 1))


def _comparison_json(found: ArmComparison) -> dict[str, Any]:
    low, high = found.interval or (None, None)
    kept = "metric", "a", "b", "difference", "raw_difference", "status", "winner"
    more = {"low": low, "high": high, "overlap": 1.0, "chance": found.tally.chance}
    return _rounded({key: getattr(found, key) for key in kept} | more | found.tally._asdict())


def _attempt_json(attempt: Attempt) -> dict[str, Any]:
    return {key: value for key, value in attempt._asdict().items() if key != "task"}


def _rounded(fields: dict[str, Any]) -> dict[str, Any]:
    return {k: round(v, 6) if isinstance(v, float) else v for k, v in fields.items()}
