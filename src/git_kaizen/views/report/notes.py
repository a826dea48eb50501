"""The end of the report: what calls for action, and what its figures lack."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from itertools import zip_longest

from git_kaizen.config import CONFIG_PATH
from git_kaizen.metrics.catalogue import CATALOGUE, SELF_REPORTED, history_metrics
from git_kaizen.metrics.left_out import LeftOut
from git_kaizen.metrics.metric import Metric
from git_kaizen.metrics.scores import Group
from git_kaizen.views import figures
from git_kaizen.views.document import (
    Block,
    Code,
    Details,
    Paragraph,
    Section,
    Text,
    with_code,
)
from git_kaizen.views.report.scope import Scope

_MOST_NAMED, _LONGEST_PATH = 3, 40
_MOST_ALERTS = 2


def alerts(scope: Scope) -> Iterator[Block]:
    """What the folded parts hold that calls for action."""
    report = scope.report
    texts = [text for m in (CATALOGUE | SELF_REPORTED).values() for text in _alerts(scope, m)]
    texts += [with_code(figures.due_text(name)) for name in report.due]
    scored = report.totals.figure(history_metrics()[0])
    if sum(kind.lines for kind in report.left_out) > scored.denominator + scored.maturing:
        texts.append(_left_out(report.left_out))
    yield Section([Paragraph(text) for text in texts])


def notes(scope: Scope) -> Iterator[Block]:
    report = scope.report
    gaps = [_maturing(report.totals), _unmeasured(report.totals), _left_out(report.left_out)]
    yield Details("What the figures lack", [Paragraph(text, "note") for text in gaps if text])


def _alerts(scope: Scope, metric: Metric) -> Iterator[Text]:
    if metric.alert:
        groups = scope.report.by_importance(metric)
        said = [
            (group.name, text) for group in groups if (text := metric.alert(group.figure(metric)))
        ]
        for name, text in said[:_MOST_ALERTS]:
            yield [f"{scope.shown(name)}: ", *with_code(text)]


def _maturing(totals: Group) -> str:
    young = {m.unit: n for m in history_metrics() if (n := totals.figure(m).maturing)}
    listed = " and ".join(figures.plural(n, unit.removesuffix("s")) for unit, n in young.items())
    return listed and f"Still maturing: {listed}."


def _unmeasured(totals: Group) -> Text:
    missing = {name: found.status for name, found in totals.metrics.items() if not found.is_shown}
    if not missing:
        return ""
    by_status = [
        f"{status.replace('_', ' ').capitalize()}: "
        f"{', '.join(name for name in missing if missing[name] == status)}."
        for status in dict.fromkeys(missing.values())
    ]
    return with_code(f"{' '.join(by_status)} `git kaizen audit` has the cures.")


def _left_out(kinds: Sequence[LeftOut]) -> Text:
    """Empty if nothing was. It names a file of each kind before a second one of any."""
    if not kinds:
        return ""
    files = [file for row in zip_longest(*(kind.named for kind in kinds)) for file in row if file]
    named = [
        f"{figures.path_end(file.path, _LONGEST_PATH)} ({file.kind})"
        for file in files[:_MOST_NAMED]
    ]
    if more := sum([kind.files for kind in kinds]) - len(named):
        named.append(f"{more:,} more")
    lines = figures.plural(sum([kind.lines for kind in kinds]), "line")
    return [
        f"Left out {lines}: {', '.join(named)}. To score a file, put ",
        Code('generated_paths: ["!PATH"]'),
        f" in {CONFIG_PATH}.",
    ]
