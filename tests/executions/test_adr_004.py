"""ADR-004's command lines, the Python API, and the steps in docs/adr-004.md."""

import json
import re
import subprocess
import sys
from pathlib import Path

import pytest

import git_kaizen
from git_kaizen import BadInput, KaizenWarning, MetricsStore
from git_kaizen.metrics.catalogue import CATALOGUE
from git_kaizen.records import timestamp

from ledger_samples import (
    AGENT,
    SUMMARY,
    as_lines,
    bring_in,
    exported,
    metrics_file,
    rows_of,
    run,
    twelve_runs,
)
from scratch import Repo, numbered

DOCS = Path(__file__).parents[2] / "docs"


def blocks(page, section, language):
    text = (DOCS / page).read_text().partition(section)[2]
    return re.findall(rf"```{language}\n(.*?)```", text, re.DOTALL)


def test_every_command_line_of_adr_004(repo):
    def kaizen(line, **how):
        return repo.kaizen(*line.split(), **how).stdout

    kaizen("memory init coach --no-metrics")
    assert (repo.path / ".kaizen/agents/coach/memory.md").exists()
    assert not (repo.path / ".kaizen/metrics").exists()
    kaizen("memory init docs")
    assert metrics_file(repo, "docs").read_text() == ""
    kaizen("metrics record docs --success --time 30 --quality 0.9")
    kaizen("metrics record docs --json", stdin='{"success": false, "quality_score": 0.5}')
    assert "50.0%" in kaizen("metrics show docs")
    assert re.search(r"docs .* 50% of 2", kaizen("metrics list"))
    assert kaizen("metrics export docs") == metrics_file(repo, "docs").read_text()
    assert "8 more executions" in kaizen("metrics optimize docs")
    assert "8 more executions" in kaizen("metrics optimize")
    assert "\n## Performance Summary\n" in kaizen("memory brief docs")
    assert repo.git("status", "--porcelain") == ""


def test_show_has_the_summary_and_ids_that_retract_takes(repo):
    repo.commit()
    bring_in(repo, twelve_runs())
    shown = repo.json("metrics", "show", AGENT, "--limit", "2")
    assert shown["summary"] == SUMMARY
    assert shown["independent"]["revert_rate"]["value"] is None
    assert [row["session_id"] for row in shown["recent"]] == ["job-10", "job-11"]
    MetricsStore(repo.path).retract(shown["recent"][1]["id"])
    assert repo.json("metrics", "list")["agents"][0]["summary"]["execution_count"] == 11
    assert AGENT in repo.kaizen("metrics", "show", "tdd-workflw", status=2).stderr


def test_memory_init_overwrites_nothing_and_brief_prints_the_memory(repo):
    memory = "# Lessons\r\n\r\nRun the linter first.\r\n".encode("utf-16")
    ledger = as_lines([run()])
    repo.write({".kaizen/agents/docs/memory.md": memory})
    repo.write({".kaizen/metrics/docs/executions.jsonl": ledger})
    assert repo.json("memory", "init", "docs")["created"] == []
    assert metrics_file(repo, "docs").read_text() == ledger
    brief = repo.kaizen("memory", "brief", "docs")
    assert brief.stdout.startswith("# Lessons\n\nRun the linter first.\n\n## Performance Summary")
    assert "metrics import" in brief.stderr
    repo.kaizen("memory", "init", "../docs", status=2)


def test_a_memory_that_links_out_of_the_work_tree_is_not_printed(repo, tmp_path):
    (tmp_path / "private.md").write_text("private words")
    (repo.path / ".kaizen/agents/docs").mkdir(parents=True)
    (repo.path / ".kaizen/agents/docs/memory.md").symlink_to(tmp_path / "private.md")
    assert repo.kaizen("memory", "brief", "docs", status=2).stdout == ""


def test_pruning_changes_no_metric_of_the_catalogue(repo):
    repo.commit({"README": "hello\n"})
    store = MetricsStore(repo.path)
    change = repo.commit({"a.py": numbered("a", 9)})
    closing = {"agent": "docs", "success": True, "timestamp": timestamp(repo.now)}
    store.record(closing | {"session_id": "s1"}, commit=change)
    store.record(closing | {"session_id": "idle"})
    repo.revert(change)
    before = git_kaizen.report(repo.path, as_of="2100-01-01")
    assert store.prune() == 2 and store.agents() == []
    after = git_kaizen.report(repo.path, as_of="2100-01-01")
    for old, new in zip(
        [before.totals, *before.groups], [after.totals, *after.groups], strict=True
    ):
        assert (old.name, old.commits, old.sessions) == (new.name, new.commits, new.sessions)
        assert all(old.metrics[name] == new.metrics[name] for name in CATALOGUE)
    [docs] = [group for group in before.groups if group.name == "docs"]
    assert (docs.sessions, docs.metrics["revert_rate"].numerator) == (2, 1)


