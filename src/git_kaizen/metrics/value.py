"""Whether sessions did anything of value: by their own commits, and by their reviewers."""

from __future__ import annotations

from collections import Counter
from dataclasses import dataclass, replace
from itertools import groupby

from git_kaizen.metrics.measurement import Measurement, status_for_sample
from git_kaizen.metrics.sessions import Session
from git_kaizen.metrics.slices import Slice
from git_kaizen.metrics.verdicts import Opinions, deciding
from git_kaizen.store.parse import VERDICTS


@dataclass(frozen=True)
class Review:
    """What stands behind `reviewed_value_rate`."""

    # Reviewed sessions, by the verdict that decides.
    verdicts: dict[str, int]
    # Reviewed sessions, over all sessions.
    coverage: Measurement
    # `reviewed_value_rate` on the reviewed sessions alone.
    reviewed_slice: Measurement
    # Reviewed sessions whose verdict contradicts `real_value_rate`, over the reviewed ones.
    disagreement: Measurement
    # Sessions on which reviewers differ among themselves.
    disputed: int
    # Only sessions that already had real value were reviewed, so none could have been missed.
    only_passed: bool


def has_real_value(session: Session) -> bool:
    return any(item.touches_code for item in session.work)


def real_value_rate(part: Slice, _matured_only: bool) -> Measurement:
    return Measurement.of_flags([has_real_value(session) for session in _known(part)])


def noop_streak(part: Slice, _matured_only: bool) -> Measurement:
    """A longest run is no estimate of anything, so it has no interval."""
    sessions = sorted(_known(part), key=lambda session: (session.began, session.id))
    if not (count := len(sessions)):
        return Measurement("no_denominator", form="count")
    runs = groupby(map(has_real_value, sessions))
    longest = max((len(list(run)) for valued, run in runs if not valued), default=0)
    return Measurement(
        status_for_sample(count), longest, count, longest, sample=count, form="count"
    )


def reviewed_value_rate(part: Slice, _matured_only: bool) -> Measurement:
    sessions, given = _known(part), part.sources.opinions
    found = Measurement.of_flags([_keeps_value(s, given.get(s.id)) for s in sessions])
    # With none of its sessions reviewed it is the self-witnessed rate under another name.
    is_unreviewed = sessions and not any(session.id in given for session in sessions)
    return replace(found, status="too_few") if is_unreviewed else found


def review(part: Slice) -> Review:
    sessions, given = _known(part), part.sources.opinions
    reviewed = [(session, given[session.id]) for session in sessions if session.id in given]
    tally = Counter(deciding(opinions) for _, opinions in reviewed)
    return Review(
        verdicts={verdict: tally[verdict] for verdict in VERDICTS},
        coverage=Measurement.of_flags([session.id in given for session in sessions]),
        reviewed_slice=Measurement.of_flags([_keeps_value(*pair) for pair in reviewed]),
        disagreement=Measurement.of_flags(
            [has_real_value(s) != (deciding(opinions) == "good") for s, opinions in reviewed]
        ),
        disputed=sum(len(set(opinions.values())) > 1 for _, opinions in reviewed),
        only_passed=bool(reviewed) and all(has_real_value(session) for session, _ in reviewed),
    )


def unreviewed(part: Slice) -> list[Session]:
    return [session for session in _known(part) if session.id not in part.sources.opinions]


def _keeps_value(session: Session, opinions: Opinions | None) -> bool:
    return has_real_value(session) and (not opinions or deciding(opinions) == "good")


def _known(part: Slice) -> list[Session]:
    return [session for session in part.sessions if session.commits_known]
