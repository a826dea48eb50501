import shutil

import pytest

from git_kaizen.git.process import Process
from git_kaizen.relink.search import stranded_claims
from git_kaizen.store.read import read_records

from hub import NOTES, Hub, sync
from scratch import HOUR, Repo, numbered

STRANGER = ("Someone Else", "else@example.com")


@pytest.fixture
def hub(tmp_path):
    return Hub.start(tmp_path / "hub.git")


def edit(repo, old, new, path="app.py", **who):
    return repo.commit({path: (repo.path / path).read_text().replace(old, new)}, new, **who)


def propose(dev, name="topic", start="main", remote="origin"):
    """Two sessions' commits on a pushed branch."""
    dev.git("switch", "-qc", name, start)
    dev.commit({f"{name}.py": numbered(name, 9)}, f"add {name}", session=f"{name}-1")
    dev.commit({f"{name}.py": numbered(name, 12)}, f"extend {name}", session=f"{name}-2")
    dev.git("push", "-q", remote, name)


def squash(hub, name="topic", onto="main", message="Merged (#7)", **who):
    host = hub.seed
    host.git("fetch", "-q")
    host.git("switch", "-q", onto)
    host.git("merge", "-q", "--squash", f"origin/{name}")
    commit = host.make("commit", "-qm", message, **who)
    host.git("push", "-q", "origin", onto, f":{name}")
    return commit


def forget(dev, name="topic"):
    dev.git("switch", "-q", "main")
    dev.git("branch", "-qD", name)
    dev.git("pull", "-q", "--prune")


def collect_garbage(*repos):
    for repo in repos:
        repo.git("reflog", "expire", "--expire=now", "--all")
        repo.git("gc", "-q", "--prune=now")


def authors(repo, commit):
    held = read_records(repo.open()).on(commit)
    return {record.text("session_id") for record in held if record.claims_authorship}


def stranded(repo):
    return len(stranded_claims(repo.open(), read_records(repo.open())))


@pytest.mark.parametrize("storage", ["files", "sha256", "reftable"])
def test_a_teammate_relinks_a_squash_whose_branch_is_gone_everywhere(tmp_path, storage):
    hub = Hub.start(tmp_path / "hub.git", storage)
    dev = hub.member("dev", hooks=True)
    dev.git("switch", "-qc", "topic")
    edit(dev, "app_30 =", "thirty =", session="a")
    edit(dev, "app_35 =", "thirty_five =", session="b")
    dev.commit({"logo.bin": b"\0\1"}, "by hand")
    dev.git("push", "-q", "origin", "topic")
    moved_on = edit(hub.seed, "app_2 =", "import os\nimport re\napp_2 =")
    commit = squash(hub)
    collect_garbage(hub)
    teammate = hub.member("teammate")
    assert [r.commit for r in sync(teammate).relinked] == [commit]
    assert authors(hub, commit) == {"a", "b"} and not authors(hub, moved_on)
    assert len(hub.records("commit")) == 2 and stranded(teammate) == 0


@pytest.mark.parametrize("hooks", [True, False])
def test_a_branch_pushed_to_a_fork_or_without_the_hook_is_described_too(hub, hooks):
    dev = hub.member("dev", hooks=hooks)
    if hooks:
        dev.git("remote", "add", "fork", hub.path)
    propose(dev, remote="fork" if hooks else "origin")
    assert not hub.records()
    if not hooks:
        sync(dev)
    commit = squash(hub)
    dev.git("fetch", "-q", "--all", "--prune")
    forget(dev)
    collect_garbage(dev, hub)
    assert [r.commit for r in sync(dev).relinked] == [commit]


def test_a_hosted_rebase_keeps_each_commits_author(hub):
    dev = hub.member("dev", hooks=True)
    propose(dev)
    edit(hub.seed, "app_2 =", "two =")
    hub.seed.git("fetch", "-q")
    hub.seed.git("cherry-pick", "HEAD..origin/topic")
    hub.seed.git("push", "-q", "origin", "main", ":topic")
    forget(dev)
    collect_garbage(dev, hub)
    assert stranded(dev) == 2
    sync(dev)
    assert authors(dev, dev.git("rev-parse", "HEAD~")) == {"topic-1"}
    assert authors(dev, dev.head()) == {"topic-2"}


