"""An index that has grown says what a fresh one says, whatever happened on the way."""

import json
import random
import shutil
import sqlite3
import subprocess
import time
from contextlib import closing, suppress

import pytest

from git_kaizen.index import files
from git_kaizen.lines.history import LineHistory
from git_kaizen.metrics.analysis import analyse
from git_kaizen.metrics.window import Query
from git_kaizen.relink.shares import file_key

from generated import GeneratedHistory
from scratch import numbered

FIXED = ("--all", "--as-of", "2030-01-01")
SETTINGS = (
    "",
    "survival_days: 3\n",
    "revert_horizon_days: 4\n",
    "ignore_paths: [f1.py]\n",
    "generated_paths: [f2.py]\n",
    "agents: {robo: {emails: [dev@example.com]}}\n",
)


def facts(repo):
    analysis = analyse(
        repo.open(), Query(since=None, as_of="2030-01-01", unsure_causes=True), detail=True
    )
    work = [[getattr(item, name) for name in item.__slots__] for item in analysis.work]
    sessions = [(s.id, s.author, [w.commit.oid for w in s.work]) for s in analysis.sessions]
    return work, analysis.undos, sessions, analysis.warnings, analysis.fixes


def fresh_facts(repo):
    cache, aside = repo.path / ".git/kaizen/cache", repo.path / ".git/aside"
    cache.rename(aside)
    found = facts(repo)
    shutil.rmtree(cache)
    aside.rename(cache)
    return found


def index_files(repo):
    return list((repo.path / ".git/kaizen/cache/index").glob("*.sqlite"))


class Team:
    """Does what people do to a branch, at random."""

    def __init__(self, repo, seed):
        self.repo, self.chance, self.serial = repo, random.Random(seed), 0
        (repo.path / ".git/info/exclude").write_text(".kaizen\n")
        repo.commit({f"f{n}.py": numbered(f"f{n}", 12) for n in range(4)})

    def act(self):
        actions = [self.edit] * 3 + [self.revert] * 2 + [self.merge, self.rewrite, self.rename]
        self.chance.choice([*actions, self.configure, self.record, self.attributes, self.credit])()
        self.repo.wait(self.chance.choice([0, 0, 1, 6]))

    def earlier(self):
        return self.chance.choice(self.repo.git("rev-list", "-6", "HEAD").split())

    def edit(self):
        self.serial += 1
        path = self.chance.choice(sorted(self.repo.path.glob("*.py")))
        lines = path.read_text().splitlines(keepends=True)
        start = self.chance.randint(0, len(lines))
        lines[start : start + self.chance.randint(0, 3)] = [numbered(f"new{self.serial}", 4)]
        verb = "Edit" if self.serial % 2 else "Fix"
        session = self.chance.choice([None, None, "a", "b"])
        self.repo.commit({path.name: "".join(lines)}, f"{verb} {self.serial}", session=session)

    def attempt(self, command, *args):
        self.repo.now += 600
        if self.repo.run("git", command, *args, status=None).returncode:
            self.repo.run("git", command, "--abort", status=None)
            self.repo.git("reset", "-q", "--hard")

    def revert(self):
        if len(self.repo.git("rev-list", "-2", target := self.earlier()).split()) > 1:
            self.attempt("revert", "--no-edit", target)
            if self.chance.random() < 0.5:
                self.repo.git("commit", "--amend", "-qm", "Tidy up")

    def merge(self):
        self.repo.git("checkout", "-qB", "side", self.earlier())
        self.edit()
        self.edit()
        if self.chance.random() < 0.3:
            self.attempt("merge", "--no-edit", "main")
            self.repo.git("checkout", "-qB", "main")
        else:
            self.repo.git("checkout", "-q", "main")
            self.attempt("merge", "--no-ff", "--no-edit", "side")

    def rewrite(self):
        if self.chance.random() < 0.5:
            self.repo.git("reset", "-q", "--hard", self.earlier())
        else:
            self.attempt("rebase", "--force-rebase", self.earlier())

    def rename(self):
        paths = sorted(path.name for path in self.repo.path.glob("*.py"))
        free = sorted({f"f{n}.py" for n in range(6)} - set(paths))
        self.repo.git("mv", self.chance.choice(paths), self.chance.choice(free))
        self.repo.commit()

    def configure(self):
        self.repo.write({".kaizen/config.yaml": self.chance.choice(SETTINGS)})

    def record(self):
        commit = self.earlier()
        self.repo.record("commit", on=commit, commit=commit, agent="late", session_id="a")

    def credit(self):
        """git-ai's note, or our own records, say who wrote some lines of an earlier commit."""
        commit, paths = self.earlier(), [f"f{n}.py" for n in range(6)]
        if self.chance.random() < 0.5:
            ranges = "".join(f"{path}\n  s_1 1-{self.chance.randint(1, 9)}\n" for path in paths)
            sessions = json.dumps({"sessions": {"s_1": {"agent_id": {"tool": "codex", "id": "c"}}}})
            self.repo.git("notes", "--ref=ai", "add", "-fm", f"{ranges}---\n{sessions}", commit)
        else:
            claim = self.repo.record("commit", on=commit, agent="squashed", session_id="b")
            files = {file_key(path.encode()): {"lines": 2, "replaced": 3} for path in paths}
            shares = [{"claims": [claim["id"]], "files": files}]
            self.repo.record("credit", on=commit, commit=commit, shares=shares)

    def attributes(self):
        self.repo.commit({".gitattributes": f"f{self.chance.randrange(4)}.py linguist-generated\n"})


