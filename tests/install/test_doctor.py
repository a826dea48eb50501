"""`doctor` finds each fault, names its cure, and applies the safe ones."""

import os

import pytest

from git_kaizen.install.doctor import examine, repair
from git_kaizen.install.hooks import Hooks
from git_kaizen.records import encode, new_record
from git_kaizen.store import spool

from scratch import Repo


@pytest.fixture
def healthy(repo):
    Hooks(repo.open()).install()
    repo.hooked = True
    repo.commit(session="s")
    return repo


def wrong(findings):
    return sorted({finding.name for finding in findings if finding.wrong})


def delete_a_hook(repo):
    (repo.path / ".git/hooks/post-rewrite").unlink()


def switch_a_hook_off(repo):
    (repo.path / ".git/hooks/post-commit").chmod(0o644)


def empty_a_shim(repo):
    repo.write({".git/kaizen/hooks/post-commit": ""})


def configure_an_agent(repo):
    repo.write({".kaizen/config.yaml": "agents:\n  robo:\n    markers: [ROBO]\n"})


def crash_a_writer(repo):
    repo.write({".git/refs/notes/kaizen.lock": ""})
    os.utime(repo.path / ".git/refs/notes/kaizen.lock", (0, 0))
    spool.put(repo.open(), repo.head(), [encode(new_record("session", session_id="s"))])


@pytest.mark.parametrize(
    ("damage", "names"),
    [
        (delete_a_hook, ["hooks"]),
        (switch_a_hook_off, ["hooks"]),
        (empty_a_shim, ["hooks", "outdated"]),
        (configure_an_agent, ["outdated"]),
        (crash_a_writer, ["lock", "spool"]),
    ],
)
def test_a_fault_is_found_and_fixed(healthy, damage, names):
    damage(healthy)
    fixed, left = repair(healthy.open())
    assert (wrong(fixed), wrong(left)) == (names, [])
    before = len(healthy.records())
    healthy.commit(session="t")
    assert len(healthy.records()) == before + 1


def test_the_exit_status_and_the_json_agree(healthy):
    delete_a_hook(healthy)
    said = healthy.json("doctor", status=1)
    (finding,) = [f for f in said["findings"] if f["status"] == "problem"]
    assert not said["ok"] and finding["fixable"] and "--fix" in finding["cure"]
    assert "fixed:   the post-rewrite hook" in healthy.kaizen("doctor", "--fix").stdout


def test_examining_records_nothing_and_runs_nobody_elses_hook(repo):
    repo.write({".git/hooks/pre-push": "#!/bin/sh\ntouch ran\n"})
    (repo.path / ".git/hooks/pre-push").chmod(0o755)
    repo.commit()
    repo.init()
    assert "All is well" in repo.kaizen("doctor", env={"KAIZEN_SESSION": "s"}).stdout
    assert repo.records() == [] and not (repo.path / "ran").exists()


def test_fix_does_not_install_what_was_never_asked_for(repo):
    assert "git kaizen init" in repo.kaizen("doctor", "--fix", status=1).stdout
    assert not (repo.path / ".git/hooks/post-commit").exists()


def test_what_needs_a_decision_has_a_cure_but_no_fix(healthy, tmp_path):
    healthy.commit()
    clone = healthy.clone(tmp_path / "clone", "--depth=1")
    clone.init("--agent", "cursor")
    clone.git("config", "core.logAllRefUpdates", "false")
    clone.write({".cursor/hooks.json": "{}", ".kaizen/config.yaml": "a: ["})
    findings = [finding for finding in examine(clone.open()) if finding.wrong]
    assert wrong(findings) == ["agent", "config", "reflog", "shallow"]
    assert all(finding.cure and not finding.fix for finding in findings)


def test_a_lost_refspec_is_restored(healthy, tmp_path):
    healthy.git("remote", "add", "origin", Repo.create(tmp_path / "remote", "--bare").path)
    healthy.init()
    healthy.git("push", "origin", "main")
    healthy.git("config", "--unset", "remote.origin.fetch", "kaizen")
    fixed, left = repair(healthy.open())
    assert (wrong(fixed), wrong(left)) == (["refspec"], [])


def statuses(repo, status):
    return [(f["name"], f["status"]) for f in repo.json("doctor", status=status)["findings"]]


def test_unpublished_records_are_wrong_and_fix_does_not_publish(healthy, tmp_path):
    remote = Repo.create(tmp_path / "remote", "--bare")
    healthy.git("remote", "add", "origin", remote.path)
    healthy.init("--no-push")
    assert statuses(healthy, 0) == []
    healthy.init("--push")
    assert statuses(healthy, 1) == [("unpublished", "problem")]
    healthy.kaizen("doctor", "--fix", status=1)
    assert remote.records() == []
    healthy.git("push", "origin", "main")
    assert statuses(healthy, 0) == []


def test_stranded_records_are_wrong_until_they_are_withdrawn(healthy, tmp_path):
    dropped = healthy.commit({"a": "1\n"}, session="t")
    healthy.git("reset", "--hard", "HEAD~")
    healthy.git("worktree", "add", "--detach", tmp_path / "aside", dropped)
    assert statuses(healthy, 0) == []
    healthy.git("worktree", "remove", tmp_path / "aside")
    assert statuses(healthy, 1) == [("stranded", "problem")]
    teammate = healthy.clone(tmp_path / "teammate")
    teammate.init()
    assert statuses(teammate, 0) == [("stranded", "note")]
    healthy.kaizen("metrics", "retract", healthy.records("commit")[-1]["id"])
    assert statuses(healthy, 0) == []


@pytest.mark.parametrize("earlier", [False, True])
def test_lines_appended_to_our_hook_are_never_lost(repo, earlier):
    hook = repo.path / ".git/hooks/post-commit"
    if earlier:
        hook.write_text("#!/bin/sh\ntouch earlier\n")
        hook.chmod(0o755)
    repo.init()
    hook.write_text(hook.read_text() + "touch appended\n")
    repo.kaizen("doctor", status=1)
    repo.kaizen("doctor", "--fix")
    repo.commit(session="s")
    assert repo.records() and (repo.path / ("earlier" if earlier else "appended")).exists()
    repo.kaizen("uninstall")
    kept = hook.with_name("post-commit.before-kaizen") if earlier else hook
    assert kept.read_text() == "#!/bin/sh\ntouch appended\n"
