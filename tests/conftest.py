"""Every test runs real git, with its own HOME and none of the caller's settings or agents."""

import os
import sys
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

from scratch import Repo

settings.register_profile(
    "seeded",
    derandomize=True,
    database=None,
    deadline=None,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")


def isolate(patch, home):
    path = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])
    for name in list(os.environ):
        if not name.startswith(("PYTEST_", "KAIZEN_TEST_", "TMPDIR")):
            patch.delenv(name)
    (home / ".gitconfig").write_text(
        "[user]\nname = Dev\nemail = dev@example.com\n[init]\ndefaultBranch = main\n"
        "[gc]\nauto = 0\n[maintenance]\nauto = false\n"
    )
    patch.setenv("PATH", path)
    patch.setenv("HOME", str(home))
    patch.setenv("LANG", "C.UTF-8")
    patch.setenv("TZ", "UTC")
    patch.setenv("GIT_CONFIG_NOSYSTEM", "1")
    patch.setenv("GIT_EDITOR", "true")
    patch.setenv("GIT_TERMINAL_PROMPT", "0")
    patch.setenv("GIT_CEILING_DIRECTORIES", str(home.parent))
    patch.chdir(home)


@pytest.fixture(scope="session")
def outer_environment():
    """The caller's variables, for the few tests that install packages."""
    return dict(os.environ)


@pytest.fixture(scope="session", autouse=True)
def _isolated_session(outer_environment, tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        isolate(patch, tmp_path_factory.mktemp("home"))
        yield


@pytest.fixture(autouse=True)
def home(monkeypatch, tmp_path_factory):
    folder = tmp_path_factory.mktemp("home")
    isolate(monkeypatch, folder)
    return folder


@pytest.fixture
def repo(tmp_path):
    return Repo.create(tmp_path / "repo")


@pytest.fixture(params=["files", "sha256", "reftable"])
def any_repo(request, tmp_path):
    """A repository in each of git's storage formats."""
    return Repo.create(tmp_path / "repo", storage=request.param)
