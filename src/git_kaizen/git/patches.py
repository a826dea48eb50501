"""Many commits' changes, streamed from one git on each core."""

from __future__ import annotations

import os
import subprocess
import tempfile
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from typing import NamedTuple

from git_kaizen.git.sandbox import Sandbox

MAX_FILE_BYTES = 8 << 20
MAX_PATCH_BYTES = 64 << 20
_DIFF_TREE = ("diff-tree", "--stdin", "-r", "--root", "--always")
_PATCH = ("-p", "-U0", "-M", "-l1000", "--full-index", "--no-prefix")
# Neighbouring commits share delta bases, so each git gets runs of them.
_RUN = 48
_MOST_WORKERS = 16


class Request(NamedTuple):
    """`line` asks `git diff-tree --stdin` for a change; `echo` is the line that heads it."""

    commit: str
    line: str
    echo: str

    @classmethod
    def of_commit(cls, commit: str, parent: str | None) -> Request:
        # Asked by its trees instead, git would keep each root tree in memory for good.
        return cls(commit, f"{commit} {parent}" if parent else commit, commit)

    @classmethod
    def of_trees(cls, commit: str, before: str, after: str) -> Request:
        return cls(commit, f"{before} {after}", f"{before} {after}")


class Entry(NamedTuple):
    """One changed path. The mode and id of a side that does not exist are empty."""

    path: bytes
    old_mode: bytes
    new_mode: bytes
    old_id: str
    new_id: str


def cores() -> int:
    usable = getattr(os, "sched_getaffinity", None)
    return len(usable(0)) if usable else os.cpu_count() or 1


def stream_patches(
    sandbox: Sandbox, requests: Sequence[Request], take: Callable[[str, bytes | None], None]
) -> None:
    """Call `take`, from several threads, with each commit and its patch (None if too large).

    A missing object ends a git, and the rest of its share is then left out.
    """
    runs = [requests[start : start + _RUN] for start in range(0, len(requests), _RUN)]
    workers = min(cores(), _MOST_WORKERS, len(runs))
    if not workers:
        return

    def work(git: subprocess.Popen[bytes], share: list[Request]) -> None:
        for request, patch in _split(git, share):
            take(request.commit, patch)

    with ExitStack() as stack:
        pool = stack.enter_context(ThreadPoolExecutor(workers))
        jobs = []
        for worker in range(workers):
            share = [request for run in runs[worker::workers] for request in run]
            git = _start(sandbox, share)
            stack.callback(git.wait)
            stack.callback(git.kill)
            jobs.append(pool.submit(work, git, share))
        for job in jobs:
            job.result()


def _start(sandbox: Sandbox, share: Sequence[Request]) -> subprocess.Popen[bytes]:
    with tempfile.TemporaryFile(dir=sandbox.path) as asked:
        asked.write(_lines(share))
        asked.seek(0)
        return subprocess.Popen(
            ["git", "-c", f"core.bigFileThreshold={MAX_FILE_BYTES}", *_DIFF_TREE, *_PATCH],
            cwd=sandbox.path,
            env=sandbox.env | {"GIT_FLUSH": "0"},
            stdin=asked,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
        )


def _split(
    git: subprocess.Popen[bytes], share: list[Request]
) -> Iterator[tuple[Request, bytes | None]]:
    assert git.stdout
    with git.stdout as output:
        buffer = bytearray()
        for request, following in zip(share, [*share[1:], None], strict=True):
            # No patch holds a line of ids, nor a NUL at the start of a line.
            boundary = f"\n{following.echo}\n".encode() if following else b"\n\0"
            searched, too_large = 0, False
            while (end := buffer.find(boundary, searched)) < 0:
                if len(buffer) > MAX_PATCH_BYTES:
                    too_large = True
                    del buffer[: -len(boundary)]
                searched = max(0, len(buffer) - len(boundary))
                if not (data := output.read(1 << 16)):
                    if following or git.wait():
                        return
                    end = len(buffer) - 1
                    break
                buffer += data
            if not too_large and not buffer.startswith(request.echo.encode()):
                return
            yield request, None if too_large else bytes(buffer[:end])
            del buffer[: end + 1]


def list_entries(sandbox: Sandbox, requests: Sequence[Request]) -> dict[str, list[Entry]]:
    """The changed paths of commits, which needs no blob. A missing tree cuts the list short."""
    result = sandbox.attempt(*_DIFF_TREE, "--raw", "-z", "--no-renames", stdin=_lines(requests))
    listed: dict[str, list[Entry]] = {}
    entries: list[Entry] = []
    fields = iter(result.output.split(b"\0")[:-1])
    for field in fields:
        if field.startswith(b":"):
            old_mode, new_mode, old, new = (
                part if part.strip(b"0") else b"" for part in field[1:].split()[:4]
            )
            entries.append(Entry(next(fields, b""), old_mode, new_mode, old.decode(), new.decode()))
        else:
            entries = listed[field.decode()] = []
    return listed


def _lines(requests: Sequence[Request]) -> bytes:
    return "".join(f"{request.line}\n" for request in requests).encode()
