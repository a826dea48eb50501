"""Scratch repositories that tests tell their stories in."""

import functools
import json
import os
import re
import subprocess
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from git_kaizen.git.repository import Repository
from git_kaizen.records import new_record, timestamp
from git_kaizen.store.append import append
from git_kaizen.store.claims import claims_on
from git_kaizen.store.read import read_records

START = 1_704_067_200  # 2024-01-01, so that everything has matured
HOUR, DAY = 3600, 86_400
_STORAGE = {
    "files": [],
    "sha256": ["--object-format=sha256"],
    "reftable": ["--ref-format=reftable"],
}


@functools.cache
def git_version():
    number = subprocess.check_output(["git", "--version"], text=True).split()[2]
    return tuple(int(part) for part in number.split(".")[:2])


def numbered(name, count, start=0):
    """A file's worth of distinct lines."""
    return "".join(f"{name}_{n} = compute({name!r}, {n})\n" for n in range(start, start + count))


def commit_at_once(repo, sessions, commits):
    """Sessions commit in one worktree, each trying again when git refuses. Commit to session."""

    def work(session):
        made = []
        while len(made) < commits:
            env = {"KAIZEN_SESSION": session}
            command = ("git", "-c", "core.abbrev=no", "commit", "--allow-empty", "-m", session)
            done = repo.run(*command, env=env, status=None)
            if not done.returncode:
                made.append(re.search(r" ([0-9a-f]{40,})\]", done.stdout)[1])
        return dict.fromkeys(made, session)

    with ThreadPoolExecutor(sessions) as pool:
        parts = pool.map(work, [f"s{n}" for n in range(sessions)])
        return {oid: session for part in parts for oid, session in part.items()}


class Repo:
    """Commits are dated by `now`, which each one moves on by two hours."""

    def __init__(self, path):
        self.path = Path(path)
        self.now = START
        self.hooked = False

    @classmethod
    def create(cls, path, *options, storage="files"):
        if storage == "reftable" and git_version() < (2, 45):
            pytest.skip("reftable needs git 2.45")
        subprocess.run(["git", "init", "-q", *_STORAGE[storage], *options, path], check=True)
        return cls(path)

    def clone(self, path, *options):
        self.git("clone", "-q", *options, self.path.as_uri(), path)
        clone = Repo(path)
        clone.now = self.now
        return clone

    def run(self, *command, status=0, env=None, stdin=None):
        """`status=None` accepts any exit status."""
        date = f"{self.now} +0000"
        dates = {"GIT_AUTHOR_DATE": date, "GIT_COMMITTER_DATE": date}
        done = subprocess.run(
            [str(part) for part in command],
            cwd=self.path,
            env=os.environ | dates | (env or {}),
            input=stdin or "",
            capture_output=True,
            encoding="utf-8",
            errors="surrogateescape",
        )
        assert status in (None, done.returncode), (command, done.stdout, done.stderr)
        return done

    def git(self, *args, **options):
        return self.run("git", *args, **options).stdout.strip()

    def kaizen(self, *args, **options):
        done = self.run("git", "kaizen", *args, **options)
        assert "Traceback" not in done.stderr and "internal failure" not in done.stderr, done.stderr
        return done

    def json(self, *args, **options):
        return json.loads(self.kaizen(*args, "--json", **options).stdout)

    def init(self, *options):
        """Install the hooks. From here on they, not this class, record sessions."""
        self.hooked = True
        return self.kaizen("init", *options)

    def head(self):
        return self.git("rev-parse", "HEAD")

    def wait(self, days):
        self.now += int(days * DAY)

    def write(self, files):
        """Path to text or bytes; None deletes."""
        for name, content in files.items():
            path = self.path / name
            if content is None:
                path.unlink()
            else:
                path.parent.mkdir(parents=True, exist_ok=True)
                path.write_bytes(content.encode() if isinstance(content, str) else content)

    def commit(self, files=None, message="change", **who):
        self.write(files or {})
        self.git("add", "-A")
        return self.make("commit", "-q", "--allow-empty", "-m", message, **who)

    def revert(self, commit, *options, **who):
        return self.make("revert", "--no-edit", *options, commit, **who)

    def make(self, *args, session=None, agent="claude", model=None, labels=None, author=None):
        """Run a git command that makes a commit, as a session if one is named."""
        self.now += 2 * HOUR
        env = {"GIT_AUTHOR_NAME": author[0], "GIT_AUTHOR_EMAIL": author[1]} if author else {}
        if session and self.hooked:
            env |= {"KAIZEN_SESSION": session, "KAIZEN_AGENT": agent, "KAIZEN_MODEL": model or ""}
            env["KAIZEN_LABELS"] = ",".join(f"{k}={v}" for k, v in (labels or {}).items())
        self.git(*args, env=env)
        oid = self.head()
        if session and not self.hooked:
            who = {"session_id": session, "agent": agent, "model": model, "labels": labels}
            self.record("commit", on=oid, commit=oid, **who)
        return oid

    def open(self):
        return Repository(self.path)

    def record(self, kind, on=None, **fields):
        """Store a record dated `now`."""
        record = new_record(kind, **{"timestamp": timestamp(self.now), **fields})
        assert append(self.open(), [record], on) is None
        return record

    def records(self, kind=None):
        return [r.fields for r in read_records(self.open()) if kind in (None, r.kind)]

    def sessions_by_subject(self):
        """The sessions credited with each of HEAD's commits but the first."""
        rows = [row.split(" ", 1) for row in self.git("log", "--format=%H %s").split("\n")[:-1]]
        claims = claims_on(self.open(), dict(rows))
        return {subject: sorted(c.text("session_id") for c in claims[oid]) for oid, subject in rows}

    def undos(self, *options):
        """(target, undoing commit) to status."""
        rows = self.json("reverts", "--all", *options)["reverts"]
        return {(row["target"], row["undone_by"]): row["status"] for row in rows}

    def assert_sound(self):
        done = self.run("git", "fsck", "--strict", "--no-dangling")
        assert "error" not in done.stderr + done.stdout and "warning" not in done.stderr
