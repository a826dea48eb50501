import pytest

from git_kaizen.git.pushing import is_dry_run

from hub import NOTES, AsksForPassword, Hub, ids, served, sync, watch


@pytest.fixture
def hub(tmp_path):
    return Hub.start(tmp_path / "hub.git")


@pytest.fixture
def clone(hub):
    clone = hub.member("clone", hooks=True)
    clone.commit({"a": "1"}, session="a")
    return clone


def test_a_push_publishes_the_branch_and_the_union_and_nothing_else(hub, clone):
    other = hub.member("other")
    theirs = watch(other)
    sync(other)
    clone.git("tag", "-am", "private", "v0", "HEAD~")
    done = clone.run("git", "push", "-q")
    assert done.stdout + done.stderr == ""
    assert hub.head() == clone.head() and not hub.git("tag")
    assert ids(hub) == ids(clone, "commit") | {theirs}
    late = watch(clone)
    clone.git("push", "-q")
    assert late in ids(hub)


def test_no_dry_run_publishes(hub, clone):
    clone.git("config", "alias.try", "push --dry-run")
    for command in (["push", "-n"], ["-C", ".", "push", "origin", "main", "--dry"], ["try"]):
        clone.git(*command)
    assert not ids(hub)


@pytest.mark.parametrize(
    ("arguments", "dry"),
    [
        ("-fn", True),
        ("-no x", True),
        ("--dr origin", True),
        ("--force -n", True),
        ("-n --no-dry-run", False),
        ("-o -n", False),
        ("-onotify", False),
        ("--push-option -n", False),
        ("--no-thin origin -- -n", False),
    ],
)
def test_dry_runs_are_told_as_git_tells_them(arguments, dry):
    assert is_dry_run(arguments.split()) == dry


def test_only_the_chosen_remote_gets_records(hub, clone, tmp_path):
    public = Hub.start(tmp_path / "public.git")
    clone.git("remote", "add", "public", public.path)
    clone.git("push", "-qf", "public", "main")
    clone.init("--no-push")
    clone.git("push", "-q")
    assert not ids(public) and not ids(hub)


@pytest.mark.parametrize("arguments", [["main", NOTES], ["--mirror"]])
def test_the_user_may_push_the_notes_too(hub, clone, arguments):
    clone.git("push", "-q", "origin", *arguments)
    assert hub.head() == clone.head() and ids(hub) == ids(clone)


def test_rejected_notes_do_not_stop_the_push(hub, clone):
    hub.hook("update", f'test "$1" != {NOTES}')
    assert "origin rejects" in clone.run("git", "push", "-q").stderr
    assert hub.head() == clone.head()


def test_a_remote_that_falls_silent_does_not_stop_the_push(hub, clone):
    hub.hook("update", f'test "$1" != {NOTES} || sleep 600')
    clone.git("config", "kaizen.timeout", "1")
    assert "gave up on origin after 1 seconds" in clone.run("git", "push", "-q").stderr
    assert hub.head() == clone.head()


def test_the_hook_asks_for_no_password(hub, clone, tmp_path):
    hub.hook("askpass", f"touch {tmp_path}/asked")
    clone.git("config", "core.askPass", hub.path / "hooks/askpass")
    with served(hub, AsksForPassword) as url:
        # The user's own push goes to the hub directly; only ours meets the server.
        redirect = f"git config -f {clone.path}/.git/config remote.origin.url {url}"
        hub.hook("receive", f'{redirect}; git receive-pack "$@"')
        done = clone.run("git", "push", "-q", f"--receive-pack={hub.path}/hooks/receive")
    assert "could not read Username" in done.stderr
    assert not (tmp_path / "asked").exists() and hub.head() == clone.head()
