"""How far back the facts about a commit may look. That lets an index leave older patches unread."""

from __future__ import annotations

from bisect import bisect_left

from git_kaizen.config import Config
from git_kaizen.history.behaviour import DAYS_THAT_DECIDE
from git_kaizen.history.graph import Graph
from git_kaizen.text import DAY

# The horizons end at a commit's own date, and it may then wait on a branch for this long.
_DAYS_ON_A_BRANCH = 30
# A young line can be removed and put back, and the lines that put it back can be too.
_PERIODS_OF_RESTORING = 3


class Reach:
    def __init__(self, graph: Graph, config: Config) -> None:
        self._graph, self._reached = graph, graph.reached
        self._fix_horizon = config.fix_horizon_days * DAY
        horizon = max(config.revert_horizon_days, config.fix_horizon_days)
        self._look_back = (horizon + _DAYS_ON_A_BRANCH) * DAY
        self._warm_up = max(DAYS_THAT_DECIDE, _PERIODS_OF_RESTORING * config.survival_days) * DAY

    def earliest(self, position: int) -> int:
        """The first commit that this one can undo or fix without naming it."""
        return bisect_left(self._reached, self._reached[position] - self._look_back)

    def first_within_fix_horizon(self, position: int) -> int:
        oldest = self._graph.commits[position].time - self._fix_horizon
        return max(self.earliest(position), bisect_left(self._reached, oldest))

    def first_needed(self, position: int) -> int:
        """The first commit whose patch the facts about this one, and later ones, depend on."""
        return bisect_left(self._reached, self._reached[position] - self._look_back - self._warm_up)
