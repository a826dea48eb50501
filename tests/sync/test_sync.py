import contextlib
import os
import socket
from concurrent.futures import ThreadPoolExecutor

import pytest

from git_kaizen.errors import GitError
from git_kaizen.git.transport import Connection
from git_kaizen.sync.checkup import problems
from git_kaizen.sync.remotes import connect, disconnect

from hub import NOTES, Hub, ids, served, sync, watch

FULL = bool(os.environ.get("KAIZEN_TEST_FULL"))


@pytest.fixture
def hub(tmp_path):
    return Hub.start(tmp_path / "hub.git")


def findings(repo):
    return {problem.name: problem for problem in problems(repo.open())}


@pytest.mark.parametrize("storage", ["files", "sha256", "reftable"])
def test_two_clones_that_annotate_one_commit_converge(tmp_path, storage):
    hub = Hub.start(tmp_path / "hub.git", storage)
    one, two = hub.member("one"), hub.member("two")
    written = {watch(one), watch(two)}
    outcomes = [sync(clone) for clone in (one, two, one, two)]
    assert [(o.received, o.published) for o in outcomes] == [(0, 1), (1, 1), (1, 0), (0, 0)]
    assert len({repo.git("rev-parse", NOTES) for repo in (hub, one, two)}) == 1
    assert all(i in one.git("notes", "--ref=kaizen", "show") for i in written)
    hub.assert_sound()


@pytest.mark.parametrize("protocol", ["file", "http"])
def test_eight_clones_commit_and_push_at_once(hub, protocol):
    count, each = (8, 25) if FULL else (3, 1)
    clones = [hub.member(f"clone{n}", hooks=True) for n in range(count)]

    def work(clone):
        for n in range(each):
            clone.commit({"work": f"{clone.path.name} {n}"}, session=f"{clone.path.name}-{n}")
            clone.git("push", "-q", "origin", f"HEAD:refs/heads/{clone.path.name}")
        clone.kaizen("sync")

    with served(hub) if protocol == "http" else contextlib.nullcontext(hub.path) as url:
        for clone in clones:
            clone.git("remote", "set-url", "origin", url)
        with ThreadPoolExecutor(count) as pool:
            list(pool.map(work, clones))
        for clone in clones:
            sync(clone)
    assert len(ids(hub, "commit")) == count * each
    assert all(ids(clone) == ids(hub) for clone in clones)
    hub.assert_sound()


def test_a_plain_fetch_brings_records_and_erases_none(hub):
    one, two = hub.member("one"), hub.member("two")
    two.git("pull", "-q")
    ours, theirs = watch(two), watch(one)
    sync(one)
    two.git("fetch", "--prune")
    assert ids(two) == {ours, theirs}


def test_only_the_users_fetch_moves_the_ref_that_it_fetches_into(hub):
    one, two = hub.member("one", hooks=True), hub.member("two")
    watch(one), sync(one)
    one.git("fetch", "-q")
    fetched = one.git("for-each-ref", "refs/kaizen/remotes")
    for publish in (lambda: sync(one), lambda: one.git("push", "-q")):
        written = {watch(one), watch(two)}
        sync(two), publish()
        assert written <= ids(hub) == ids(one)
        assert one.git("for-each-ref", "refs/kaizen/remotes") == fetched != ""


def test_fetches_beside_our_pushes_never_fail(hub):
    one, two = hub.member("one"), hub.member("two")
    # Spelt out, because clones keep the setting that an earlier release gave them.
    assert "+refs/notes/kaizen*:refs/kaizen/remotes/origin/kaizen*" in one.git("config", "-l")
    one.init()
    # Git holds a ref's lock while this hook runs, which makes a collision likely.
    hook = one.path / ".git/hooks/reference-transaction"
    hook.write_text('#!/bin/sh\n[ "$1" != prepared ] || sleep 0.05\n')
    hook.chmod(0o755)
    with ThreadPoolExecutor() as pool:
        fetches = pool.submit(lambda: [one.git("fetch", "-p") for _ in range(300 if FULL else 20)])
        while not fetches.done():
            watch(two), sync(two)
            for publish in (lambda: one.git("push", "-q"), lambda: sync(one)):
                watch(one), publish()
        fetches.result()
    assert ids(hub) == ids(one) != set()


