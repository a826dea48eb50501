"""Intervals and decisions: against other libraries, and against a known truth.

With KAIZEN_TEST_FULL=1 and `-s`, the simulations run at full size and print their figures.
"""

from random import Random

import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import binomtest
from statsmodels.stats.power import NormalIndPower
from statsmodels.stats.proportion import confint_proportions_2indep
from statsmodels.stats.rates import confint_poisson

from git_kaizen.experiments.plan import Plan
from git_kaizen.experiments.progress import standing
from git_kaizen.experiments.registration import PlanRefused, admit
from git_kaizen.experiments.registry import Experiment
from git_kaizen.metrics.measurement import Measurement
from git_kaizen.metrics.slices import Slice
from git_kaizen.statistics import intervals
from git_kaizen.text import DAY

from simulation import FULL, World, analysis_of

counts = st.integers(1, 5000).flatmap(lambda n: st.tuples(st.integers(0, n), st.just(n)))


@given(counts)
def test_wilson_agrees_with_scipy(pair):
    hits, trials = pair
    theirs = binomtest(hits, trials).proportion_ci(method="wilson")
    assert intervals.wilson(hits / trials, trials) == pytest.approx(tuple(theirs), abs=1e-9)


@given(st.integers(0, 5000), st.integers(1, 5000))
def test_the_interval_of_a_count_agrees_with_statsmodels(total, sessions):
    theirs = confint_poisson(total, sessions, method="score")
    assert intervals.poisson(total / sessions, sessions) == pytest.approx(theirs, abs=1e-9)


@given(counts, counts)
def test_the_interval_of_a_difference_agrees_with_statsmodels(one, other):
    a, b = (Measurement.proportion(hits, n, n, n) for hits, n in (one, other))
    ours = intervals.newcombe(a.value, (a.low, a.high), b.value, (b.low, b.high))
    assert ours == pytest.approx(confint_proportions_2indep(*one, *other, method="newcomb"))


def test_the_needed_sample_agrees_with_statsmodels():
    theirs = NormalIndPower().solve_power(effect_size=0.2, alpha=0.05, power=0.8)
    assert intervals.size_to_detect(0.2, variance=2) == pytest.approx(theirs, rel=1e-3)


@pytest.mark.parametrize("size", [1, 2, 5, 10])
def test_scattered_reverts_get_the_plain_wilson_interval(size):
    found = Measurement.of_clusters([(1, size)] * 15 + [(0, size)] * (1510 // size - 15))
    assert (round(found.low, 4), round(found.high, 4)) == (0.006, 0.0163)


def test_sessions_that_are_reverted_whole_count_as_one_trial_each():
    found = Measurement.of_clusters([(5, 5)] * 3 + [(0, 5)] * 299)
    assert (found.low, found.high) == pytest.approx(intervals.wilson(3 / 302, 302))


@given(st.lists(counts, min_size=1, max_size=20))
def test_an_interval_holds_its_value_and_stays_within_0_and_1(clusters):
    found = Measurement.of_clusters(clusters)
    assert 0 <= found.low <= found.value <= found.high <= 1
    assert 1 <= round(found.effective_size, 9) <= found.denominator


_WORLDS = [
    *(World("revert_rate", rate, alike) for rate in (0.01, 0.1) for alike in (0, 0.4, 1)),
    *(World("line_survival", rate, alike) for rate in (0.7, 0.95) for alike in (0.3, 1)),
    *(World("denials_per_session", rate) for rate in (0.05, 3)),
]


@pytest.mark.parametrize("sessions", [15, 35, 100, 250] if FULL else [35])
@pytest.mark.parametrize("world", _WORLDS, ids=str)
def test_intervals_cover_the_truth(world, sessions):
    chance = Random(f"{world}{sessions}")
    found = [world.measure(chance, sessions) for _ in range(1000 if FULL else 300)]
    covered = [m.low <= world.rate <= m.high for m in found if m.status == "ok"]
    if not covered:
        pytest.skip("so few sessions never have the status ok")
    print(f"\n{world} {sessions}: covers {sum(covered) / len(covered):.3f}", end="")
    assert sum(covered) >= 0.9 * len(covered)


def _adopts(world, wanted, effect, chance, *, controlled, sample=None):
    """Register on a simulated past, then look five times without recording any decision."""
    arms = {"treatment": {"arm": "t"}, "control": {"arm": "c"} if controlled else None}
    plan = {"name": "trial", "hypothesis": "", "metric": world.metric, "ledger": "history", **arms}
    plan |= {"min_improvement": wanted, "deadline": "2100-01-01"}
    past = analysis_of(world.sessions(chance, 40 if sample and controlled else 300), 40 * DAY)
    try:
        forecast = admit(Plan(min_sample=30, **plan), past, allow_self_witnessed=False)
    except PlanRefused:
        return None
    if not (sample := sample or forecast.advised_sample):
        return None
    experiment = Experiment(Plan(min_sample=sample, **plan), 40 * DAY, forecast.baseline, "")
    start, count = 41 * DAY, sample * 5 // 4
    sessions = world.improved(effect).sessions(chance, count, (("arm", "t"),), start)
    sessions += world.sessions(chance, count * controlled, (("arm", "c"),), start)
    ripe = start + (14 if world.metric == "line_survival" else 30) * DAY
    outcomes = set()
    for share in (0.5, 1, 1.1, 1.2, 2):
        analysis = analysis_of(sessions, ripe + share * sample)
        decision = standing(experiment, Slice([analysis], [], sessions)).pending
        assert (decision is None) == (share < 1)
        outcomes |= {decision.outcome} if decision else set()
    assert len(outcomes) == 1
    return "adopt" in outcomes


def _share_adopted(label, runs, *args, **options):
    chance = Random(label)
    found = [_adopts(*args, chance, **options) for _ in range(runs)]
    adopted = [one for one in found if one is not None]
    assert len(adopted) >= runs / 4
    print(f"\n{label}: adopts {sum(adopted)} of {len(adopted)}", end="")
    return sum(adopted) / len(adopted)


_TRIALS = [
    (World("revert_rate", 0.3, 0.4), 0.12, True),
    (World("line_survival", 0.6, 0.3, 1.2), 0.15, True),
    (World("line_survival", 0.6, 0.3, 1.2), 0.19, False),
    (World("revert_rate", 0.3, 1), 0.15, True),
][: None if FULL else 2]


@pytest.mark.parametrize(("world", "wanted", "controlled"), _TRIALS, ids=str)
def test_no_effect_is_rarely_adopted_however_often_it_is_evaluated(world, wanted, controlled):
    """A threshold of almost nothing leaves all the work to the interval."""
    label, runs = f"{world} {controlled} no effect", 1000 if FULL else 100
    assert _share_adopted(label, runs, world, 0.001, 0, controlled=controlled, sample=40) <= 0.05


@pytest.mark.parametrize(("world", "wanted", "controlled"), _TRIALS, ids=str)
def test_twice_the_registered_effect_is_adopted_at_the_advised_sample(world, wanted, controlled):
    label, runs = f"{world} {controlled} twice", 100 if FULL else 10
    assert _share_adopted(label, runs, world, wanted, 2 * wanted, controlled=controlled) >= 0.8
