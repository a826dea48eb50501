"""Of all that ccusage lists, only what is shown to be this repository's is stored."""

import json
import re

from scratch import Repo


def dashed(path):
    return re.sub(r"[^A-Za-z0-9]", "-", str(path))


def stored(repo, projects):
    """The sessions that are kept of a listing with these ids and folders."""
    rows = [
        {"sessionId": session, "inputTokens": 100, "totalCost": 2}
        | ({"projectPath": project} if project else {})
        for session, project in projects.items()
    ]
    repo.kaizen("metrics", "import", stdin=json.dumps({"sessions": rows, "totals": {}}))
    return {record["session_id"] for record in repo.records("usage")}


def test_other_projects_and_rows_without_a_folder_stay_out(repo, tmp_path):
    repo.commit({"src/a.py": "", "api/b.py": ""})
    Repo.create(tmp_path / "repo-api")
    inner = Repo.create(repo.path / "inner")
    projects = {
        "top": dashed(repo.path),
        "folder": dashed(repo.path / "src"),
        "deleted sibling": dashed(f"{repo.path}-web"),
        "sibling or folder": dashed(repo.path / "api"),
        "by path": f"{repo.path}-api",
        "repository inside": dashed(inner.path),
        "no folder": None,
        "-home-dev-other": "Unknown Project",
        dashed(repo.path): "Unknown Project",
    }
    assert stored(repo, projects) == {"top", "folder"}


def test_linked_worktrees_are_this_repository(repo, tmp_path):
    repo.commit()
    repo.git("worktree", "add", "-q", tmp_path / "else_where")
    projects = {
        "main": dashed(repo.path),
        "linked": dashed(tmp_path / "else_where"),
        "removed by the agent": dashed(repo.path / ".claude/worktrees/fix"),
    }
    assert stored(repo, projects) == set(projects)


def test_a_commits_mark_shows_a_session_but_an_earlier_row_does_not(repo):
    repo.commit(
        {"a.py": "a = 1\n"}, "Work\n\nCopilot-Session: 67e01bda-9129-4c04-8671-59e724b09977"
    )
    marked = repo.json("explain")["sessions"][0]["session_id"]
    repo.record("usage", session_id="stray", source="ccusage", tokens={"input": 1})
    stored(repo, {marked: None, "stray": None})
    assert [record["session_id"] for record in repo.records("usage")] == ["stray", marked]
