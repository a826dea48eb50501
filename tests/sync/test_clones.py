"""Three clones commit, rewrite, fetch, push and collect garbage in a seeded random order.

Each change is one file, named for the session that wrote it, so a commit's files say who must
have the credit.
"""

import os
import random

import pytest

from git_kaizen.store.read import read_records

from scratch import Repo, numbered

FULL = bool(os.environ.get("KAIZEN_TEST_FULL"))


class Team:
    def __init__(self, folder, seed):
        self.random = random.Random(seed)
        self.remote = Repo.create(folder / "remote.git", "--bare")
        founder = self.remote.clone(folder / "founder")
        founder.commit({"README": "start\n"})
        founder.git("push", "origin", "HEAD:main")
        self.clones = [self.remote.clone(folder / f"clone{n}") for n in range(3)]
        for clone in self.clones:
            clone.init()
        self.sessions = []

    def step(self, action):
        clone = self.random.choice(self.clones)
        seen = {record["id"] for record in clone.records()}
        clone.wait(days=0.01)
        action(self, clone)
        assert seen <= {record["id"] for record in clone.records()}, action.__name__
        self.check_credits(clone)

    def replayer(self):
        return self.random.choice([{}, {"KAIZEN_SESSION": "replayer"}])

    def have_unpushed(self, clone, count):
        while int(clone.git("rev-list", "--count", "origin/main..")) < count:
            self.commit(clone)

    def commit(self, clone):
        name = f"session{len(self.sessions)}"
        self.sessions.append(name)
        clone.commit({name: numbered(name, 3)}, name, session=name)

    def commit_by_hand(self, clone):
        name = f"person{self.random.getrandbits(40)}"
        clone.commit({name: numbered(name, 3)}, name)

    def amend(self, clone):
        self.have_unpushed(clone, 1)
        clone.git("commit", "--amend", "-m", f"at {clone.now}", env=self.replayer())

    def rebase(self, clone):
        self.have_unpushed(clone, 2)
        command = self.random.choice(["fixup", "squash", "drop", "reword"])
        editor = {"GIT_SEQUENCE_EDITOR": f"sed -i.old 2s/^pick/{command}/"}
        clone.git("rebase", "-i", "origin/main", env=editor | self.replayer())

    def soft_reset(self, clone):
        self.have_unpushed(clone, 2)
        clone.git("reset", "--soft", "HEAD~2")
        clone.git("commit", "-m", "together", env=self.replayer())

    def hard_reset(self, clone):
        self.have_unpushed(clone, 1)
        clone.git("reset", "--hard", "HEAD^")

    def take_from_a_branch(self, clone):
        clone.git("switch", "-qc", "side")
        self.commit(clone)
        self.commit(clone)
        clone.git("switch", "-q", "main")
        clone.wait(days=0.01)
        if self.random.random() < 0.5:
            clone.git("cherry-pick", "main..side", env=self.replayer())
        else:
            clone.git("merge", "--squash", "side")
            clone.git("commit", "-m", "squashed", env=self.replayer())
        clone.git("branch", "-D", "side")

    def fetch(self, clone):
        clone.git("fetch", "--prune")

    def pull(self, clone):
        clone.git("pull", "--rebase", env=self.replayer())

    def push(self, clone):
        self.pull(clone)
        assert "kaizen" not in clone.run("git", "push", "-q").stderr

    def collect_garbage(self, clone):
        for repo in (clone, self.remote):
            repo.git("reflog", "expire", "--expire-unreachable=now", "--all")
            repo.git("gc", "-q", "--prune=now")

    def sync(self, clone):
        clone.kaizen("sync")

    def check_credits(self, clone):
        records = read_records(clone.open())
        for entry in clone.git("log", "--format=>%H", "--name-only").split(">")[1:]:
            oid, *files = entry.split()
            claims = [r.text("session_id") for r in records.on(oid) if r.claims_authorship]
            assert sorted(claims) == sorted(f for f in files if f.startswith("session")), oid


ACTIONS = [
    Team.commit,
    Team.commit_by_hand,
    Team.amend,
    Team.rebase,
    Team.soft_reset,
    Team.hard_reset,
    Team.take_from_a_branch,
    Team.fetch,
    Team.pull,
    Team.push,
    Team.push,
    Team.collect_garbage,
    Team.sync,
]


@pytest.mark.parametrize("seed", range(5 if FULL else 1))
def test_no_record_is_lost_or_counted_twice_and_the_clones_converge(tmp_path, seed):
    team = Team(tmp_path, seed)
    actions = ACTIONS * (6 if FULL else 1)
    team.random.shuffle(actions)
    for action in actions:
        team.step(action)
    for action in (team.push, team.sync, team.pull):
        for clone in team.clones:
            action(clone)
    for repo in (*team.clones, team.remote):
        team.check_credits(repo)
        assert sorted(r["session_id"] for r in repo.records("commit")) == sorted(team.sessions)
        assert repo.records() == team.remote.records()
        repo.assert_sound()