def test_two_clones_add_the_same_lines_and_a_second_sync_adds_none(hub):
    dev = hub.member("dev")
    propose(dev)
    sync(dev)
    teammate = hub.member("teammate")
    commit = squash(hub)
    for clone in (dev, teammate):
        assert sync(clone, push=False).relinked
    note = dev.git("notes", "--ref=kaizen", "show", commit)
    assert note == teammate.git("notes", "--ref=kaizen", "show", commit)
    before = dev.git("rev-parse", NOTES)
    (dev.path / ".git/kaizen/cache/history.sqlite").write_text('{"heads": [1]}')
    assert not sync(dev).relinked and dev.git("rev-parse", NOTES) == before


@pytest.mark.parametrize("storage", ["files", "sha256"])
def test_a_squash_is_followed_across_a_rename_and_inside_a_merge(tmp_path, storage):
    hub = Hub.start(tmp_path / "hub.git", storage)
    dev = hub.member("dev")
    dev.git("switch", "-qc", "topic")
    edit(dev, "app_30 =", "thirty =", session="a")
    dev.git("push", "-q", "origin", "topic")
    hub.seed.git("mv", "app.py", "main.py")
    hub.seed.commit()
    hub.seed.revert(edit(hub.seed, "app_30 =", "conflicting =", "main.py"))
    hub.seed.git("switch", "-qc", "queue")
    commit = squash(hub, onto="queue")
    hub.seed.git("switch", "-q", "main")
    hub.seed.git("merge", "-q", "--no-ff", "queue")
    hub.seed.git("push", "-q", "origin", "main", ":queue")
    sync(dev)
    assert authors(dev, commit) == {"a"}


@pytest.mark.parametrize("kept", ["refs/merge-requests/7/head", "in the clone"])
def test_a_branch_that_ends_in_an_unrecorded_commit_is_found(hub, kept):
    dev = hub.member("dev")
    propose(dev)
    sync(dev)
    dev.commit({"topic.py": numbered("reviewed", 12)})
    dev.git("push", "-q", "origin", "topic", *[f"topic:{kept}"] * kept.startswith("refs/"))
    commit = squash(hub)
    forget(dev)
    clone = dev if kept == "in the clone" else hub.member("teammate")
    refs = clone.git("for-each-ref", "refs/heads", "refs/remotes", "refs/pull")
    sync(clone)
    assert authors(clone, commit) == {"topic-1", "topic-2"}
    assert clone.git("for-each-ref", "refs/heads", "refs/remotes", "refs/pull") == refs


def test_a_suggestion_applied_on_the_host_is_found_by_the_reviews_number(hub):
    dev = hub.member("dev")
    propose(dev)
    hub.seed.git("fetch", "-q")
    hub.seed.git("switch", "-q", "topic")
    edit(hub.seed, "topic_3 =", "three =", "topic.py")
    hub.seed.git("push", "-q", "origin", "topic", "topic:refs/pull/7/head")
    commit = squash(hub)
    sync(dev)
    assert authors(dev, commit) == {"topic-1", "topic-2"}


def test_stacked_branches_each_keep_their_own(hub):
    dev = hub.member("dev")
    propose(dev, "lower")
    propose(dev, "upper", "lower")
    lower, upper = squash(hub, "lower"), squash(hub, "upper")
    sync(dev)
    assert authors(dev, lower) == {"lower-1", "lower-2"}
    assert authors(dev, upper) == {"upper-1", "upper-2"}


