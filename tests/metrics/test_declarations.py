"""A metric is declared once, and every command learns of it from there."""

import json
import re

import duckdb
import pytest
from click.testing import CliRunner

from git_kaizen.cli.main import kaizen
from git_kaizen.metrics import history, sources
from git_kaizen.metrics.catalogue import CATALOGUE, SELF_REPORTED
from git_kaizen.metrics.metric import Metric

from published import ROOT

WIP_RATE = Metric(
    name="wip_rate",
    title="Unfinished commits",
    source=sources.HISTORY,
    unit="commits",
    compute=history.share_of_commits(lambda item: item.commit.subject.startswith("WIP")),
    higher_is_better=False,
)
PLAN = """
name: finish
hypothesis: It finishes its work.
metric: wip_rate
ledger: history
treatment: {prompt: v2}
control: {prompt: v1}
min_sample: 30
min_improvement: 0.1
deadline: 2099-01-01
"""


@pytest.fixture
def run(repo, monkeypatch):
    monkeypatch.setitem(CATALOGUE, WIP_RATE.name, WIP_RATE)
    monkeypatch.chdir(repo.path)
    for n in range(32):
        repo.commit({f"f{n}.py": f"x = {n}\n"}, "WIP" if n % 4 == 0 else "Done")

    def run(*args):
        return CliRunner().invoke(kaizen, args, catch_exceptions=False)

    return run


def test_a_new_metric_is_in_every_format_the_audit_the_gate_and_an_experiment(repo, run):
    found = json.loads(run("report", "--json").stdout)["totals"]["metrics"]["wip_rate"]
    assert (found["numerator"], found["denominator"], found["witness"]) == (8, 32, "independent")
    for form in ("terminal", "markdown", "html"):
        assert re.search(r"[Uu]nfinished.*25.0%", run("report", "--format", form).stdout, re.S), (
            form
        )
    assert "Unfinished commits by week" in run("report", "--format", "html").stdout
    assert ",wip_rate,0.25,8,32," in run("report", "--format", "csv").stdout
    assert "wip_rate: ok" in run("audit").stdout
    assert [run("check", "wip_rate", "--max", x).exit_code for x in ("5%", "60%")] == [1, 0]
    repo.write({"plan.yaml": PLAN})
    assert (
        json.loads(run("experiment", "register", "plan.yaml", "--json").stdout)["baseline"]["value"]
        == 0.25
    )
    run("dump", "out")
    query = "SELECT value FROM 'out/metrics/*/*.parquet' WHERE metric = 'wip_rate'"
    assert duckdb.sql(query).fetchall() == [(0.25,)]


def test_no_reader_of_the_declarations_names_a_metric():
    names = re.compile(rf"""["']({"|".join(CATALOGUE)})["']""")
    assert SELF_REPORTED.keys().isdisjoint(CATALOGUE)
    for folder in ("views", "queries", "experiments", "cli", "metrics"):
        for path in (ROOT / "src/git_kaizen" / folder).rglob("*.*"):
            if path.suffix in (".py", ".html") and path.name != "catalogue.py":
                assert not names.search(path.read_text()), path
