"""What the tests of reports share: a repository with every kind of record, the docs, the wheel."""

import re
import subprocess
import sys
from pathlib import Path

import pytest

from git_kaizen.records import new_record, timestamp
from git_kaizen.store.append import append

from scratch import DAY, START, Repo, numbered

ROOT = Path(__file__).parent.parent


def blocks(page, language):
    """The code blocks of a page under docs/."""
    text = (ROOT / "docs" / page).read_text()
    return re.findall(rf"^```{language}\n(.*?)^```$", text, re.MULTILINE | re.DOTALL)


def busy(path, name, commits=40, undone=4, agents=("claude", "codex")):
    """A commit a day, each by its own session. The first `undone` are reverted a day later."""
    repo, stream, plan = Repo.create(path), "", []
    for n in range(commits):
        plan.append((n, f"Add {name} {n}", numbered(f"{name}{n}", 3 + n % 5)))
        if n < undone:
            plan.append((n, f'Revert "Add {name} {n}"', None))
    for day, (n, subject, text) in enumerate(plan, 1):
        file = f"src/{name}_{n}.py"
        change = f"M 644 inline {file}\ndata {len(text)}\n{text}" if text else f"D {file}"
        stream += (
            f"commit refs/heads/main\ncommitter Dev <dev@example.com> {START + day * DAY} +0000\n"
            f"data {len(subject)}\n{subject}\n{change}\n"
        )
    repo.git("fast-import", "--quiet", stdin=stream)
    repo.git("reset", "-q", "--hard")
    repo.now = START + len(plan) * DAY
    oids, loose = repo.git("rev-list", "--reverse", "HEAD").split(), []
    for day, (oid, (n, _, text)) in enumerate(zip(oids, plan, strict=True), 1):
        if text:
            agent, when = agents[n % len(agents)], timestamp(START + day * DAY)
            who = {"session_id": f"{name}-{n}", "timestamp": when}
            made = new_record("commit", commit=oid, agent=agent, model=f"{agent}-1", **who)
            append(repo.open(), [made], oid)
            loose += _witnesses(n, agent, who)
    append(repo.open(), loose, None)
    repo.git("update-ref", "refs/pull/1/head", oids[-1])
    return repo


def _witnesses(n, agent, who):
    idle = who | {"session_id": who["session_id"] + "-idle"}
    every = [
        (1, new_record("execution", agent=agent, success=n % 4 > 0, quality_score=0.8, **who)),
        (1, new_record("event", type="watch", **who)),
        (3, new_record("event", type="denial", **who)),
        (2, new_record("event", type="stall", **who)),
        (4, new_record("event", type="resume", **who)),
        (1, new_record("event", type="acceptance", passed=n % 5 > 0, **who)),
        (3, new_record("verdict", reviewer="ann", verdict="good" if n % 2 else "broken", **who)),
        (7, new_record("session", agent=agent, phase="start", **idle)),
    ]
    return [record for step, record in every if n % step == 0]


@pytest.fixture(scope="session")
def shop(tmp_path_factory):
    """Shared between tests, so never changed."""
    return busy(tmp_path_factory.mktemp("shared") / "shop", "shop")


@pytest.fixture(scope="session")
def wheel(tmp_path_factory):
    folder = tmp_path_factory.mktemp("wheel")
    command = [sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", folder]
    subprocess.run(command, cwd=ROOT, check=True, capture_output=True)
    return next(folder.glob("*.whl"))


@pytest.fixture
def offline_pip(monkeypatch):
    """A new environment installs our wheel alone, and borrows its dependencies from this one."""
    for setting in ("NO_INDEX", "NO_DEPS", "IGNORE_INSTALLED", "DISABLE_PIP_VERSION_CHECK"):
        monkeypatch.setenv(f"PIP_{setting}", "1")
    monkeypatch.setenv("PYTHONPATH", str(Path(pytest.__file__).parent.parent))
