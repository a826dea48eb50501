"""What the first release installed and stored keeps working, with no new `init`.

`fixtures/first-release` holds the files that its `init --agent claude --agent gemini` wrote, and
an open session with a spooled and a staged record. Its notes are `format-1.fast-import`.
"""

import json
import shlex
import shutil
import sys
from pathlib import Path

import pytest

import git_kaizen
from git_kaizen.store.claims import claims_on

from scratch import Repo, numbered

FIXTURES = Path(__file__).parents[1] / "fixtures"
SETTINGS = {"claude": ".claude/settings.local.json", "gemini": ".gemini/settings.json"}


@pytest.fixture
def upgraded(repo):
    repo.git("fast-import", "--quiet", stdin=(FIXTURES / "format-1.fast-import").read_text())
    repo.git("switch", "-q", "topic")
    for folder in (FIXTURES / "first-release").iterdir():
        shutil.copytree(folder, repo.path / f".{folder.name}", dirs_exist_ok=True)
    install_at(repo, sys.executable)
    repo.write({".git/info/exclude": ".claude\n.gemini\n"})
    repo.hooked = True
    return repo


def install_at(repo, python):
    site = Path(git_kaizen.__file__).parents[1]
    for shim in (FIXTURES / "first-release/git/kaizen/hooks").iterdir():
        text = shim.read_text().replace("@PYTHON@", shlex.quote(python))
        repo.write(
            {f".git/kaizen/hooks/{shim.name}": text.replace("@SITE@", shlex.quote(str(site)))}
        )


def sessions(repo, commit="HEAD"):
    oid = repo.git("rev-parse", commit)
    return sorted(claim.text("session_id") for claim in claims_on(repo.open(), [oid])[oid])


def fire(repo, agent, event, **payload):
    (entry,) = json.loads((repo.path / SETTINGS[agent]).read_text())["hooks"][event]
    repo.run("sh", "-c", entry["hooks"][0]["command"], stdin=json.dumps(payload))


def test_its_git_hooks_record_follow_rewrites_and_publish(upgraded, tmp_path):
    repo = upgraded
    repo.commit({"x": numbered("x", 4)}, "x", session="x")
    repo.commit({"y": numbered("y", 4)}, "y", session="y")
    repo.commit({"x": numbered("x", 5)}, "fixup! x", session="z")
    repo.git("rebase", "-i", "--autosquash", "HEAD~3")
    repo.git("commit", "--amend", "-m", "reworded")
    assert (sessions(repo, "HEAD~"), sessions(repo)) == (["x", "z"], ["y"])
    repo.git("switch", "-qc", "release", "HEAD~2")
    repo.git("cherry-pick", "topic")
    assert sessions(repo) == ["y"]
    remote = Repo.create(tmp_path / "remote", "--bare")
    repo.git("remote", "add", "origin", remote.path)
    repo.git("config", "remote.origin.kaizen", "true")
    repo.git("push", "origin", "release")
    assert sessions(remote, "release") == ["y"]


def test_its_shims_are_renewed_by_the_first_commit(upgraded):
    upgraded.write({".git/kaizen/hooks/configured-marks": "robo\tmarkers\tROBO\n"})
    upgraded.commit(session="s")
    assert "\nversion=" in (upgraded.path / ".git/kaizen/hooks/post-commit").read_text()
    upgraded.git("commit", "--allow-empty", "-m", "x", env={"ROBO": "1"})
    assert upgraded.records("commit")[-1]["agent"] == "robo"


def test_its_shims_follow_a_rebase_by_themselves(upgraded):
    repo = upgraded
    repo.commit({"x": numbered("x", 4)}, "x", session="x")
    repo.commit({"x": numbered("x", 5)}, "fixup! x", session="z")
    install_at(repo, sys.executable)
    repo.git("rebase", "-i", "--autosquash", "HEAD~2")
    assert sessions(repo) == ["x", "z"]


def test_its_hooks_find_an_installation_in_another_place(upgraded):
    install_at(upgraded, "/no/such/python")
    upgraded.commit(session="s")
    assert sessions(upgraded) == ["s"]


def test_a_session_that_was_open_goes_on(upgraded):
    upgraded.git("commit", "--allow-empty", "-m", "x", env={"CLAUDE_CODE_SESSION_ID": "open"})
    fire(upgraded, "claude", "SessionEnd", session_id="open", transcript_path="log")
    assert not list(upgraded.path.glob(".git/kaizen/s[pt]*/*"))
    records = [r for r in upgraded.records() if r.get("session_id") == "open"]
    kinds = sorted(r.get("phase", r["kind"]) for r in records)
    assert kinds == ["commit", "end", "event", "execution", "start"]
    assert [r["model"] for r in records if r["kind"] == "commit"] == ["m"]


def test_its_gemini_hooks_record_where_gits_are_off(upgraded):
    fire(upgraded, "gemini", "BeforeTool", session_id="g")
    upgraded.git("-c", "core.hooksPath=", "commit", "--allow-empty", "-m", "x")
    fire(upgraded, "gemini", "AfterTool", session_id="g")
    assert sessions(upgraded) == ["g"]


def test_doctor_renews_its_hooks(upgraded):
    upgraded.kaizen("doctor", "--fix")
    upgraded.commit(session="s")
    assert sessions(upgraded) == ["s"]


def test_uninstall_removes_its_hooks_and_settings(upgraded):
    upgraded.kaizen("uninstall")
    assert not any(b"kaizen" in path.read_bytes() for path in upgraded.path.glob(".git/hooks/*"))
    assert not any((upgraded.path / path).exists() for path in SETTINGS.values())
