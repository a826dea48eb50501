import pytest

from git_kaizen.fixes.wording import read_wording

from scratch import numbered

TOP, BOTTOM = numbered("top", 8), numbered("bottom", 8)
WRONG, RIGHT = "last = len(pages) + 1\n", "last = len(pages) - 1\n"


def statuses(repo):
    rows = repo.json("fixes", "--all")["fixes"]
    return {(row["target"], row["fixed_by"]): row["status"] for row in rows}


def story(repo, name, fix_says, cause_says="Page through results", lines=1):
    """In a file of its own: `lines` are written among others, and then all changed."""
    top, bottom = numbered(f"{name}_top", 8), numbered(f"{name}_bottom", 8)
    cause = repo.commit({f"{name}.py": top + numbered(f"{name}_old", lines) + bottom}, cause_says)
    return cause, repo.commit(
        {f"{name}.py": top + numbered(f"{name}_new", lines) + bottom}, fix_says
    )


def check(repo, cases):
    expected = {story(repo, f"f{n}", *case): status for n, (status, *case) in enumerate(cases)}
    assert statuses(repo) == expected


def test_a_fault_counts_and_a_wish_does_not(repo):
    check(
        repo,
        [
            ("counted", "Fix parser"),
            ("counted", "fix: return the last page"),
            ("counted", "fix: add a bounds check"),
            ("counted", "fix: remove the crash on empty input"),
            ("counted", "Show rows\n\nFixes #31"),
            ("doubtful", "fix(ui): clarify the notice"),
            ("doubtful", "fix: use a calmer color"),
            ("doubtful", "Show rows\n\nI hope that this is the fix."),
            ("doubtful", "Minor fix"),
            ("doubtful", "Various fixes"),
            ("doubtful", "fix(test): settle a flaky run"),
        ],
    )


def test_a_larger_fix_must_say_what_was_wrong(repo):
    check(
        repo,
        [
            ("counted", "fix: prevent a crash on the last page", "Start", 40),
            ("counted", "fix: keep one cursor so that no row is skipped", "Start", 40),
            ("doubtful", "fix: keep one cursor for all pages", "Start", 40),
            ("doubtful", "Fix paging", "Start", 40),
        ],
    )


def test_a_small_change_to_a_large_commit_long_after_needs_a_symptom(repo):
    text = numbered("body", 100) + "size = 0\n" + TOP + WRONG
    cause = repo.commit({"a.py": text}, "Start")
    repo.wait(20)
    text = text.replace("size = 0", "size = 9")
    neutral = repo.commit({"a.py": text}, "fix: use nine rows a page")
    symptom = repo.commit({"a.py": text.replace(WRONG, RIGHT)}, "fix: off-by-one")
    assert statuses(repo) == {(cause, neutral): "doubtful", (cause, symptom): "counted"}


def test_a_commit_that_only_passed_code_on_is_not_held_to_it(repo):
    check(
        repo,
        [
            ("doubtful", "fix: crash", "Port the pager from the old client"),
            ("doubtful", "fix: crash", 'Revert "Drop the pager"'),
            ("doubtful", "fix: crash", "perf: page faster"),
            ("counted", "fix: crash, a regression", "perf: page faster"),
            ("counted", "fix: crash", "Listen on another port"),
        ],
    )


@pytest.mark.parametrize(
    "fix_says", ["fix: handle empty input", "Fix off-by-one in parse", "fix crash on empty list"]
)
def test_a_small_mend_of_one_commits_lines_counts_until_the_horizon(repo, fix_says):
    repo.commit({"a.py": TOP + "last = 0\n" + BOTTOM}, "Start")
    edited = repo.commit({"a.py": TOP + WRONG + BOTTOM}, "Count the pages")
    repo.commit({"b.py": numbered("above", 8) + numbered("below", 8)}, "Start another")
    function = "def first(rows):\n    row = rows[0]\n    row.load()\n    return row\n"
    text = numbered("above", 8) + function + numbered("below", 8)
    unguarded = repo.commit({"b.py": text}, "Read the input")
    repo.wait(28)
    changed = repo.commit({"a.py": TOP + RIGHT + BOTTOM}, fix_says)
    text = text.replace("(rows):\n", "(rows):\n    if not rows:\n        return None\n")
    guarded = repo.commit({"b.py": text}, fix_says)
    assert statuses(repo) == {(edited, changed): "counted", (unguarded, guarded): "counted"}


def test_an_earlier_fix_that_edited_the_line_may_only_have_left_the_fault_in(repo):
    repo.commit({"a.py": TOP + "last = 0\n" + BOTTOM}, "Start")
    earlier = repo.commit({"a.py": TOP + WRONG + BOTTOM}, "fix: count the pages")
    repo.wait(5)
    fix = repo.commit({"a.py": TOP + RIGHT + BOTTOM}, "fix: count from one")
    assert statuses(repo)[earlier, fix] == "doubtful"


def test_a_file_that_changed_often_since_needs_a_symptom(repo):
    cause = repo.commit({"a.py": "size = 0\n" + TOP + WRONG + BOTTOM}, "Start")
    for n in range(1, 13):
        tail = BOTTOM + numbered("more", n)
        repo.commit({"a.py": "size = 0\n" + TOP + WRONG + tail}, "Grow")
    repo.wait(10)
    neutral = repo.commit({"a.py": "size = 9\n" + TOP + WRONG + tail}, "fix: use nine rows a page")
    symptom = repo.commit({"a.py": "size = 9\n" + TOP + RIGHT + tail}, "fix: off-by-one")
    assert statuses(repo) == {(cause, neutral): "doubtful", (cause, symptom): "counted"}


@pytest.mark.parametrize(("copies", "status"), [(1, "counted"), (3, "doubtful")])
def test_whoever_copied_a_folder_did_not_bring_its_faults(repo, copies, status):
    files = {f"part{n}.py": numbered(f"part{n}", 12) for n in range(copies)}
    repo.commit({**files, "pager.py": TOP + WRONG + BOTTOM}, "Start")
    files["pager.py"] = TOP + WRONG + BOTTOM + "name = 2\n"
    copy = repo.commit({f"new/{name}": text for name, text in files.items()}, "Add a client")
    fix = repo.commit({"new/pager.py": files["pager.py"].replace(WRONG, RIGHT)}, "fix: off-by-one")
    assert statuses(repo) == {(copy, fix): status}


def test_a_change_to_tests_alone_often_follows_other_work(repo):
    cause = repo.commit({"test_a.py": TOP + WRONG + BOTTOM}, "Check the pager")
    fix = repo.commit({"test_a.py": TOP + RIGHT + BOTTOM}, "fix: expect the new last page")
    assert statuses(repo) == {(cause, fix): "doubtful"}


@pytest.mark.parametrize(
    ("message", "found"),
    [
        ("fix(a b): prevent KeyError", {"mending_verb", "symptom_in_subject"}),
        ("[APP-3] fix (ui): show the age of rows", {"wish"}),
        ("fix: read one page\n\nIt was never read.", {"symptom_in_body"}),
        ("fix: read one page\n\nWith a regression test.\n\nAcked-by: Ann Bug", set()),
        ("Page properly", {"symptom_in_subject", "subject_lacks_fix"}),
        ("fix: read one page (#12)", {"has_number"}),
        ("fix:", {"says_little"}),
    ],
)
def test_wording(message, found):
    assert {name for name, is_so in read_wording(message)._asdict().items() if is_so} == found
