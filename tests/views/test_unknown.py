"""People are told what is unknown; JSON and options keep the bare word."""

import pytest

from scratch import numbered


@pytest.fixture
def unknown(repo):
    """An unnamed agent's ten lines, Claude's five, and a merge's own five."""
    repo.commit({"src/a.py": numbered("a", 10)}, "Add a\n\nAssisted-by: LLM")
    repo.git("switch", "-qc", "side")
    repo.commit({"src/b.py": numbered("b", 5)}, session="s")
    repo.git("switch", "-q", "main")
    repo.git("merge", "--no-ff", "--no-commit", "side")
    repo.commit({"src/b.py": numbered("b", 5) + numbered("merge", 5)}, "Merge side")
    return repo


@pytest.mark.parametrize(
    ("by", "shown"),
    [("agent", "agent"), ("flavor", "tool"), ("model", "model"), ("label:prompt", "prompt")],
)
def test_a_report_says_what_is_unknown(unknown, by, shown):
    for form in ("terminal", "markdown", "html"):
        options = [] if form == "terminal" else ["--format", form]
        assert f"unknown {shown}" in unknown.kaizen("report", "--by", by, *options).stdout
    assert "unknown" in [group["name"] for group in unknown.json("report", "--by", by)["groups"]]
    gate = unknown.kaizen(
        "check", "revert_rate", "--max=1", "--by", by, "--group=unknown", status=3
    )
    assert f"unknown {shown}:" in gate.stdout


def test_blame_tells_an_unknown_agent_from_lines_that_it_did_not_follow(unknown):
    total = " ".join(unknown.kaizen("blame", "src").stdout.split())
    assert "20 unknown agent 50.0%, claude 25.0%, not followed 25.0%" in total
    found = unknown.json("blame", "src")
    assert found["agents"][0] == {"agent": "unknown", "lines": 15, "share": 0.75}
    assert found["not_followed"] == 5
    assert "(unknown agent " in unknown.kaizen("blame", "src/a.py").stdout
    assert "unknown agent" in unknown.kaizen("explain", "HEAD^").stdout


def test_the_streak_of_sessions_without_value_is_not_shown_as_their_number(unknown):
    assert "no-op streak" in unknown.kaizen("report", "--full").stdout
