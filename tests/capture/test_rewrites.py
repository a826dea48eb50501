"""The session that wrote a change keeps the credit through every local rewrite."""

import shutil
import sys
from pathlib import Path

import pytest

import git_kaizen
from git_kaizen.capture.catch_up import catch_up, missed_commits
from git_kaizen.capture.identity import identify
from git_kaizen.install.hooks import Hooks
from git_kaizen.relink.rewrite import Rewrite, carry
from git_kaizen.store.read import read_records

from scratch import Repo, numbered

REWRITER = {"KAIZEN_AGENT": "rewriter", "KAIZEN_SESSION": "z"}


def start_topic(repo):
    """On `topic`, sessions a, b and c have each added the file of their name."""
    Hooks(repo.open()).install()
    repo.commit({"base": "0\n"}, "base")
    repo.git("switch", "-qc", "topic")
    for name in "abc":
        repo.commit({name: numbered(name, 4)}, name, session=name)
    repo.hooked = True
    return repo


@pytest.fixture(scope="module")
def _template(tmp_path_factory):
    return start_topic(Repo.create(tmp_path_factory.mktemp("topic")))


@pytest.fixture
def topic(_template, tmp_path):
    repo = Repo(shutil.copytree(_template.path, tmp_path / "repo"))
    repo.now, repo.hooked = _template.now, True
    repo.git("update-index", "--refresh")
    return repo


@pytest.fixture(params=[{}, REWRITER], ids=["person", "agent"])
def rewriter(request):
    return request.param


def credits(repo):
    """The sessions of each commit after the first, oldest first."""
    records = read_records(repo.open())
    return [
        "".join(sorted(r.text("session_id") for r in records.on(oid) if r.claims_authorship))
        for oid in repo.git("rev-list", "--reverse", "--topo-order", "HEAD").split()[1:]
    ]


def move_main(repo, files=None):
    repo.git("switch", "-q", "main")
    repo.commit(files or {"main": "1\n"}, "main moves")
    repo.git("switch", "-q", "topic")


def rebase(repo, todo, *options, status=0):
    """In `todo`, {a}, {b} and {c} are the three commits."""
    ids = dict(zip("abc", repo.git("rev-list", "--reverse", "main..").split(), strict=False))
    plan = repo.path.parent / "todo"
    plan.write_text(todo.format(**ids).replace("; ", "\n") + "\n")
    env = REWRITER | {"GIT_SEQUENCE_EDITOR": f"cp {plan}", "GIT_EDITOR": "echo edited >"}
    repo.git("rebase", "-i", *options, "main", env=env, status=status)


def test_an_amend_copies_the_same_record_and_links_the_commits(topic, rewriter):
    old, before = topic.head(), topic.records("commit")
    topic.write({"c": numbered("c", 6)})
    topic.git("commit", "-a", "--amend", "-m", "better", env=rewriter)
    assert credits(topic) == ["a", "b", "c"]
    assert topic.records("commit") == before
    (link,) = topic.records("link")
    assert (link["commit"], link["sources"], link["how"]) == (topic.head(), [old], "amend")


@pytest.mark.parametrize(("session", "expected"), [("c", "c"), ("z", "cz")])
def test_writing_most_of_an_amended_commit_earns_a_share(topic, session, expected):
    topic.write({"new": numbered("new", 20)})
    topic.git("add", "new")
    topic.make("commit", "--amend", "--no-edit", session=session)
    assert credits(topic) == ["a", "b", expected]


def test_rewording_a_persons_root_commit_earns_nothing(repo):
    Hooks(repo.open()).install()
    repo.commit({"a": "1\n"})
    repo.git("commit", "--amend", "-m", "reworded", env=REWRITER)
    assert repo.records() == []


def test_the_main_rewrites_work_in_every_storage_format(any_repo):
    repo = start_topic(any_repo)
    move_main(repo)
    repo.git("rebase", "main")
    assert credits(repo) == ["", "a", "b", "c"]
    repo.git("reset", "--soft", "HEAD~2")
    repo.git("commit", "-m", "both")
    assert credits(repo) == ["", "a", "bc"]
    repo.git("switch", "-q", "main")
    repo.git("cherry-pick", "topic")
    assert credits(repo) == ["", "bc"]
    repo.assert_sound()


