"""The post-commit hook: what it records, what it costs, and that git survives its failures."""

import json
import os
import re
import shutil
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import dulwich.repo
import pygit2
import pytest
from hypothesis import given
from hypothesis import strategies as st

from git_kaizen.install.hooks import Hooks
from git_kaizen.records import encode, encode_texts
from git_kaizen.store.notes import NOTES_REF

from scratch import Repo

AGENT = {"KAIZEN_AGENT": "tdd", "KAIZEN_SESSION": "s1"}
COMMIT = ("git", "commit", "-q", "--allow-empty", "-m", "change")


def hooked(repo):
    """`init` without the cost of starting it."""
    Hooks(repo.open()).install()
    repo.hooked = True
    return repo


def use_python(repo, script):
    """Point the installed shims at a stand-in for Python; None for one that is gone."""
    python = repo.path.parent / "python"
    if script:
        python.write_text(f"#!/bin/sh\n{script}\n")
        python.chmod(0o755)
    for shim in (repo.path / ".git/kaizen/hooks").iterdir():
        shim.write_text(re.sub(r"(?m)^python=.*", f"python={python}", shim.read_text()))


def bare_path(repo):
    """A PATH with git and nothing of ours."""
    folder = repo.path.parent / "bin"
    folder.mkdir()
    (folder / "git").symlink_to(shutil.which("git"))
    return {"PATH": str(folder)}


def test_an_agents_commit_is_recorded_on_itself(any_repo):
    any_repo.init()
    oid = any_repo.commit({"a": "1\n"}, session="s1", agent="tdd", model="m", labels={"p": "é"})
    (record,) = map(json.loads, any_repo.git("notes", "--ref=kaizen", "show", oid).split("\n"))
    assert record.pop("id") and record.pop("timestamp").endswith("Z")
    assert record == {
        "v": 1,
        "kind": "commit",
        "commit": oid,
        "agent": "tdd",
        "agent_given": True,
        "session_id": "s1",
        "model": "m",
        "labels": {"p": "é"},
    }
    any_repo.assert_sound()


def test_reverts_resolved_merges_and_unverified_commits_are_new_work(repo):
    hooked(repo).commit({"a": "0\n"})
    repo.git("switch", "-qc", "side")
    repo.commit({"a": "side\n"})
    repo.git("switch", "-q", "main")
    made = [repo.revert(repo.commit({"b": "1\n"}), session="s")]
    repo.commit({"a": "main\n"})
    repo.git("merge", "side", status=1)
    made.append(repo.commit({"a": "both\n"}, session="s"))
    made.append(repo.make("commit", "--no-verify", "--allow-empty", "-m", "x", session="s"))
    assert [record["commit"] for record in repo.records()] == made


def test_a_persons_commits_start_no_python(any_repo):
    repo = hooked(any_repo)
    use_python(repo, f"echo started >>{repo.path.parent}/started")
    repo.commit({"a": "1\n"})
    repo.write({"a": "2\n"})
    repo.git("stash")
    repo.git("stash", "pop")
    repo.commit()
    repo.run(*COMMIT, env={"CLAUDECODE": "1", "GROK_AGENT": "profile", "AGENT": "1"})
    assert not (repo.path.parent / "started").exists()
    repo.run(*COMMIT, env=AGENT)
    assert (repo.path.parent / "started").exists()


def test_a_persons_commit_starts_no_further_git(repo, tmp_path):
    hooked(repo).commit()
    repo.run(*COMMIT, env={"GIT_TRACE": str(tmp_path / "trace")})
    commands = re.findall(r"built-in: git (\S+)", (tmp_path / "trace").read_text())
    assert commands == ["commit"]