def test_the_export_as_one_object_can_be_imported(repo, tmp_path):
    bring_in(repo, twelve_runs())
    other = Repo.create(tmp_path / "other")
    other.kaizen("metrics", "import", stdin=repo.kaizen("metrics", "export", "--json").stdout)
    assert exported(other) == twelve_runs()


def test_pruning_a_misspelt_agent_is_refused(repo):
    bring_in(repo, [run(200)])
    assert "`docs`" in repo.kaizen("metrics", "prune", "dcos", status=2).stderr
    assert repo.json("metrics", "prune", "docs")["pruned"] == 1


def test_a_file_with_the_name_of_the_ledger_holds_executions(repo):
    (repo.path / "executions.jsonl").write_text('{"timestamp": "2026-06-16", "type": "lint"}\n')
    refusal = repo.kaizen("metrics", "import", "executions.jsonl", "--agent=docs", status=2)
    assert "line 1: `success` is missing" in refusal.stderr


def test_the_api_page_names_every_export_and_only_fields_that_exist():
    page = (DOCS / "python-api.md").read_text()
    assert all(f"`{name}" in page for name in git_kaizen.__all__)
    promised = re.findall(r"`([A-Z]\w+)\.(\w+)`", page)
    assert ("Measurement", "value") in promised
    for value, field in promised:
        assert field in getattr(git_kaizen, value).__dataclass_fields__


def test_the_api_raises_and_warns_as_the_commands_do(repo):
    store = MetricsStore(repo.path)
    with pytest.raises(BadInput, match=r"`metadata\.where` must be a JSON value"):
        store.record(run(metadata={"where": Path()}))
    with pytest.raises(BadInput, match="keys must be text"):
        store.record(run(metadata={1: "a", 10: "b", 2: "c"}) | {5: "d"})
    with pytest.warns(KaizenWarning, match="seems to hold"):
        store.record(run(metadata={"password": "correct-horse"}))
    repo.write({"old.jsonl": as_lines(twelve_runs())})
    assert store.import_path(repo.path / "old.jsonl") == 12
    assert (store.summary(AGENT), store.executions(AGENT)) == (SUMMARY, twelve_runs())
    assert all(hasattr(git_kaizen, name) for name in git_kaizen.__all__)


def test_importing_the_package_loads_nothing_else():
    code = "import sys; old = set(sys.modules); import git_kaizen; print(*set(sys.modules) - old)"
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "git_kaizen\n"


def test_the_examples_of_the_api_page_run(repo):
    repo.commit({"a.py": numbered("a", 9)}, session="s1")
    program = "\n".join(blocks("python-api.md", "# ", "python"))
    assert "claude 0 of 1" in repo.run(sys.executable, "-W", "error", "-c", program).stdout


def test_the_documented_steps_purge_a_secret_and_keep_the_rest(tmp_path):
    secret = "ghp_" + "z" * 36
    host = Repo.create(tmp_path / "host", "--bare")
    ours = Repo.create(tmp_path / "ours")
    ours.commit(session="s1")
    ours.git("remote", "add", "origin", host.path)
    ours.git("push", "-q", "origin", "main")
    kept, leak = [run(5), run(4), run(3)], {"metadata": {"note": secret}}
    bring_in(ours, [kept[0], run(**leak)])
    bring_in(ours, [run(2, **leak)])
    for row in (kept[1], run(6, **leak)):
        ours.kaizen("metrics", "record", "--json", json.dumps(row))
    ours.kaizen("sync")
    theirs = host.clone(tmp_path / "theirs")
    theirs.kaizen("sync")
    theirs.kaizen("metrics", "record", "--json", json.dumps(kept[2]))
    theirs.kaizen("metrics", "record", "--stage", "--session-id=s", stdin=json.dumps(run(**leak)))

    purge, replace = blocks("adr-004.md", "## Purging a secret", "sh")
    for clone in (ours, theirs):
        clone.run("sh", "-c", purge, env={"secret": secret})
    ours.run("sh", "-c", replace)
    for clone in (ours, theirs, ours):
        clone.kaizen("sync")
    host.git("gc", "--quiet", "--prune=now")
    for place in (ours, theirs, host):
        place.git("notes", "--ref=kaizen", "prune")
        assert secret not in place.git("cat-file", "--batch-all-objects", "--batch")
        assert place.run("grep", "-r", secret, ".", status=1).stdout == ""
        assert exported(place) == kept and len(place.records("commit")) == 1
        place.assert_sound()
    assert rows_of(metrics_file(theirs, "docs").read_text()) == kept
