import pytest

from git_kaizen.metrics.analysis import analyse
from git_kaizen.metrics.window import Query
from git_kaizen.records import timestamp

from scratch import DAY, numbered

BASE, FEATURE = numbered("base", 30), numbered("feature", 10)


def lines(repo, commit):
    work = analyse(repo.open(), Query(since=None)).work
    (found,) = [item.lines for item in work if item.commit.oid == commit]
    return found.surviving, found.added


@pytest.fixture
def target(repo):
    repo.commit({"app.py": BASE})
    return repo.commit({"app.py": BASE + "\n  \n" + FEATURE}, session="a")


def test_lines_count_as_removed_for_fourteen_days(repo, target):
    repo.wait(13)
    remover = repo.commit({"app.py": BASE + numbered("feature", 7)}, "Trim the feature")
    repo.wait(1)
    repo.commit({"app.py": BASE})
    found = repo.json("explain", target)
    assert (found["lines_added"], found["lines_surviving"]) == (10, 7)
    assert found["removed_by"] == [{"commit": remover, "lines": 3}]
    assert f"3 removed by {remover[:10]}" in repo.kaizen("explain", target).stdout


def test_young_lines_have_no_share_yet(repo, target):
    as_of = ("--as-of", timestamp(repo.now + 13 * DAY))
    assert repo.json("explain", target, *as_of)["lines_surviving"] is None
    survival = repo.json("report", *as_of)["totals"]["metrics"]["line_survival"]
    assert (survival["value"], survival["maturing"]) == (None, 40)


REWRAPPED = FEATURE.replace("(", "(\n    ").replace(")", ",\n)").replace("'", '"')


@pytest.mark.parametrize(
    "after",
    [
        {"app.py": None, "src/main.py": BASE + FEATURE},
        {"app.py": FEATURE + BASE},
        {"app.py": BASE, "lib.py": numbered("lib", 40) + FEATURE},
        {"app.py": BASE + "if on:\n" + FEATURE.replace("feature_", "    feature_")},
        {"app.py": (BASE + FEATURE).replace("\n", "\r\n")},
        {"app.py": BASE + REWRAPPED},
        {"app.py": BASE + "changed = 1\n" + REWRAPPED},
    ],
    ids=["rename", "move", "other-file", "reindent", "crlf", "rewrap", "rewrap-beside-an-edit"],
)
def test_lines_live_on_through_moves_and_reformatting(repo, target, after):
    repo.commit(after)
    assert lines(repo, target) == (10, 10)
    repo.commit({name: "gone\n" for name, content in after.items() if content})
    assert lines(repo, target) == (0, 10)


def test_joined_lines_live_and_die_together(repo):
    target = repo.commit({"app.py": REWRAPPED})
    joiner = repo.commit({"app.py": FEATURE})
    repo.commit({"app.py": numbered("feature", 9)})
    assert (lines(repo, target), lines(repo, joiner)) == ((27, 30), (0, 0))


def test_following_moves_can_be_switched_off(repo, target):
    mover = repo.commit({"app.py": BASE, "lib.py": numbered("lib", 40) + FEATURE})
    assert (lines(repo, target), lines(repo, mover)) == ((10, 10), (40, 40))
    repo.write({".kaizen/config.yaml": "follow_moves: false\n"})
    assert (lines(repo, target), lines(repo, mover)) == ((0, 10), (50, 50))


def test_equal_lines_are_told_apart_by_position(repo):
    repo.commit({"a.c": "one() {\n}\n" + BASE})
    target = repo.commit({"a.c": "one() {\n}\n" + BASE + "two() {\n}\n"})
    repo.commit({"a.c": BASE + "two() {\n}\n"})
    assert lines(repo, target) == (2, 2)


def test_lines_that_the_same_session_replaced_are_left_out(repo, target):
    repo.commit({"app.py": BASE + numbered("feature", 6)}, session="a")
    repo.commit({"app.py": BASE + numbered("feature", 5)}, session="b")
    assert lines(repo, target) == (5, 6)


def test_lines_put_back_in_time_are_still_there(repo, target):
    reland = repo.revert(repo.revert(target))
    assert lines(repo, target) == (10, 10)
    repo.revert(repo.revert(reland))
    assert (lines(repo, target), lines(repo, reland)) == ((10, 10), (0, 0))


def test_the_clock_starts_at_the_merge(repo):
    repo.commit({"app.py": BASE})
    repo.git("checkout", "-qb", "topic")
    target = repo.commit({"new.py": FEATURE})
    mover = repo.commit({"new.py": None, "lib.py": numbered("feature", 8)})
    repo.git("checkout", "-q", "main")
    repo.commit({"other.py": numbered("other", 3)})
    repo.wait(20)
    repo.make("merge", "-q", "--no-edit", "topic")
    repo.git("checkout", "-qb", "trim")
    remover = repo.commit({"lib.py": numbered("feature", 5)})
    repo.git("checkout", "-q", "main")
    repo.wait(10)
    repo.make("merge", "-q", "--no-ff", "--no-edit", "trim")
    assert lines(repo, target) == (5, 10)
    removers = [{"commit": remover, "lines": 3}, {"commit": mover, "lines": 2}]
    assert repo.json("explain", target)["removed_by"] == removers


def test_generated_vendored_and_lock_files_are_left_out(repo):
    names = ["app.py", "uv.lock", "a/node_modules/b.js", "api/c.py", "out/d.py", "vendor/mine.py"]
    attributes = "api/** linguist-generated\nvendor/mine.py -linguist-vendored\n"
    repo.commit({".gitattributes": attributes, ".kaizen/config.yaml": "generated_paths: [out]\n"})
    target = repo.commit({name: numbered(f"f{n}", 2**n) for n, name in enumerate(names)})
    assert lines(repo, target) == (33, 33)


def test_a_file_edited_in_very_many_places(repo):
    many = numbered("many", 200).splitlines(keepends=True)
    repo.commit({"app.py": "".join(many[::2])})
    target = repo.commit({"app.py": "".join(many)})
    repo.commit({"app.py": "".join(many[:150])})
    assert lines(repo, target) == (75, 100)
