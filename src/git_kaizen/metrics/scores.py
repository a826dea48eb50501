"""The report as values."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import zip_longest

from git_kaizen.attribution.author import BOT, UNATTRIBUTED
from git_kaizen.attribution.entire import unfetched_warnings
from git_kaizen.metrics.catalogue import CATALOGUE, SELF_REPORTED
from git_kaizen.metrics.choice import Candidate, recommend
from git_kaizen.metrics.comparison import (
    NEVER_COMPARED,
    compared_metrics,
    deciding_metric,
    rows_by_group,
)
from git_kaizen.metrics.cost import Cost, cost_of
from git_kaizen.metrics.dimensions import dimension_named, shown_group, split
from git_kaizen.metrics.landing import Funnel, funnel
from git_kaizen.metrics.left_out import LeftOut, by_kind
from git_kaizen.metrics.measurement import Measurement
from git_kaizen.metrics.metric import Metric
from git_kaizen.metrics.oddities import oddities
from git_kaizen.metrics.recommendation import Recommendation
from git_kaizen.metrics.slices import Slice
from git_kaizen.metrics.untraced import UntracedFixes
from git_kaizen.metrics.value import Review, review
from git_kaizen.records import timestamp
from git_kaizen.statistics.verdicts import Comparison, compare_groups
from git_kaizen.text import nearest


@dataclass(frozen=True)
class Group:
    """`metrics` count young work too; `matured` are the same metrics without it."""

    name: str
    commits: int
    sessions: int
    metrics: dict[str, Measurement]
    matured: dict[str, Measurement]
    review: Review
    self_reported: dict[str, Measurement]
    cost: Cost
    # None without pull requests.
    funnel: Funnel | None = None

    def figure(self, metric: Metric) -> Measurement:
        return self.metrics.get(metric.name) or self.self_reported[metric.name]


@dataclass(frozen=True)
class Report:
    """Times are UTC in ISO 8601. `finding` is one sentence on what the `comparisons` show.

    It is also the first of the `recommendation`, unless a replay or an experiment has decided.
    """

    # None if several repositories are pooled.
    tip: str | None
    since: str | None
    as_of: str
    by: str
    totals: Group
    groups: list[Group]
    finding: str
    recommendation: Recommendation
    warnings: list[str]
    # Experiments that wait for their evaluation, by name.
    due: tuple[str, ...] = ()
    left_out: tuple[LeftOut, ...] = ()
    comparisons: tuple[Comparison, ...] = ()
    until: str | None = None
    # By metric, for those that have one.
    caveats: dict[str, str] = field(default_factory=dict)
    untraced_fixes: UntracedFixes = field(default_factory=UntracedFixes)

    @property
    def is_of_choices(self) -> bool:
        """Whether one could choose between such groups, as between agents but not weeks."""
        dimension = dimension_named(self.by)
        return bool(dimension.takes_key or dimension.choice)

    def leading_comparisons(self, most: int) -> list[Comparison]:
        """Those behind the recommendation; then wins, the metric that decides, and real choices."""
        named, basis = set(self.recommendation.groups), self.recommendation.basis

        def place(one: Comparison) -> tuple[bool, ...]:
            pair, decides = {one.a, one.b}, one.metric == basis
            is_untested = one.status == "not_comparable"
            is_behind = decides and pair <= named
            return not is_behind, not one.winner, is_untested, not decides, UNATTRIBUTED in pair

        return sorted(self.comparisons, key=place)[:most]

    def groups_with_commits(self, most: int) -> tuple[list[Group], int]:
        """The recommendation's, then the largest or the latest; and how many more there are."""
        working = [group for group in self.groups if group.commits]
        by_size = sorted(working, key=lambda group: -group.commits)
        preferred = working[::-1] if dimension_named(self.by).is_time else by_size
        named = set(self.recommendation.groups)
        preferred.sort(key=lambda group: group.name not in named)
        return _chosen(working, preferred, max(most, len(named)))

    def groups_with_sessions(self, metrics: Sequence[Metric], most: int) -> tuple[list[Group], int]:
        """Those that matter most to each of these metrics in turn, and how many more there are."""
        ranked = [self.by_importance(metric) for metric in metrics]
        in_turn = {g.name: g for row in zip_longest(*ranked) for g in row if g}
        return _chosen([g for g in self.groups if g.name in in_turn], [*in_turn.values()], most)

    def groups_for(self, metric: Metric, most: int) -> tuple[list[Group], int]:
        """The groups that a table of one metric lists, and how many more have a figure."""
        measured = [group for group in self.groups if group.figure(metric).is_shown]
        return _chosen(measured, self.by_importance(metric), most)

    def by_importance(self, metric: Metric) -> list[Group]:
        """The groups with a figure: those that fall furthest short first, then the largest."""

        def importance(group: Group) -> tuple[float, int]:
            found = group.figure(metric)
            weight = 1 if metric.form == "count" else found.denominator
            return round((metric.headroom(found) or 0) * weight, 6), found.denominator

        measured = [group for group in self.groups if group.figure(metric).is_shown]
        return sorted(measured, key=importance, reverse=True)

    def groups_with_pulls(self, most: int) -> tuple[list[Group], int]:
        """Those that proposed most, in the report's order, and how many more proposed any."""
        proposed = {group.name: group.funnel.proposed for group in self.groups if group.funnel}
        own = [group for group in self.groups if group.name in proposed]
        if dimension_named(self.by).is_time:
            return _chosen(own, own[::-1], most)
        return _chosen(own, sorted(own, key=lambda group: -proposed[group.name]), most)

    def groups_with_cost(self, most: int) -> tuple[list[Group], int]:
        """The dearest groups, in the report's order, and how many more have a known cost."""
        known = [group for group in self.groups if group.cost.known]
        dearest = sorted(known, key=lambda g: (g.cost.tokens or 0, g.cost.usd or 0), reverse=True)
        return _chosen(known, dearest, most)


