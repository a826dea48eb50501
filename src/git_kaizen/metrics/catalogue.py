"""The closed list of metrics, the best witnessed first. Each is declared here and nowhere else."""

from __future__ import annotations

from operator import attrgetter

from git_kaizen.errors import BadInput
from git_kaizen.metrics import alerts, events, history, landing, self_reported, sources, value
from git_kaizen.metrics.metric import Metric
from git_kaizen.metrics.rates import Rate
from git_kaizen.metrics.untraced import UntracedFixes
from git_kaizen.text import nearest

_CODE_PATH = "whether a session's commits touch a code path"


def _by_name(*metrics: Metric) -> dict[str, Metric]:
    return {metric.name: metric for metric in metrics}


CATALOGUE = _by_name(
    Metric(
        name="revert_rate",
        title="Revert rate",
        word="reverted",
        source=sources.HISTORY,
        unit="commits",
        compute=history.share_of_commits(attrgetter("reverted"), history.undoing_commit),
        reads=("counted undos",),
        higher_is_better=False,
        advantage="is reverted less often",
        caption="Commits undone within {days} days",
    ),
    Metric(
        name="line_survival",
        title="Line survival",
        word="survival",
        source=sources.HISTORY,
        unit="lines",
        compute=Rate(history.surviving_lines),
        reads=("surviving lines",),
        advantage="keeps more of its lines",
        caption="Lines left after {days} days",
        margin=0.05,
        ranks=True,
        follows_churn=True,
        waiting_days=attrgetter("survival_days"),
    ),
    Metric(
        name="fix_rate",
        title="Traced fixes",
        word="traced",
        source=sources.HISTORY,
        unit="commits",
        compute=history.share_of_commits(
            attrgetter("fixed"), attrgetter("fixed_by.oid"), attrgetter("past_fix_horizon")
        ),
        reads=("counted fixes",),
        higher_is_better=False,
        advantage="has fewer fixes traced to it",
        caption="Commits to which another hand's fix was traced within {days} days",
        waiting_days=attrgetter("fix_horizon_days"),
        caveat=lambda part: UntracedFixes.among(part.analyses).sentence,
    ),
    Metric(
        name="overwrite_rate",
        title="Overwrite rate",
        word="overwrote",
        source=sources.HISTORY,
        unit="commits",
        compute=history.share_of_commits(attrgetter("overwrites")),
        reads=("overwrites",),
        higher_is_better=False,
        advantage="overwrites others' work less often",
        margin=0.01,
        alert=alerts.any_overwrite,
        caption="Commits that overwrote another hand's work",
    ),
    Metric(
        name="landing_rate",
        title="Landing rate",
        word="landed",
        source=sources.PULLS,
        unit="pull requests",
        compute=Rate(landing.landed_pulls),
        reads=("landed pull requests",),
        advantage="lands more of its pull requests",
        margin=0.05,
        waiting_days=attrgetter("abandon_days"),
    ),
    Metric(
        name="reviewed_value_rate",
        title="Reviewed value",
        source=sources.REVIEWS,
        unit="sessions",
        compute=value.reviewed_value_rate,
        reads=("verdicts", _CODE_PATH),
    ),
    Metric(
        name="denials_per_session",
        title="Denials",
        source=sources.GUARD,
        unit="sessions",
        compute=events.denials_per_session,
        reads=("denials",),
        higher_is_better=False,
        form="mean",
    ),
    Metric(
        name="stall_resume_rate",
        title="Stalls resumed",
        word="resumed",
        source=sources.WATCHDOG,
        unit="stalls",
        compute=events.stall_resume_rate,
        reads=("resumes",),
    ),
    Metric(
        name="acceptance_completion_rate",
        title="Acceptance",
        word="accepted",
        source=sources.ACCEPTANCE,
        unit="checks",
        compute=events.acceptance_completion_rate,
        reads=("passed checks",),
    ),
    Metric(
        name="real_value_rate",
        title="Real value",
        word="value",
        source=sources.SESSIONS,
        unit="sessions",
        compute=value.real_value_rate,
        reads=(_CODE_PATH,),
    ),
    Metric(
        name="noop_streak",
        title="Longest no-op streak",
        word="no-op streak",
        source=sources.SESSIONS,
        unit="sessions",
        compute=value.noop_streak,
        reads=(_CODE_PATH,),
        higher_is_better=False,
        form="count",
        alert=alerts.long_streak,
    ),
)
# What executions say of themselves. Reports show these, but no gate or experiment may use them.
SELF_REPORTED = _by_name(
    Metric(
        name="success_rate",
        title="Self-reported success",
        word="success",
        source=sources.EXECUTIONS,
        unit="executions",
        compute=self_reported.success_rate,
        alert=alerts.many_failures,
    ),
    Metric(
        name="avg_quality_score",
        title="Self-reported quality",
        word="quality",
        source=sources.EXECUTIONS,
        unit="executions",
        compute=self_reported.avg_quality_score,
        form="mean",
        has_numerator=False,
    ),
)


def metric_named(name: str) -> Metric:
    if name not in CATALOGUE:
        raise BadInput(f"no metric named {name!r}", nearest(name, list(CATALOGUE)))
    return CATALOGUE[name]


def history_metrics() -> list[Metric]:
    """Those that later commits witness, the one that ranks the groups first."""
    own = [metric for metric in CATALOGUE.values() if metric.source is sources.HISTORY]
    return sorted(own, key=lambda metric: not metric.ranks)
