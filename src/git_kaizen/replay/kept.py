"""What running a project's tests has shown, kept for as long as its commands stay the same."""

from __future__ import annotations

import json
import threading
from collections import defaultdict
from collections.abc import Callable
from typing import Any

from git_kaizen.agents.usage import digest
from git_kaizen.replay.project import Project
from git_kaizen.replay.validation import Dropped
from git_kaizen.store.cache import Cache, CacheEntry

# These may be the machine's fault or the config's, so they are tried again each time.
NOT_KEPT = "setup_failed", "no_report"


class Kept:
    def __init__(self, project: Project) -> None:
        self._cache = Cache(project.repo)
        self._commits = project.graph.position
        self._locks: defaultdict[str, threading.Lock] = defaultdict(threading.Lock)
        settings = project.settings
        kinds = {
            key: value for key, value in vars(project.config).items() if key.endswith("_paths")
        }
        paths = list(map(str, settings.paths))
        commands = settings.test, settings.setup, settings.env, paths, settings.test_minutes
        self._salt = digest([commands, kinds, project.isolation.is_sealed])

    def has(self, name: str) -> bool:
        return self._read(name) is not None

    def result(self, name: str, compute: Callable[[], Any]) -> Any:
        """As JSON gives it back. A drop is kept too, and raised again.

        A name that begins with a commit's id is forgotten with that commit.
        """
        about = first if (first := name.split()[0]) in self._commits else None
        with self._locks[name]:
            if (stored := self._read(name)) is None:
                stored = json.dumps(_outcome(compute)).encode()
                self._cache.put("replay", [CacheEntry(f"{name} {self._salt}", stored, about)])
        if "dropped" in (found := json.loads(stored)):
            raise Dropped(*found["dropped"])
        return found["value"]

    def _read(self, name: str) -> bytes | None:
        return self._cache.get_one("replay", f"{name} {self._salt}")


def _outcome(compute: Callable[[], Any]) -> dict[str, Any]:
    try:
        return {"value": compute()}
    except Dropped as dropped:
        if dropped.reason in NOT_KEPT:
            raise
        return {"dropped": [dropped.reason, dropped.detail]}
