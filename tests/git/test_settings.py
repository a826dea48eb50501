"""Where the config is read from."""

import pytest

from git_kaizen.git.settings import load_config

CONFIG = ".kaizen/config.yaml"


@pytest.fixture
def configured(repo):
    repo.commit({CONFIG: "survival_days: 3\n", "src/a.py": "a = 1\n"})
    return repo


@pytest.mark.parametrize("option", ["--sparse", "--no-checkout", "--bare"])
def test_a_config_that_git_left_out_is_read_from_the_commit(configured, tmp_path, option):
    clone = configured.clone(tmp_path / "clone", option)
    assert not (clone.path / CONFIG).exists()
    assert load_config(clone.open()).survival_days == 3


def test_a_config_that_a_partial_clone_lacks_is_named_and_the_cure_works(configured, tmp_path):
    configured.git("config", "uploadpack.allowFilter", "true")
    clone = configured.clone(tmp_path / "clone", "--sparse", "--filter=blob:none")
    assert any(f"git show HEAD:{CONFIG}" in text for text in clone.json("report")["warnings"])
    clone.git("show", f"HEAD:{CONFIG}")
    assert load_config(clone.open()).survival_days == 3


def test_a_config_that_the_user_deleted_is_gone(configured):
    configured.git("sparse-checkout", "set", ".kaizen")
    configured.write({CONFIG: None})
    assert load_config(configured.open()).survival_days == 14


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "utf-32"])
def test_a_config_is_read_however_it_was_saved(repo, encoding):
    repo.write({CONFIG: "ignore_paths:\r\n  - données/\r\n".encode(encoding)})
    assert load_config(repo.open()).ignore_paths == ("données/",)
