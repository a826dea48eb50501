"""The JSON of `pulls`."""

from __future__ import annotations

from git_kaizen.metrics.pulls import Pull
from git_kaizen.queries.pulls import PullList
from git_kaizen.records import timestamp
from git_kaizen.views.json_view import Json, rounded


def pulls_json(found: PullList) -> Json:
    return {
        "warnings": found.warnings,
        "status": "ok" if found.has_source else "no_source",
        "pulls": list(map(_pull, found.pulls)),
        "skipped": [{"number": n, "reason": found.skipped[n]} for n in sorted(found.skipped)],
    }


def _pull(pull: Pull) -> Json:
    landing, review = pull.landing, pull.review
    return {
        "number": pull.number,
        "tip": pull.tip,
        "status": pull.status,
        "agents": pull.agents,
        "subject": pull.subject,
        "commits": pull.commits,
        "began_at": timestamp(pull.began),
        "updated_at": timestamp(pull.updated),
        "landed_at": None if pull.landed_at is None else timestamp(pull.landed_at),
        "seconds_to_land": pull.seconds_to_land,
        "how": landing and landing.how,
        "through": landing and landing.through,
        "landed_in": landing.commits if landing else [],
        "evidence": landing.evidence if landing else [],
        "share": landing and rounded(landing.share),
        "taken_back": pull.taken_back,
        "agent_lines": review and review.agent_lines,
        "replaced_in_review": review and review.replaced,
        "superseded_by": pull.superseded_by,
        "merged_elsewhere": pull.merged_elsewhere,
    }