@pytest.mark.parametrize("backend", ["--merge", "--apply"])
def test_a_rebase_credits_the_writers(topic, backend, rewriter):
    move_main(topic)
    topic.git("rebase", backend, "main", env=rewriter)
    assert credits(topic) == ["", "a", "b", "c"]
    assert len(topic.records("commit")) == 3


@pytest.mark.parametrize("moved", [False, True], ids=["in place", "onto new base"])
@pytest.mark.parametrize(
    ("todo", "expected"),
    [
        ("pick {a}; squash {b}; pick {c}", ["ab", "c"]),
        ("pick {a}; fixup {c}; fixup -C {b}", ["abc"]),
        ("reword {a}; p {c}; r {b}", ["a", "c", "b"]),
        ("pick {a}; drop {b}; pick {c}", ["a", "c"]),
        ("pick {a}; x git commit --amend -m one; x git commit --amend -m two", ["a"]),
        ("pick {a}; x touch n && git add n && git commit -m n; fixup {b}", ["a", "bz"]),
    ],
)
def test_interactive_rebases(topic, todo, expected, moved):
    if moved:
        move_main(topic)
    rebase(topic, todo)
    assert credits(topic) == [""] * moved + expected


@pytest.mark.parametrize("moved", [False, True], ids=["in place", "onto new base"])
def test_a_commit_added_at_an_edit_stop_is_new_work(topic, moved):
    if moved:
        move_main(topic)
    rebase(topic, "edit {a}; edit {b}; pick {c}")
    topic.commit({"n": "1\n"}, session="n")
    topic.git("rebase", "--continue")
    topic.write({"b": numbered("b", 5)})
    topic.git("add", "b")
    topic.git("rebase", "--continue", env=REWRITER)
    assert credits(topic) == [""] * moved + ["a", "n", "b", "c"]


def test_a_commit_split_at_an_edit_stop_credits_each_piece(topic):
    move_main(topic)
    rebase(topic, "edit {a}; pick {b}")
    topic.git("reset", "HEAD^")
    topic.commit({"a": numbered("a", 1)}, session="z")
    topic.commit({"a": numbered("a", 4)})
    topic.git("rebase", "--continue")
    assert credits(topic) == ["", "a", "a", "b"]


@pytest.mark.parametrize("backend", ["--merge", "--apply"])
@pytest.mark.parametrize(("skipped", "expected"), [("a", ["b", "c"]), ("b", ["a", "c"])])
def test_a_skipped_commit_gives_its_records_to_nobody(topic, backend, skipped, expected):
    move_main(topic, {skipped: "conflict\n"})
    topic.git("rebase", backend, "main", status=1)
    topic.git("rebase", "--skip")
    assert credits(topic) == ["", *expected]


def test_new_work_at_a_stop_of_rebase_apply_is_its_sessions_alone(topic):
    move_main(topic, {"b": "conflict\n"})
    topic.git("rebase", "--apply", "main", status=1)
    topic.git("reset", "--hard")
    topic.commit({"n": "1\n"}, session="n")
    topic.git("rebase", "--skip")
    assert credits(topic) == ["", "a", "n", "c"]


def test_an_autosquash_starts_python_once(topic, tmp_path):
    for name in "ab":
        topic.commit({name: numbered(name, 5)}, f"fixup! {name}", session=name.upper())
    trace = {"GIT_TRACE": str(tmp_path / "trace")}
    topic.git("rebase", "-i", "--autosquash", "main", env=REWRITER | trace)
    assert credits(topic) == ["Aa", "Bb", "c"]
    assert (tmp_path / "trace").read_text().count("--show-object-format") == 1


def test_the_hook_of_a_rewrite_loads_no_slow_module(repo):
    script = "import sys; sys.path.append(sys.argv[1]); import git_kaizen.capture.rewrites"
    command = (sys.executable, "-I", "-S", "-c", f"{script}; print(*sys.modules)")
    loaded = repo.run(*command, Path(git_kaizen.__file__).parents[1]).stdout.split()
    assert not {"dataclasses", "subprocess", "tempfile"}.intersection(loaded)


