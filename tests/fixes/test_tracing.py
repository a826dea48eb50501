from scratch import numbered

TOP, BOTTOM = numbered("top", 30), numbered("bottom", 30)
WRONG, RIGHT = "last = len(pages) + 1\n", "last = len(pages) - 1\n"


def fixes(repo, *options):
    """(cause, fix) to status."""
    rows = repo.json("fixes", "--all", *options)["fixes"]
    return {(row["target"], row["fixed_by"]): row["status"] for row in rows}


def with_fault(repo, **who):
    repo.commit({"a.py": TOP + BOTTOM}, "Start")
    return repo.commit({"a.py": TOP + WRONG + BOTTOM}, "Page through results", **who)


def mend(repo, files=None, message="fix: off-by-one in the pager", **who):
    return repo.commit(files or {"a.py": TOP + RIGHT + BOTTOM}, message, **who)


def test_the_writer_of_a_mended_line_is_the_cause(repo):
    cause = with_fault(repo, session="a")
    repo.commit({"a.py": "import os\n" + TOP + WRONG + BOTTOM}, "Read the environment")
    fix = mend(repo, {"a.py": "import os\n" + TOP + RIGHT + BOTTOM}, session="b")
    (row,) = repo.json("fixes")["fixes"]
    assert (row["target"], row["fixed_by"], row["status"]) == (cause, fix, "counted")
    assert (row["evidence"], row["clue"], row["paths"]) == (["lines"], "removed", ["a.py"])


def test_the_same_hand_and_a_late_fix_do_not_count(repo):
    cause = with_fault(repo, session="a")
    own = mend(repo, message=f"Stop in time\n\nFixes: {cause}", session="a")
    repo.wait(31)
    message = f"fix: off-by-one\n\nFixes: {own}"
    late = mend(repo, {"a.py": TOP + "last = len(pages)\n" + BOTTOM}, message, session="b")
    assert fixes(repo) == {(cause, own): "self", (own, late): "late"}
    repo.write({".kaizen/config.yaml": "fix_horizon_days: 45\n"})
    assert fixes(repo, "--status", "counted") == {(own, late): "counted"}


def test_a_line_is_followed_through_renames_moves_and_tidying(repo):
    cause = with_fault(repo)
    repo.commit({"a.py": None, "b.py": TOP + WRONG + BOTTOM}, "Give the file a name")
    repo.commit({"b.py": TOP + BOTTOM, "c.py": "def f():\n    " + WRONG}, "Split the file")
    repo.commit({"c.py": "def f():\n    last = len(\n        pages\n    ) + 1\n"}, "Run the tools")
    repo.commit({"c.py": "def f():\n    last = len(\n        pages\n    ) + 1\n" + TOP}, "Grow")
    fix = mend(repo, {"c.py": "def f():\n    last = len(\n        pages\n    ) - 1\n" + TOP})
    assert list(fixes(repo)) == [(cause, fix)]


def test_a_commit_that_renamed_a_variable_is_passed_over(repo):
    cause = with_fault(repo)
    repo.commit({"a.py": TOP + WRONG.replace("last", "end") + BOTTOM}, "Rename a variable")
    fix = mend(repo, {"a.py": TOP + RIGHT.replace("last", "end") + BOTTOM})
    assert fixes(repo) == {(cause, fix): "counted"}


def test_a_commit_that_blame_is_told_to_ignore_is_passed_over(repo):
    cause = with_fault(repo)
    listed = repo.commit({"a.py": TOP + WRONG.replace("last", "end") + BOTTOM}, "Run the tools")
    repo.commit({".git-blame-ignore-revs": listed})
    fix = mend(repo, {"a.py": TOP + RIGHT.replace("last", "end") + BOTTOM})
    assert fixes(repo) == {(cause, fix): "counted"}


def test_comments_tests_and_docs_are_no_clue_beside_code(repo):
    cause = with_fault(repo)
    remarks = "".join(f"# remark {n}\n" for n in range(5))
    others = {"test_a.py": numbered("check", 9), "README.md": numbered("told", 9)}
    repo.commit({"a.py": remarks + TOP + WRONG + BOTTOM, **others}, "Explain")
    fix = mend(repo, {"a.py": TOP + RIGHT + BOTTOM, **dict.fromkeys(others, "other\n")})
    assert fixes(repo) == {(cause, fix): "counted"}


def test_a_bundle_that_is_built_with_each_commit_is_no_clue(repo):
    def bundle(build):
        return {"app.js": "".join(f"var a{n}={build};" * 99 + "\n\n" for n in range(9))}

    cause = with_fault(repo)
    repo.commit(bundle(1), "Build")
    fix = mend(repo, {"a.py": TOP + RIGHT + BOTTOM, **bundle(2)})
    assert fixes(repo) == {(cause, fix): "counted"}


