"""`digest`, and the incidents that it shares with `reverts` and `fixes`."""

import pytest
from briefed import History
from sessions import add_records, add_sessions

from parsed_html import MARKDOWN, Page
from scratch import numbered


@pytest.fixture
def week(repo):
    """Six small reverts, and one commit that takes back four large ones. One revert is older."""
    repo.git("remote", "add", "origin", "https://git.example/team/shop.git")
    history = History(repo)
    history.commit(start := {f"{n}.py": numbered(f"base{n}", 9) for n in range(4)}, "Begin")
    history.work("old.py", undone=True)
    repo.wait(8)
    for n in range(4):
        history.work(f"{n}.py", 60, subject=f"Cache part {n} of @team's *orders*")
    history.commit(start, "Revert the cache: " + "it served stale prices " * 9)
    for _ in range(6):
        history.work("small.py", undone=True)
    history.write()
    return repo


def test_it_has_the_five_worst_incidents_with_links_in_40_rows(week):
    found = week.json("digest")
    assert found["recommendation"] == week.json("report")["recommendation"]
    assert [len(one["targets"]) for one in found["incidents"]] == [4, 1, 1, 1, 1]
    assert (found["period"]["incidents"], found["before"]["incidents"]) == (7, 1)
    assert week.json("digest", "--since", "30d")["period"]["commits_undone"] == 11
    worst = found["incidents"][0]
    assert worst["url"] == f"https://git.example/team/shop/commit/{worst['commit']}"
    rows = week.kaizen("digest").stdout.splitlines()
    assert len(rows) <= 40 and max(map(len, rows)) <= 80
    assert f"  {worst['url'][:-28]}" in rows
    assert "  undid 4 commits [claude], 240 lines, after up to 8 hours" in rows
    assert week.kaizen("digest", env={"COLUMNS": "30"}).stdout.count("\n") <= 40
    posted = week.kaizen("digest", "--format", "markdown").stdout
    assert posted.count("\n") <= 40 and f"]({worst['url']})" in posted
    assert "stale prices" in Page(MARKDOWN.render(posted)).text
    assert "no html" in week.kaizen("digest", "-o", "a.html", status=2).stderr


def test_reverts_shows_a_commit_once_with_all_that_it_undid(week):
    own = week.commit({"mine.py": numbered("mine", 9)}, "Try it", session="s")
    week.revert(own, session="s")
    text = week.kaizen("reverts").stdout
    assert text.count("Revert the cache") == 1 and "and 1 more: 240 lines in all" in text
    assert "Not counted: 1 self." in text and own[:10] not in text
    for options in (["--full"], ["--status", "self"], ["--json"]):
        assert own[:10] in week.kaizen("reverts", *options).stdout


def test_a_fall_in_survival_shows_once_the_lines_are_of_age(repo):
    for wiped, agent in ((1, "claude"), (30, "claude"), (0, "claude"), (0, "codex")):
        start = repo.now
        add_sessions(repo, 40, wiped=wiped, agent=agent)
        repo.now = start
        repo.wait(7)
    repo.wait(-1)
    repo.commit()
    survival, share = repo.json("digest")["moved"]
    assert (survival["what"], survival["before"], survival["now"]) == ("line_survival", 0.975, 0.25)
    assert (share["group"], share["before"], share["now"]) == ("claude", 1, 0)
    assert "Line survival is down" in repo.kaizen("digest").stdout


def test_a_landed_pull_request_also_pays_for_the_sessions_that_landed_nothing(repo):
    repo.commit({"a.py": numbered("a", 9)})
    repo.commit({"b.py": numbered("b", 9)}, "Add b (#1)", session="squashed")
    repo.commit({"c.py": numbered("c", 9)}, "Add c (#2)", session="unpriced")
    repo.git("switch", "-qc", "topic")
    repo.commit({"d.py": numbered("d", 9)}, session="merged")
    repo.git("switch", "-q", "main")
    add_records(repo, "execution", [{"session_id": "failed", "agent": "claude", "success": False}])
    usage = {"source": "claude", "tokens": {"input": 10, "output": 10}}
    spent = {"squashed": 2, "merged": 3, "failed": 4}
    add_records(
        repo, "usage", [{"session_id": s, "cost_usd": n, **usage} for s, n in spent.items()]
    )
    repo.make("merge", "--no-ff", "-m", "Merge pull request #3 from a/topic", "topic")
    found = repo.json("digest")["period"]
    assert [found[k] for k in ("pulls_landed", "pulls_with_cost")] == [3, 2]
    assert found["usd_per_landed_pull"] == 4.5
    assert "$4.50 (2 known)" in repo.kaizen("digest").stdout


def test_one_commit_or_an_empty_period_still_gives_a_digest(repo):
    repo.commit({"a.py": "a = 1\n"})
    assert "No incident" in repo.kaizen("digest").stdout
    assert repo.json("digest", "--since", "2025-01-01")["period"]["commits"] == 0
