import json

import pytest

from git_kaizen.errors import BadInput
from git_kaizen.queries.line_ranges import line_numbers

from scratch import Repo, numbered

OLD, NEW = numbered("old", 6), numbered("new", 3)
BINARY = b"\x89PNG\0\0\1"


def runs(repo, *args):
    found = repo.json("blame", *args)["runs"]
    return [(run["start"], run["lines"], run["commit"]) for run in found]


@pytest.fixture
def two(repo):
    first = repo.commit({"src/a.py": OLD}, session="s1", model="opus")
    return first, repo.commit({"src/a.py": OLD + "\n" + NEW}, session="s2", agent="codex")


def test_each_line_has_its_agent_model_and_session(any_repo):
    first = any_repo.commit({"a.py": OLD}, session="s1", model="opus")
    second = any_repo.commit({"a.py": OLD + "\n\tnew()\n"}, session="s2", agent="codex")
    one, other = any_repo.json("blame", "a.py")["runs"]
    assert one.items() >= {"start": 1, "lines": 6, "agent": "claude", "model": "opus"}.items()
    assert other.items() >= {"start": 7, "lines": 2, "commit": second, "session_id": "s2"}.items()
    assert any_repo.kaizen("blame", "a.py", "-L", "6,8").stdout.splitlines() == [
        f"{first[:10]} (claude opus s1 2024-01-01 6) old_5 = compute('old', 5)",
        f"{second[:10]} (codex  -    s2 2024-01-01 7) ",
        f"{second[:10]} (codex  -    s2 2024-01-01 8)         new()",
    ]


def test_a_revision_goes_before_or_after_a_path_from_any_folder(repo, two, tmp_path):
    for words in (["HEAD~", "--", "src/a.py"], ["src/a.py", "HEAD~"], ["src/a.py", "--branch=@~"]):
        done = repo.kaizen("blame", "--json", *words)
        assert two[0] in done.stdout and two[1] not in done.stdout
    both = [(1, 6, two[0]), (7, 4, two[1])]
    assert runs(Repo(repo.path / "src"), "a.py") == runs(repo, repo.path / "src/a.py") == both
    assert runs(repo.clone(tmp_path / "bare.git", "--bare"), "src/a.py") == both


def test_ranges_are_read_as_git_reads_them(repo, two):
    for text in ("3", "3,", ",4", "3,5", "5,3", "3,+2", "5,-2", "2,-9", "8,99", "10"):
        rows = repo.git("blame", "-s", "-L", text, "src/a.py").splitlines()
        assert line_numbers([text], "a", 10) == [int(row.split()[1][:-1]) for row in rows], text
    for text in ("", "0,3", "3,+0", "a,b", "1-4", "/old/", "11", "11,12", "9" * 5000):
        with pytest.raises(BadInput):
            line_numbers([text], "a", 10)
    assert runs(repo, "src/a.py", "-L1,1", "-L3,4") == [(1, 1, two[0]), (3, 2, two[0])]


@pytest.mark.parametrize("on_a_branch", [False, True])
def test_lines_keep_their_writer_through_moves_and_reformatting(repo, on_a_branch):
    repo.commit({"README": "hello\n"})
    repo.git("switch", "-qc", "topic")
    first = repo.commit({"a.py": OLD + "send(first_argument, second_argument)\n"})
    wrapped = "send(\n    first_argument,\n    second_argument,\n)\n"
    repo.commit({"a.py": OLD + wrapped})
    if on_a_branch:
        repo.git("switch", "-q", "main")
        repo.make("merge", "-q", "--no-ff", "topic")
    last = repo.commit({"a.py": OLD, "b.py": NEW + wrapped})
    repo.commit({"b.py": None, "c.py": NEW + wrapped.replace("    ", "\t")})
    assert runs(repo, "c.py") == [(1, 3, last), (4, 4, first)]


def test_a_blank_line_goes_to_the_commit_that_brought_it(repo):
    first = repo.commit({"a.py": "one = 1\n\ntwo = 2\n"})
    second = repo.commit({"a.py": "one = 1\n\nadded = 0\n\ntwo = 2\n"})
    assert runs(repo, "a.py") == [(1, 2, first), (3, 2, second), (5, 1, first)]


def test_a_reverted_removal_gives_young_lines_back(repo, two):
    repo.revert(repo.commit({"src/a.py": OLD}))
    assert runs(repo, "src/a.py", "-L8") == [(8, 3, two[1])]


def test_a_merge_has_only_the_lines_that_it_wrote_itself(repo):
    first = repo.commit({"a.py": OLD})
    repo.git("switch", "-qc", "topic")
    side = repo.commit({"a.py": OLD + NEW})
    repo.git("switch", "-q", "main")
    repo.git("merge", "-q", "--no-ff", "--no-commit", "topic")
    merge = repo.commit({"a.py": OLD + NEW + "resolved = True\n"})
    assert runs(repo, "a.py") == [(1, 6, first), (7, 3, side), (10, 1, merge)]


def test_a_file_that_is_in_no_score_is_blamed_too(repo):
    first = repo.commit({"yarn.lock": OLD, "empty": ""})
    second = repo.commit({"yarn.lock": OLD + NEW})
    repo.git("config", "blame.ignoreRevsFile", "absent")
    assert runs(repo, "yarn.lock") == [(1, 6, first), (7, 3, second)]
    repo.commit({"yarn.lock": OLD, "vendor/lib.js": NEW})
    assert runs(repo, "vendor/lib.js") == [(1, 3, second)]
    assert runs(repo, "empty") == [] and repo.kaizen("blame", "empty").stdout == ""


