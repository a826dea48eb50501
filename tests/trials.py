"""An experiment's plan, and the ways to register it and to look at it."""

from git_kaizen.experiments.plan import parse_plan
from git_kaizen.experiments.registry import experiment_record
from git_kaizen.metrics.measurement import Measurement
from git_kaizen.queries.experiments import experiments
from git_kaizen.records import timestamp
from git_kaizen.store.append import append

from scratch import DAY

PLAN = {
    "name": "trial",
    "hypothesis": "It lasts.",
    "metric": "revert_rate",
    "ledger": "history",
    "treatment": {"prompt": "v2"},
    "control": {"prompt": "v1"},
    "min_sample": 30,
    "min_improvement": 0.2,
    "deadline": "2999-01-01",
}
V1, V2 = {"labels": {"prompt": "v1"}}, {"labels": {"prompt": "v2"}}


def register(repo, *options, status=0, **changes):
    text = "".join(f"{k}: {v}\n" for k, v in (PLAN | changes).items() if v is not None)
    (path := repo.path.parent / "plan.yaml").write_text(text)
    return repo.kaizen("experiment", "register", path, *options, status=status)


def registered_long_ago(repo, **changes):
    """At the repository's own time. The stored figure is never the one that decides."""
    plan, stored = parse_plan(PLAN | changes, "plan"), Measurement.proportion(1, 200, 200, 200)
    append(repo.open(), [experiment_record(plan, stored, repo.now - 90 * DAY, repo.now)])
    return plan


def state(repo, as_of=None):
    [found] = experiments(repo.open(), None, "HEAD", as_of and timestamp(as_of)).found
    return found
