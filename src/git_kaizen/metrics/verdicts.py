"""Which verdict stands for each session."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Mapping
from unicodedata import normalize

from git_kaizen.store.parse import VERDICTS, Record, is_self_review

# Each reviewer's verdict on one session.
Opinions = Mapping[str, str]


def opinions(verdicts: Iterable[Record]) -> dict[str, Opinions]:
    """By session. Each reviewer's latest verdict stands, and of two at one time the worse."""
    found: defaultdict[str, dict[str, str]] = defaultdict(dict)
    for record in sorted(verdicts, key=lambda r: (r.time, VERDICTS.index(r.fields["verdict"]))):
        fields = record.fields
        if not is_self_review(fields):
            reviewer = normalize("NFKC", fields["reviewer"]).casefold()
            found[fields["session_id"]][reviewer] = fields["verdict"]
    return dict(found)


def deciding(given: Opinions) -> str:
    """The worst."""
    return max(given.values(), key=VERDICTS.index)
