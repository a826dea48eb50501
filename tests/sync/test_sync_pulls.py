"""`sync --pulls`, against local bare repositories that are laid out as each host's."""

import pytest

from forge import DEVIN, new_file
from hub import Hub

LAYOUTS = {
    "github": ("refs/pull/{}/head", "refs/pull/{}/merge", "Add a (#1)"),
    "gitea": ("refs/pull/{}/head", None, "Add a\n\nReviewed-on: https://example.com/o/r/pulls/1"),
    "gitlab": (
        *("refs/merge-requests/{}/head", "refs/merge-requests/{}/merge"),
        "Add a\n\nSee merge request group/project!1",
    ),
    "bitbucket": (
        *("refs/pull-requests/{}/from", "refs/pull-requests/{}/merge"),
        "Pull request #1: Add a",
    ),
}


@pytest.fixture
def hub(tmp_path):
    return Hub.start(tmp_path / "hub.git")


def propose(hub, ref, files):
    hub.seed.git("checkout", "-q", "--detach", "main")
    tip = hub.seed.commit(files, author=DEVIN)
    hub.seed.git("push", "-qf", "origin", f"HEAD:{ref}")
    hub.seed.git("checkout", "-q", "main")
    return tip


def tips(clone):
    return {row["number"]: row["tip"] for row in clone.json("pulls", "--all")["pulls"]}


@pytest.mark.parametrize("host", LAYOUTS)
def test_each_hosts_heads_are_fetched_and_judged(hub, host):
    head, trial_merge, message = LAYOUTS[host]
    landed = propose(hub, head.format(1), new_file("a"))
    left = propose(hub, head.format(2), new_file("b"))
    if trial_merge:
        propose(hub, trial_merge.format(3), new_file("c"))
    hub.seed.commit(new_file("a"), message)
    hub.seed.git("push", "-q")
    clone = hub.member("clone")
    assert clone.json("sync", "--pulls")["pulls"] == {"heads": 2, "changed": 2}
    rows = clone.json("pulls", "--all")["pulls"]
    assert [(r["number"], r["tip"], r["status"], r["agents"], r["evidence"]) for r in rows] == [
        (2, left, "abandoned", ["devin"], []),
        (1, landed, "landed", ["devin"], ["number", "lines"]),
    ]


def test_a_head_follows_the_host_and_outlives_its_deletion(hub):
    kept = propose(hub, "refs/merge-requests/1/head", new_file("a"))
    propose(hub, "refs/merge-requests/2/head", new_file("b"))
    clone = hub.member("clone")
    clone.git("config", "fetch.prune", "true")
    clone.kaizen("sync", "--pulls")
    hub.git("update-ref", "-d", "refs/merge-requests/1/head")
    forced = propose(hub, "refs/merge-requests/2/head", new_file("c"))
    assert "Fetched 1 new or changed" in clone.kaizen("sync", "--pulls").stdout
    clone.git("fetch", "-q", "--prune")
    clone.git("gc", "-q", "--prune=now")
    assert tips(clone) == {1: kept, 2: forced}


def test_heads_stay_out_of_branches_and_pushes(hub):
    propose(hub, "refs/pull/1/head", new_file("a"))
    clone = hub.member("clone", hooks=True)
    branches, remote_refs = clone.git("branch", "--all"), hub.git("for-each-ref")
    clone.kaizen("sync")
    assert not tips(clone)
    clone.kaizen("sync", "--pulls")
    clone.git("push", "-q", "--all")
    clone.kaizen("sync")
    assert (clone.git("branch", "--all"), hub.git("for-each-ref")) == (branches, remote_refs)


def test_uninstall_keeps_the_only_copy_of_a_head_and_says_how_to_delete_it(hub):
    tip = propose(hub, "refs/merge-requests/1/head", new_file("a"))
    clone = hub.member("clone", hooks=True)
    clone.kaizen("sync", "--pulls")
    hub.git("update-ref", "-d", "refs/merge-requests/1/head")
    deletion = clone.kaizen("uninstall").stdout.splitlines()[-1]
    assert tips(clone) == {1: tip}
    clone.run("sh", "-c", deletion)
    assert not tips(clone)


def test_a_record_on_an_abandoned_pull_request_is_not_stranded(hub):
    tip = propose(hub, "refs/pull/1/head", new_file("a"))
    clone = hub.member("clone", hooks=True)
    clone.record("commit", on=tip, commit=tip, agent="planner", session_id="s")
    clone.kaizen("sync", "--pulls")
    assert "stranded" not in clone.kaizen("doctor").stdout
    assert clone.json("pulls")["pulls"][0]["agents"] == ["planner"]


def test_a_host_without_heads_gets_a_plain_message(hub):
    clone = hub.member("clone")
    assert "origin offers no heads of pull requests" in clone.kaizen("sync", "--pulls").stdout
    assert "sync --pulls" in clone.kaizen("pulls").stdout
    report = clone.json("report")
    assert report["totals"]["metrics"]["landing_rate"]["status"] == "no_source"


def test_a_renamed_remote_keeps_its_heads_and_a_forks_numbers_stay_apart(hub, tmp_path):
    heads = {n: propose(hub, f"refs/pull/{n}/head", new_file(f"f{n}")) for n in (1, 2, 3)}
    clone = hub.member("clone")
    clone.kaizen("sync", "--pulls")
    clone.git("remote", "rename", "origin", "upstream")
    hub.git("update-ref", "-d", "refs/pull/3/head")
    clone.kaizen("sync", "--pulls")
    fork = Hub.start(tmp_path / "fork.git")
    propose(fork, "refs/pull/1/head", new_file("forked"))
    clone.git("remote", "add", "fork", fork.path.as_uri())
    clone.kaizen("sync", "fork", "--pulls", "--no-push")
    assert tips(clone) == heads
    assert "refs/kaizen/pulls/fork/pull" in clone.kaizen("pulls").stderr