def test_the_commit_path_loads_few_modules_and_starts_five_gits(repo, tmp_path):
    hooked(repo).commit(session="earlier")
    use_python(repo, f'exec {sys.executable} -X importtime "$@"')
    done = repo.run(*COMMIT, env=AGENT | {"GIT_TRACE": str(tmp_path / "trace")})
    start = repo.run(sys.executable, "-I", "-S", "-X", "importtime", "-c", "pass")
    loaded, anyway = (set(re.findall(r"(?m)\| +(\S+)$", d.stderr)) for d in (done, start))
    ours = {name.split(".")[1] for name in loaded if name.startswith("git_kaizen.")}
    assert ours == {"agents", "capture", "errors", "git", "records", "store"}
    others = {name for name in loaded - anyway if not name.startswith(("git_kaizen", "_"))}
    light = "errno fcntl genericpath itertools os posixpath select stat zlib"
    assert others <= set(light.split())
    assert (tmp_path / "trace").read_text().count("built-in: git") == 1 + 5
    assert len(repo.records()) == 2


@given(
    st.recursive(
        st.text() | st.integers() | st.booleans(),
        lambda v: st.dictionaries(st.text(), v),
        max_leaves=5,
    )
)
def test_the_hook_spells_records_as_everything_else_does(value):
    assert encode_texts({"x": value}).encode() == encode({"x": value})


def test_worktrees_committing_at_once_lose_no_record(repo, tmp_path):
    workers, commits = (16, 20) if os.environ.get("KAIZEN_TEST_FULL") else (8, 3)
    hooked(repo).commit()
    trees = [Repo(tmp_path / f"tree{n}") for n in range(workers)]
    for tree in trees:
        repo.git("worktree", "add", "-q", tree.path)
        tree.hooked = True

    def work(tree):
        name = tree.path.name
        return {tree.commit({name: f"{n}\n"}, session=name): name for n in range(commits)}

    with ThreadPoolExecutor(workers) as pool:
        made = {oid: name for part in pool.map(work, trees) for oid, name in part.items()}
    assert len(made) == workers * commits
    assert {r["commit"]: r["session_id"] for r in repo.records()} == made
    libgit2 = pygit2.Repository(repo.path)
    with dulwich.repo.Repo(repo.path) as other:
        notes = dulwich.object_store.iter_tree_contents(other, other[NOTES_REF.encode()].tree)
        read = {path.replace(b"/", b"").decode(): other[blob].data for path, _, blob in notes}
    for oid, name in made.items():
        shown = repo.git("notes", "--ref=kaizen", "show", oid)
        assert json.loads(shown)["session_id"] == name
        assert libgit2.lookup_note(oid, NOTES_REF).message == read[oid].decode() == shown + "\n"
    repo.assert_sound()


def assert_delayed(repo):
    done = repo.run(*COMMIT, env=AGENT)
    assert "waits in the spool" in done.stderr and done.stderr.count("\n") == 1
    assert [record["commit"] for record in repo.records()] == [repo.head()]


def test_a_ref_lock_only_delays_the_record(repo):
    hooked(repo).write({f".git/{NOTES_REF}.lock": ""})
    assert_delayed(repo)


def test_a_read_only_object_store_only_delays_the_record(repo):
    # Permissions stop root only once it has given up this capability.
    unprivileged = "" if os.getuid() else "setpriv --bounding-set=-dac_override"
    if repo.run("sh", "-c", f"{unprivileged} true", status=None).returncode:
        pytest.skip("cannot give up root's privileges")
    objects = hooked(repo).path / ".git/objects"
    python = f'{unprivileged} {sys.executable} "$@"'
    use_python(repo, f"chmod -R a-w {objects}; {python}; chmod -R u+w {objects}")
    assert_delayed(repo)


def test_a_branch_moved_behind_the_reflogs_back_hides_no_commit(repo):
    first = hooked(repo).commit()
    repo.commit()
    repo.write({".git/refs/heads/main": f"{first}\n"})
    repo.commit({"a": "1\n"}, session="s")
    assert len(repo.records()) == 1


