"""`init` keeps what was there running, and `uninstall` restores every byte."""

import os
import shutil
import sys

import pytest

from git_kaizen.install.hooks import Hooks

from scratch import Repo, git_version, numbered

needs_config_hooks = pytest.mark.skipif(git_version() < (2, 54), reason="needs git 2.54")


def snapshot(repo):
    """Every file and folder but the objects, refs and records."""
    state = {}
    for path in repo.path.rglob("*"):
        name = str(path.relative_to(repo.path))
        if not name.startswith((".git/kaizen", ".git/objects", ".git/refs", ".git/logs")):
            content = os.readlink(path) if path.is_symlink() else path.is_dir() or path.read_bytes()
            state[name] = content, path.lstat().st_mode
    return state


def add_hook(repo, name, text, mode=0o755):
    repo.write({name: text})
    (repo.path / name).chmod(mode)


def with_remote(repo, tmp_path):
    remote = Repo.create(tmp_path / "remote.git", "--bare")
    repo.git("remote", "add", "origin", remote.path)
    return remote


def test_init_is_repeatable_and_uninstall_restores_every_byte(repo, tmp_path):
    with_remote(repo, tmp_path)
    repo.commit({"tools/hook": "#!/bin/sh\n"})
    add_hook(repo, ".git/hooks/post-commit", b"#!/bin/sh\n# \xff\r\n", 0o700)
    add_hook(repo, ".git/hooks/pre-push", "switched off", 0o600)
    (repo.path / ".git/hooks/post-rewrite").symlink_to("../../tools/hook")
    before = snapshot(repo)
    repo.init()
    installed = snapshot(repo)
    repo.init()
    assert snapshot(repo) == installed
    assert repo.git("status", "--porcelain", "--ignored") == ""
    record = repo.record("session", session_id="s")
    for _ in range(2):
        repo.kaizen("uninstall")
        assert snapshot(repo) == before
    repo.commit(session="later")
    assert repo.records() == [record]


@pytest.mark.parametrize(
    "hook",
    [
        f"#!{sys.executable}\nopen('ran', 'w').write('post-commit\\n')\n",
        "echo post-commit >ran\n",
        '#!/bin/sh\n. "$(dirname "$0")/helper.sh"\n',
        '#!/bin/sh\nbasename "$0" >"$(dirname "$0")/../../ran"; exit 1\n',
    ],
    ids=["python", "no shebang", "uses a neighbour", "uses its path"],
)
def test_an_earlier_hook_keeps_running(repo, hook):
    add_hook(repo, ".git/hooks/post-commit", hook)
    repo.write({".git/hooks/helper.sh": 'basename "$0" >ran'})
    Hooks(repo.open()).install()
    repo.hooked = True
    repo.commit(session="s")
    assert (repo.path / "ran").read_text() == "post-commit\n"
    assert len(repo.records()) == 1


def test_earlier_hooks_keep_their_input_and_their_veto(repo, tmp_path):
    remote = with_remote(repo, tmp_path)
    for name in ("pre-push", "post-rewrite", "prepare-commit-msg"):
        hook = f'#!/bin/sh\n{{ echo "$1"; cat; }} >../{name}\ntest -z "$VETO"\n'
        add_hook(repo, f".git/hooks/{name}", hook)
    repo.init()
    old = repo.commit({"a": "1\n"}, session="s")
    repo.git("commit", "--amend", "-m", "no", env={"VETO": "1"}, status=1)
    new = repo.make("commit", "--amend", "-m", "yes")
    assert (tmp_path / "post-rewrite").read_text() == f"amend\n{old} {new}\n"
    repo.git("push", "origin", "main", env={"VETO": "1"}, status=1)
    assert remote.git("for-each-ref") == ""
    repo.git("push", "origin", "main")
    pushed = f"origin\nrefs/heads/main {new} refs/heads/main {'0' * 40}\n"
    assert (tmp_path / "pre-push").read_text() == pushed
    assert {record["kind"] for record in remote.records()} == {"commit", "link"}


def test_a_hook_written_over_ours_is_chained_and_the_first_is_not_lost(repo):
    add_hook(repo, ".git/hooks/post-commit", "# first\n")
    hooks = Hooks(repo.open())
    hooks.install()
    add_hook(repo, ".git/hooks/post-commit", "# second\n")
    hooks.install()
    hooks.uninstall()
    kept = {path.name: path.read_text() for path in hooks.folder.glob("post-commit*")}
    assert kept == {"post-commit": "# second\n", "post-commit.before-kaizen": "# first\n"}


