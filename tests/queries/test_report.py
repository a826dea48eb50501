import os
import pty
import subprocess

import pytest

import git_kaizen
from git_kaizen.records import timestamp

from scratch import DAY, Repo, numbered


def rate(report):
    return report["totals"]["metrics"]["revert_rate"]


def fails(repo, *args, **options):
    cause, cure = repo.kaizen(*args, status=2, **options).stderr.splitlines()
    assert cause.startswith("error: ") and cure.startswith("hint: ")
    return cause


def test_the_window_counts_back_from_the_tip(repo):
    repo.commit({"a": "1\n"})
    repo.wait(100)
    tip = repo.commit({"b": "2\n"})
    report = repo.json("report")
    assert (report["tip"], report["since"]) == (tip, timestamp(repo.now - 90 * DAY))
    windows = [(), ("--all",), ("--since", "15w"), ("--since", "2024-02-01")]
    assert [rate(repo.json("report", *w))["denominator"] for w in windows] == [1, 2, 2, 1]


def test_one_wrong_clock_hides_no_history(repo):
    repo.commit({"a": "1\n"})
    repo.wait(-4000)
    repo.commit({"b": "2\n"})
    repo.wait(4000)
    repo.commit({"c": "3\n"})
    assert repo.json("report")["totals"]["commits"] == 2


def test_as_of_hides_later_undos_and_says_what_is_maturing(repo):
    repo.commit({"a": "1\n"})
    target = repo.commit({"b": "2\n"})
    moment = timestamp(repo.now + DAY)
    repo.wait(2)
    repo.revert(target)
    then = repo.json("report", "--as-of", moment)
    assert (then["tip"], then["as_of"]) == (target, moment)
    assert (rate(then)["numerator"], rate(then)["maturing"]) == (0, 2)
    assert (rate(repo.json("report"))["numerator"], rate(repo.json("report"))["maturing"]) == (1, 0)


def test_groups_by_model_session_and_label(repo):
    repo.commit(session="a", model="m1", labels={"prompt": "v2"})
    repo.commit(session="b")
    repo.commit()
    for by, names in {
        "model": {"m1", "unknown"},
        "session": {"a", "b"},
        "label:prompt": {"v2", "unknown"},
    }.items():
        groups = repo.json("report", "--by", by)["groups"]
        assert {group["name"] for group in groups} == names | {"unattributed"}


def test_another_branch_and_a_bare_clone(repo, tmp_path):
    repo.commit({"a": "1\n"})
    repo.git("checkout", "-qb", "topic")
    aside = repo.commit({"b": "2\n"})
    repo.git("checkout", "-q", "main")
    bare = repo.clone(tmp_path / "bare", "--bare")
    assert bare.json("report", "--branch", "topic")["totals"]["commits"] == 2
    assert bare.json("explain", aside)["lines_surviving"] is None
    assert "is not on HEAD" in bare.kaizen("explain", aside).stderr


def test_text_fits_eighty_columns_and_carries_no_escape(repo):
    repo.commit({"a": "1\n"})
    hostile = "\x1b[31m[bold]" + "long" * 40
    target = repo.commit({hostile: "2\n"}, hostile, session=hostile, agent=hostile)
    repo.revert(target)
    for command in (["report"], ["reverts"], ["explain", target]):
        text = repo.kaizen(*command).stdout
        assert "\x1b" not in text and max(map(len, text.splitlines())) <= 80
    assert "nothing to choose between" in " ".join(repo.kaizen("report").stdout.split())


@pytest.mark.parametrize(("no_color", "coloured"), [("", True), ("1", False)])
def test_a_terminal_gets_colour_unless_no_color_is_set(repo, no_color, coloured):
    repo.commit({"a": "1\n"})
    ours, theirs = pty.openpty()
    env = os.environ | {"TERM": "xterm"} | ({"NO_COLOR": no_color} if no_color else {})
    subprocess.run(["git", "kaizen", "report"], cwd=repo.path, env=env, stdout=theirs, check=True)
    assert (b"\x1b[" in os.read(ours, 1 << 16)) == coloured
    os.close(ours)
    os.close(theirs)


