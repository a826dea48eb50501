"""The end of the report: what its figures lack, and what to run next."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from itertools import zip_longest

from git_kaizen.config import CONFIG_PATH
from git_kaizen.metrics.catalogue import CATALOGUE, history_metrics
from git_kaizen.metrics.left_out import LeftOut
from git_kaizen.metrics.scores import Group
from git_kaizen.views import figures
from git_kaizen.views.document import (
    Block,
    Code,
    Command,
    Paragraph,
    Section,
    Text,
    Wordings,
    with_code,
)
from git_kaizen.views.report.scope import Scope

_MOST_NAMED, _LONGEST_PATH = 3, 40


def notes(scope: Scope) -> Iterator[Block]:
    report = scope.report
    gaps = [
        *report.caveats.values(),
        _maturing(report.totals),
        _unmeasured(report.totals),
        _left_out(report.left_out),
    ]
    yield Section(
        [
            *(Paragraph(text, "note") for text in gaps),
            *(Paragraph(with_code(figures.due_text(name))) for name in report.due),
            Paragraph(["Next: ", Command(report.next_command)], "action"),
        ]
    )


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
    names, words = ", ".join(missing), ", ".join(CATALOGUE[name].heading for name in missing)
    choices = [
        f"{' '.join(by_status)} `git kaizen audit` has the cures.",
        f"No source: {names}; see `audit`.",
        f"No source: {words}; see `audit`.",
        f"No source: {words}.",
        f"No source: {len(missing)} metrics; see `audit`.",
    ]
    return Wordings([with_code(choice) for choice in choices])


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