def _chosen(groups: list[Group], preferred: list[Group], most: int) -> tuple[list[Group], int]:
    """The first of the `preferred`, in the order of `groups`; and how many are left."""
    names = {group.name for group in preferred[:most]}
    return [group for group in groups if group.name in names], len(groups) - len(names)


def score(whole: Slice, by: str) -> Report:
    parts = split(whole, by)
    return report_of(whole, by, parts, compare_groups(rows_by_group(whole, parts), NEVER_COMPARED))


def report_of(
    whole: Slice,
    by: str,
    parts: dict[str, Slice],
    comparisons: list[Comparison],
    is_pair: bool = False,
) -> Report:
    analyses = whole.analyses
    ranked = sorted((measure(name, part) for name, part in parts.items()), key=_place)
    if dimension_named(by).is_time:
        ranked.sort(key=lambda group: group.name)
    windows = [analysis.window for analysis in analyses]
    starts = [window.since for window in windows if window.since is not None]
    alone = len(analyses) == 1
    warnings = [
        warning if alone else f"{analysis.name}: {warning}"
        for analysis in analyses
        for warning in analysis.warnings
    ]
    metric = deciding_metric(whole)
    candidates = {
        group.name: Candidate(group.matured[metric.name].sample, group.cost)
        for group in ranked
        if is_pair or any(group.metrics[one.name].is_shown for one in compared_metrics())
    }
    recommendation = recommend(comparisons, candidates, by, metric, is_pair)
    return Report(
        tip=windows[0].tip.oid if alone else None,
        since=timestamp(min(starts)) if starts else None,
        as_of=timestamp(max(window.as_of for window in windows)),
        until=None if windows[0].until is None else timestamp(windows[0].until),
        by=by,
        totals=measure("total", whole),
        groups=ranked,
        finding=recommendation.sentences[0],
        recommendation=recommendation,
        warnings=[
            *warnings,
            *unfetched_warnings(item.authors for item in whole.work),
            *_unlabelled(whole, by),
            *oddities(whole.sources),
            *_dominated(ranked, by),
        ],
        left_out=tuple(by_kind(file for analysis in analyses for file in analysis.left_out)),
        comparisons=tuple(comparisons),
        caveats={name: said for name, m in CATALOGUE.items() if (said := m.caveat(whole))},
        untraced_fixes=UntracedFixes.among(analyses),
    )


def measure(name: str, part: Slice) -> Group:
    metrics = {key: metric.measure(part, False) for key, metric in CATALOGUE.items()}
    matured = {
        key: CATALOGUE[key].measure(part, True) if found.maturing else found
        for key, found in metrics.items()
    }
    sizes = len(part.work), len(part.sessions)
    own = {key: metric.measure(part, False) for key, metric in SELF_REPORTED.items()}
    return Group(
        name,
        *sizes,
        metrics,
        matured,
        review(part),
        own,
        cost_of(part.sessions),
        funnel(part.pulls),
    )


def _place(group: Group) -> tuple[float, int, int, str]:
    """Those with enough matured work by the metric that ranks, then the others by size."""
    found = group.matured[compared_metrics()[0].name]
    rank = -(found.value or 0) if found.status == "ok" else 1
    return rank, -group.commits, -group.sessions, group.name


def _unlabelled(whole: Slice, by: str) -> list[str]:
    """A misspelt label would else look like one that says nothing."""
    if not (label := by.partition(":")[2]):
        return []
    authors = [author for item in whole.work for author in item.authors]
    authors += [session.author for session in whole.sessions]
    known = sorted({key for author in authors for key, _ in author.labels})
    cure = f"; {nearest(label, known[:20])}" if known else ""
    return [] if label in known else [f"nothing in this window has the label {label!r}{cure}"]


def _dominated(groups: list[Group], by: str) -> list[str]:
    """Only where it could sway the ranking."""
    return [
        f"one commit, {found.dominant_commit[:10]}, dominates the {CATALOGUE[name].title.lower()} "
        f"of {shown_group(group.name, by)}; if its files are generated, list them under "
        "`generated_paths` in .kaizen/config.yaml"
        for group in groups
        for name, found in group.metrics.items()
        if found.dominant_commit and found.status == "ok" and group.name != BOT
    ]
