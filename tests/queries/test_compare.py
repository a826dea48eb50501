"""`comparisons` in a report, `compare A B` and `compare --around`, on one invented history."""

from random import Random

import pytest

import git_kaizen
from git_kaizen.git.invented import InventedHistory
from git_kaizen.records import timestamp

from scratch import DAY, START, Repo, numbered

CHANGE = START + 84 * DAY
MARKS = {
    "claude": "\n\nCo-Authored-By: Claude Opus 4.5 <noreply@anthropic.com>",
    "codex": "\n\nCo-authored-by: Codex <noreply@openai.com>",
    "unattributed": "",
}


@pytest.fixture(scope="module")
def shop(tmp_path_factory):
    """Six commits a day. Docs are rewritten whoever wrote them, and claude writes the fewest.

    From CHANGE on, codex also loses half of its code. One huge file of codex's goes, too.
    """
    chance, history, rewrites = Random(4), InventedHistory(), {}
    for number in range(6 * 140):
        time, agent = START + number * DAY // 6, chance.choice(list(MARKS))
        is_docs = chance.random() < (0.1 if agent == "claude" else 0.5)
        path = f"docs/{number}.md" if is_docs else f"src/m{number}.py"
        lines = 1500 if agent == "codex" and 100 < number < 110 and not is_docs else 10
        text = numbered(f"m{number}", lines)
        history.commit({path: text}, f"Add {number}{MARKS[agent]}", "Dev <dev@example.com>", time)
        if is_docs or lines > 10 or (agent == "codex" and time >= CHANGE) or chance.random() < 0.1:
            rewrites[number + 12] = path, numbered(f"m{number}", lines // 2)
        if rewrite := rewrites.pop(number, None):
            trimmed = {rewrite[0]: rewrite[1]}
            history.commit(trimmed, f"Trim {rewrite[0]}", "Editor <editor@example.com>", time + 60)
    folder = tmp_path_factory.mktemp("shop")
    history.write(folder)
    return Repo(folder)


def fails(repo, *args):
    return repo.kaizen("compare", *args, status=2).stderr


def survival(result, *groups):
    own = [row for row in result["comparisons"] if row["metric"] == "line_survival"]
    return next(row for row in own if {row["a"], row["b"]} >= set(groups))


def test_the_report_names_the_real_winner_and_not_the_one_with_easier_work(shop):
    report = shop.json("report", "--all")
    real, tempting = survival(report, "claude", "codex"), survival(report, "claude", "unattributed")
    assert (real["status"], real["winner"]) == ("different", "claude")
    assert abs(tempting["raw_difference"]) > 0.1 and tempting["winner"] is None
    assert tempting["low"] < 0 < tempting["high"] and tempting["overlap"] > 0.5
    assert report["finding"].startswith(
        "Prefer claude to codex: on like work, it keeps more of its"
    )
    ours = git_kaizen.report(shop.path, since=None).comparisons
    assert [one.winner for one in ours] == [row["winner"] for row in report["comparisons"]]
    assert "| claude is better |" in shop.kaizen("report", "--all", "--format=markdown").stdout


def test_unattributed_work_is_compared_and_not_called_human(shop):
    finding = shop.json("compare", "codex", "unattributed", "--all")["finding"]
    assert "On like work, unattributed work keeps more of its lines than codex" in finding


def test_compare_names_what_drives_the_raw_gap(shop):
    options = ("Claude", "codex", "--all", "--until", timestamp(CHANGE))
    found = shop.json("compare", *options)
    assert (found["a"], found["b"], survival(found)["winner"]) == ("claude", "codex", None)
    assert survival(found)["raw_difference"] > 0.3
    first = {row["kind"]: row for row in reversed(found["drivers"])}
    assert first["week"]["name"] == "2024-01-15"
    assert first["week"]["raw_difference_without"] < 0.25
    text = shop.kaizen("compare", *options).stdout
    assert "without the week of 2024-01-15" in text and max(map(len, text.splitlines())) <= 80


def test_one_file_and_its_commit_are_named(repo):
    repo.commit({"a.py": numbered("a", 10)}, session="a", agent="one")
    repo.commit({"b.py": numbered("b", 10)}, session="b", agent="two")
    big = repo.commit({"big.py": numbered("big", 90)}, "\x1b[31mBig", session="c", agent="two")
    trim = repo.commit({"big.py": numbered("big", 40)})
    found = repo.json("compare", "one", "two")
    assert survival(found)["status"] == "not_comparable"
    assert "it takes 30 matured commits each" in found["finding"]
    drivers = {
        (row["kind"], row["name"], row["raw_difference_without"]) for row in found["drivers"]
    }
    assert drivers == {("file", "big.py", 0), ("commit", big, 0), ("later_commit", trim, 0)}
    assert "\x1b" not in repo.kaizen("compare", "one", "two").stdout


def test_a_model_is_found_in_any_spelling_and_times_are_not_comparable(shop):
    assert shop.json("compare", "Opus 4.5", "unattributed")["by"] == "model"
    found = shop.json("compare", "2024-01", "2024-04", "--by", "month", "--all")
    assert {row["status"] for row in found["comparisons"]} == {"not_comparable"}
    assert found["recommendation"]["action"] == "record"


def test_around_finds_the_drop_with_the_others_as_control(shop):
    found = shop.json("compare", "--around", timestamp(CHANGE)[:10], "--agent", "codex")
    row = survival(found)
    assert (row["winner"], row["controlled"]) == ("before", True)
    assert row["difference"] < -0.15
    assert "line survival fell" in found["finding"] and "not a controlled trial" in found["finding"]
    assert "against everyone else's" in found["finding"]


def test_around_without_a_control_sets_the_drop_against_what_was_expected(shop):
    found = shop.json("compare", "--around", timestamp(CHANGE)[:10])
    row = survival(found)
    assert (row["winner"], row["controlled"]) == ("before", False) and row["other_dates"] > 0
    assert "points lower than expected" in found["finding"]


def test_around_a_revision_at_which_nothing_changed(shop):
    revision = shop.git("rev-list", "-1", f"--before={START + 50 * DAY + 60}", "HEAD")
    text = shop.kaizen("compare", "--around", revision).stdout
    assert text.startswith("No change after 2024-02-20") and max(map(len, text.splitlines())) <= 80


def test_bad_input_names_the_cause_and_the_cure(shop):
    assert "did you mean `codex`?" in fails(shop, "claude", "codx")
    assert "choose from: " in fails(shop, "zzz", "yyy")
    assert "two different groups" in fails(shop, "claude", "CLAUDE")
    assert "two groups, not 1" in fails(shop, "claude")
    assert "takes no groups" in fails(shop, "claude", "codex", "--around", "HEAD")
    assert "neither a revision nor a date" in fails(shop, "--around=--all")
    assert "runs from 2024-01-01 to 2024-05-19" in fails(shop, "--around", "2020-01-01")
