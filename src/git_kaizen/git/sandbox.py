"""A temporary repository that borrows another's objects and nothing else.

No setting, attribute or promisor remote of the user's reaches the git that runs in it, and what
is written there never touches the user's repository, which may be read-only.
"""

from __future__ import annotations

import os

from git_kaizen.git.process import Process
from git_kaizen.git.repository import Repository
from git_kaizen.temporary import TemporaryFolder

_SETTINGS = """\
[core]
repositoryformatversion = {version}
bare = true
quotePath = false
packedGitWindowSize = 16m
packedGitLimit = 96m
deltaBaseCacheLimit = 48m
"""


class Sandbox(Repository):
    """Use it in a `with` block. It has no refs, so name objects by id."""

    def __init__(self, repo: Repository) -> None:
        self._folder = TemporaryFolder()
        self.path = self._folder.path
        self.git_dir = self.common_dir = self.state_dir = str(self.path)
        self.work_tree = None
        self.hash_name, self.id_length = repo.hash_name, repo.id_length
        self.env = {k: v for k, v in os.environ.items() if not k.startswith("GIT_")} | {
            "GIT_DIR": self.git_dir,
            "GIT_CONFIG_NOSYSTEM": "1",
            "GIT_ATTR_NOSYSTEM": "1",
            "GIT_CONFIG_GLOBAL": os.devnull,
            "XDG_CONFIG_HOME": self.git_dir,
            "LC_ALL": "C",
        }
        for folder in ("objects/info", "objects/pack", "refs", "info"):
            (self.path / folder).mkdir(parents=True)
        settings = _SETTINGS.format(version=int(repo.hash_name != "sha1"))
        if repo.hash_name != "sha1":
            settings += f"[extensions]\nobjectFormat = {repo.hash_name}\n"
        (self.path / "config").write_text(settings)
        (self.path / "HEAD").write_text("ref: refs/heads/none\n")
        objects = os.fsencode(os.path.join(repo.common_dir, "objects"))
        (self.path / "objects/info/alternates").write_bytes(objects + b"\n")

    def __enter__(self) -> Sandbox:
        return self

    def __exit__(self, *_: object) -> None:
        self._folder.__exit__()

    def start(
        self,
        *args: str,
        env: dict[str, str] | None = None,
        network: bool = False,
        timeout: float | None = None,
    ) -> Process:
        return Process(["-C", self.git_dir, *args], self.env | (env or {}), timeout)