def test_the_worktree_of_init_may_go_and_the_clone_may_move(repo, tmp_path):
    repo.commit()
    shutil.rmtree(repo.path / ".git/hooks")
    repo.git("worktree", "add", "-q", tmp_path / "linked")
    Repo(tmp_path / "linked").init("--agent", "codex")
    repo.git("worktree", "remove", "--force", tmp_path / "linked")
    moved = Repo(repo.path.rename(tmp_path / "it's moved $here"))
    moved.hooked = True
    moved.commit(session="s")
    assert len(moved.records()) == 1
    moved.kaizen("doctor")


def test_init_fetches_the_teams_records_and_says_what_it_publishes(repo, tmp_path):
    repo.commit(session="s")
    clone = repo.clone(tmp_path / "clone")
    said = clone.init().stdout
    assert "Fetched 1 record(s) from origin" in said and repo.path.as_uri() in said
    assert clone.git("notes", "--ref=kaizen", "show")


def test_no_push_lasts_until_it_is_withdrawn(repo, tmp_path):
    remote = with_remote(repo, tmp_path)
    repo.init("--no-push")
    assert repo.json("init")["push"] is False
    repo.commit(session="s")
    repo.git("push", "origin", "main")
    assert remote.records() == []
    repo.init("--push")
    repo.git("push", "origin", "main")
    assert len(remote.records()) == 1


def test_an_unknown_remote_changes_nothing_and_an_unreachable_one_warns(repo, tmp_path):
    repo.git("remote", "add", "origin", tmp_path / "absent")
    before = snapshot(repo)
    assert "did you mean `origin`" in repo.kaizen("init", "orign", status=2).stderr
    assert snapshot(repo) == before
    assert "no records fetched" in repo.init().stderr


@pytest.mark.parametrize("how", ["setting", "link"])
def test_a_shared_hooks_folder_is_never_written(repo, tmp_path, how):
    shared = tmp_path / "shared"
    shared.mkdir()
    if how == "setting":
        repo.git("config", "--global", "core.hooksPath", shared)
    else:
        shutil.rmtree(repo.path / ".git/hooks")
        (repo.path / ".git/hooks").symlink_to(shared)
    hooks = repo.json("init")["hooks"]
    assert list(shared.iterdir()) == []
    assert {hook["via"] for hook in hooks} == {"missing" if git_version() < (2, 54) else "config"}
    for hook in filter(lambda hook: hook["line"], hooks):
        assert hook["line"] in repo.kaizen("doctor", status=1).stdout
        add_hook(repo, hook["path"], f"#!/bin/sh -eu\n{hook['line']}\n")
    repo.hooked = True
    repo.commit({"a": numbered("a", 3)}, session="s")
    repo.make("commit", "--amend", "-m", "reworded")
    assert [record["kind"] for record in repo.records()] == ["commit", "link"]
    repo.kaizen("doctor")
    stranger = Repo.create(tmp_path / "stranger")
    assert stranger.run("git", "commit", "--allow-empty", "-m", "x").stderr == ""


@pytest.mark.parametrize("value", ["", "/dev/null"])
def test_where_hooks_are_switched_off_init_prepares_them_and_says_so(repo, value):
    off = {"GIT_CONFIG_PARAMETERS": f"'core.hooksPath={value}'"}
    assert "no hook fires" in repo.kaizen("init", env=off).stderr
    assert "no hook fires" in repo.kaizen("doctor", env=off, status=1).stdout
    repo.git("commit", "--allow-empty", "-m", "x", env={"KAIZEN_SESSION": "s"})
    assert len(repo.records()) == 1


@needs_config_hooks
def test_config_hooks_are_removed_exactly(repo):
    repo.git("config", "core.hooksPath", "hooks")
    repo.git("config", "hook.theirs.event", "post-commit")
    repo.git("config", "hook.theirs.command", "true")
    before = snapshot(repo)
    repo.init()
    repo.init()
    assert repo.git("hook", "list", "post-commit").split() == ["theirs", "kaizen-post-commit"]
    repo.kaizen("uninstall")
    assert snapshot(repo) == before


def test_a_bare_repository_records_its_worktrees(repo, tmp_path):
    repo.commit()
    bare = repo.clone(tmp_path / "bare.git", "--bare")
    bare.init()
    bare.kaizen("doctor")
    bare.git("worktree", "add", "-q", tmp_path / "tree")
    tree = Repo(tmp_path / "tree")
    tree.hooked = True
    tree.commit(session="s")
    assert len(bare.records()) == 1