def test_bad_input_names_the_cause_and_the_cure(repo, home):
    assert "no commits yet" in fails(repo, "report")
    repo.commit()
    assert "unknown revision '--all'" in fails(repo, "report", "--branch=--all")
    assert "unknown revision 'nope'" in fails(repo, "explain", "nope")
    assert "'31/12/2024' is not a date" in fails(repo, "reverts", "--since", "31/12/2024")
    assert "no commit up to" in fails(repo, "report", "--as-of", "1999-01-01")
    assert "cannot group by 'modle'" in fails(repo, "report", "--by", "modle")
    assert "contradict" in fails(repo, "report", "--all", "--since", "7d")
    for text, cause in {
        "a: [": "broken YAML",
        "survival_day: 3": "unknown setting 'survival_day'",
        "survival_days: -1": "cannot be '-1'",
        "agents: {x: {email: a}}": "unknown key 'email'",
    }.items():
        repo.write({".kaizen/config.yaml": text})
        assert cause in fails(repo, "report")
    repo.path = home
    assert "not in a git repository" in fails(repo, "report")


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_config_reads_as_windows_saves_it(repo, encoding):
    repo.commit({"a.txt": "1\n", "b.txt": "2\n"})
    repo.write({".kaizen/config.yaml": "generated_paths:\r\n  - a.txt\r\n".encode(encoding)})
    assert repo.json("explain", "HEAD")["lines_added"] == 1


def test_a_broken_note_line_is_counted_in_a_warning(repo):
    repo.commit(session="s")
    repo.git("notes", "--ref=kaizen", "append", "-m", "{broken")
    report = repo.json("report")
    assert report["warnings"][0].startswith("1 broken note line")
    assert report["groups"][0]["name"] == "claude"


def test_a_dominating_commit_is_named_and_widens_the_interval(repo):
    for n in range(30):
        repo.commit({f"f{n}.py": numbered(f"f{n}", 3)})
    huge = repo.commit({"huge.py": numbered("huge", 3000)})
    report = repo.json("report")
    survival = report["groups"][0]["metrics"]["line_survival"]
    assert (survival["value"], survival["dominant_commit"]) == (1, huge)
    assert survival["low"] < 0.3
    assert huge[:10] in report["warnings"][0]


def test_the_api_groups_by_repository_as_the_command_does(repo):
    repo.commit({"a": "1\n"})
    names = [group["name"] for group in repo.json("report", "--by", "repo")["groups"]]
    assert (
        [group.name for group in git_kaizen.report(repo.path, by="repo").groups]
        == names
        == ["repo"]
    )


def test_each_table_lists_the_groups_that_matter_to_it(repo):
    for n in range(22):
        repo.commit({f"f{n}.py": f"x = {n}\n"}, session=f"busy{n}")
    repo.record("session", session_id="idle", agent="claude", phase="start")
    text = repo.kaizen("report", "--by", "session", "--full").stdout
    reverts, value = text.partition("Every figure")[0].split("witness:")
    assert "idle" in value and "idle" not in reverts


def test_lines_that_cannot_be_read_are_null(repo, tmp_path):
    repo.commit({"a": "1\n"})
    repo.commit({"b": "2\n"})
    found = repo.clone(tmp_path / "clone", "--depth=1").json("explain")
    assert (found["lines_added"], found["lines_surviving"]) == (None, None)


def test_pooling_unlike_settings_gives_a_warning(repo, tmp_path):
    repo.commit({"a": "1\n"})
    other = Repo.create(tmp_path / "other")
    other.commit({".kaizen/config.yaml": "survival_days: 7\n"})
    (warning,) = repo.json("report", "--repo", ".", "--repo", other.path)["warnings"]
    assert "differ in `survival_days` (7 in other; 14 in repo)" in warning