def test_an_unwritable_spool_costs_one_warning(repo):
    (hooked(repo).path / ".git/kaizen/spool").write_text("no folder")
    done = repo.run(*COMMIT, env=AGENT)
    assert done.stderr.startswith("git kaizen: cannot store") and done.stderr.count("\n") == 1
    assert repo.git("log", "--format=%s") == "change"


def test_a_bare_path_is_enough(repo):
    hooked(repo).run(*COMMIT, env=AGENT | bare_path(repo))
    assert len(repo.records()) == 1


@pytest.mark.parametrize("python", [None, "exit 1"])
def test_without_the_product_git_works_and_one_line_says_so(repo, python):
    use_python(hooked(repo), python)
    path = bare_path(repo)
    for command in (COMMIT, (*COMMIT, "--amend")):
        (line,) = repo.run(*command, env=AGENT | path).stderr.splitlines()
        assert "nothing is recorded" in line and "git kaizen init" in line
    assert repo.records() == []


def test_a_moved_environment_on_path_costs_one_line_and_none_for_a_person(repo, tmp_path):
    use_python(hooked(repo), None)
    repo.write({"../moved/git-kaizen": "#!/no/such/python\n"})
    (tmp_path / "moved/git-kaizen").chmod(0o755)
    path = {"PATH": f"{tmp_path}/moved:{Path(shutil.which('git')).parent}:/bin"}
    assert repo.run(*COMMIT, env=AGENT | path).stderr.count("\n") == 1
    assert repo.run(*COMMIT, env=path).stderr == ""


def test_a_commit_during_a_failed_am_is_recorded(repo):
    hooked(repo).commit({"a": "0\n"})
    repo.commit({"a": "1\n"})
    repo.git("am", stdin=repo.git("format-patch", "-1", "--stdout") + "\n", status=128)
    oid = repo.commit({"a": "2\n"}, session="s")
    assert [record["commit"] for record in repo.records()] == [oid]


def test_another_installation_on_path_stands_in_for_a_deleted_one(repo):
    use_python(hooked(repo), None)
    assert repo.run(*COMMIT, env=AGENT).stderr == ""
    assert len(repo.records()) == 1


def test_deleting_the_state_folder_breaks_nothing(repo):
    shutil.rmtree(hooked(repo).path / ".git/kaizen")
    assert repo.run(*COMMIT, env=AGENT).stderr == ""


def test_a_second_call_for_one_commit_adds_nothing(repo):
    hooked(repo).run(*COMMIT, env=AGENT)
    repo.git("hook", "run", "post-commit", env=AGENT)
    assert len(repo.records()) == 1


def test_a_staged_execution_goes_on_its_sessions_next_commit(repo):
    hooked(repo).commit()
    repo.kaizen("metrics", "record", "tdd", "--success", "--stage", env=AGENT)
    repo.commit(session="other")
    oid = repo.commit(session="s1")
    note = repo.git("notes", "--ref=kaizen", "show", oid).split("\n")
    assert sorted(json.loads(line)["kind"] for line in note) == ["commit", "execution"]


def test_without_reflogs_commits_and_amends_are_recorded(repo):
    repo.git("config", "core.logAllRefUpdates", "false")
    hooked(repo).commit()
    oid = repo.commit({"a": "1\n"}, session="s")
    assert repo.run(*COMMIT, "--amend", "-m", "reworded", env=AGENT).stderr == ""
    assert [record["commit"] for record in repo.records()] == [oid, repo.head()]
    assert [record["kind"] for record in repo.records()] == ["commit", "link"]


def test_a_submodule_keeps_its_own_records(repo, tmp_path):
    library = Repo.create(tmp_path / "library")
    library.commit()
    repo.git("-c", "protocol.file.allow=always", "submodule", "add", "-q", library.path, "a b")
    inner = hooked(Repo(Path(repo.path, "a b")))
    oid = inner.commit({"x": "1\n"}, session="s")
    assert [record["commit"] for record in inner.records()] == [oid]
    assert repo.records() == []
