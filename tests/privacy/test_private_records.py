"""Records that the user keeps private stay in the clone, whatever is pushed."""

import sys

import pytest

from hub import NOTES, Hub, ids, sync, watch
from ledger_samples import as_lines, metrics_file, rows_of, run
from scratch import numbered


@pytest.fixture
def hub(tmp_path):
    return Hub.start(tmp_path / "hub.git")


@pytest.fixture
def private(hub, tmp_path):
    """A second remote, whose branch `topic` has a recorded commit."""
    private = hub.clone(tmp_path / "private.git", "--bare")
    author = private.clone(tmp_path / "author")
    author.commit({"b.py": numbered("b", 9)}, session="hush", agent="hush")
    author.record("execution", agent="hush", success=True)
    author.git("push", "-q", "origin", "HEAD:refs/heads/topic", NOTES)
    return private


def reading(private, clone):
    clone.git("remote", "add", "-f", "private", private.path)
    clone.kaizen("sync", "--no-merge", "private")
    return clone


def keeping(clone):
    clone.init("--no-push")
    clone.commit({"a": "1"}, session="s")
    return clone


def refused(hub, clone, *arguments):
    before = hub.git("for-each-ref")
    done = clone.run("git", "push", "origin", *arguments, status=None)
    assert done.returncode and hub.git("for-each-ref") == before
    assert "push refused" in done.stderr and "`--all`" in done.stderr
    assert "no longer runs" not in done.stderr
    return done


@pytest.mark.parametrize(
    "arguments", [["--mirror"], ["main", "refs/notes/*"], [f"{NOTES}:refs/x/y"]]
)
def test_a_push_of_the_notes_is_refused_after_no_push(hub, arguments):
    clone = keeping(hub.member("clone"))
    done = refused(hub, clone, *arguments)
    assert done.returncode == 1 and "init --no-push" in done.stderr
    clone.git("push", "-q", "--all")
    assert hub.head() == clone.head() and not ids(hub)


def test_a_mirror_that_publishes_nothing_new_passes(hub):
    other = hub.member("other")
    theirs = watch(other)
    sync(other)
    clone = hub.member("clone")
    clone.init("--no-push")
    clone.git("push", "-q", "--mirror")
    assert ids(hub) == {theirs}


@pytest.mark.parametrize("hooks", [True, False], ids=["after init", "without init"])
def test_a_mirror_is_refused_after_no_merge(hub, private, hooks):
    clone = reading(private, hub.member("clone", hooks=hooks))
    assert "sync --no-merge private" in refused(hub, clone, "--mirror").stderr


@pytest.mark.parametrize("route", ["beside another hook", "by a line", "by an older shim", "moved"])
def test_the_refusal_holds_however_git_reaches_the_hook(hub, route):
    clone = hub.member("clone")
    if route in ("beside another hook", "by a line"):
        line = 'sh .git/kaizen/hooks/pre-push "$@" </dev/null\n' * (route == "by a line")
        clone.write({".git/hooks/pre-push": f"#!/bin/sh\n{line}exit 0\n"})
        (clone.path / ".git/hooks/pre-push").chmod(0o755)
    keeping(clone)
    shim = clone.path / ".git/kaizen/hooks/pre-push"
    if route == "by an older shim":
        shim.write_text(
            shim.read_text().replace("\nversion=", "\nversion=old").replace("= 77", "= 0")
        )
    elif route == "moved":
        shim.write_text(shim.read_text().replace(sys.executable, "/no/such/python"))
    refused(hub, clone, "--mirror")


def test_no_command_copies_records_that_were_not_merged(hub, private):
    clone = reading(private, hub.member("clone", hooks=True))
    clone.make("cherry-pick", "private/topic")
    assert "hush" in clone.kaizen("metrics", "optimize", "--dry-run").stdout
    assert "--no-merge" in clone.kaizen("metrics", "optimize").stderr
    clone.kaizen("sync")
    assert "hush" not in str(hub.records())


def test_ignored_execution_files_are_published_only_by_name(hub):
    clone, rows = hub.clone(hub.path.with_name("clone")), [run(400), run(2)]
    advice = ".kaizen/metrics/optimizer/recommendations.jsonl"
    clone.write({metrics_file(clone, "docs"): as_lines(rows), advice: '{"advice":"mine"}\n'})
    clone.write({".git/info/exclude": ".kaizen/\n"})
    assert "metrics import" in clone.kaizen("sync", "--pulls").stderr
    clone.kaizen("metrics", "prune")
    assert not hub.records() and not clone.records()
    assert rows_of(metrics_file(clone, "docs").read_text()) == rows
    clone.kaizen("metrics", "import", ".kaizen/metrics")
    clone.kaizen("sync")
    assert len(hub.records()) == 3


def test_committed_execution_files_are_imported_unasked(hub):
    clone = hub.member("clone")
    clone.commit({metrics_file(clone, "docs"): as_lines([run(2)])})
    clone.kaizen("sync")
    assert len(hub.records("execution")) == 1


def test_an_ignored_analysis_is_kept_when_a_newer_one_replaces_it(repo):
    repo.write({".kaizen/metrics/optimizer/analysis.json": '{"by": "another tool"}'})
    repo.write({".git/info/exclude": ".kaizen/\n"})
    repo.kaizen("metrics", "record", "docs", "--success")
    repo.kaizen("metrics", "optimize")
    [copy] = repo.path.glob(".kaizen/metrics/optimizer/*.rejected")
    assert "another tool" in copy.read_text() and "another tool" not in str(repo.records())
