"""Invented sessions with a known truth, for the product's own code to measure."""

import itertools
import os
from dataclasses import dataclass, replace
from types import SimpleNamespace

from git_kaizen.attribution.author import Author
from git_kaizen.config import Config
from git_kaizen.index.facts import NOWHERE
from git_kaizen.metrics.catalogue import CATALOGUE
from git_kaizen.metrics.filters import Filters
from git_kaizen.metrics.measurement import Measurement
from git_kaizen.metrics.sessions import Session
from git_kaizen.metrics.slices import Slice
from git_kaizen.metrics.window import Window
from git_kaizen.store.read import RecordSet

FULL = bool(os.environ.get("KAIZEN_TEST_FULL"))
_SERIAL = itertools.count()


@dataclass(frozen=True)
class World:
    """Sizes are log-normal with this `spread`. `alike` is the correlation within a session."""

    metric: str
    rate: float
    alike: float = 0.0
    spread: float = 1.5

    def __str__(self):
        return f"{self.metric}-{self.rate}-alike{self.alike}-spread{self.spread}"

    def improved(self, gain):
        sign = 1 if CATALOGUE[self.metric].higher_is_better else -1
        return replace(self, rate=self.rate + sign * gain)

    def measure(self, chance, count):
        if self.metric == "denials_per_session":
            return Measurement.of_counts([self._denials(chance) for _ in range(count)])
        work = [item for session in self.sessions(chance, count) for item in session.work]
        return CATALOGUE[self.metric].compute(Slice([], work), True)

    def sessions(self, chance, count, labels=(), start=0):
        """One a second, from `start`."""
        return [self._session(chance, labels, start + number) for number in range(count)]

    def _session(self, chance, labels, time):
        author = Author("agent", "record", session_id=f"s{next(_SERIAL)}", labels=labels)
        rate = _around(chance, self.rate, self.alike)
        size = 1 + int(chance.lognormvariate(0.3, self.spread))
        work = tuple(self._commit(chance, author, rate, time) for _ in range(size))
        return Session(author.session_id, author, time, time, work, (), True)

    def _commit(self, chance, author, rate, time):
        added = surviving = 0
        if self.metric == "line_survival":
            added = 1 + int(chance.lognormvariate(3, self.spread))
            surviving = int(added * _around(chance, rate, 0.6) + chance.random())
        return SimpleNamespace(
            authors=(author,),
            commit=SimpleNamespace(oid=str(next(_SERIAL)), time=time, landed=time),
            matured=True,
            row=None,
            place=NOWHERE,
            readable=True,
            reverted=chance.random() < rate,
            lines=SimpleNamespace(added=added, surviving=surviving, removed_by=()),
            changed_lines=(added, 0, 0, 0, 0),
            undos=[
                SimpleNamespace(status="counted", undone_by=SimpleNamespace(oid=str(next(_SERIAL))))
            ],
        )

    def _denials(self, chance):
        mean = self.rate * chance.lognormvariate(-(self.spread**2) / 2, self.spread)
        count, elapsed = 0, chance.expovariate(1)
        while elapsed < mean:
            count, elapsed = count + 1, elapsed + chance.expovariate(1)
        return count


def analysis_of(sessions, as_of):
    work = [item for session in sessions for item in session.work]
    window, records = Window(work[-1].commit, None, as_of, as_of), RecordSet([], [])
    return SimpleNamespace(
        window=window,
        config=Config(),
        session_facts=SimpleNamespace(records={}),
        records=records,
        work=work,
        sessions=sessions,
        pulls=(),
        filters=Filters(),
    )


def _around(chance, rate, alike):
    """A rate of one's own, whose mean is `rate`."""
    if alike == 0 or not 1e-9 < rate < 1 - 1e-9:
        return rate
    if alike == 1:
        return float(chance.random() < rate)
    weight = 1 / alike - 1
    return chance.betavariate(rate * weight, (1 - rate) * weight)
