"""The real hook managers, installed before us and after us. `.ci/tools` installs them."""

import shutil

import pytest

from scratch import Repo, git_version

HOOKS = ("prepare-commit-msg", "post-commit", "post-rewrite", "pre-push")


def husky(repo):
    repo.write({f".husky/{hook}": f"echo {hook} >>../ran\n" for hook in HOOKS})
    repo.run("husky")


def lefthook(repo):
    job = "{0}:\n  commands:\n    log:\n      run: echo {0} >>../ran\n"
    repo.write({"lefthook.yml": "".join(map(job.format, HOOKS))})
    repo.run("lefthook", "install")


def pre_commit(repo):
    job = (
        "  - {{id: {0}, name: log, language: system, stages: [{0}], always_run: true,"
        " pass_filenames: false, entry: sh -c 'echo {0} >>../ran'}}\n"
    )
    jobs = "".join(map(job.format, HOOKS))
    repo.write({".pre-commit-config.yaml": f"repos:\n- repo: local\n  hooks:\n{jobs}"})
    repo.run("pre-commit", "install", *(f"--hook-type={hook}" for hook in HOOKS))


@pytest.fixture
def remote(repo, tmp_path):
    remote = Repo.create(tmp_path / "remote.git", "--bare")
    repo.git("remote", "add", "origin", remote.path.as_uri())
    return remote


def require(tool):
    if not shutil.which(tool):
        pytest.skip(f"{tool} is not installed")


def add_the_printed_lines(repo):
    for hook in repo.json("init")["hooks"]:
        if hook["line"]:
            path = repo.path / hook["path"]
            path.write_text(f"{hook['line']}\n{path.read_text()}")


@pytest.mark.parametrize("order", ["before", "after"])
@pytest.mark.parametrize("manager", [husky, lefthook, pre_commit])
def test_both_their_hooks_and_ours_run_once(repo, remote, tmp_path, manager, order):
    require(manager.__name__.replace("_", "-"))
    if order == "before":
        manager(repo)
        repo.init()
    else:
        repo.init()
        manager(repo)
        # pre-commit goes on running the hooks that it finds; the others displace them.
        repo.kaizen("doctor", status=0 if manager is pre_commit else 1)
        repo.kaizen("doctor", "--fix", status=None)
    if manager is husky:
        add_the_printed_lines(repo)
    repo.kaizen("doctor")
    repo.commit({"a": "1\n"}, session="s")
    amended = repo.make("commit", "--amend", "-m", "reworded")
    repo.git("push", "origin", "main")
    once_each = [*HOOKS[:2], *HOOKS]
    assert (tmp_path / "ran").read_text().split() == once_each
    assert [record["kind"] for record in remote.records()] == ["commit", "link"]
    assert '"session_id":"s"' in remote.git("notes", "--ref=kaizen", "show", amended)
    repo.kaizen("uninstall")
    repo.commit({"a": "2\n"}, session="later")
    assert (tmp_path / "ran").read_text().split() == [*once_each, *HOOKS[:2]]
    assert len(repo.records()) == 2
    assert not any(b"kaizen" in path.read_bytes() for path in repo.path.glob(".git/hooks/*"))


def test_a_worktree_without_huskys_folder_records_or_fails_doctor(repo, tmp_path):
    require("husky")
    husky(repo)
    add_the_printed_lines(repo)
    repo.commit()
    repo.git("worktree", "add", "-q", tmp_path / "tree")
    tree = Repo(tmp_path / "tree")
    tree.hooked = True
    if git_version() < (2, 54):
        (finding,) = [f for f in repo.json("doctor", status=1)["findings"] if f["name"] != "remote"]
        assert str(tree.path) in finding["cause"] and "npx husky" in finding["cure"]
        assert "npx husky" in tree.kaizen("doctor", status=1).stdout
        tree.run("husky")
    repo.kaizen("doctor")
    oid = tree.commit(session="s")
    assert [record["commit"] for record in repo.records()] == [oid]


def test_reinstalling_pre_commit_keeps_ours_and_an_older_hook(repo, tmp_path):
    require("pre-commit")
    repo.write({".git/hooks/post-commit": "#!/bin/sh\necho older >>../ran\n"})
    (repo.path / ".git/hooks/post-commit").chmod(0o755)
    pre_commit(repo)
    repo.init()
    pre_commit(repo)
    repo.commit(session="s")
    assert (tmp_path / "ran").read_text().split() == ["prepare-commit-msg", "older", "post-commit"]
    assert len(repo.records()) == 1


def test_the_printed_lefthook_lines_survive_its_reinstall(repo):
    require("lefthook")
    lefthook(repo)
    said = repo.init().stdout
    if "lefthook-local.yml" in said:
        lines = [line[2:] for line in said.split("\n") if line.startswith("  ")]
        repo.write({"lefthook-local.yml": "\n".join(lines)})
    repo.run("lefthook", "install")
    repo.commit({"a": "1\n"}, session="s")
    repo.make("commit", "--amend", "-m", "reworded")
    assert [record["kind"] for record in repo.records()] == ["commit", "link"]
    repo.kaizen("doctor")


@pytest.mark.parametrize("order", ["before", "after"])
def test_large_files_and_records_are_both_pushed(repo, remote, order):
    require("git-lfs")
    if order == "after":
        repo.init()
    # It refuses to overwrite our hooks, but it sets up its filters.
    repo.git("lfs", "install", "--local", status=0 if order == "before" else 2)
    repo.git("lfs", "track", "*.bin")
    if order == "before":
        repo.init()
    repo.commit({"large.bin": "content"}, session="s")
    repo.git("push", "origin", "main")
    assert [p.read_text() for p in remote.path.glob("lfs/objects/*/*/*")] == ["content"]
    assert len(remote.records()) == 1
    repo.kaizen("doctor")
