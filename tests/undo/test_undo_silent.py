import pytest

from scratch import numbered

BASE, FEATURE = numbered("base", 30), numbered("feature", 10)


@pytest.fixture
def target(repo):
    repo.commit({"app.py": BASE})
    return repo.commit({"app.py": BASE + FEATURE})


@pytest.mark.parametrize(("kept", "found"), [(0, True), (2, True), (3, False)])
def test_four_fifths_must_be_reversed(repo, target, kept, found):
    later = repo.commit({"app.py": BASE + numbered("feature", kept)})
    assert repo.undos() == ({(target, later): "counted"} if found else {})


@pytest.mark.parametrize(("other_lines", "found"), [(9, True), (10, False)])
def test_undoing_must_be_most_of_the_later_commit(repo, target, other_lines, found):
    files = {"app.py": "import os\n" + BASE, "new.py": numbered("new", other_lines - 1)}
    later = repo.commit(files, "Roll back the feature")
    assert repo.undos() == ({(target, later): "counted"} if found else {})


def test_a_reversal_after_the_horizon_is_no_undo(repo, target):
    repo.wait(31)
    repo.commit({"app.py": BASE})
    assert repo.undos() == {}


def test_checking_out_an_old_file_undoes_commits_that_edited_each_other(repo):
    old = repo.commit({"app.py": BASE + "limit = 1\n"})
    first = repo.commit({"app.py": BASE + "limit = 2\n"})
    second = repo.commit({"app.py": BASE + "limit = 3\n"})
    repo.git("checkout", old, "--", "app.py")
    later = repo.commit()
    assert repo.undos() == {(first, later): "counted", (second, later): "counted"}


@pytest.mark.parametrize(("old", "found"), [(BASE, True), (None, False)])
def test_an_old_file_undoes_what_followed_a_wider_commit_but_deleting_it_does_not(repo, old, found):
    repo.commit({"README": "demo\n"} | ({"app.py": old} if old else {}))
    repo.commit({"app.py": BASE + FEATURE, "other.py": numbered("other", 30)})
    small = repo.commit({"app.py": BASE + FEATURE + "limit = 1\n"})
    later = repo.commit({"app.py": old})
    assert list(repo.undos()) == [(small, later)] * found


def test_deleting_a_renamed_file_undoes_the_commit_that_made_it(repo):
    repo.commit({"app.py": BASE})
    made = repo.commit({"new.py": FEATURE})
    repo.commit({"new.py": None, 'lib/né w\t".py': FEATURE})
    later = repo.commit({'lib/né w\t".py': None})
    assert repo.undos() == {(made, later): "counted"}


@pytest.mark.parametrize(
    "after",
    [
        {"app.py": BASE, "lib.py": FEATURE},
        {"app.py": FEATURE + BASE},
        {"app.py": None, "main.py": BASE + FEATURE},
        {"app.py": BASE + FEATURE.replace("feature_", "\tfeature_").replace("\n", "\r\n")},
        {"app.py": BASE + FEATURE.replace("\n", " ") + "\n"},
    ],
    ids=["to-another-file", "within", "rename", "spacing", "joined"],
)
def test_moving_and_reformatting_undo_nothing(repo, target, after):
    repo.commit(after)
    assert repo.undos() == {}


def test_a_formatter_that_joins_a_split_f_string_undoes_nothing(repo):
    whole = '  f"{first} and {second}"\n'
    repo.commit({"app.py": whole + BASE + "limit = (\n  1000000\n)\n"})
    repo.commit(
        {"app.py": '  f"{first} and "\n  f"{second}"\n' + BASE + "limit = (\n  1000000\n)\n"}
    )
    repo.commit({"app.py": whole + BASE + "limit = 1000000\n"})
    assert repo.undos() == {}


def test_copying_lines_elsewhere_and_then_deleting_them_is_a_move(repo, target):
    repo.commit({"lib.py": FEATURE})
    repo.commit({"app.py": "import lib\n" + BASE})
    assert repo.undos() == {}


def test_the_same_line_in_another_file_is_not_undone(repo):
    repo.commit({"a.py": BASE, "b.py": "import os\n" + FEATURE})
    repo.commit({"a.py": "import os\n" + BASE})
    repo.commit({"b.py": FEATURE})
    assert repo.undos() == {}


