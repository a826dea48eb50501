import shlex

import pytest

from scratch import numbered

BASE, FEATURE = numbered("base", 30), numbered("feature", 10)
GUIDE = {"docs/guide.md": numbered("guide", 60)}


@pytest.fixture
def target(repo):
    """The tip of main, from which `topic` is checked out."""
    repo.commit({"app.py": BASE, "db.py": numbered("db", 30)}, "Start")
    made = repo.commit({"app.py": BASE + FEATURE}, "Cache the parsed templates", session="a")
    repo.git("switch", "-qc", "topic")
    return made


def on_main(repo, files, message, **who):
    repo.git("switch", "-q", "main")
    made = repo.commit(files, message, **who)
    repo.git("switch", "-q", "topic")
    return made


def test_a_branch_has_its_hands_and_the_recent_work_that_it_replaces(repo, target):
    edited = BASE + numbered("other", 3) + numbered("feature", 7, 3)
    first = repo.commit({"app.py": edited}, session="b", agent="codex", model="gpt-5")
    second = repo.commit({"app.py": edited.replace("feature_9", "nine")}, session="a")
    on_main(repo, {"later.py": numbered("later", 9)}, "Move on", session="c")
    found = repo.json("explain", "main..topic", "--strict")
    assert (found["commits"], found["behind"], found["outcome"]) == ([first, second], 1, "pass")
    assert [(h["agent"], h["session_id"], h["lines"]) for h in found["hands"]] == [
        ("codex", "b", 3),
        ("claude", "a", 1),
    ]
    assert found["replaces"] == [{"commit": target, "agents": ["claude"], "lines": 3}]
    text = repo.kaizen("explain", "main..").stdout
    assert "1 commit, 3 lines: codex, gpt-5, session b" in text
    assert f"3 lines of {target[:10]} [claude] Cache the parsed templates" in text


def test_a_declared_revert_and_a_fix_are_listed_and_pass(repo, target):
    repo.commit(
        {"db.py": numbered("db", 29)}, f"Fix a crash\n\nFixes: {repo.git('rev-parse', '@~')}"
    )
    repo.revert(target, session="b")
    found = repo.json("explain", "main...topic", "--strict")
    assert [(undo["target"], undo["status"]) for undo in found["undoes"]] == [(target, "counted")]
    assert found["may_overwrite"] == []
    assert [fix["target"] for fix in found["fixes"]] == [repo.git("rev-parse", "main~")]
    comment = repo.kaizen("explain", "main..topic", "--format", "markdown").stdout
    assert f"**Undoes**\n\n- {target[:10]}" in comment and "**Fixes**" in comment


def test_strict_stops_an_overwrite_until_the_work_is_back(repo, target):
    stale = repo.commit({"app.py": BASE} | GUIDE, "Sync the guide", session="b")
    on_main(repo, {"later.py": numbered("later", 9)}, "Move on")
    (found,) = repo.json("explain", "main..topic")["overwrites"]
    assert (found["overwritten_by"], found["targets"]) == (stale, [target])
    assert "-feature_0 =" in repo.run(*shlex.split(found["command"])).stdout
    for words in (["main..topic"], [stale], ["main..topic", "--format=markdown"]):
        assert found["command"] in repo.kaizen("explain", "--strict", *words, status=1).stdout
    repo.commit({"app.py": BASE + FEATURE}, "Bring the cache back", session="a")
    assert repo.json("explain", "main..topic", "--strict")["overwrites"] == []


@pytest.mark.parametrize(
    "files",
    [
        {"app.py": BASE} | GUIDE,
        {"app.py": numbered("own", 4) + BASE},
        {"app.py": numbered("own", 80) + BASE},
    ],
    ids=["an older file", "a file that it edits", "a file that it mostly edits"],
)
def test_what_may_be_an_overwrite_is_listed_and_passes(repo, target, files):
    repo.commit(files, "Describe installing", session="b")
    found = repo.json("explain", "main..topic", "--strict")
    (possible,) = found["may_overwrite"]
    assert (possible["target"], found["overwrites"], found["outcome"]) == (target, [], "pass")
    assert "-feature_0 =" in repo.run(*shlex.split(possible["command"])).stdout
    text = repo.kaizen("explain", "main..topic").stdout
    assert possible["command"] in text and "No overwrite" not in text
    repo.commit({"app.py": BASE + FEATURE}, "Bring the cache back", session="b")
    assert repo.json("explain", "main..topic")["may_overwrite"] == []


