"""Which part of which branch a report is about."""

from __future__ import annotations

import math
import re
import time
from dataclasses import dataclass, field

from git_kaizen.errors import BadInput
from git_kaizen.git.commits import Commit, read_commits
from git_kaizen.git.last_fetch import last_fetch
from git_kaizen.git.repository import Repository
from git_kaizen.metrics.filters import Filters
from git_kaizen.records import timestamp
from git_kaizen.text import DAY, parse_time

DEFAULT_SPAN = "90d"
_SPAN = re.compile(r"(\d{1,6})[ .]*([a-z]+?)s?(?:[ .]ago)?")
_UNITS = {
    **dict.fromkeys(("h", "hour"), DAY // 24),
    **dict.fromkeys(("d", "day"), DAY),
    **dict.fromkeys(("w", "week"), 7 * DAY),
    **dict.fromkeys(("m", "mo", "month"), 30 * DAY),
    **dict.fromkeys(("y", "year"), 365 * DAY),
}
_DAYS_WORTH_TELLING = 2
_BOOKKEEPING = re.compile(r"(?:refs/heads/|(?:refs/remotes/)?[^/]+/)?entire/checkpoints/.*")


@dataclass(frozen=True)
class Query:
    """As the user typed them. `since` None is all history; `as_of` None is now."""

    branch: str = "HEAD"
    since: str | None = DEFAULT_SPAN
    as_of: str | None = None
    until: str | None = None
    filters: Filters = field(default_factory=Filters)
    # Whether to list the likeliest cause of every fix, for which all of history is read.
    unsure_causes: bool = False


@dataclass(frozen=True)
class Window:
    tip: Commit
    since: float | None
    as_of: float
    # The same, or a clone's last fetch if that is earlier. Nothing matures after it.
    known_until: float
    warnings: tuple[str, ...] = ()
    # Work from then on is not scored. What it did to earlier work is still known.
    until: float | None = None

    def holds(self, moment: float) -> bool:
        """Whether it is not before the window."""
        return self.since is None or moment >= self.since

    def scores(self, moment: float) -> bool:
        return self.holds(moment) and (self.until is None or moment < self.until)


def open_window(repo: Repository, query: Query) -> Window:
    # Rounded up, so that a record written this very second is not in the future.
    as_of: float = math.ceil(time.time())
    if query.as_of not in (None, "now"):
        as_of = _date(query.as_of or "", "--as-of", "")
    if _BOOKKEEPING.fullmatch(query.branch):
        raise BadInput(f"{query.branch} is Entire's bookkeeping", hint="name a branch with code")
    head = repo.commit(query.branch)
    newest = read_commits(repo, [head], "--first-parent", "-1", f"--min-age={max(0, int(as_of))}")
    if not newest:
        raise BadInput(
            f"{query.branch} has no commit up to {timestamp(as_of)}", hint="give a later --as-of"
        )
    tip, since = newest[0], None
    until = None if query.until is None else _date(query.until, "--until", "")
    if query.since is not None:
        span = _SPAN.fullmatch(query.since.strip().lower())
        if span and span[2] in _UNITS:
            since = max(0.0, min(tip.time, until or tip.time) - int(span[1]) * _UNITS[span[2]])
        else:
            since = _date(query.since, "--since", ", or a span such as 90d, 12w or 1y")
        if since > as_of:
            raise BadInput(
                f"--since {query.since} is later than {timestamp(as_of)}", "give an earlier date"
            )
        if until is not None and since >= until:
            raise BadInput(f"--until {query.until} is not after --since", "give a later date")
    hidden = tip.oid != head and query.as_of is None
    warnings = ("the newest commits are dated in the future; a later --as-of shows them",) * hidden
    known_until = min(as_of, last_fetch(repo) or as_of)
    if (days := int((min(as_of, time.time()) - known_until) / DAY)) >= _DAYS_WORTH_TELLING:
        warnings += (
            f"this clone was last fetched {days:,} days ago, on {timestamp(known_until)[:10]}, "
            "and nothing matures after that; `git pull` brings it up to date",
        )
    return Window(tip, since, as_of, known_until, warnings, until)


def _date(text: str, option: str, other_forms: str) -> float:
    try:
        return parse_time(text)
    except ValueError:
        raise BadInput(
            f"{option} {text!r} is not a date",
            hint=f"write 2026-03-01 or 2026-03-01T12:00:00Z{other_forms}",
        ) from None
