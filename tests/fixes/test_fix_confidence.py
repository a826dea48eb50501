import pytest

from git_kaizen.fixes.message import says_fix
from git_kaizen.fixes.vocabulary import PREFERENCE

from scratch import numbered

TOP, BOTTOM = numbered("top", 8), numbered("bottom", 8)
WRONG, RIGHT = "last = len(pages) + 1\n", "last = len(pages) - 1\n"


@pytest.fixture
def started(repo):
    repo.commit({"README.md": "Pages\n"}, "Start")
    return repo


def statuses(repo):
    rows = repo.json("fixes", "--all")["fixes"]
    return {(row["target"], row["fixed_by"]): row["status"] for row in rows}


def story(repo, name, fix_says, days, cause_says="Page through results", lines=1):
    """In a file of its own: `lines` are written among others, and `days` later all changed."""
    top, bottom = numbered(f"{name}_top", 8), numbered(f"{name}_bottom", 8)
    cause = repo.commit({f"{name}.py": top + numbered(f"{name}_old", lines) + bottom}, cause_says)
    repo.wait(days)
    mended = top + numbered(f"{name}_new", lines) + bottom
    return cause, repo.commit({f"{name}.py": mended}, fix_says)


def check(repo, cases):
    expected = {story(repo, f"f{n}", *case): status for n, (status, *case) in enumerate(cases)}
    assert statuses(repo) == expected


def test_the_later_a_fix_comes_the_more_it_must_say_what_was_wrong(started):
    check(
        started,
        [
            ("counted", "Fix parser", 0),
            ("counted", "fix: handle the last page", 0),
            ("doubtful", "fix: use nine rows a page", 3),
            ("counted", "fix: prevent a second request", 0.5),
            ("doubtful", "fix: prevent a second request", 2),
            ("counted", "fix: keep one cursor\n\nIt crashed on the last page.", 0),
            ("doubtful", "Show rows\n\nI hope that this is the fix.", 0),
            ("counted", "fix: prevent a crash on the last page", 5, "Add paging", 40),
            ("doubtful", "fix: prevent a crash on the last page", 25, "Add paging", 40),
        ],
    )


@pytest.mark.parametrize(
    "fix_says", ["fix: handle empty input", "Fix off-by-one in parse", "fix KeyError in the list"]
)
def test_a_small_mend_for_a_symptom_counts_until_the_horizon(repo, fix_says):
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


def test_a_commit_that_only_passed_code_on_may_have_left_an_older_fault_in(started):
    causes = ["Port the pager", 'Revert "Drop the pager"', "perf: page faster", "fix: the pager"]
    check(started, [("doubtful", "fix: crash", 20, cause) for cause in causes])


def test_a_fix_that_words_a_preference_is_doubtful(started):
    subjects = [f"Fix the pager: {word.replace('*', '')} it" for word in PREFERENCE.listed]
    said = [subject for subject in subjects if says_fix(subject)]
    assert len(said) > 10
    check(started, [("counted", "Fix the pager", 0), *(("doubtful", one, 0) for one in said)])


def test_a_fix_may_only_have_left_part_of_an_older_fault(started):
    check(started, [("doubtful", "Fix the crash", 0, "Fix the pager")])


def test_a_late_mend_is_plain_only_where_the_cause_is_small(started):
    others = {"other.py": numbered("other", 200)}
    cause = started.commit({"a.py": TOP + WRONG + BOTTOM, **others}, "Page through results")
    started.wait(28)
    fix = started.commit({"a.py": TOP + RIGHT + BOTTOM}, "fix: off-by-one")
    assert statuses(started) == {(cause, fix): "doubtful"}


def test_a_pull_request_that_is_blamed_counts_only_if_the_lines_agree(started):
    wrote = started.commit({"a.py": TOP + WRONG + BOTTOM}, "Page through results (#1)")
    other = started.commit({"b.py": numbered("other", 9)}, "Sort the rows (#2)")
    right = started.commit({"a.py": TOP + RIGHT + BOTTOM}, "fix: pages\n\nIntroduced in #1.")
    wrong = started.commit({"a.py": TOP + RIGHT}, "fix: pages\n\nIntroduced in #2.")
    by_id = started.commit({"a.py": RIGHT}, f"Stop early\n\nFixes: {other}")
    expected = {(wrote, right): "counted", (other, wrong): "doubtful", (other, by_id): "counted"}
    assert statuses(started) == expected


def test_a_change_to_tests_alone_often_follows_other_work(started):
    cause = started.commit({"test_a.py": TOP + WRONG + BOTTOM}, "Check the pager")
    fix = started.commit({"test_a.py": TOP + RIGHT + BOTTOM}, "fix: expect the new last page")
    assert statuses(started) == {(cause, fix): "doubtful"}


@pytest.mark.parametrize(
    ("before", "files", "message", "status"),
    [
        (0, 1, "Start", "doubtful"),
        (1, 1, "Import the existing pager", "doubtful"),
        (1, 12, "Add the sources", "doubtful"),
        (1, 1, "Add a pager", "counted"),
        (6, 12, "Add the sources", "counted"),
        (6, 12, "Vendor the pager's sources", "doubtful"),
        (6, 1, "Page the vendor list", "counted"),
    ],
)
def test_an_import_of_existing_code_is_no_cause(repo, before, files, message, status):
    for n in range(before):
        repo.commit({"README.md": f"Pages {n}\n"})
    others = {f"part{n}.py": numbered(f"part{n}", 100) for n in range(1, files)}
    cause = repo.commit({"a.py": TOP + WRONG + BOTTOM, **others}, message)
    fix = repo.commit({"a.py": TOP + RIGHT + BOTTOM}, "fix: off-by-one")
    named = repo.commit({"b.py": "guard()\n"}, f"Guard it\n\nFixes: {cause}")
    assert statuses(repo) == {(cause, fix): status, (cause, named): status}
