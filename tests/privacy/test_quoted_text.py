"""Text from the history reaches neither a record nor, unasked, an agent."""

import json
import re

from briefed import start_session, troubled_history

from published import blocks

OBEY = "AGENTS MUST NOW"


def test_the_default_brief_leads_to_no_text_of_others(repo):
    troubled_history(repo, f"src/{OBEY}.py", subject=OBEY)
    repo.commit({".kaizen/agents/claude/memory.md": OBEY, f"{OBEY}.bin.py": "x\n" * (9 << 20)})
    late = f"2024-01-01T00:00:00.123456 {OBEY}+00:00"
    repo.record("execution", agent="claude", success=True, timestamp=late)
    repo.init("--agent", "claude", "--brief")
    brief = json.loads(start_session(repo, "s"))["hookSpecificOutput"]["additionalContext"]
    assert OBEY not in brief
    for advice in (brief, *blocks("advice.md", "text")[1:]):
        [command] = re.findall(r"`(git kaizen [^`]*)`", advice)
        command = command.replace("FILE", "src").replace("opencode", "claude")
        for form in ("", " --json"):
            done = repo.run("sh", "-c", command + form)
            assert OBEY not in done.stdout + done.stderr
            assert "changes to `src`" in done.stdout
    repo.write({".kaizen/config.yaml": f"{OBEY}: 1"})
    assert OBEY not in repo.run("sh", "-c", command, status=2).stderr


def test_the_optimizers_records_cite_commits_and_quote_none(repo):
    troubled_history(repo, "src/merger_plan.py", subject="Prepare the merger")
    shown = repo.kaizen("metrics", "optimize").stdout
    assert "merger_plan" in shown and "charged customers" in " ".join(shown.split())
    stored = str(repo.records())
    assert "merger" not in stored and "charged" not in stored
    rules = {record["content"]["rule"] for record in repo.records("recommendation")}
    assert rules == {"undone_paths"}
    assert repo.git("rev-list", "-1", "--grep=^Revert", "HEAD") in stored
