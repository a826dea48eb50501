"""Read and atomically replace the files in ADR-004's folder, `.kaizen/metrics/`."""

from __future__ import annotations

import hashlib
import json
import mmap
import os
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

from git_kaizen.errors import KaizenError
from git_kaizen.store.executions import Execution, is_plain_name
from git_kaizen.text import MAX_LEDGER_BYTES, parse_time, read_bytes

METRICS_PATH = ".kaizen/metrics"
EXECUTIONS_FILE, SUMMARY_FILE = "executions.jsonl", "summary.json"
ANALYSIS_FILE, RECOMMENDATIONS_FILE = "optimizer/analysis.json", "optimizer/recommendations.jsonl"


class ChangedSinceRead(Exception):
    """Another program wrote to a file after it was read."""


class Folder:
    """Files are named by their path in the folder. `stamps` tells whether one has changed."""

    def __init__(self, work_tree: str) -> None:
        self._work_tree = Path(work_tree)
        self.path = self._work_tree / METRICS_PATH
        names = [ANALYSIS_FILE, RECOMMENDATIONS_FILE]
        for agent in filter(is_plain_name, os.listdir(self.path) if self.path.is_dir() else ()):
            names += [f"{agent}/{EXECUTIONS_FILE}", f"{agent}/{SUMMARY_FILE}"]
        self.stamps = {name: stamp for name in sorted(names) if (stamp := self._stamp(name))}

    def agents(self) -> list[str]:
        """The agents that have a file of executions, even an empty one."""
        suffix = f"/{EXECUTIONS_FILE}"
        return [name.removesuffix(suffix) for name in self.stamps if name.endswith(suffix)]

    def read(self, name: str) -> bytes | None:
        return read_bytes(self.path / name, MAX_LEDGER_BYTES) if name in self.stamps else None

    def write(self, name: str, data: bytes) -> None:
        if data != self.read(name):
            self._replace(name, [data])

    def remove(self, name: str) -> None:
        if self.stamps.pop(name, None):
            (self.path / name).unlink()

    def remove_drafts(self) -> None:
        """Those that a killed command has left. Hold the lock on the files."""
        for draft in self.path.glob(f"*/*.json*.{'[0-9a-f]' * 8}.tmp"):
            if is_inside(self._work_tree, draft):
                draft.unlink()

    def keep_copy(self, name: str) -> Path:
        """Save a file that is about to be replaced."""
        data = self.read(name) or b""
        copy = f"{name}.{hashlib.sha256(data).hexdigest()[:8]}.rejected"
        self.stamps[copy] = self._stamp(copy)
        self._replace(copy, [data])
        del self.stamps[copy]
        return self.path / copy

    def insert(self, name: str, executions: Sequence[Execution]) -> None:
        """Put sorted executions in their places in a file that `write` made, parsing few lines."""
        if name not in self.stamps or not (self.path / name).stat().st_size:
            self._replace(name, [as_lines(execution.line for execution in executions)])
            return
        with self._mapped(name) as old, memoryview(old) as view:
            pieces: list[bytes | memoryview] = []
            start = 0
            for execution in executions:
                place = _insertion_offset(execution, old, start)
                pieces += [view[start:place], execution.line + b"\n"]
                start = place
            pieces.append(view[start:])
            try:
                self._replace(name, pieces)
            finally:
                pieces.clear()

    def last_rows(self, name: str, count: int) -> list[dict[str, Any]]:
        with self._mapped(name) as data:
            start = len(data)
            for _ in range(count):
                start = data.rfind(b"\n", 0, max(start - 1, 0)) + 1
            return [json.loads(line) for line in data[start:].splitlines()]

    def _mapped(self, name: str) -> mmap.mmap:
        with open(self.path / name, "rb") as file:
            return mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ)

    def _replace(self, name: str, pieces: Sequence[bytes | memoryview]) -> None:
        path = self.path / name
        make_inside(self._work_tree, path.parent)
        ignore_all_in(self.path)
        draft = path.with_name(f"{path.name}.{os.urandom(4).hex()}.tmp")
        try:
            with open(draft, "xb") as file:
                file.writelines(pieces)
                file.flush()
                written = _stamp(os.fstat(file.fileno()))
            if self._stamp(name) != self.stamps.get(name, ""):
                raise ChangedSinceRead
            draft.replace(path)
        finally:
            draft.unlink(missing_ok=True)
        self.stamps[name] = written

    def _stamp(self, name: str) -> str:
        path = self.path / name
        is_ours = path.is_file() and is_inside(self._work_tree, path)
        return _stamp(path.stat()) if is_ours else ""


def as_lines(lines: Iterable[bytes]) -> bytes:
    return b"\n".join([*lines, b""])


def as_document(content: Mapping[str, Any]) -> bytes:
    return json.dumps(content, indent=2).encode() + b"\n"


def is_inside(work_tree: Path, path: Path) -> bool:
    """Whether the path has no symbolic link in it. A cloned link can point anywhere."""
    return os.path.realpath(path) == str(work_tree.resolve() / path.relative_to(work_tree))


def make_inside(work_tree: Path, folder: Path) -> None:
    if not is_inside(work_tree, folder):
        raise KaizenError(
            f"{folder} is reached through a symbolic link", hint="replace the link with a folder"
        )
    folder.mkdir(parents=True, exist_ok=True)


def ignore_all_in(folder: Path) -> None:
    """Keep the folder out of `git status` without touching a tracked file."""
    if not os.path.lexists(folder / ".gitignore"):
        (folder / ".gitignore").write_text("*\n")


def _stamp(status: os.stat_result) -> str:
    return f"{status.st_ino} {status.st_size} {status.st_mtime_ns}"


def _insertion_offset(execution: Execution, data: mmap.mmap, low: int) -> int:
    high = len(data)
    while low < high:
        start = max(low, data.rfind(b"\n", low, (low + high) // 2) + 1)
        end = data.find(b"\n", start)
        line = data[start:end]
        if (parse_time(json.loads(line)["timestamp"]), line) <= execution[:2]:
            low = end + 1
        else:
            high = start
    return low
