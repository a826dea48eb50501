"""Every reader refuses what is past its limit, within a gigabyte of memory."""

import os

import pytest

CONFIG = ".kaizen/config.yaml"
READERS = {
    "import": ("ledger", "git kaizen metrics import ledger"),
    "import from a redirect": ("ledger", "git kaizen metrics import < ledger"),
    "import from a pipe": ("ledger", "cat ledger | git kaizen metrics import"),
    "record": ("run.json", "git kaizen metrics record a --json run.json"),
    "audit": ("ledger", "git kaizen audit ledger"),
    "executions": (".kaizen/metrics/a/executions.jsonl", "git kaizen metrics show a"),
    "analysis": (".kaizen/metrics/optimizer/analysis.json", "git kaizen metrics import ."),
    "config": (CONFIG, "git kaizen report"),
    "mailmap": (".mailmap", "git kaizen report"),
    "ignored revisions": (".git-blame-ignore-revs", "git kaizen report"),
    "filter's map": (".git/filter-repo/commit-map", "git kaizen sync"),
    "plan": ("plan.yaml", "git kaizen experiment register plan.yaml"),
    "plan from a device": ("unused", "git kaizen experiment register /dev/zero"),
    "memory": (".kaizen/agents/a/memory.md", "git kaizen memory brief a"),
    "list of repositories": ("list", "git kaizen report --repo-list list"),
    "agent's settings": (".gemini/settings.json", "git kaizen init --agent gemini"),
}


def refusal(repo, command):
    capped = f"ulimit -v 1000000; OPENBLAS_NUM_THREADS=1 {command}"
    return repo.run("sh", "-c", capped, status=2).stderr


@pytest.mark.parametrize("reader", READERS)
def test_a_file_of_two_gigabytes_is_refused(repo, reader):
    name, command = READERS[reader]
    repo.commit(session="s")
    repo.write({name: ""})
    os.truncate(repo.path / name, 2 << 30)
    assert "larger than the limit" in refusal(repo, command)


def test_a_committed_config_has_the_same_limit(repo, tmp_path):
    repo.commit({CONFIG: "# padding\n" * 30_000})
    bare = repo.clone(tmp_path / "bare.git", "--bare")
    assert "larger than the limit of 256 KiB" in refusal(bare, "git kaizen report")


def test_a_committed_mailmap_has_the_same_limit(repo, tmp_path):
    repo.commit({".mailmap": "# padding\n" * 500_000})
    bare = repo.clone(tmp_path / "bare.git", "--bare")
    assert ".mailmap is larger than the limit of 4 MiB" in refusal(bare, "git kaizen report")


@pytest.mark.parametrize("level", ["[{}]", "{{<<: [{}]}}"], ids=["lists", "merges"])
def test_aliases_of_aliases_are_refused(repo, level):
    rows = [f"  - &a{n + 1} {level.format(','.join([f'*a{n}'] * 9))}" for n in range(10)]
    repo.commit({CONFIG: "\n".join(["ignore_paths:", "  - &a0 {x: y}", *rows])})
    assert "aliases" in refusal(repo, "git kaizen report")


def test_a_few_aliases_are_read(repo):
    repo.commit({CONFIG: "ignore_paths: &same [a/]\nstate_paths: *same\n"})
    assert repo.json("report")["totals"]["commits"] == 1