def test_a_squash_into_another_branch_is_followed_to_the_trunk(hub):
    dev = hub.member("dev", hooks=True)
    hub.seed.git("switch", "-qc", "develop")
    hub.seed.commit({"next.py": numbered("next", 5)})
    hub.seed.git("push", "-q", "origin", "develop")
    dev.git("fetch", "-q")
    propose(dev, start="origin/develop")
    inner = squash(hub, onto="develop")
    edit(hub.seed, "topic_3 =", "three =", "topic.py")
    hub.seed.git("push", "-q", "origin", "develop")
    forget(dev)
    collect_garbage(dev, hub)
    outer = squash(hub, "develop")
    sync(dev)
    assert authors(dev, inner) == authors(dev, outer) == {"topic-1", "topic-2"}


def test_a_squash_into_a_branch_needs_no_fetch_first(hub):
    hub.seed.git("push", "-q", "origin", "main:develop")
    dev = hub.member("dev")
    propose(dev)
    commit = squash(hub, onto="develop")
    assert [rewrite.commit for rewrite in sync(dev).relinked] == [commit]


def test_work_that_goes_on_after_a_squash_goes_to_the_next_one(hub):
    dev = hub.member("dev")
    propose(dev)
    sync(dev)
    first = squash(hub)
    dev.git("pull", "-q", "--no-rebase", "origin", "main")
    edit(dev, "topic_3 =", "three =", "topic.py", session="later")
    dev.git("push", "-q", "origin", "topic")
    second = squash(hub)
    sync(dev)
    assert authors(dev, first) == {"topic-1", "topic-2"} and authors(dev, second) == {"later"}


def test_a_reapplied_squash_is_not_linked_again(hub):
    dev = hub.member("dev")
    propose(dev)
    commit = squash(hub)
    again = hub.seed.revert(hub.seed.revert(commit))
    hub.seed.git("push", "-q")
    sync(dev), sync(dev)
    assert authors(dev, commit) and not authors(dev, again)


@pytest.mark.parametrize("option", ["--filter=tree:0", "--depth=3"])
def test_reduced_clones_relink_too(hub, option):
    propose(hub.member("dev", hooks=True))
    commit = squash(hub)
    hub.seed.commit({"topic.py": None})
    hub.seed.git("push", "-q")
    assert [r.commit for r in sync(hub.member("reduced", option)).relinked] == [commit]


def test_a_branch_replayed_without_hooks_needs_no_remote(repo):
    repo.commit({"app.py": numbered("app", 40)})
    repo.git("switch", "-qc", "topic")
    edit(repo, "app_30 =", "thirty =", session="a")
    repo.git("switch", "-q", "main")
    edit(repo, "app_2 =", "two =")
    repo.git("rebase", "-q", "main", "topic")
    sync(repo)
    assert authors(repo, repo.head()) == {"a"}


@pytest.mark.parametrize(
    ("old", "new", "who"),
    [
        ("app_30 =", "other =", {}),
        ("app_30 =", "thirty =", {"author": STRANGER}),
        ("app_30 =", "thirty =", {"session": "b"}),
    ],
    ids=["another change", "a stranger's small fix", "another session's own commit"],
)
def test_without_proof_nothing_is_linked(repo, old, new, who):
    repo.commit({"app.py": numbered("app", 40)})
    edit(repo, "app_30 =", "thirty =", session="a")
    repo.git("reset", "-q", "--hard", "HEAD~")
    repo.commit({"app.py": numbered("app", 40).replace(old, new)}, "A fix", **who)
    assert not sync(repo).relinked and stranded(repo) == 1


def test_work_done_again_is_not_the_source_of_the_original(repo):
    repo.commit()
    repo.revert(repo.commit({"a.py": numbered("a", 9)}))
    repo.git("switch", "-qc", "again")
    repo.commit({"a.py": numbered("a", 9)}, session="a")
    assert not sync(repo).relinked


@pytest.mark.parametrize(("message", "credited"), [("Fix it", set()), ("try b (#2)", {"b"})])
def test_of_two_equal_attempts_only_one_that_the_message_names_counts(repo, message, credited):
    repo.commit()
    for session in "ab":
        repo.commit({"a.py": numbered("a", 9)}, f"try {session}", session=session)
        repo.git("reset", "-q", "--hard", "HEAD~")
    commit = repo.commit({"a.py": numbered("a", 9)}, message)
    sync(repo), sync(repo)
    assert authors(repo, commit) == credited


