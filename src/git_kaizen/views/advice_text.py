"""The optimizer's advice and its backtest, as lines of text."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from git_kaizen.attribution.author import shown_name
from git_kaizen.optimizer.backtest import STEP_DAYS, Backtest, Score
from git_kaizen.optimizer.values import AgentAnalysis
from git_kaizen.statistics.ratios import Ratio
from git_kaizen.views import figures
from git_kaizen.views.profile_text import columns


def advice_text(analyses: Sequence[AgentAnalysis]) -> Iterator[str]:
    for analysis in analyses:
        executions = figures.plural(analysis.executions, "execution")
        commits = figures.plural(analysis.commits, "commit")
        counts = f"{executions}, {commits}" if analysis.executions else commits
        yield f"{shown_name(analysis.agent)}: {counts}"
        for found in analysis.recommendations:
            yield f"  {found.rule} (witness: {found.witness})"
            yield from figures.wrapped("    ", found.advice)
            yield from figures.wrapped("    ", found.finding)
        yield from _what_is_missing(analysis)
        yield ""


def _what_is_missing(analysis: AgentAnalysis) -> Iterator[str]:
    if not any(found.witness == "independent" for found in analysis.recommendations):
        yield "  The history has too little evidence for any advice."
    if analysis.executions_needed and (analysis.executions or not analysis.commits):
        more = figures.plural(analysis.executions_needed, "more execution")
        yield f"  Too little data: it needs {more} to judge its own reports."
    elif analysis.executions and not analysis.recommendations:
        yield "  Nothing to recommend."
    if analysis.commits_needed:
        more = figures.plural(analysis.commits_needed, "more commit")
        yield f"  It needs {more} for independent figures to rely on."


def backtest_text(result: Backtest) -> Iterator[str]:
    if not result.cuts:
        yield f"Too little history: a backtest needs {result.days_needed} days of it."
        return
    yield from figures.wrapped(
        "",
        f"The advice of {figures.plural(len(result.cuts), 'date')} from {result.cuts[0][:10]} to "
        f"{result.cuts[-1][:10]}, against agents' commits of the next {STEP_DAYS} days. A commit "
        "had trouble if it needed a fix, was undone or overwrote others' work.",
    )
    yield ""
    if not result.rules:
        yield "At none of these dates was there enough evidence for any advice."
        return
    header = "", "pointed at", "the rest", "lift (95%)", "on like work"
    yield from columns([header, *map(_row, [*result.rules, result.scores[-1]])])
    yield ""
    yield from figures.wrapped(
        "",
        "Counts are commits with trouble. The lift is how many times as often those that were "
        "pointed at had it. It shows what the advice predicts, not that following it helps.",
    )


def _row(score: Score) -> tuple[str, ...]:
    lift = score.lift
    interval = f" ({lift.low:.1f}-{lift.high:.1f})" if lift and lift.low is not None else ""
    return (
        score.name,
        f"{score.troubled:,} of {score.commits:,}",
        f"{score.rest_troubled:,} of {score.rest_commits:,}",
        _times(lift) + interval,
        _times(score.like_work_lift),
    )


def _times(ratio: Ratio | None) -> str:
    return figures.NOTHING if ratio is None else f"{ratio.value:.2f}x"