def test_init_brings_records_that_stock_git_shows(hub):
    one = hub.member("one")
    written = watch(one)
    sync(one)
    assert written in hub.member("two", hooks=True).git("notes", "--ref=kaizen", "show")


def test_the_command_tells_what_it_did(hub):
    one = hub.member("one")
    watch(one)
    assert one.kaizen("sync").stdout.split("\n")[:2] == [
        "Received 0 record(s) from origin.",
        "Published 1 record(s) to origin.",
    ]
    quiet = {"remote": "origin", "received": 0, "published": None, "relinked": [], "warnings": []}
    assert one.json("sync", "--no-push") == {"schema": 1, **quiet}
    assert "did you mean `origin`" in one.kaizen("sync", "orign", status=2).stderr


def test_without_a_remote_or_a_commit_there_is_nothing_to_do(repo):
    assert sync(repo).remote is None


def test_a_teammates_prune_and_a_mirror_push_are_repaired(hub):
    one, two = hub.member("one"), hub.member("two")
    one.commit({"private": "x"}, session="a")
    sync(one), sync(two)
    two.git("notes", "--ref=kaizen", "prune")
    two.git("push", "-q", "origin", NOTES)
    assert not ids(hub)
    assert sync(one).published == 1
    hub.seed.git("push", "-q", "--mirror")
    assert not ids(hub)
    assert sync(one).published == 1 and ids(hub) == ids(one)


def test_a_lost_race_is_retried(hub, monkeypatch):
    one, two = hub.member("one"), hub.member("two")
    written, push = {watch(one)}, Connection.push

    def overtaken(link, *args):
        if link.repo.work_tree == str(one.path) and len(written) < 3:
            written.add(watch(two))
            sync(two)
        return push(link, *args)

    monkeypatch.setattr(Connection, "push", overtaken)
    assert sync(one).published == 1
    assert ids(hub) == written and len(written) == 3


def test_a_remote_that_rejects_notes_is_named_with_its_reason(hub):
    one = hub.member("one")
    written = watch(one)
    hub.hook("pre-receive", "printf 'no notes \\033[31mhere\\n'; exit 1")
    errors = one.kaizen("sync", status=4).stderr
    assert "origin rejects" in errors and "no notes" in errors and "\033" not in errors
    assert ids(one) == {written}


def test_an_unreachable_remote_is_an_error(hub):
    one = hub.member("one")
    one.git("remote", "set-url", "origin", hub.path.with_name("gone"))
    with pytest.raises(GitError, match="does not appear to be a git repository"):
        sync(one)


def test_a_silent_remote_is_given_up(hub):
    one = hub.member("one")
    with socket.create_server(("127.0.0.1", 0)) as silent:
        one.git("remote", "set-url", "origin", f"http://127.0.0.1:{silent.getsockname()[1]}/x")
        with pytest.raises(GitError, match="gave up on origin"):
            sync(one, timeout=0.2)


def test_after_no_push_only_a_named_remote_gets_records(hub):
    one = hub.member("one")
    connect(one.open(), "origin", push=False)
    watch(one)
    assert sync(one).published is None and not ids(hub)
    assert sync(one, "origin").published == 1


def test_only_merged_records_are_passed_on(hub, tmp_path):
    private = Hub.start(tmp_path / "private.git")
    insider, one = private.member("insider"), hub.member("one")
    secret = watch(insider)
    sync(insider)
    one.git("remote", "add", "private", private.path)
    assert sync(one, "private", merging=False).received == 1
    sync(one)
    assert ids(one) == {secret} and not ids(hub)
    sync(one, "private", push=False), sync(one)
    assert ids(hub) == {secret}


