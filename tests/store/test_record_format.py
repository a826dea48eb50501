"""The published schema, and what each format version has stored."""

import json
from pathlib import Path

import jsonschema
import pytest

from git_kaizen.records import VERSION

from published import ROOT
from replays import harbor_trial
from scratch import Repo, numbered

SCHEMA = json.loads((ROOT / "docs/record.schema.json").read_text())
KINDS = {rule["if"]["properties"]["kind"]["const"] for rule in SCHEMA["allOf"]}
FIXTURES = Path(__file__).parents[1] / "fixtures"
PLAN = """
name: trial
hypothesis: The new prompt lasts longer.
metric: line_survival
ledger: history
treatment: {prompt: v2}
control: {prompt: v1}
min_sample: 30
min_improvement: 0.05
deadline: 2999-01-01
"""


def use_everything(repo, remote):
    """Make the commands and hooks write every kind of record."""
    repo.commit({"base.py": numbered("base", 5)})
    repo.git("remote", "add", "origin", remote.path)
    repo.git("push", "-qu", "origin", "main")
    repo.init()
    repo.git("checkout", "-qb", "topic")
    target = repo.commit(
        {"a.py": numbered("a", 9)}, session="s1", model="m", labels={"prompt": "v1"}
    )
    repo.revert(target)
    repo.commit({"b.py": numbered("b", 4)}, session="s2", agent="codex")
    repo.write({"b.py": numbered("b", 5)})
    repo.git("commit", "-qa", "--amend", "-m", "Add b")
    repo.git("push", "-q", "origin", "topic")
    repo.record("session", session_id="s1", phase="end", flavor="claude", duration_s=3.5)
    repo.kaizen("event", "watch", "--session", "s1")
    repo.kaizen("review", "s1", "broken", "--reviewer", "ci")
    days = ["2020-01-01", *(f"2024-01-{n:02d}" for n in range(1, 12))]
    rows = [{"agent": "claude", "success": False, "timestamp": f"{day}T00:00:00Z"} for day in days]
    repo.kaizen("metrics", "import", "-", stdin="\n".join(map(json.dumps, rows)))
    repo.kaizen("metrics", "optimize")
    repo.kaizen("metrics", "prune")
    repo.kaizen("metrics", "record", "codex", "--success", "--quality", "0.9", "--commit", "HEAD")
    repo.kaizen("metrics", "retract", repo.records("execution")[0]["id"])
    repo.kaizen("metrics", "import", stdin=json.dumps(harbor_trial(target, "codex", 1)))
    repo.write({"plan.yaml": PLAN})
    repo.kaizen("experiment", "register", "plan.yaml")


def test_what_the_commands_write_follows_the_schema(repo, tmp_path):
    use_everything(repo, Repo.create(tmp_path / "remote", "--bare"))
    repo.kaizen("demo", tmp_path / "demo")
    demo = Repo(tmp_path / "demo")
    demo.kaizen("experiment", "evaluate")
    shapes = {(r["kind"], *r): r for r in demo.records()}
    records = [*repo.records(), *shapes.values()]
    assert {record["kind"] for record in records} == KINDS
    validator = jsonschema.Draft202012Validator(SCHEMA)
    validator.check_schema(SCHEMA)
    for record in records:
        validator.validate(record)
    assert not validator.is_valid(repo.records("verdict")[0] | {"verdict": "fine"})


@pytest.mark.parametrize("version", range(1, VERSION + 1))
def test_a_repository_of_each_format_version_opens_whole(repo, version):
    stream = (FIXTURES / f"format-{version}.fast-import").read_text()
    repo.git("fast-import", "--quiet", stdin=stream)
    stored = {r["id"]: r for r in map(json.loads, (x for x in stream.split("\n") if x[:1] == "{"))}
    report = repo.json("report", "--all", "--branch", "topic", "--as-of", "2100-01-01")
    assert report["warnings"] == []
    rates = {group["name"]: group["metrics"]["revert_rate"] for group in report["groups"]}
    assert (rates["claude"]["numerator"], rates["codex"]["denominator"]) == (1, 1)
    assert report["totals"]["metrics"]["reviewed_value_rate"]["numerator"] == 1
    (retracted,) = repo.records("retraction")[0]["ids"]
    del stored[retracted]
    assert {record["id"]: record for record in repo.records()} == stored
    assert repo.json("metrics", "export")["executions"][0]["quality_score"] == 0.9
    assert "expired" in repo.kaizen("experiment", "list", "--branch", "topic").stdout
