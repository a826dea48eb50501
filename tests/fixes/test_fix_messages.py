import pytest

from git_kaizen.fixes.message import says_fix
from git_kaizen.history.message import parse_message

ID = "3f2a9c1d8e7b"


@pytest.mark.parametrize(
    "message",
    [
        "fix: stop at the last page",
        "fix(parser)!: reject an empty key",
        "🐛 fix: stop at the last page",
        "[Bugfix] Unknown tool gives a 400",
        "Fixed the crash on start",
        "net: plug a memory leak",
        "Correct the rounding of totals",
        "Prevent errors when there is no user",
        "Add missing import",
        "Fix/empty basket (#12)",
        "fix: skip the stale warning for empty commits",
        "Fix a typo, and fix the overflow that it hid",
        "Stop at the last page\n\nFixes #31",
        "fix: simplify the pager\n\nThe old one leaked its cursor.",
        "fix: coverage: Fix a data race in the counters",
        "Stop at the last page\n\nThe root cause was a cursor that never ended.",
        f'docs: stop at the last page\n\nFixes: {ID} ("Page through results")',
        "Paging (#40)\n\n* fix: stop at the last page\n\n* add a test",
    ],
)
def test_a_fix(message):
    assert says_fix(message)


@pytest.mark.parametrize(
    "message",
    [
        "",
        "feat: page through results\n\nFixes #31",
        "Add a prefix option",
        "Share one fixture",
        "Use a fixed-size buffer",
        "Teach doctor --fix about hooks",
        "Move fix.py",
        "Write a regression test",
        "docs: fix the install steps",
        "fix: typo in the README",
        "fix(lint): drop a result",
        "fix: apply ruff",
        "fix: improve the pager",
        "fix: relax an error into a notice",
        "Add telemetry for mistakes",
        "Fix compiler warnings",
        "fix(deps): update module x to v2",
        "fix(test): update the tests for the new format",
        'Revert "fix: stop at the last page"',
        "revert: fix paging",
        "Paging (#40)\n\n* page through results\n\n* fix a crash in it",
        "Tidy the pager\n\nThis is not a bug.\n\nSigned-off-by: Ann Fix <fix@example.com>",
    ],
)
def test_no_fix(message):
    assert not says_fix(message)


@pytest.mark.parametrize(
    ("message", "named", "mentioned"),
    [
        (f'Fixes: {ID} ("Page through\n results")', [[ID, "Page through results"]], []),
        (f"Bugfix for {ID}", [[ID]], []),
        (f"Broken by https://example.com/a/b/commit/{ID}.", [[ID]], []),
        ("fix: paging (#41)\n\nA regression from PR #40. Fixes #31", [["40"]], ["31"]),
        ("Introduced in https://example.com/a/b/pull/40", [["40"]], []),
        (f"fix: paging, as {ID} did for search", [], [ID]),
        ("fix: a defaced page, caused by other/project#40", [], []),
    ],
)
def test_named_causes(message, named, mentioned):
    found = parse_message(message)
    assert [[reference.value for reference in ways] for ways in found.causes] == named
    assert [m.value for m in found.mentions if m.value not in str(named)] == mentioned


PREFIXES = [
    *("", "Merged PR 12: ", "Pull request #12: ", "ABC-123 ", "ABC-123: ", "ABC-123 - "),
    *("[ABC-123] ", "(ABC-123) ", "abc-123: ", "#123 ", "AB#123: ", "[core] ", "🐛 ", ":bug: "),
    "Merged PR 12: [ABC-1, ABC-2] ",
]


@pytest.mark.parametrize("prefix", PREFIXES)
def test_a_prefix_changes_nothing(prefix):
    for subject in ("feat: report the wrong page size", "fix(deps): update x", 'Revert "fix x"'):
        assert not says_fix(prefix + subject)
    for subject in ("fix: stop at the last page", "Add missing import"):
        assert says_fix(prefix + subject)
    named = parse_message(f'{prefix}Revert "Page through results"').reverts[0]
    assert named == ("subject", "Page through results", True)


@pytest.mark.parametrize(
    "start",
    ["Feat: ", "FEAT : ", "feat (ui): ", "feat(ui)!:", "feat(ui) ", "[feat] ", "Feat/", "feat - "],
)
def test_a_type_is_read_as_people_type_it(start):
    assert not says_fix(f"{start}report the wrong page size")
    assert says_fix(f"{start.lower().replace('feat', 'fix')}stop at the last page")


@pytest.mark.parametrize(
    "message",
    [
        *("Page (#12)", "Page (!12)", "Page (#3) (#12)", "Merged PR 12: Page"),
        *("Merge pull request #12 from a/b", "Merge branch 'b'\n\nSee merge request a/b!12"),
    ],
)
def test_each_hosts_number_is_read(message):
    assert parse_message(message).pull_request == 12
