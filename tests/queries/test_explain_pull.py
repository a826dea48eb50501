"""`explain '#341'`."""

from scratch import numbered


def topic(repo, *names):
    repo.git("switch", "-qc", names[0], "main")
    made = [repo.commit({f"{name}.py": numbered(name, 9)}, session="s") for name in names]
    repo.git("switch", "-q", "main")
    return made


def test_a_squash_is_its_commit_and_not_the_revert_that_names_it(repo):
    repo.commit({"a.py": numbered("a", 9)}, "Add a (#3410)")
    squash = repo.commit({"b.py": numbered("b", 9)}, "Add b (#341)", session="s")
    repo.revert(squash)
    assert repo.json("explain", "#341") == repo.json("explain", squash)
    assert repo.json("explain", "#341", "--strict")["commits"] == [squash]
    assert "sync --pulls" in repo.kaizen("explain", "#34", status=2).stderr


def test_a_merge_has_the_fate_of_all_its_commits(repo):
    repo.commit({"a.py": numbered("a", 9)})
    made = topic(repo, "b", "c")
    repo.make("merge", "--no-ff", "-m", "Merge pull request #7 from a/b", "b")
    undo = repo.revert(made[1])
    found = repo.json("explain", "#7")
    assert (found["commits"], found["lines_added"], found["lines_surviving"]) == (made, 18, 9)
    assert [pair["undone_by"] for pair in found["reverts"]] == [undo]
    assert "#7 landed 2 commits" in (text := repo.kaizen("explain", "#7").stdout)
    assert undo[:10] in text


def test_a_fetched_head_finds_one_that_was_rebased_or_is_open(repo):
    repo.commit({"a.py": numbered("a", 9)})
    rebased, waiting = topic(repo, "b", "c"), topic(repo, "d")
    repo.git("update-ref", "refs/pull/1/head", rebased[-1])
    repo.git("update-ref", "refs/pull/2/head", waiting[-1])
    repo.commit({"e.py": numbered("e", 9)})
    landed = [repo.make("cherry-pick", oid) for oid in rebased]
    assert repo.json("explain", "#1")["commits"] == landed
    assert repo.json("explain", "#2")["commits"] == waiting
    assert repo.kaizen("explain", "#1").stdout.startswith("#1 landed by a rebase")
    assert repo.kaizen("explain", "#2").stdout.startswith("#2 abandoned")
