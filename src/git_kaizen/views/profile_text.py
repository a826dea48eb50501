"""An agent's profile, as a document and as JSON."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from git_kaizen.attribution.author import shown_name
from git_kaizen.metrics.catalogue import CATALOGUE, history_metrics
from git_kaizen.metrics.measurement import Measurement
from git_kaizen.metrics.profiles import AgentProfile
from git_kaizen.store.executions import Execution
from git_kaizen.views import figures
from git_kaizen.views.document import (
    Block,
    Document,
    Entry,
    Facts,
    Paragraph,
    Table,
    Text,
    with_code,
)
from git_kaizen.views.json_view import metric_json
from git_kaizen.views.render import terminal


def profile_json(profile: AgentProfile) -> dict[str, Any]:
    independent = {name: metric_json(name, found) for name, found in profile.independent.items()}
    return {"summary": profile.summary, "summary_witness": "self", "independent": independent}


def profile_document(
    profile: AgentProfile, recent: Sequence[Execution], since: str | None
) -> Document:
    blocks: list[Block] = [Paragraph(shown_name(profile.agent), "lead")]
    for heading, rows in summary_sections(profile, since, in_full=True):
        blocks.append(Entry(heading, [Facts(rows)]))
    if recent:
        headings = ("id", "time (UTC)", "outcome", "quality", "seconds", "session")
        table = _table_of_words([headings, *map(_execution_row, recent)])
        blocks.append(Entry("Latest executions (self-reported)", [table]))
    return Document(blocks)


def list_document(profiles: Sequence[AgentProfile]) -> Document:
    if not profiles:
        text = "No executions yet. `git kaizen metrics record AGENT --success` stores one."
        return Document([Paragraph(with_code(text))])
    metrics = history_metrics()
    rows: list[list[Text]] = [
        ["agent", *(m.heading for m in metrics), "success", "quality", "last"]
    ]
    for profile in profiles:
        summary = profile.summary
        witnessed = [figures.flagged(profile.independent[metric.name]) for metric in metrics]
        success = f"{summary['success_rate']:.0%} of {summary['execution_count']:,}"
        quality, last = _number(summary["avg_quality_score"]), str(summary["last_execution"])[:10]
        rows.append([profile.agent, *witnessed, success, quality, last])
    kinds = ["", *["independent"] * len(metrics), *["self-reported"] * 3]
    return Document([_table_of_words(rows)._replace(kinds=kinds)])


def summary_sections(
    profile: AgentProfile, since: str | None, *, in_full: bool
) -> list[tuple[str, list[tuple[str, str]]]]:
    """Headings with their rows. Unless `in_full`, without those that hold no figure."""
    summary, trend = profile.summary, profile.summary["trend"]
    independent = [
        (CATALOGUE[name].title, _measured(name, found))
        for name, found in profile.independent.items()
        if in_full or found.value is not None
    ]
    own = [("Executions", "none recorded")] if in_full else []
    if summary["success_rate"] is not None:
        seconds = summary["avg_execution_time_s"]
        own = [
            ("Executions", f"{summary['execution_count']:,}, last at {summary['last_execution']}"),
            ("Success rate", figures.percent(summary["success_rate"]) + _of(trend["success_rate"])),
            (
                "Average quality",
                _number(summary["avg_quality_score"]) + _of(trend["quality_score"]),
            ),
            ("Average time", _number(seconds) + ("" if seconds is None else " s")),
        ]
    window = f" since {since[:10]}" if since else ""
    commits = figures.plural(profile.commits, "commit")
    sections = [(f"Independent, on {commits}{window}", independent), ("Self-reported", own)]
    return [(heading, rows) for heading, rows in sections if rows]


def _measured(name: str, found: Measurement) -> str:
    unit = CATALOGUE[name].unit
    notes = [f"{found.maturing:,} maturing"] if found.maturing else []
    if found.value is None:
        return f"no figure ({', '.join([*notes, found.status])})"
    notes = [f"{figures.counts(found)} {unit}", figures.interval(found), *notes, found.status]
    return f"{figures.value(found)} ({', '.join(notes)})"


def _of(trend: str | None) -> str:
    return f", trend {trend}" if trend else ""


def _number(value: float | None) -> str:
    return figures.NOTHING if value is None else f"{round(value, 3):.10g}"


def _execution_row(execution: Execution) -> tuple[str, ...]:
    fields = execution.fields
    return (
        execution.id[:10],
        f"{fields['timestamp'][:10]} {fields['timestamp'][11:16]}",
        "success" if fields["success"] else "failure",
        _number(fields.get("quality_score")),
        _number(fields.get("execution_time_s")),
        str(fields.get("session_id") or figures.NOTHING)[:20],
    )


def _table_of_words(rows: Sequence[Sequence[Text]]) -> Table:
    return Table(rows[0], rows[1:], word_columns=range(len(rows[0])), is_wide=True)


def columns(rows: Sequence[Sequence[str]]) -> list[str]:
    """The lines of such a table, for the advice's backtest."""
    return terminal.render(Document([_table_of_words(rows)])).splitlines()