@pytest.mark.parametrize("seed", range(6))
def test_a_grown_index_equals_a_fresh_one(repo, seed):
    team, undos, fixes = Team(repo, seed), [], []
    for step in range(40):
        team.act()
        grown = facts(repo)
        if step % 4 == 3:
            assert grown == fresh_facts(repo), step
            undos += grown[1]
            fixes += grown[4]
    assert undos and fixes


@pytest.mark.parametrize("seed", range(2))
def test_going_back_and_forth_in_a_long_history_changes_nothing(repo, seed):
    GeneratedHistory(seed, commits=400).write(repo.path)
    line, chance = repo.git("rev-list", "--first-parent", "main").split(), random.Random(seed)
    for back in [200, 199, 190, 120, 121, 150, 3, *chance.sample(range(100), 3), 0]:
        repo.git("update-ref", "refs/heads/main", line[back])
        assert facts(repo) == fresh_facts(repo), back


def test_only_new_commits_are_followed(repo, monkeypatch):
    GeneratedHistory(0, commits=200).write(repo.path)
    repo.git("reset", "-q", "--hard")
    facts(repo)
    followed, follow = [], LineHistory.follow
    monkeypatch.setattr(LineHistory, "follow", lambda *a: followed.append(a[1].oid) or follow(*a))
    new = repo.commit({"new.py": "new = 1\n"}, session="s")
    facts(repo)
    repo.record("commit", on=new, commit=new, agent="other", session_id="t")
    assert {author.agent for author in facts(repo)[0][-1][1]} == {"claude", "other"}
    assert followed == [new]
    assert len(index_files(repo)) == 1


def test_a_link_that_arrives_later_finds_the_named_commit(repo):
    repo.commit({"app.py": numbered("base", 9)})
    target = repo.commit({"new.py": numbered("new", 9)})
    repo.wait(40)
    later = repo.commit({"new.py": None}, f"Drop it\n\nThis reverts commit {'a' * 40}.")
    assert repo.undos() == {}
    repo.record("link", on=target, commit=target, sources=["a" * 40])
    assert repo.undos() == {(target, later): "late"}


@pytest.fixture
def reported(repo):
    repo.commit({"app.py": numbered("base", 9)})
    repo.revert(repo.commit({"new.py": numbered("new", 20)}, session="s"))
    return repo.json("report", *FIXED)


@pytest.mark.parametrize("damage", ["junk", "cut", "empty", "flipped", "folder", "other version"])
def test_a_damaged_index_changes_no_result(repo, reported, damage):
    (path,) = index_files(repo)
    data = path.read_bytes()
    assert b"claude" in data
    path.unlink()
    if damage == "folder":
        path.mkdir()
    elif damage == "other version":
        path.with_name("0" + path.name).write_bytes(data.replace(b"claude", b"cursor"))
    else:
        flipped = data.replace(b"claude", b"cursor")
        path.write_bytes(
            {"junk": b"x" * 999, "cut": data[:5000], "flipped": flipped}.get(damage, b"")
        )
    assert repo.json("report", *FIXED) == repo.json("report", *FIXED) == reported


def test_a_locked_index_is_read_and_grown(repo, reported):
    with closing(sqlite3.connect(index_files(repo)[0])) as other:
        other.execute("BEGIN EXCLUSIVE")
        assert repo.json("report", *FIXED) == reported
        repo.commit()
        assert repo.json("report", *FIXED)["totals"]["commits"] == 4


def test_a_full_disk_gives_the_result_without_an_index(repo, reported):
    shutil.rmtree(repo.path / ".git/kaizen/cache")
    command = f"ulimit -f 16; git kaizen report --json {' '.join(FIXED)}"
    assert repo.run("sh", "-c", command).stdout == repo.kaizen("report", "--json", *FIXED).stdout
    assert not list((repo.path / ".git/kaizen/cache/index").glob("*.draft"))


def test_a_clone_that_cannot_be_written_uses_its_old_index(repo, reported, monkeypatch):
    def refuse(*_):
        raise PermissionError

    monkeypatch.setattr(files, "make_folder", refuse)
    before = index_files(repo)
    repo.commit({"more.py": "more = 1\n"})
    assert len(facts(repo)[0]) == 4
    assert index_files(repo) == before


def test_a_killed_report_leaves_a_usable_index(repo):
    GeneratedHistory(0, commits=300).write(repo.path)
    began = time.monotonic()
    whole = repo.json("report", *FIXED)
    length = time.monotonic() - began
    for share in (0.6, 0.75, 0.9):
        shutil.rmtree(repo.path / ".git/kaizen/cache")
        with suppress(subprocess.TimeoutExpired):
            command = ["git-kaizen", "report", *FIXED]
            subprocess.run(command, cwd=repo.path, capture_output=True, timeout=share * length)
        assert repo.json("report", *FIXED) == whole
