"""Where a repository's `.kaizen/config.yaml` comes from."""

from __future__ import annotations

from pathlib import Path

from git_kaizen.config import CONFIG_PATH, Config, parse_config
from git_kaizen.git.repository import Repository
from git_kaizen.text import decode, read_text


def load_config(repo: Repository) -> Config:
    """The work tree's file; without a work tree, the one committed at HEAD."""
    if repo.work_tree:
        path = Path(repo.work_tree, CONFIG_PATH)
        return parse_config(read_text(path)) if path.exists() else Config()
    committed = repo.attempt("cat-file", "blob", f"HEAD:{CONFIG_PATH}")
    return Config() if committed.status else parse_config(decode(committed.output, CONFIG_PATH))
