"""The jobs in docs/ci.md, run as their hosts would run them, against a local remote."""

import json
import os
import re
import shutil
from pathlib import Path

import pytest

from git_kaizen.yaml_text import parse_yaml

from published import ROOT, blocks
from scratch import Repo, numbered

GITHUB, DIGEST, GITLAB, GITHUB_BRANCH, GITLAB_BRANCH = blocks("ci.md", "yaml")


@pytest.fixture
def job(repo, tmp_path, home, wheel, offline_pip, monkeypatch):
    """A detached checkout with no identity, of a remote that holds one session's record."""
    repo.commit({"a.py": numbered("a", 9)}, session="s", agent="night-shift")
    repo.git("notes", "--ref=ai", "add", "-m", "---\n{}")
    repo.git("update-ref", "refs/entire/checkpoints/45/abcdef012345", "refs/notes/ai")
    checkout = repo.clone(tmp_path / "mirror.git", "--mirror").clone(tmp_path / "job")
    checkout.git("checkout", "-q", "--detach")
    (home / ".gitconfig").unlink()
    monkeypatch.setenv("KAIZEN_SOURCE", str(wheel))
    return checkout


@pytest.mark.parametrize(
    "workflow", [GITHUB, DIGEST, GITHUB_BRANCH], ids=["report", "digest", "branch"]
)
def test_actionlint_accepts_the_workflow(tmp_path, workflow):
    if not shutil.which("actionlint"):
        pytest.skip("actionlint is not installed")
    assert Repo(tmp_path).run("actionlint", "-", stdin=workflow).stdout == ""


def test_the_github_steps_publish_the_report(job, tmp_path):
    steps = parse_yaml(GITHUB, "GitHub")["jobs"]["report"]["steps"]
    summary, added = tmp_path / "summary", tmp_path / "path"
    env = {"RUNNER_TEMP": tmp_path, "GITHUB_STEP_SUMMARY": summary, "GITHUB_PATH": added}
    for script in filter(None, (step.get("run") for step in steps)):
        done = job.run("bash", "-e", "-c", script, env=env)
        env["PATH"] = os.pathsep.join([*added.read_text().splitlines(), os.environ["PATH"]])
    assert Path(shutil.which("git-kaizen", path=env["PATH"])).is_relative_to(tmp_path)
    assert len(job.open().refs("refs/notes/ai-remote", "refs/entire-remote")) == 2
    assert "| night-shift |" in summary.read_text()
    assert "night-shift" in (job.path / steps[-2]["with"]["path"]).read_text()
    assert done.stdout.startswith("inconclusive")


def test_the_weekly_job_posts_the_digest(job, tmp_path):
    """It installs as the job above does. A shell function stands in for `gh`."""
    _, install, *steps = parse_yaml(DIGEST, "GitHub")["jobs"]["digest"]["steps"]
    assert install in parse_yaml(GITHUB, "GitHub")["jobs"]["report"]["steps"]
    script = "\n".join(['gh() { echo "$@"; cat "$6"; }', *(step["run"] for step in steps)])
    posted = job.run("bash", "-e", "-c", script, env={"RUNNER_TEMP": tmp_path}).stdout
    assert "issue create --title Agent digest, 2" in posted and "| commits landed | 1 |" in posted


def test_the_gitlab_script_publishes_the_report(job, tmp_path):
    recipe = parse_yaml(GITLAB, "GitLab")["kaizen"]
    (too_few,) = recipe["allow_failure"]["exit_codes"]
    script = "\n".join(recipe["script"])
    done = job.run("bash", "-e", "-c", script, status=int(too_few), env={"TMPDIR": tmp_path})
    assert len(job.open().refs("refs/notes/ai-remote", "refs/entire-remote")) == 2
    assert "Received 1 record" in done.stdout
    assert "night-shift" in (job.path / recipe["artifacts"]["paths"][0]).read_text()


def test_the_branch_jobs_stop_an_overwrite(job, tmp_path):
    """They install as the jobs above do, so here they use the tests' own git kaizen."""
    job.git("config", "user.name", "Dev")
    job.git("config", "user.email", "dev@example.com")
    base = job.commit({"a.py": numbered("a", 19)}, "Cache the parsed templates")
    job.git("push", "-q", "origin", "HEAD:main")
    job.commit({"a.py": numbered("a", 9), "guide.md": numbered("guide", 60)}, "Sync the guide")
    summary = tmp_path / "summary"
    env = {"GITHUB_STEP_SUMMARY": summary, "GITHUB_BASE_REF": "main"}
    env["CI_MERGE_REQUEST_DIFF_BASE_SHA"] = base
    _, install, *steps = parse_yaml(GITHUB_BRANCH, "GitHub")["jobs"]["explain"]["steps"]
    lines = parse_yaml(GITLAB_BRANCH, "GitLab")["kaizen-branch"]["script"]
    assert install in parse_yaml(GITHUB, "GitHub")["jobs"]["report"]["steps"]
    assert lines[:4] == parse_yaml(GITLAB, "GitLab")["kaizen"]["script"][:4]
    for script in ([step["run"] for step in steps], lines[4:]):
        done = job.run("bash", "-e", "-c", "\n".join(script), status=1, env=env)
        assert f"git diff {base[:12]}" in done.stdout
    assert "Overwritten by" in summary.read_text()


def test_gitlabs_gate_judges_the_branch_and_not_the_trial_merge(repo):
    """A merged-results pipeline checks out a merge with a target that has moved on."""
    base = repo.commit({"a.py": numbered("a", 9)})
    repo.git("switch", "-qc", "topic")
    tip = repo.commit({"guide.md": numbered("guide", 5)})
    repo.git("switch", "-q", "main")
    repo.commit({"a.py": numbered("a", 19)}, "Cache the parsed templates")
    repo.commit({"a.py": numbered("a", 9), "b.md": numbered("b", 60)}, "Describe installing")
    repo.git("merge", "--no-edit", "topic")
    gate = parse_yaml(GITLAB_BRANCH, "GitLab")["kaizen-branch"]["script"][-1]
    env = {"CI_MERGE_REQUEST_DIFF_BASE_SHA": base, "CI_MERGE_REQUEST_SOURCE_BRANCH_SHA": tip}
    found = json.loads(repo.run("sh", "-c", f"{gate} --json", env=env).stdout)
    assert found["tip"] == tip


@pytest.mark.parametrize("page", ["agents.md", "ci.md"])
def test_the_fetch_for_other_tools_overwrites_no_unpushed_work(repo, tmp_path, page):
    ours = "refs/notes/ai", "refs/entire/checkpoints/45/changed", "refs/entire/checkpoints/46/new"
    repo.commit()
    clone = repo.clone(tmp_path / "clone")
    for place, refs in ((repo, ours[:2]), (clone, ours)):
        place.git("notes", "--ref=ai", "add", "-m", place.path.name)
        for ref in refs[1:]:
            place.git("update-ref", ref, "refs/notes/ai")
    clone.git("config", "fetch.prune", "true")
    clone.git("config", "--add", "remote.origin.fetch", "+refs/notes/*:refs/notes/*")
    before = clone.open().refs(*ours)
    text = (ROOT / "docs" / page).read_text()
    fetches = re.findall(r"git fetch .*\n.*origin/entire/\*'", text)
    assert len(fetches) == text.count("git fetch")
    for fetch in fetches:
        clone.run("sh", "-c", " ".join(fetch.replace("\\", "").split()))
    assert clone.open().refs(*ours) == before
    assert clone.git("notes", "--ref=ai-remote/origin", "show") == "repo"
