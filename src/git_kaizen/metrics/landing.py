"""The figures that pull requests give: the landing rate, and the funnel."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from git_kaizen.history.kinds import SCORED
from git_kaizen.index.facts import Place
from git_kaizen.metrics.pulls import Pull
from git_kaizen.metrics.rates import Rows
from git_kaizen.metrics.slices import Slice
from git_kaizen.statistics.rows import Row, kind_of_change


@dataclass(frozen=True)
class Funnel:
    """From pull requests to lines that lasted. `kept` landed and were not taken back.

    The lines are those of the commits that landed, once old enough to be scored. A commit that
    also holds a pull request from outside the group is left out.
    """

    proposed: int
    open: int
    landed: int
    kept: int
    lines_landed: int
    lines_lasting: int
    # The median, from the first commit to the branch.
    seconds_to_land: int | None
    # Of the lines that agents wrote in those that landed, how many another hand replaced first.
    agent_lines: int
    replaced_in_review: int


def landed_pulls(part: Slice) -> Rows:
    """A young pull request can land but cannot be abandoned, so comparisons leave them all out."""
    matured = [_row(pull) for pull in part.pulls if pull.matured]
    young = [pull for pull in part.pulls if not pull.matured]
    return Rows(matured, [_row(pull) for pull in young if pull.landing], len(young))


def _row(pull: Pull) -> Row:
    lines: dict[str, int] = {k: n for k in SCORED if (n := sum(pull.files.get(k, {}).values()))}
    kind, size, session = kind_of_change(lines), sum(lines.values()), pull.authors[0].session_id
    # All those that one pull request took in land or fail with it.
    cause = f"#{pull.landing.through}" if pull.landing and pull.landing.through else None
    hits = int(pull.landing is not None)
    files = [(n, path) for k in lines for path, n in pull.files[k].items()]
    place = Place(max(files, default=(0, ""))[1])
    return Row(f"#{pull.number}", hits, 1, pull.time, kind, size, session, cause, place)


def funnel(pulls: Sequence[Pull]) -> Funnel | None:
    if not pulls:
        return None
    statuses, tips = Counter(pull.status for pull in pulls), {pull.tip for pull in pulls}
    work = {w.commit.oid: w for pull in pulls for w, holders in pull.work if holders <= tips}
    scored = [item.lines for item in work.values() if item.lines.surviving is not None]
    waits = sorted(pull.seconds_to_land for pull in pulls if pull.seconds_to_land is not None)
    reviews = [pull.review for pull in pulls if pull.review]
    return Funnel(
        proposed=len(pulls),
        open=statuses["open"],
        landed=statuses["landed"],
        kept=statuses["landed"] - sum(pull.taken_back for pull in pulls),
        lines_landed=sum(lines.added for lines in scored),
        lines_lasting=sum(lines.surviving or 0 for lines in scored),
        seconds_to_land=waits[len(waits) // 2] if waits else None,
        agent_lines=sum(review.agent_lines for review in reviews),
        replaced_in_review=sum(review.replaced for review in reviews),
    )