def test_what_changes_no_behaviour_is_no_fix(repo):
    repo.commit({"a.py": "# teh\n" + TOP, "b.py": TOP, "README.md": "teh\n"}, "Start")
    mend(repo, {"README.md": "the\n"})
    mend(repo, {"a.py": "# the\n" + TOP})
    mend(repo, {"b.py": TOP.replace(" = ", "=")})
    mend(repo, {"b.py": TOP.replace("'", '"')})
    assert fixes(repo) == {}


def test_a_missing_comma_is_a_fault(repo):
    repo.commit({"b.py": TOP}, "Start")
    cause = repo.commit({"a.py": "names = [\n'first'\n'second',\n]\n"}, "List names")
    fix = mend(repo, {"a.py": "names = [\n'first',\n'second',\n]\n"})
    assert fixes(repo) == {(cause, fix): "counted"}


def test_an_addition_is_traced_by_the_lines_beside_it(repo):
    repo.commit({"a.py": TOP + BOTTOM}, "Start")
    cause = repo.commit({"a.py": TOP + numbered("new", 8) + BOTTOM}, "Page through results")
    guarded = numbered("new", 4) + "assert pages\n" + numbered("new", 4, 4)
    fix = mend(repo, {"a.py": TOP + guarded + BOTTOM})
    assert fixes(repo) == {(cause, fix): "counted"}


def test_a_commit_that_removed_what_the_fix_puts_back_is_the_cause(repo):
    repo.commit({"a.py": TOP + "lock.acquire()\n" + BOTTOM}, "Start")
    repo.wait(200)
    cause = repo.commit({"a.py": TOP + BOTTOM + numbered("new", 20)}, "Go faster")
    fix = mend(repo, {"a.py": TOP + "lock.acquire()\n" + BOTTOM + numbered("new", 20)})
    assert fixes(repo) == {(cause, fix): "counted"}


def test_a_cause_that_the_message_names_comes_first(repo):
    with_fault(repo)
    caller = repo.commit({"b.py": numbered("call", 3)}, "Call the pager (#7)")
    by_id = mend(repo, message=f"Stop in time\n\nFixes: {caller[:12]}")
    by_number = mend(repo, {"c.py": "guard()\n"}, "fix: guard\n\nBroken by #7.")
    rebased = mend(repo, {"d.py": "x\n"}, 'Guard\n\nFixes: 0123456789ab ("Call the pager (#7)")')
    rows = repo.json("fixes")["fixes"]
    assert {(row["target"], row["fixed_by"], *row["evidence"]) for row in rows} == {
        (caller, fix, "message") for fix in (by_id, by_number, rebased)
    }


def test_a_revert_is_no_fix(repo):
    with_fault(repo)
    repo.revert(mend(repo))
    assert len(fixes(repo)) == 1


def test_fixes_on_branches_are_traced_across_merges_in_both_directions(repo):
    repo.commit({"a.py": TOP + BOTTOM}, "Start")
    repo.git("checkout", "-qb", "side")
    cause = repo.commit({"a.py": TOP + WRONG + BOTTOM}, "Page through results")
    repo.git("checkout", "-q", "-")
    other = repo.commit({"a.py": "size = 0\n" + TOP + BOTTOM}, "Size the pages")
    repo.git("checkout", "-q", "side")
    repo.make("merge", "--no-edit", other)
    on_branch = mend(repo, {"a.py": "size = 9\n" + TOP + WRONG + BOTTOM})
    repo.git("checkout", "-q", "-")
    repo.make("merge", "--no-ff", "--no-edit", "side")
    after = mend(repo, {"a.py": "size = 9\n" + TOP + RIGHT + BOTTOM})
    assert fixes(repo).keys() == {(other, on_branch), (cause, after)}


def test_a_cause_beyond_a_shallow_edge_is_unknown(repo, tmp_path):
    cause = with_fault(repo)
    repo.commit({"a.py": TOP + WRONG + BOTTOM + "edge = 1\n"}, "Be the edge")
    repo.commit({"a.py": TOP + WRONG + BOTTOM + "edge = 1\nmore = 2\n"}, "Add more")
    fix = mend(repo, {"a.py": TOP + RIGHT + BOTTOM + "edge = 1\nmore = 2\n"})
    text = TOP + RIGHT + BOTTOM + "edge = 1\nmore = 3\n"
    named = mend(repo, {"a.py": text}, f"Make up for it\n\nFixes: {cause}")
    clone = repo.clone(tmp_path / "shallow", "--depth=4")
    assert fixes(clone) == {}
    clone.git("fetch", "-q", "--unshallow")
    assert fixes(clone).keys() == {(cause, fix), (cause, named)}


def test_a_new_fix_is_traced_into_commits_that_were_indexed_before(repo):
    cause = with_fault(repo)
    repo.wait(100)
    repo.commit({"b.py": TOP}, "Move on")
    assert fixes(repo) == {}
    fix = mend(repo)
    assert fixes(repo) == {(cause, fix): "late"}