def test_an_amend_at_a_break_needs_no_end_of_the_rebase(topic):
    rebase(topic, "pick {a}; fixup {b}; break")
    topic.git("commit", "--amend", "-m", "reworded")
    topic.git("rebase", "--quit")
    assert credits(topic) == ["ab"]


@pytest.mark.parametrize("skipped", "bc")
def test_a_skipped_fixup_gives_its_records_to_nobody(topic, skipped):
    move_main(topic, {skipped: "conflict\n"})
    rebase(topic, "pick {a}; squash {b}; fixup {c}", status=1)
    topic.git("rebase", "--skip")
    assert credits(topic) == ["", "abc".replace(skipped, "")]


@pytest.mark.parametrize("backend", ["--merge", "--apply"])
def test_a_commit_that_became_empty_gives_its_records_to_nobody(topic, backend):
    move_main(topic, {"b": numbered("b", 4), "more": "1\n"})
    topic.git("rebase", backend, "main")
    assert credits(topic) == ["", "a", "c"]


@pytest.mark.parametrize("by_hand", [False, True])
def test_resolving_a_conflict_earns_nothing(topic, by_hand):
    move_main(topic, {"b": "conflict\n"})
    topic.git("rebase", "main", status=1)
    topic.write({"b": "resolved\n"})
    topic.git("add", "b")
    if by_hand:
        topic.git("commit", "-m", "resolved", env=REWRITER)
    topic.git("rebase", "--continue", env=REWRITER)
    assert credits(topic) == ["", "a", "b", "c"]


def test_an_aborted_rebase_changes_nothing(topic):
    move_main(topic, {"c": "conflict\n"})
    topic.git("rebase", "main", status=1)
    topic.git("rebase", "--abort")
    topic.commit({"d": "1\n"})
    assert credits(topic) == ["a", "b", "c", ""]


def test_cherry_picks_credit_the_writers(topic, rewriter):
    move_main(topic, {"b": "conflict\n"})
    topic.git("switch", "-q", "main")
    topic.git("cherry-pick", "main..topic", env=rewriter, status=1)
    topic.write({"b": "resolved\n"})
    topic.git("add", "b")
    topic.git("cherry-pick", "--continue", env=rewriter)
    topic.commit({"d": "1\n"})
    assert credits(topic) == ["", "a", "b", "c", ""]


def test_cherry_picks_committed_later_credit_the_writers(topic, rewriter):
    topic.git("switch", "-q", "main")
    topic.git("cherry-pick", "--no-commit", "topic~2", "topic")
    topic.git("commit", "-m", "two of three", env=rewriter)
    topic.commit({"d": "1\n"})
    assert credits(topic) == ["ac", ""]


def test_a_squash_merge_credits_every_writer(topic, rewriter):
    topic.commit({"a": numbered("d", 4)}, session="d")
    move_main(topic)
    topic.git("switch", "-q", "main")
    topic.git("merge", "--squash", "topic")
    topic.git("commit", "-m", "all", env=rewriter)
    assert credits(topic) == ["", "abcd"]


def test_an_abandoned_squash_credits_nobody(topic):
    topic.git("switch", "-q", "main")
    topic.git("merge", "--squash", "topic")
    topic.git("commit", env={"GIT_EDITOR": "false"}, status=1)
    topic.git("reset", "--hard")
    topic.commit({"d": "1\n"}, session="d")
    assert credits(topic) == ["d"]


@pytest.mark.parametrize(("discarded", "expected"), [("abc", "d"), ("b", "acd")])
def test_what_is_thrown_out_of_a_squash_credits_nobody(topic, discarded, expected):
    topic.git("switch", "-q", "main")
    topic.git("merge", "--squash", "topic")
    topic.git("rm", "-qf", *discarded)
    topic.commit({"d": numbered("d", 20)}, session="d")
    assert credits(topic) == [expected]