@pytest.mark.parametrize("encoding", ["latin-1", "utf-8-sig", "utf-16", "utf-16-be", "shift_jis"])
def test_lines_are_read_in_any_encoding(repo, encoding):
    def text(*parts):
        return {"dir/app.txt": "".join(parts).replace("\n", " §\r\n").encode(encoding)}

    repo.commit(text(BASE))
    target = repo.commit(text(BASE, FEATURE))
    repo.commit(text(numbered("head", 2), BASE, FEATURE))
    later = repo.commit(text(numbered("head", 2), BASE))
    assert repo.undos() == {(target, later): "counted"}
    assert repo.json("reverts", "--all")["reverts"][0]["paths"] == ["dir/app.txt"]
    assert repo.json("explain", target)["lines_added"] == 10


@pytest.mark.parametrize("name", ["logo.png", "model.bin"])
def test_a_binary_file_put_back_is_an_undo(any_repo, name):
    any_repo.commit({name: b"\0\0\xffone"})
    target = any_repo.commit({name: b"\0\0\xfftwo"})
    later = any_repo.commit({name: b"\0\0\xffone"})
    assert any_repo.undos() == {(target, later): "counted"}


def test_a_commit_on_a_parallel_branch_is_no_target(repo):
    repo.commit({"app.py": BASE + FEATURE, "keep.py": numbered("keep", 60)})
    repo.git("checkout", "-qb", "topic")
    repo.commit({"app.py": BASE})
    repo.git("checkout", "-q", "main")
    repo.commit({"app.py": FEATURE + BASE + FEATURE})
    repo.make("merge", "-q", "--no-edit", "topic")
    assert repo.undos() == {}


def test_ignored_paths_are_no_evidence(repo):
    repo.commit({"tool/state.json": "idle\n"})
    busy = repo.commit({"tool/state.json": "busy\n"})
    idle = repo.commit({"tool/state.json": "idle\n"})
    assert repo.undos() == {(busy, idle): "counted"}
    repo.write({".kaizen/config.yaml": "ignore_paths: [tool/]\n"})
    assert repo.undos() == {}


def test_the_users_settings_change_nothing(repo, target, home, monkeypatch):
    repo.commit({"app.py": None, "main.py": BASE + FEATURE})
    repo.commit({"main.py": BASE})
    options = ("--all", "--as-of", "2025-01-01")
    before = repo.json("report", *options), repo.json("reverts", *options)
    repo.run("rm", "-r", ".git/kaizen")
    settings = {
        "color.ui": "always",
        "diff.external": "false",
        "diff.noprefix": "true",
        "diff.renames": "false",
        "diff.renameLimit": "1",
        "diff.algorithm": "patience",
        "diff.odd.textconv": "rev",
        "log.showSignature": "true",
        "i18n.logOutputEncoding": "UTF-16",
        "core.bigFileThreshold": "1",
    }
    for name, value in settings.items():
        repo.git("config", "--global", name, value)
    repo.write({".git/info/attributes": "app.py -diff\nmain.py diff=odd\n"})
    monkeypatch.setenv("GIT_DIFF_OPTS", "-u9")
    assert (repo.json("report", *options), repo.json("reverts", *options)) == before
    assert len(before[1]["reverts"]) == 1


def test_deleting_a_lock_file_does_not_undo_the_feature_that_brought_it(repo):
    repo.commit({"app.py": FEATURE, "uv.lock": numbered("pin", 100)})
    repo.commit({"uv.lock": None})
    assert repo.undos() == {}


@pytest.mark.parametrize(("new_lines", "found"), [(4, True), (5, False)])
def test_writing_other_lines_in_their_place_is_rework(repo, target, new_lines, found):
    later = repo.commit({"app.py": BASE + numbered("rewrite", new_lines)})
    assert list(repo.undos()) == [(target, later)] * found


def test_rewording_one_commit_while_undoing_another_undoes_only_that(repo, target):
    repo.commit({"NEWS": "News\n"})
    repo.commit({"NEWS": "News\nAdded a flag\nFixed a crash\n"})
    later = repo.commit({"app.py": BASE, "NEWS": "News\nAdded --flag\nFixed a crash on exit\n"})
    assert list(repo.undos()) == [(target, later)]
