"""Keeping a replay within its budget, by setting money aside before an attempt starts."""

from __future__ import annotations

from collections.abc import Mapping, Sequence

from git_kaizen.replay.plan import Arm, ReplayPlan
from git_kaizen.store.replays import SCORED, Attempt

# A tool learns that it has reached its cap only after a request.
_OVERSHOOT = 1.25
# For an arm without a cap: how much more than its dearest attempt the next may cost.
_HEADROOM = 1.5


class Budget:
    """`attempts` is the replay's own list, which grows."""

    def __init__(
        self, plan: ReplayPlan, caps: Mapping[str, float], attempts: Sequence[Attempt]
    ) -> None:
        self._plan, self._caps, self._attempts = plan, caps, attempts

    def caps_of(self, arm: Arm) -> dict[str, float]:
        """A command has only those that the plan states."""
        caps = self._caps if arm.agent else self._plan.caps
        return {unit: cap for unit, cap in caps.items() if unit in arm.units}

    def allows(self, arms: Sequence[Arm], running: Sequence[Arm]) -> bool:
        """Whether these attempts can start. One whose cost cannot be guessed runs alone."""
        for unit, whole in self._plan.budgets.items():
            new, held = ([self._reserve(a, unit) for a in some] for some in (arms, running))
            if all(unit not in arm.units for arm in arms):
                continue
            left = whole - self._spent(unit) - sum(filter(None, held))
            if None in held or (None in new and (running or left <= 0)):
                return False
            if sum(filter(None, new)) > left + 1e-9:
                return False
        return True

    def most(self, arms: Sequence[Arm], unit: str) -> float | None:
        """What these attempts can cost. None if nothing limits that."""
        own = [arm for arm in arms if unit in arm.units]
        caps = [self.caps_of(arm).get(unit) for arm in own]
        limits = [] if None in caps else [_OVERSHOOT * sum(filter(None, caps))]
        if unit in self._plan.budgets:
            limits.append(max(0, self._plan.budgets[unit] - self._spent(unit)))
        return min(limits, default=None)

    def _spent(self, unit: str) -> float:
        arms = [arm for arm in self._plan.arms.values() if unit in arm.units]
        return sum(sum(self._charges(arm, unit)) for arm in arms)

    def _charges(self, arm: Arm, unit: str) -> list[float]:
        """An attempt that did work and told no cost is taken to have spent all that it could."""
        own = [attempt for attempt in self._attempts if attempt.arm == arm.name]
        told = [spent for attempt in own if (spent := getattr(attempt, unit)) is not None]
        silent = sum(getattr(one, unit) is None and one.outcome != "outage" for one in own)
        return told + [self.caps_of(arm).get(unit) or max(told, default=0)] * silent

    def _reserve(self, arm: Arm, unit: str) -> float | None:
        if unit not in arm.units:
            return 0
        dearest = max(self._charges(arm, unit), default=0)
        if cap := self.caps_of(arm).get(unit):
            return max(_OVERSHOOT * cap, dearest)
        is_known = any(one.arm == arm.name and one.outcome in SCORED for one in self._attempts)
        return _HEADROOM * dearest if is_known else None
