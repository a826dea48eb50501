"""Events and verdicts that are kept, but that a reader should know about."""

from __future__ import annotations

from collections import Counter

from git_kaizen.metrics.events import ODDITIES, observe
from git_kaizen.metrics.sources import Sources
from git_kaizen.store.parse import is_self_review


def oddities(sources: Sources) -> list[str]:
    sessions = [observe(events) for events in sources.events.values()]
    tally = sum((seen.oddities for seen in sessions), Counter[str]())
    if not any(seen.watched for seen in sessions):
        del tally["unwatched"]  # The status `no_denominator` says it.
    found = [f"{tally[key]:,} {text}" for key, text in ODDITIES.items() if tally[key]]
    verdicts = sources.records("verdict")
    if own := sum(is_self_review(verdict.fields) for verdict in verdicts):
        found.append(f"{own:,} verdict(s) are a session's review of itself; kept, but not counted")
    known = {session.id for one in sources.analyses for session in one.sessions}
    known.update(*(one.session_facts.records for one in sources.analyses))
    if unknown := [v.fields["session_id"] for v in verdicts if v.fields["session_id"] not in known]:
        found.append(
            f"{len(unknown):,} verdict(s) are on sessions unknown in this window, such as "
            f"{unknown[-1][:60]!r}; kept, but not counted"
        )
    return found
