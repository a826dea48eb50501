import pytest

from git_kaizen.config import Config
from git_kaizen.errors import BadInput
from git_kaizen.git.sandbox import Sandbox
from git_kaizen.history.behaviour import Behaviour, FileEdit, KindWithReason
from git_kaizen.history.kinds import sort_paths
from git_kaizen.history.path_names import kind_by_name

from scratch import DAY, HOUR, numbered

NAMES = {
    "code": "src/app.py Makefile scripts/deploy src/contest.py src/state.ts src/snapshots/take.go "
    "src/history.go src/lock.rs docs/conf.py",
    "test": "tests/app.py src/app_test.go src/app.spec.ts src/AppTest.java t/t0001.sh "
    "tests/fixtures/input.json tests/snapshots/test_render.py",
    "docs": "README README.md docs/guide.mdx docs/settings.md notes.txt .changeset/README.md",
    "config": "package.json .gitignore .github/workflows/ci.yml requirements-dev.txt limits.ini "
    ".changeset/config.json .beads/config.yaml",
    "data": "prices.csv tracker.json history.json logo.png ui/locales/de/settings.json",
    "generated": "cli/dist/index.js web/next-env.d.ts "
    "dist/app.js api/user.pb.go tests/cassettes/login.yaml tests/snapshots/a.txt "
    "src/__snapshots__/a.snap logo.svg",
    "vendored": "vendor/lib/a.go web/node_modules/a/index.js deps/lua/lua.c",
    "lock": "package-lock.json web/yarn.lock pnpm-lock.yaml bun.lockb Cargo.lock uv.lock go.sum "
    "poetry.lock Pipfile.lock Gemfile.lock composer.lock packages.lock.json gradle.lockfile "
    "Package.resolved mix.lock pubspec.lock flake.lock .terraform.lock.hcl conda-lock.yml",
    "state": ".changeset/brave-cats.md changelog.d/12.fix.rst .beads/issues.jsonl main.tfstate",
}


@pytest.mark.parametrize("kind", NAMES)
def test_kinds_by_name(kind):
    paths = NAMES[kind].split()
    assert {path: kind_by_name(path.encode()) for path in paths} == dict.fromkeys(paths, kind)


def edit(path, added=0, removed=0, created=False, deleted=False):
    return (path.encode(), added, removed, removed, created, deleted)


def found_in(commits, step=HOUR):
    behaviour = Behaviour()
    for number, edits in enumerate(commits):
        for fields in edits:
            behaviour.see(FileEdit(number, number * step, len(edits) == 1, *fields))
    return {path.decode(): finding.kind for path, finding in behaviour.found.items()}


WORK = edit("app.py", 9, 9)


def test_a_file_that_every_commit_rewrites_is_state():
    busy = [[WORK, edit("tracker.json", 3, 3), edit("package.json", 1, 1)]] * 10
    assert found_in(busy[:9]) == {}
    assert found_in(busy) == found_in(busy + [[WORK]] * 500) == {"tracker.json": "state"}


def test_a_file_that_is_rewritten_now_and_then_or_mostly_grows_is_not():
    assert found_in(([[edit("prices.json", 3, 3)]] + [[WORK]] * 9) * 60) == {}
    assert found_in([[edit("prices.json", 10, 1)]] * 60) == {}


def test_polishing_a_text_is_work_but_replacing_it_each_time_is_state():
    start = [[edit("post.md", 100, created=True), edit("status.md", 10, created=True)]]
    commits = start + [[edit("post.md", 4, 4)], [edit("status.md", 8, 8)]] * 20
    assert found_in(commits) == {"status.md": "state"}


def test_a_journal_that_every_commit_adds_to_is_state_but_a_changelog_is_not():
    commits = [[WORK, edit("progress.txt", 5), edit("CHANGELOG.md", 1)]] * 30
    assert found_in(commits) == {"progress.txt": "state"}


def test_short_files_that_releases_consume_are_state():
    commits = []
    for release in range(3):
        notes = [f"pending/{release}{n}.md" for n in "ab"]
        commits += [[edit(note, 3, created=True)] for note in notes]
        commits.append([edit(note, 0, 3, deleted=True) for note in notes])
    assert found_in(commits[:6]) == found_in(commits, step=70 * DAY) == {}
    later = [edit("pending/new.md", 3, created=True), edit("pending/guide.md", 90, created=True)]
    found = found_in([*commits, later])
    assert len(found) == 7 and found["pending/new.md"] == "state"


