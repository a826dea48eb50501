"""The real git-revise runs no hook, so `sync` must find what it folded. `.ci/tools` installs it."""

import shutil

import pytest

from hub import Hub, sync
from scratch import numbered

pytestmark = pytest.mark.skipif(
    not shutil.which("git-revise"), reason="git-revise is not installed"
)


@pytest.fixture
def dev(tmp_path):
    dev = Hub.start(tmp_path / "hub.git").member("dev", hooks=True)
    dev.git("switch", "-qc", "topic")
    for name in "abc":
        dev.commit({name: numbered(name, 9)}, name, session=name)
    return dev


def sessions(repo):
    credited = repo.sessions_by_subject()
    return ["".join(credited[name]) for name in "abc"]


@pytest.mark.parametrize("pushed", [False, True])
def test_each_commit_keeps_its_own_sessions_after_an_autosquash(dev, pushed):
    dev.commit({"a": numbered("a", 7) + numbered("f", 3)}, "fixup! a", session="f")
    if pushed:
        dev.git("push", "-q", "origin", "topic")
    dev.git("revise", "--autosquash", "main")
    for _ in range(2):
        sync(dev)
        assert sessions(dev) == ["af", "b", "c"]


def test_two_fixups_and_a_persons_find_their_commits(dev):
    dev.commit({"b": numbered("b", 12)}, "fixup! b", session="g")
    dev.commit({"a": numbered("a", 12)}, "squash! a", session="f")
    dev.commit({"a": numbered("a", 15)}, "fixup! a")
    dev.git("revise", "--autosquash", "main")
    sync(dev)
    assert sessions(dev) == ["af", "bg", "c"]


def test_a_commit_folded_by_hand_is_found_by_its_lines(dev):
    dev.commit({"a": numbered("a", 12)}, "more", session="f")
    a, b, c, more = dev.git("rev-list", "--reverse", "main..").split()
    dev.write({"../todo": f"pick {a}\nfixup {more}\npick {b}\npick {c}\n"})
    dev.git("revise", "-i", "main", env={"GIT_SEQUENCE_EDITOR": f"cp {dev.path.parent}/todo"})
    sync(dev)
    assert sessions(dev) == ["af", "b", "c"]


def test_a_fold_that_cannot_be_proved_credits_no_other_commit(dev):
    dev.commit({"a": None, "image": b"\0\1"}, "fixup! a", session="f")
    dev.git("revise", "--autosquash", "main")
    sync(dev)
    assert sessions(dev)[1:] == ["b", "c"]


def test_revising_inside_a_run_earns_nothing(dev):
    dev.commit({"a": numbered("a", 12)}, "fixup! a", session="f")
    dev.kaizen("run", "tidy", "--", "git", "revise", "--autosquash", "main")
    assert sessions(dev) == ["af", "b", "c"]