def test_an_overwrite_that_the_base_already_has_is_not_the_branchs(repo, target):
    on_main(repo, {"app.py": BASE} | GUIDE, "Describe installing", session="b")
    repo.commit({"new.py": numbered("new", 5)})
    repo.make("merge", "-q", "main")
    found = repo.json("explain", "main..topic", "--strict")
    assert (found["undoes"], found["replaces"], found["lines_added"]) == ([], [], 5)


@pytest.mark.parametrize("message", ["Merge branch 'main' into topic", "Catch up"])
def test_a_merge_that_throws_the_bases_changes_away_is_an_overwrite(repo, target, message):
    repo.commit({"new.py": numbered("new", 5)}, session="b")
    lost = on_main(repo, {"db.py": numbered("db", 35)}, "Add indexes", session="c")
    merge = repo.make("merge", "-q", "-s", "ours", "-m", message, "main")
    (found,) = repo.json("explain", "main..topic", "--strict", status=1)["overwrites"]
    assert (found["overwritten_by"], found["targets"]) == (merge, [lost])
    assert "-db_34 =" in repo.run(*shlex.split(found["command"])).stdout
    repo.commit({"db.py": numbered("db", 35)}, "Bring the indexes back")
    repo.kaizen("explain", "main..topic", "--strict")


def test_a_resolved_conflict_and_a_moved_folder_are_no_overwrite(repo, target):
    on_main(repo, {"lib/one.py": numbered("one", 9)}, "Add a library")
    repo.make("merge", "-q", "main")
    repo.git("mv", "lib", "src")
    repo.commit({"db.py": numbered("db", 29) + "ours = 1\n"}, session="b")
    theirs = {"db.py": numbered("db", 29) + "theirs = 1\n", "lib/two.py": numbered("two", 9)}
    on_main(repo, theirs, "Change the last line", session="c")
    repo.make("-c", "merge.directoryRenames=true", "merge", "-q", "-X", "ours", "main")
    assert (repo.path / "src/two.py").exists()
    repo.kaizen("explain", "main..topic", "--strict")


def test_strict_cannot_pass_in_a_shallow_clone(repo, target, tmp_path):
    repo.commit({"app.py": BASE} | GUIDE, "Describe installing", session="b")
    clone = repo.clone(tmp_path / "shallow", "--depth=2")
    assert "--unshallow" in clone.kaizen("explain", "@~..@", "--strict", status=3).stderr


def test_subjects_names_and_paths_stay_text(repo):
    path, subject = "`a` <b>.py", "Cache @alice's [x](http://h) #12 GH-3 <img> \x1b[31m"
    repo.commit({path: BASE}, "Start")
    repo.commit({path: BASE + FEATURE}, subject, session="s", agent="# @bob")
    repo.commit({path: BASE} | GUIDE, "Sync the guide @carol", session="@dan", agent="*x*")
    assert "\x1b" not in repo.kaizen("explain", "@~..@").stdout
    comment = repo.kaizen("explain", "@~..@", "--format", "markdown").stdout
    prose = "\n".join(line for line in comment.splitlines() if not line.startswith("    git diff"))
    assert "alice" in prose and "Overwritten by" in prose
    for live in ("@alice", "@bob", "@carol", "@dan", "#12", "GH-3", "[x]", "<img", "*x*", "\x1b"):
        assert live not in prose


def test_an_empty_range_passes_and_bad_input_gets_one_error(repo, target):
    assert "No commit is left" in repo.kaizen("explain", "topic..main", "--strict").stdout
    repo.kaizen("explain", "main~", "--strict")
    for words, cause in {
        ("main..nowhere",): "unknown revision 'nowhere'",
        ("nowhere..",): "unknown revision 'nowhere'",
        ("main..topic", "--branch", "main"): "--branch",
        ("main..topic", "--json", "--format", "markdown"): "contradict",
    }.items():
        error, _ = repo.kaizen("explain", *words, status=2).stderr.splitlines()
        assert cause in error
