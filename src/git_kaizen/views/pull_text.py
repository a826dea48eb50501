"""Pull requests as lines of text, with what is needed to check them with plain git."""

from __future__ import annotations

from collections.abc import Iterator

from git_kaizen.metrics.pulls import Pull
from git_kaizen.pulls.facts import Landing
from git_kaizen.queries.pulls import PullList
from git_kaizen.views import figures

_HOW = {"merge": "by a merge", "squash": "by a squash", "rebase": "by a rebase"}
_MOST_COMMITS = 3


def pulls_text(found: PullList) -> Iterator[str]:
    if not found.has_source:
        yield "This clone has no pull requests to read. `git kaizen sync --pulls` fetches them."
    elif not found.pulls:
        yield "No pull request matches. `--all` reads those of all history."
    for pull in found.pulls:
        yield from _pull(pull)
        yield ""
    for status, count in found.tally.items():
        yield f"{count:>6,} {status}: {found.meanings[status]}"


def _pull(pull: Pull) -> Iterator[str]:
    yield f"#{pull.number} {_outcome(pull)}"
    agents = ", ".join(pull.agents)
    yield figures.cut(
        f"  tip       {pull.tip[:10]} {figures.day(pull.updated)} [{agents}] {pull.subject}"
    )
    if pull.landing:
        yield from figures.wrapped("  landed in ", _commits(pull.landing.commits))
        yield from figures.wrapped("  evidence  ", _evidence(pull.landing))
    if pull.review and pull.review.agent_lines:
        lines = f"{pull.review.replaced:,} of {figures.plural(pull.review.agent_lines, 'line')}"
        yield f"  review    another hand replaced {lines} by agents"


def _outcome(pull: Pull) -> str:
    if pull.superseded_by:
        return f"{pull.status}: #{pull.superseded_by} landed the same work in its place"
    if pull.merged_elsewhere:
        return f"{pull.status}: merged into another branch, which has not landed"
    if not pull.landing:
        return pull.status
    how = _HOW.get(pull.landing.how, f"through #{pull.landing.through}")
    wait = pull.seconds_to_land
    when = "before its own last commit" if wait is None else f"after {figures.span(wait)}"
    return f"{pull.status} {how} {when}" + (", and was taken back" if pull.taken_back else "")


def _commits(oids: list[str]) -> str:
    more = f" and {len(oids) - _MOST_COMMITS:,} more" if oids[_MOST_COMMITS:] else ""
    return " ".join(oid[:10] for oid in oids[:_MOST_COMMITS]) + more


def _evidence(landing: Landing) -> str:
    holder = f"#{landing.through}" if landing.through else "the branch"
    words = {
        "ancestry": f"{holder} holds its tip",
        "number": "a message names it",
        "commits": f"{holder} has copies of its commits",
        "lines": f"{landing.share:.0%} of its changed lines arrived",
    }
    return "; ".join(words[kind] for kind in landing.evidence)