@pytest.mark.skipif(not shutil.which("git-filter-repo"), reason="needs git-filter-repo")
@pytest.mark.parametrize(
    ("syncing", "paths"),
    [
        ("the filtered clone", "--invert-paths --path secret"),
        ("the filtered clone", "--path-glob *.py"),
        ("a teammate", "--invert-paths --path secret"),
    ],
)
def test_records_follow_a_history_that_filter_repo_has_rewritten(hub, tmp_path, syncing, paths):
    dev = Repo.create(tmp_path / "dev")
    dev.git("remote", "add", "origin", hub.path)
    dev.init()
    dev.commit({"a.py": numbered("a", 9), "secret": "1"}, "root", session="root")
    dev.commit({"secret": "2"}, "only the secret", session="dropped")
    dev.commit({"a.py": numbered("a", 10), "secret": "3"}, "both", session="both")
    dev.commit({"b.py": "b = 1\n"}, "unrelated", session="unrelated")
    dev.git("push", "-quf", "origin", "main")
    teammate = hub.member("teammate", hooks=True)
    dev.git("filter-repo", "--force", *paths.split())
    dev.git("remote", "add", "origin", hub.path)
    dev.git("push", "-q", "--force", "origin", "main")
    assert sync(dev if syncing == "the filtered clone" else teammate).relinked
    commits = dev.git("rev-list", "main").split()
    assert [authors(hub, commit) for commit in commits] == [{"unrelated"}, {"both"}, {"root"}]
    assert not sync(dev).relinked and not sync(teammate).relinked


def test_equal_dates_and_subjects_alone_link_nothing(repo):
    repo.commit()
    repo.commit({"a.py": numbered("a", 9)}, "Try", session="a")
    repo.git("reset", "-q", "--hard", "HEAD~")
    repo.now -= 2 * HOUR
    repo.commit({"a.py": numbered("b", 9)}, "Try")
    assert not sync(repo).relinked


@pytest.mark.parametrize("pick", ["clean", "with a conflict", "amended into other work"])
def test_a_pick_made_before_the_records_arrived_gets_the_original_session(hub, pick):
    hub.seed.git("switch", "-qc", "release")
    edit(hub.seed, "app_30 =" if pick == "with a conflict" else "app_2 =", "older =")
    hub.seed.git("push", "-q", "origin", "release")
    dev, maintainer = hub.member("dev"), hub.member("maintainer", hooks=True)
    fix = edit(dev, "app_30 =", "checked = True\nthirty =", session="a")
    dev.git("push", "-q")
    maintainer.git("fetch", "-q")
    maintainer.git("switch", "-q", "release")
    maintainer.git("cherry-pick", "-x", "-Xtheirs", fix)
    if pick == "amended into other work":
        maintainer.write({"app.py": numbered("other", 40)})
        maintainer.git("commit", "-qa", "--amend", "--no-edit")
    sync(dev), sync(maintainer)
    expected = set() if pick == "amended into other work" else {"a"}
    assert authors(hub, maintainer.head()) == expected and authors(hub, fix) == {"a"}
    assert not sync(maintainer).relinked


def test_more_branches_take_no_more_processes(tmp_path, monkeypatch):
    started, counts, start = [], [], Process.__init__
    monkeypatch.setattr(Process, "__init__", lambda *a: started.append(a) or start(*a))
    for count in (1, 3):
        hub = Hub.start(tmp_path / f"hub{count}.git")
        dev = hub.member(f"dev{count}")
        for n in range(count):
            propose(dev, f"topic{n}")
            squash(hub, f"topic{n}")
        started.clear()
        assert len(sync(dev).relinked) == count
        counts.append(len(started))
    assert counts[0] == counts[1]
