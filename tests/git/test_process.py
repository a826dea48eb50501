"""Starting and ending git."""

import os

import pytest

from git_kaizen.errors import GitError


def test_a_time_limit_needs_no_setsid_in_posix_spawn(repo, monkeypatch):
    spawn = os.posix_spawnp

    def as_conda_forge_builds_it(*args, setsid=False, **options):
        if setsid:
            raise NotImplementedError
        return spawn(*args, **options)

    monkeypatch.setattr(os, "posix_spawnp", as_conda_forge_builds_it)
    assert repo.open().attempt("version", timeout=30).output.startswith(b"git version")
    with pytest.raises(GitError, match="no answer"):
        repo.open().attempt("-c", "alias.nap=!sleep 30", "nap", timeout=0.1)
