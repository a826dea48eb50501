"""A Helix Forge digest and an execution of the same session are one session."""

import json

import pytest

from ledger_samples import metrics_file, rows_of

DIGEST = {"session_uid": "claude:s1", "outcome": "success", "tokens": 500, "agent": "docs"}


def import_digest(repo):
    repo.kaizen("metrics", "import", stdin=json.dumps(DIGEST))


def counts(repo):
    totals = repo.json("report")["totals"]
    executions = repo.json("metrics", "show", "docs")["summary"]["execution_count"]
    assert len(rows_of(metrics_file(repo, "docs").read_text())) == executions
    return totals["sessions"], executions, totals["cost"]["tokens"]


@pytest.mark.parametrize("digest_is_first", [True, False])
@pytest.mark.parametrize(
    "naming", ["--session s1", "--session claude:s1", "--session x --helix-session-uid claude:s1"]
)
def test_they_count_once_and_the_digest_gives_the_tokens(repo, naming, digest_is_first):
    repo.commit()
    if digest_is_first:
        import_digest(repo)
    repo.kaizen("metrics", "record", "docs", "--success", *naming.split())
    if not digest_is_first:
        import_digest(repo)
    assert counts(repo) == (1, 1, 500)


def test_a_digest_stands_for_a_session_whose_execution_is_retracted_or_anothers(repo):
    repo.commit()
    import_digest(repo)
    repo.kaizen("metrics", "record", "docs", "--success", "--session", "s2")
    recorded = repo.kaizen("metrics", "record", "docs", "--failure", "--session", "s1").stdout
    repo.kaizen("metrics", "retract", recorded.split()[1])
    assert counts(repo) == (2, 2, 500)


def test_the_execution_of_a_run_is_that_of_the_tools_session_in_it(repo):
    repo.init()
    commit = "CLAUDE_CODE_SESSION_ID=s1 git commit -q --allow-empty -m work"
    repo.kaizen("run", "docs", "--", "sh", "-c", commit)
    import_digest(repo)
    assert counts(repo) == (1, 1, 500)
