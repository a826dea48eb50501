"""How many fixes have no sure cause. That is why `fix_rate` is no rate of defects."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from git_kaizen.metrics.analysis import Analysis


class UntracedFixes(NamedTuple):
    """Of all the window's fixes, whatever the filters: nobody knows whose work these mend."""

    fixes: int = 0
    untraced: int = 0

    @classmethod
    def among(cls, analyses: Sequence[Analysis]) -> UntracedFixes:
        is_untraced = {oid: flag for one in analyses for oid, flag in one.fix_commits.items()}
        return cls(len(is_untraced), sum(is_untraced.values()))

    @property
    def sentence(self) -> str:
        """Empty if there is nothing to say."""
        if not self.untraced:
            return ""
        counts = f"{self.untraced:,} of {self.fixes:,}"
        return f"{counts} fixes could not be traced to a sure, recent cause."