def test_a_folder_gives_each_agents_share_file_by_file(repo, two):
    others = {"src/b.py": "b = 1\n", "src/yarn.lock": OLD, "src/x.bin": BINARY, "srcs.py": OLD}
    repo.commit(others, session="s3", agent="codex")
    found = repo.json("blame", "src/")
    shares = {f["path"]: {a["agent"]: a["lines"] for a in f["agents"]} for f in found["files"]}
    assert shares == {"src/a.py": {"claude": 6, "codex": 3}, "src/b.py": {"codex": 1}}
    assert [file["path"] for file in found["left_out"]] == ["src/x.bin", "src/yarn.lock"]
    assert "all 2 files     10  claude 60.0%, codex 40.0%" in repo.kaizen("blame", "src").stdout
    assert repo.json("blame", ".")["lines"] == 16


def test_lines_beyond_a_shallow_edge_are_unknown(repo, two, tmp_path):
    repo.commit({"src/a.py": OLD + "\n" + NEW + "last = 1\n"})
    clone = repo.clone(tmp_path / "later", "--depth=2")
    assert runs(clone, "src/a.py") == [(1, 10, None), (11, 1, repo.head())]
    assert "--unshallow" in clone.kaizen("blame", "src/a.py").stderr
    assert clone.json("blame", "src")["agents"][0]["agent"] == "unknown"


def test_a_partial_clone_blames_what_it_has(repo, two, tmp_path):
    repo.git("config", "uploadpack.allowFilter", "true")
    clone = repo.clone(tmp_path / "partial", "--filter=blob:none")
    assert {commit for *_, commit in runs(clone, "src/a.py")} == {None}
    assert "--filter" in clone.kaizen("blame", "src/a.py").stderr
    assert "partial clone" in clone.kaizen("blame", "HEAD~", "src/a.py", status=2).stderr


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_text_is_shown_as_text_however_it_was_saved(repo, encoding):
    text = "Le café est très bon à côté de l'école.\r\nA lone \r ends no line"
    first = repo.commit({"[a] *.txt": text.encode(encoding), "a b.txt": OLD})
    assert runs(repo, "[a] *.txt") == [(1, 2, first)]
    shown = repo.kaizen("blame", "[a] *.txt").stdout
    assert "1) Le café est très bon à côté de l'école.\n" in shown


def test_no_escape_reaches_the_terminal(repo):
    repo.commit({"\x1b[1m.py": "red = '\x1b[31m'\n"}, session="\x1b[2J", agent="\x1b[0m")
    for path in ("\x1b[1m.py", "."):
        shown = repo.kaizen("blame", path).stdout
        assert "[0m" in shown and "\x1b" not in shown


def test_uncommitted_changes_are_named(repo, two):
    assert not repo.kaizen("blame", "src/a.py").stderr
    repo.write({"src/a.py": NEW})
    assert "uncommitted" in repo.kaizen("blame", "src/a.py").stderr


def test_bad_input_gets_one_clear_error(repo, two):
    repo.commit({"logo.png": BINARY})
    for words, cause in {
        ("src/b.py",): "no file or folder 'src/b.py' in HEAD",
        ("logo.png",): "logo.png is binary",
        ("src/a.py", "-L", "40,50"): "outside src/a.py, which has 10 lines",
        ("src", "-L", "1,2"): "src is a folder",
        ("nowhere", "src/a.py"): "unknown revision 'nowhere'",
        ("src/a.py", "nowhere"): "unknown revision 'nowhere'",
        ("../other",): "outside the repository",
        ("HEAD", "src/a.py", "logo.png"): "one path",
    }.items():
        done = repo.kaizen("blame", *words, status=2)
        error, hint = done.stderr.splitlines()
        assert cause in error and hint.startswith("hint: ") and not done.stdout


def test_blame_loads_no_metric_and_no_large_library(repo, two):
    repo.kaizen("blame", "src/a.py")
    loaded = repo.kaizen("blame", "src/a.py", env={"PYTHONPROFILEIMPORTTIME": "1"}).stderr
    assert "git_kaizen.index.writers" in loaded
    for name in ("metrics.catalogue", "metrics.work", "dulwich", "pygit2", "rich"):
        assert name not in loaded


def test_inside_a_shared_commit_each_line_has_its_own_session_even_after_a_move(repo):
    shared = repo.commit({"first.py": "x = 1\n", "z.py": OLD})
    sessions = {f"s_{s}": {"agent_id": {"tool": s, "id": f"{s}-1"}} for s in ("claude", "codex")}
    note = (
        f"z.py\n  s_claude::t_1 1-2\n  s_codex::t_1 3-5\n---\n{json.dumps({'sessions': sessions})}"
    )
    repo.git("notes", "--ref=ai", "add", "-F", "-", shared, stdin=note)
    repo.commit({"z.py": None, "first.py": "x = 1\n" + OLD})
    found = repo.json("blame", "first.py", "-L2")["runs"]
    assert [(run["commit"], run["lines"], run["agent"], run["session_id"]) for run in found] == [
        (shared, 2, "claude", "claude-1"),
        (shared, 3, "codex", "codex-1"),
        (shared, 1, "unattributed", None),
    ]
