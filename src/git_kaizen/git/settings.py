"""Where a repository's `.kaizen/config.yaml` comes from."""

from __future__ import annotations

from pathlib import Path

from git_kaizen.config import CONFIG_PATH, Config, parse_config
from git_kaizen.git.repository import Repository
from git_kaizen.text import check_size, decode, read_text
from git_kaizen.yaml_text import MAX_YAML_BYTES

_NOT_FETCHED = (
    f"{CONFIG_PATH} is committed but missing from this partial clone, so the default settings "
    f"apply; `git show HEAD:{CONFIG_PATH}` fetches it"
)


def load_config(repo: Repository) -> Config:
    return load_config_with_warnings(repo)[0]


def load_config_with_warnings(repo: Repository) -> tuple[Config, list[str]]:
    """The work tree's file, or the one committed at HEAD where git has not checked it out."""
    if repo.work_tree and (path := Path(repo.work_tree, CONFIG_PATH)).exists():
        return parse_config(read_text(path, MAX_YAML_BYTES)), []
    if not _is_left_out_by_git(repo):
        return Config(), []
    blob = repo.attempt("rev-parse", "--verify", "--quiet", f"HEAD:{CONFIG_PATH}")
    if blob.status:
        return Config(), []
    oid = blob.output.decode().strip()
    size = repo.attempt("cat-file", "-s", oid)
    if size.status:
        return Config(), [_NOT_FETCHED]
    check_size(int(size.output), CONFIG_PATH, MAX_YAML_BYTES)
    return parse_config(decode(repo.run("cat-file", "blob", oid), CONFIG_PATH)), []


def _is_left_out_by_git(repo: Repository) -> bool:
    """True in a bare, sparse or never checked-out clone. False if the user deleted the file."""
    if not repo.work_tree or not Path(repo.git_dir, "index").exists():
        return True
    is_sparse = Path(repo.git_dir, "info/sparse-checkout").exists()
    return is_sparse and repo.attempt("ls-files", "-t", "--", CONFIG_PATH).output.startswith(b"S")
