"""Which action the comparisons lead to, and which command comes next."""

from dataclasses import replace

import pytest

from git_kaizen.metrics.analysis import analyse
from git_kaizen.metrics.catalogue import CATALOGUE
from git_kaizen.metrics.choice import Candidate, recommend
from git_kaizen.metrics.cost import Cost
from git_kaizen.metrics.window import Query
from git_kaizen.statistics.verdicts import Comparison

from scratch import numbered

AHEAD = Comparison(
    "line_survival", "a", "b", 0.06, 0.02, 0.1, 0.1, 0.9, "different", "a", None, 0.99
)
LIKELY = replace(AHEAD, low=-0.01, status="unclear", winner=None, chance=0.93)
UNCLEAR = replace(LIKELY, difference=0.01, low=-0.05, chance=0.6)
SAME = replace(UNCLEAR, low=-0.02, high=0.04, status="same")
B_LANDS = Comparison("landing_rate", "a", "b", -0.22, -0.3, -0.1, 0, 1, "different", "b", None, 0.0)


def advice(*comparisons, usd=None, names="ab"):
    costs = {name: Cost(known=40, usd_per_lasting_line=(usd or {}).get(name)) for name in names}
    groups = {name: Candidate(100, cost) for name, cost in costs.items()}
    return recommend(comparisons, groups, "agent", CATALOGUE["line_survival"])


@pytest.mark.parametrize(
    ("comparisons", "usd", "action", "choice", "said"),
    [
        ([AHEAD], None, "prefer", "a", "by 6.0 points (2.0 to 10)"),
        ([AHEAD, B_LANDS], None, "lean", "a", "But b lands more of its pull requests than a"),
        ([AHEAD], {"a": 0.03, "b": 0.01}, "lean", "a", "costs $0.030 with a and $0.010 with b"),
        ([LIKELY], None, "lean", "a", "93%"),
        ([LIKELY, B_LANDS], None, "test", None, "b lands more"),
        ([UNCLEAR], None, "test", None, "cannot tell a from b"),
        ([UNCLEAR, B_LANDS], None, "lean", "b", "by 22 points (10 to 30)"),
        ([SAME], None, "either", None, "within 4.0 points"),
        ([SAME], {"a": 0.015, "b": 0.01}, "either", "b", "Take b, the cheaper"),
        ([], None, "test", None, "too little of their work is alike"),
    ],
)
def test_one_outcome_decides_and_the_others_guard(comparisons, usd, action, choice, said):
    found = advice(*comparisons, usd=usd)
    assert (found.action, found.choice) == (action, choice)
    assert said in " ".join(found.sentences)


def test_unattributed_work_is_a_reference_and_never_the_choice():
    won = replace(AHEAD, a="unattributed", winner="unattributed")
    found = advice(won, names=["unattributed", "b", "bot", "unknown"])
    assert (found.action, found.choice) == ("record", None)
    assert "unattributed work keeps more of its lines than b" in found.sentences[0]


def test_the_choice_is_a_group_that_nothing_beats():
    found = advice(replace(AHEAD, a="c", b="a", winner="c"), AHEAD, names="abc")
    assert (found.action, found.choice, found.groups) == ("prefer", "c", ("c", "a"))


def test_the_next_step_is_the_cheapest_that_is_left(repo):
    def step():
        return repo.json("report")["recommendation"]["next"].removeprefix("git kaizen ")

    repo.commit({"a.py": "a = 1\n"})
    assert step() == "init"
    repo.commit({"b.py": "b = 1\n"}, session="s")
    assert step() == "replay tasks"
    repo.wait(100)
    repo.commit({"c.py": numbered("c", 5)})
    assert step() == "report --all"


def test_no_step_installs_hooks_that_are_there_or_that_record_no_model(repo):
    def step(by):
        return repo.json("report", "--by", by)["recommendation"]["next"].removeprefix("git kaizen ")

    repo.commit({"a.py": "a = 1\n"}, "Add a\n\nCo-authored-by: Claude <noreply@anthropic.com>")
    assert (step("agent"), step("model")) == ("init", "init --agent claude")
    repo.kaizen("init")
    assert (step("agent"), step("model")) == ("replay tasks", "init --agent claude")
    repo.kaizen("init", "--agent", "claude")
    assert step("model") == "replay tasks"


def test_compare_speaks_of_its_own_pair(repo):
    repo.commit({"a.py": "a = 1\n"})
    repo.wait(100)
    repo.commit({"b.py": "b = 1\n"})
    repo.commit({"c.py": "c = 1\n"}, "[codex] Add c (#3)")
    repo.commit({"d.py": "d = 1\n"}, "Add d\n\nCo-authored-by: Claude <noreply@anthropic.com>")
    found = repo.json("compare", "codex", "claude")["recommendation"]
    assert found["next"] == "git kaizen compare codex claude --all"
    found = repo.json("compare", "codex", "unattributed")["recommendation"]
    assert found["sentences"] == [
        "Unattributed work is a reference, and is not there to be chosen."
    ]


def test_a_co_authors_name_may_be_that_of_a_model(repo):
    repo.commit({"a.py": "a = 1\n"}, "Add a\n\nCo-authored-by: GPT-5 Codex <codex@openai.com>")
    assert [group["name"] for group in repo.json("report", "--by", "model")["groups"]] == [
        "gpt-5-codex"
    ]


def test_config_names_the_outcome_and_unfetched_pull_requests_come_first(repo):
    repo.commit({".kaizen/config.yaml": "decide_by: landing_rate\n"}, "Decide by landing (#7)")
    repo.git("remote", "add", "origin", repo.path)
    found = repo.json("report")["recommendation"]
    assert found["basis"] == "landing_rate"
    assert found["next"] == "git kaizen sync --pulls --no-push"
    repo.commit({".kaizen/config.yaml": "decide_by: line_survivl\n"})
    assert "did you mean `line_survival`" in repo.kaizen("report", status=2).stderr


def test_a_commits_place_is_as_it_was_when_it_was_made(repo):
    repo.commit({"a.py": numbered("a", 8)})
    repo.wait(20)
    repo.commit({"a.py": numbered("a", 8) + numbered("b", 4)})
    repo.commit({"a.py": numbered("a", 8) + numbered("b", 2) + numbered("c", 4), "b.md": "x\n"})
    repo.commit({"a.py": numbered("d", 8)})
    first, late, rework, _ = (item.place for item in analyse(repo.open(), Query()).work)
    assert first == late == ("a.py", 0, 0, 0)
    assert rework == ("a.py", pytest.approx(0.8 * 0.693, abs=0.001), 0, 0.4)
