"""The demo, read by the ordinary commands."""

import re
import shutil

import pytest
from sessions import fraction, totals

from git_kaizen.undo.pairs import KINDS
from git_kaizen.undo.status import STATUSES

from scratch import Repo


@pytest.fixture(scope="module")
def demo(tmp_path_factory):
    folder = tmp_path_factory.mktemp("demo")
    assert "synthetic" in Repo(folder).kaizen("demo", "new/shop").stdout
    return Repo(folder / "new/shop")


def test_it_is_a_sound_clean_repository_that_says_it_is_synthetic(demo):
    demo.assert_sound()
    assert demo.git("status", "--porcelain") == ""
    assert "synthetic" in (demo.path / "README.md").read_text()
    assert '"kind":"commit"' in demo.git("notes", "--ref=kaizen", "show", "HEAD~1")


def test_all_of_its_history(demo):
    report = demo.json("report", "--all")
    metrics = report["totals"]["metrics"]
    real, reviewed = metrics["real_value_rate"], metrics["reviewed_value_rate"]
    assert (*fraction(real), real["value"]) == (808, 906, "ok", 0.8918)
    assert (*fraction(reviewed), reviewed["value"]) == (782, 906, "ok", 0.8631)
    assert reviewed["verdicts"] == {"good": 174, "suspect": 24, "broken": 2}
    assert reviewed["reviewed_slice"]["value"] == 0.87 and reviewed["only_passed_reviewed"]
    assert not report["warnings"] and not any(found["maturing"] for found in metrics.values())
    assert report["groups"][0]["name"] == "tdd-workflow"
    assert set(demo.undos().values()) == set(STATUSES) - {*KINDS, "in_review"}


def test_it_has_a_tempting_false_winner_beside_a_real_one(demo):
    report = demo.json("report")
    assert "tdd-workflow" in report["finding"].partition(":")[0]
    found = demo.json("compare", "scaffolder", "refactorer")["comparisons"][0]
    assert found["raw_difference"] > 0.08 > 0.03 > abs(found["difference"])
    assert found["winner"] is None


def test_its_last_week(demo):
    metrics = totals(demo, "--since", "7d")
    assert fraction(metrics["real_value_rate"]) == (278, 280, "saturated")
    assert (metrics["real_value_rate"]["value"], metrics["noop_streak"]["value"]) == (0.9929, 1)


def test_its_last_month(demo):
    found = totals(demo, "--since", "30d")["revert_rate"]
    assert fraction(found) == (15, 1510, "ok")
    assert (found["value"], found["low"], found["high"]) == (0.0099, 0.006, 0.0163)


def test_its_costs(demo):
    costs = {group["name"]: group["cost"] for group in demo.json("report", "--all")["groups"]}
    assert 0.8 < costs["generalist"]["coverage"] < 0.9
    assert costs["refactorer"]["tokens"] and costs["refactorer"]["usd"] is None
    ratio = "tokens_per_lasting_line"
    assert costs["quick-fix"][ratio] > costs["tdd-workflow"][ratio]


def test_its_pull_requests_show_what_the_branch_hides(demo):
    groups = {group["name"]: group for group in demo.json("report", "--all")["groups"]}
    rates = {name: group["metrics"]["landing_rate"]["value"] for name, group in groups.items()}
    assert rates["scaffolder"] < 0.6 < 0.9 < rates["tdd-workflow"]
    funnel = groups["quick-fix"]["funnel"]
    assert funnel["proposed"] > funnel["landed"] > funnel["kept"]


def test_its_audit(demo):
    found = demo.json("audit")
    metrics = found["metrics"]
    assert {name: m["status"] for name, m in metrics.items() if m["cure"]} == {
        "denials_per_session": "no_denominator",
        "stall_resume_rate": "no_source",
        "acceptance_completion_rate": "no_source",
    }
    assert metrics["denials_per_session"]["rows"] == 12
    assert metrics["real_value_rate"]["headroom"] == 0.1082
    assert "noop_streak" in metrics["real_value_rate"]["same_field_as"]
    assert found["due_experiments"] == ["tests-first-prompt"]


@pytest.mark.parametrize(
    ("command", "columns"),
    [("report", 46), ("audit", 80), ("experiment list", 80), ("experiment show plan-mode", 80)],
)
def test_text_fits_and_has_no_trailing_spaces(demo, command, columns):
    text = demo.kaizen(*command.split(), env={"COLUMNS": str(columns)}).stdout
    assert max(map(len, text.splitlines())) <= columns and " \\n" not in text


def test_it_names_no_real_product(demo):
    names = {r[key] for r in demo.records("commit") for key in ("agent", "flavor", "model")}
    assert not re.search("claude|codex|aider|cursor|gemini|copilot|gpt", " ".join(names))


def test_an_unreachable_improvement_is_refused(demo):
    plan = ["plans/too-good.yaml", "--allow-self-witnessed"]
    assert "headroom of 0.1082" in demo.kaizen("experiment", "register", *plan, status=1).stderr


def test_its_figures_change_with_its_records(demo, tmp_path):
    copy = Repo(shutil.copytree(demo.path, tmp_path / "copy"))
    good = next(r["session_id"] for r in copy.records("verdict") if r["verdict"] == "good")
    copy.kaizen("review", good, "broken", "--reviewer", "second")
    copy.kaizen("event", "watch", "--session", good)
    metrics = totals(copy, "--all")
    assert metrics["reviewed_value_rate"]["numerator"] == 781
    assert metrics["denials_per_session"]["denominator"] == 1
    statuses = {e["name"]: e["status"] for e in copy.json("experiment", "evaluate")["experiments"]}
    assert statuses == {"tests-first-prompt": "adopt", "plan-mode": "collecting"}


def test_a_folder_that_holds_anything_is_refused(repo):
    repo.write({"full/keep": "mine"})
    for name in ("full", "full/keep"):
        assert "not an empty folder" in repo.kaizen("demo", name, status=2).stderr
    assert [path.name for path in (repo.path / "full").iterdir()] == ["keep"]
