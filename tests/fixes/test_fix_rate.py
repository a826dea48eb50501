import pytest

from git_kaizen.git.process import Process
from git_kaizen.metrics.analysis import analyse
from git_kaizen.metrics.window import Query

from scratch import numbered


@pytest.fixture
def pair(repo):
    repo.commit({"other.py": numbered("other", 9)}, "Start")
    cause = repo.commit({"a.py": "size = 0\n"}, "Size the pages", session="a", agent="codex")
    return cause, repo.commit(
        {"a.py": "size = 9\n"}, "fix: crash with \x1b[31mno rows", session="b"
    )


def test_a_fix_counts_against_the_agent_that_brought_the_fault(repo, pair):
    report = repo.json("report")
    rates = {group["name"]: group["metrics"]["fix_rate"] for group in report["groups"]}
    assert (rates["codex"]["numerator"], rates["claude"]["numerator"]) == (1, 0)
    total = report["totals"]["metrics"]["fix_rate"]
    assert (total["numerator"], total["denominator"], total["witness"]) == (1, 3, "independent")


def test_filters_choose_by_the_cause(repo, pair):
    assert len(repo.json("fixes", "--agent", "codex")["fixes"]) == 1
    assert repo.json("fixes", "--agent", "claude")["fixes"] == []
    assert repo.json("fixes", "--path", "other.py")["fixes"] == []


def test_work_matures_by_the_fix_horizon(repo, pair):
    repo.write({".kaizen/config.yaml": "fix_horizon_days: 5\n"})
    metrics = repo.json("report", "--as-of", "2024-01-10")["totals"]["metrics"]
    assert (metrics["fix_rate"]["maturing"], metrics["revert_rate"]["maturing"]) == (0, 3)


def test_the_list_and_explain_show_the_pair_from_both_ends(repo, pair):
    cause, fix = pair
    listed = repo.kaizen("fixes", "--full").stdout
    assert f"git show {cause[:12]} {fix[:12]}" in listed and "\x1b" not in listed
    for commit in pair:
        assert repo.json("explain", commit)["fixes"] == repo.json("fixes")["fixes"] != []
        assert "it wrote lines that the fix changes" in repo.kaizen("explain", commit).stdout


def test_a_doubtful_cause_does_not_count(repo):
    repo.commit({"a.py": "width = 0\n"}, "Set one")
    repo.commit({"b.py": "height = 0\n"}, "Set two")
    repo.commit({"a.py": "width = 9\n", "b.py": "height = 9\n"}, "fix: no rows")
    assert [row["status"] for row in repo.json("fixes")["fixes"]] == ["doubtful"]
    report = repo.json("report", "--all")
    assert report["totals"]["metrics"]["fix_rate"]["numerator"] == 0


def test_lost_patches_are_read_again_by_one_git(repo, monkeypatch):
    first = repo.commit({"f0.py": "size = 0\n" + numbered("body", 20)}, "Size the pages")
    for n in range(1, 9):
        text = "size = 0\n" + numbered("body", 20 + n)
        repo.commit({f"f{n - 1}.py": None, f"f{n}.py": text}, "Grow")
        repo.wait(40)
    repo.json("fixes")
    (repo.path / ".git/kaizen/cache/history.sqlite").unlink()
    repo.commit({"f8.py": text.replace("size = 0", "size = 9")}, "fix: no rows")
    started, start = [], Process.__init__
    monkeypatch.setattr(Process, "__init__", lambda *a, **k: started.append(a[1]) or start(*a, **k))
    (fix,) = analyse(repo.open(), Query(unsure_causes=True), detail=True).fixes
    assert fix.target.oid == first
    assert sum("diff-tree" in command for command in started) <= 4


def test_every_view_says_how_many_fixes_could_not_be_traced(repo, pair):
    repo.commit({"other.py": numbered("other", 8) + "limit = 1\n"}, "fix: use a calmer limit")
    assert repo.json("report")["untraced_fixes"] == {"fixes": 2, "untraced": 1}
    assert repo.json("fixes")["untraced_fixes"] == {"fixes": 2, "untraced": 1}
    commands = [
        "report --full",
        "report --format=markdown",
        "report --format=html",
        "fixes",
        "audit",
    ]
    for command in [*commands, "check fix_rate --max 0.5"]:
        text = " ".join(repo.kaizen(*command.split(), status=None).stdout.split())
        assert "1 of 2 fixes could not be traced" in text and "Fix rate" not in text, command