def test_thousands_of_lines_at_once_are_generated_unless_they_are_source():
    paths = ["tests/fixtures/big.json", "big.py", "docs/plan.md"]
    assert found_in([[edit(p, 3000, created=True) for p in paths]]) == {paths[0]: "generated"}


def kinds(repo, attributes="", **settings):
    repo.commit({".gitattributes": attributes})
    paths = {b"src/a.py", b"src/uv.lock", b"vendor/b.py", b"tracker.json"}
    behaviour = {b"tracker.json": KindWithReason("state", "rewritten again and again", until=0)}
    with Sandbox(repo.open()) as sandbox:
        found = sort_paths(sandbox, repo.head(), paths, Config(**settings), behaviour)
    return [found.kinds[path] for path in sorted(paths)]


@pytest.mark.parametrize(
    ("attributes", "settings", "expected"),
    [
        ("", {}, "code lock state vendored"),
        ("* -linguist-generated\n", {}, "code config data vendored"),
        ("vendor/* -linguist-vendored\na.py linguist-generated", {}, "generated lock state code"),
        ("*.json kaizen-kind=docs\n*.py kaizen-kind=test\n", {}, "test lock docs test"),
        ("", {"state_paths": ("!tracker.json", "src/a.py")}, "state lock data vendored"),
        ("", {"generated_paths": ("!*",)}, "code config data code"),
        ("", {"code_paths": ("src/", "*.json")}, "code lock code vendored"),
        ("*.json kaizen-kind=docs\n", {"ignore_paths": ("*.json",)}, "code lock ignored vendored"),
    ],
)
def test_attributes_overrule_the_defaults_and_config_overrules_both(
    repo, attributes, settings, expected
):
    assert kinds(repo, attributes, **settings) == expected.split()


def test_an_unknown_kind_is_refused_with_the_nearest(repo):
    with pytest.raises(BadInput, match="unknown kaizen-kind 'doc'") as refusal:
        kinds(repo, "a.py kaizen-kind=doc\n")
    assert "docs" in refusal.value.hint


def test_the_report_leaves_out_a_tracker_names_it_and_can_be_overruled(repo):
    for n in range(12):
        repo.commit({f"part{n}.py": numbered(f"part{n}", 5), "tracker.json": numbered(f"t{n}", 9)})
        if n == 9:
            assert repo.json("report")["left_out"] == []
    report = repo.json("report")
    survival = report["totals"]["metrics"]["line_survival"]
    assert (survival["numerator"], survival["denominator"]) == (60, 60)
    named = [{"path": "tracker.json", "reason": "rewritten again and again", "lines": 108}]
    assert report["left_out"] == [{"kind": "state", "files": 1, "lines": 108, "named": named}]
    for form in ("text", "markdown", "html"):
        options = ("--format", form) * (form != "text")
        assert "tracker.json (state)" in repo.kaizen("report", *options).stdout
    repo.write({".kaizen/config.yaml": 'generated_paths: ["!tracker.json"]\n'})
    assert repo.json("report")["totals"]["metrics"]["line_survival"]["denominator"] == 168


def test_a_file_is_work_again_a_month_after_it_last_behaved_like_state(repo):
    for n in range(12):
        repo.commit({"prices.json": numbered(f"t{n}", 9)})
    repo.wait(29)
    soon = repo.commit({"prices.json": numbered("t11", 11)})
    repo.wait(32)
    later = repo.commit({"prices.json": numbered("t11", 14)})
    assert [repo.json("explain", commit)["lines_added"] for commit in (soon, later)] == [0, 3]


def pointer(digit, size=12):
    return f"version https://git-lfs.github.com/spec/v1\noid sha256:{digit * 64}\nsize {size}\n"


def test_a_pointer_of_git_lfs_is_no_work_and_moving_into_lfs_undoes_nothing(repo):
    repo.commit({"app.py": numbered("app", 5)})
    text = repo.commit({"rows.csv": numbered("row", 20), "logo.png": "\0logo"})
    moved = repo.commit({"rows.csv": pointer("a"), "logo.png": pointer("b")})
    new = repo.commit({"model.bin": pointer("c")})
    edits = [repo.commit({"model.bin": pointer(*version)}) for version in ("d", ("e", 13))]
    quoting = repo.commit({"lfs.md": "A pointer:\n" + pointer("f")})
    assert repo.undos() == {}
    lines = {c: repo.json("explain", c)["lines_added"] for c in (text, moved, new, *edits, quoting)}
    assert lines == dict.fromkeys(lines, 0) | {quoting: 4}
    later = repo.revert(edits[-1])
    assert repo.undos() == {(edits[-1], later): "counted"}