def test_a_squash_keeps_its_writers_across_a_rename_and_a_conflict(topic):
    topic.git("branch", "-f", "main", "topic")
    topic.commit({"a": numbered("a", 5)}, session="d")
    topic.commit({"b": numbered("b", 5)}, session="e")
    topic.git("switch", "-q", "main")
    topic.commit({"a": None, "moved": numbered("a", 4), "b": "conflict\n"})
    topic.git("merge", "--squash", "topic", status=1)
    topic.commit({"b": "resolved\n"})
    assert credits(topic)[-1] == "de"


def test_a_soft_reset_may_be_committed_on_another_branch(topic, rewriter):
    topic.git("reset", "--soft", "HEAD~")
    topic.git("switch", "-q", "main")
    topic.git("commit", "-m", "belongs here", env=rewriter)
    assert credits(topic) == ["c"]


def test_a_soft_reset_credits_every_writer(topic, rewriter):
    topic.commit({"b": numbered("d", 4)}, session="d")
    topic.git("reset", "--soft", "HEAD~1")
    topic.git("reset", "--soft", "HEAD~2")
    topic.git("switch", "-qc", "tidy")
    topic.git("commit", "-m", "all", env=rewriter)
    topic.commit({"e": "1\n"})
    assert credits(topic) == ["a", "bcd", ""]


def test_a_soft_reset_needs_no_older_reflog(topic):
    topic.git("reflog", "expire", "--expire=all", "--all")
    topic.git("reset", "--soft", "HEAD~2")
    topic.git("commit", "-m", "both")
    assert credits(topic) == ["a", "bc"]


def test_a_soft_reset_and_an_amend_fold_commits(topic, rewriter):
    topic.git("reset", "--soft", "HEAD~2")
    topic.git("commit", "--amend", "--no-edit", env=rewriter)
    assert credits(topic) == ["abc"]


def test_commits_regrouped_after_a_reset_keep_their_own_writers(topic):
    topic.git("reset", "main")
    for name in "ca":
        topic.git("add", name)
        topic.git("commit", "-m", name)
    assert credits(topic) == ["c", "a"]


def test_leaving_a_commit_out_of_a_soft_reset_drops_its_writer(topic):
    topic.git("reset", "--soft", "main")
    topic.git("rm", "-qf", "b")
    topic.git("commit", "-m", "without b")
    assert credits(topic) == ["ac"]


def test_a_hard_reset_gives_its_records_to_nobody(topic):
    topic.commit({"base": "1\n"}, session="d")
    topic.git("reset", "--hard", "HEAD~2")
    topic.commit({"base": "2\n", "c": "another attempt\n"}, session="e")
    assert credits(topic) == ["a", "b", "e"]


def test_binary_files_and_deletions_follow_a_reset(topic):
    topic.commit({"image": b"\0\1"}, session="d")
    topic.commit({"a": None}, session="e")
    topic.git("reset", "--soft", "HEAD~2")
    topic.git("commit", "-m", "both")
    assert credits(topic) == ["a", "b", "c", "de"]


def test_fetched_records_follow_a_rewrite(topic):
    topic.git("update-ref", "refs/kaizen/remotes/origin/kaizen", "refs/notes/kaizen")
    topic.git("update-ref", "-d", "refs/notes/kaizen")
    topic.git("commit", "--amend", "-m", "reworded")
    assert credits(topic) == ["a", "b", "c"]


def test_carrying_twice_writes_one_link_that_every_clone_spells_alike(topic):
    rewrite = Rewrite(topic.git("rev-parse", "main"), [topic.head()], "hosted", time=topic.now)
    for _ in range(2):
        assert carry(topic.open(), [rewrite]) is None
    assert [r.line for r in read_records(topic.open()).of_kind("link")] == [rewrite.link()]


def test_a_change_too_large_to_compare_follows_a_plain_squash(topic, monkeypatch):
    monkeypatch.setattr("git_kaizen.capture.sources._MAX_PATCH_BYTES", 10)
    topic.git("reset", "--soft", "HEAD~2")
    topic.git("-c", "core.hooksPath=", "commit", "-m", "both")
    catch_up(topic.open(), missed_commits(topic.open(), 1), identify(topic.open(), REWRITER))
    assert credits(topic) == ["a", "bc"]
