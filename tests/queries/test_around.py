"""What `compare --around` expects of line survival when there is no control."""

import pytest

from git_kaizen.git.invented import InventedHistory
from git_kaizen.metrics.analysis import analyse
from git_kaizen.metrics.older_lines import older_losses
from git_kaizen.metrics.window import Query
from git_kaizen.records import timestamp

from scratch import DAY, START, Repo, numbered

CLEAR_OUT = 70
DATE = timestamp(START + (CLEAR_OUT - 14) * DAY)


@pytest.fixture(scope="module")
def cleared(tmp_path_factory):
    """Three files a day. One day, an editor cuts every file so far, old or new, to half."""
    history, author = InventedHistory(), "Dev <dev@example.com>"
    for number in range(3 * 110):
        time = START + number * DAY // 3
        if number == 3 * CLEAR_OUT:
            halves = {f"m{n}.py": numbered(f"m{n}", 5) for n in range(number)}
            history.commit(halves, "Trim", "Editor <editor@example.com>", time)
        history.commit({f"m{number}.py": numbered(f"m{number}", 10)}, f"Add {number}", author, time)
    folder = tmp_path_factory.mktemp("cleared")
    history.write(folder)
    return Repo(folder)


def test_older_lines_are_lost_beside_the_work_of_the_two_weeks_before_a_clear_out(cleared):
    work = analyse(cleared.open(), Query(since=None), detail=True).work
    losses = older_losses(work, 14)
    on_day = {(item.commit.time - START) // DAY: losses[item.commit.oid] for item in work}
    assert all(0.4 < on_day[day] < 0.9 for day in range(CLEAR_OUT - 13, CLEAR_OUT + 1))
    assert max(on_day[CLEAR_OUT - 14], on_day[CLEAR_OUT + 1]) < 0.01
    assert set(older_losses(work, 90).values()) == {0}


def test_a_clear_out_is_not_blamed_on_the_work_that_came_just_before_it(cleared):
    row = cleared.json("compare", "--around", DATE)["comparisons"][0]
    assert row["raw_difference"] < -0.1 and row["expected"]["older_lines"] < -0.1
    assert row["winner"] is None
    text = " ".join(cleared.kaizen("compare", "--around", DATE).stdout.split())
    assert f"{100 * row['expected']['older_lines']:+.1f} from how fast older lines" in text


def test_a_date_that_shows_nothing_leads_to_a_trial(cleared):
    found = cleared.json("compare", "--around", DATE)["recommendation"]
    assert (found["action"], found["choice"]) == ("test", None)
    assert found["next"] == "git kaizen replay tasks"


def test_a_shallow_clone_does_not_know_the_projects_age(cleared, tmp_path):
    def from_age(repo):
        found = repo.json("compare", "--around", timestamp(START + CLEAR_OUT * DAY))
        return found["comparisons"][0]["expected"]["project_age"]

    assert from_age(cleared) > 0.005
    assert from_age(cleared.clone(tmp_path / "shallow", "--depth=300")) == 0