def test_every_push_url_gets_the_union(hub, tmp_path):
    fork = Hub.start(tmp_path / "fork.git")
    one, other = hub.member("one"), fork.member("other")
    written = {watch(one), watch(other)}
    sync(other)
    for url in (fork.path, hub.path):
        one.git("remote", "set-url", "--add", "--push", "origin", url)
    sync(one)
    assert ids(fork) == ids(hub) == written


@pytest.mark.parametrize("option", ["--depth=1", "--filter=blob:none", "--filter=tree:0", "--bare"])
def test_reduced_clones_get_and_give_every_record(hub, option):
    one = hub.member("one")
    written = set()
    for _ in range(2):
        written.add(watch(one))
        sync(one)
    reduced = hub.member("reduced", option)
    reduced.git("fetch", "-q", *[option] * (option == "--depth=1"))
    written.add(watch(reduced))
    assert ("unfetched" in findings(reduced)) == option.startswith("--filter")
    settings = reduced.git("config", "--local", "--list")
    sync(reduced)
    assert ids(reduced) == ids(hub) == written
    assert reduced.git("config", "--local", "--list") == settings


def test_notes_fetched_shallowly_reach_a_new_remote(hub, tmp_path):
    one, fork = hub.member("one"), Hub.start(tmp_path / "fork.git")
    for _ in range(2):
        watch(one), sync(one)
    shallow = hub.member("shallow", "--depth=1")
    shallow.git("fetch", "-q", "--depth=1")
    shallow.git("remote", "add", "fork", fork.path)
    sync(shallow), sync(shallow, "fork")
    assert ids(fork) == ids(one)


@pytest.mark.parametrize("spec", ["+refs/notes/*:refs/notes/*", "refs/notes/*:refs/notes/*"])
def test_the_users_own_notes_refspec_erases_nothing(hub, spec):
    one, two = hub.member("one"), hub.clone(hub.path.with_name("two"))
    two.git("config", "--add", "remote.origin.fetch", spec)
    before = (two.path / ".git/config").read_bytes()
    assert findings(two)["refspec"].wrong
    connect(two.open(), "origin", push=True)
    ours = watch(two)
    two.git("fetch", "--prune")
    theirs = watch(one)
    sync(one)
    two.git("pull", "-q")
    sync(two)
    assert ids(two) == {ours, theirs} and not findings(two)
    disconnect(two.open())
    assert ids(two) == {ours, theirs} and not two.git("for-each-ref", "refs/kaizen")
    assert (two.path / ".git/config").read_bytes() == before


def test_connecting_is_repeatable_and_undone_exactly(hub):
    one = hub.clone(hub.path.with_name("one"))
    one.git("remote", "add", "my.fork", "https://me:token@example.com/fork.git")
    before = (one.path / ".git/config").read_bytes()
    connect(one.open(), "origin", push=False)
    said = " ".join(connect(one.open(), "my.fork", push=True))
    assert "https://example.com/fork.git" in said and "token" not in said
    assert one.git("config", "--local", "--list").count("refs/kaizen") == 1
    disconnect(one.open())
    assert (one.path / ".git/config").read_bytes() == before


def test_a_renamed_or_removed_remote_is_tidied_without_loss(hub):
    one, two = hub.member("one"), hub.member("two")
    written = {watch(two)}
    sync(two)
    one.git("fetch", "-q")
    one.git("remote", "rename", "origin", "team")
    for problem in problems(one.open()):
        problem.fix()
    assert not findings(one) and ids(one) == written
    written.add(watch(one))
    assert "1 record(s)" in findings(one)["unpublished"].cause
    assert sync(one).remote == "team"
    one.git("remote", "remove", "team")
    for problem in problems(one.open()):
        problem.fix()
    assert ids(one) == written and not one.git("for-each-ref", "refs/kaizen")


def test_sync_asks_which_of_several_remotes_is_meant(repo):
    for name in ("one", "two"):
        repo.git("remote", "add", name, repo.path / name)
    assert "git kaizen sync REMOTE" in repo.kaizen("sync", status=2).stderr
