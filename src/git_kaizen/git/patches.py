"""Many commits' changes, streamed from one git on each core."""

from __future__ import annotations

import fcntl
import os
import signal
import subprocess
import tempfile
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from functools import partial
from itertools import pairwise
from typing import NamedTuple

from git_kaizen.git.sandbox import Sandbox
from git_kaizen.workers import Worker, cores

MAX_FILE_BYTES = 8 << 20
MAX_PATCH_BYTES = 64 << 20
_DIFF_TREE = ("diff-tree", "--stdin", "-r", "--root", "--always")
_PATCH = ("-p", "-U0", "-M", "-l1000", "--full-index", "--no-prefix")
# Neighbouring commits share delta bases, so each git gets runs of them.
_SHORTEST_RUN, _LONGEST_RUN = 32, 128
_MOST_WORKERS = 8
_CHUNK = 1 << 20
# Git allocates and frees two whole files for each diff; glibc would return them to the kernel.
_TUNING = {
    "GIT_FLUSH": "0",
    "MALLOC_TRIM_THRESHOLD_": str(32 << 20),
    "MALLOC_MMAP_THRESHOLD_": str(MAX_FILE_BYTES),
}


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


# Git repeats a line that is no id. No line of a patch reads like this one, or like an id.
_END = Request("", "end", "end")


class Entry(NamedTuple):
    """One changed path. The mode and id of a side that does not exist are empty."""

    path: bytes
    old_mode: bytes
    new_mode: bytes
    old_id: str
    new_id: str


def map_patches(
    sandbox: Sandbox,
    requests: Sequence[Request],
    digest: Callable[[str, bytes | None], bytes],
    advance: Callable[[int], None],
    meanwhile: Callable[[], None] | None = None,
) -> Iterator[tuple[str, bytes]]:
    """Each commit with what `digest` makes of its patch, which is None if it is too large.

    `digest` may run in other processes; `meanwhile` runs in this one. `advance` hears how many more
    are done. A missing object ends a git, and the rest of its share is then left out.
    """
    count = min(cores(), _MOST_WORKERS, len(requests) // _LONGEST_RUN + 1)
    length = max(_SHORTEST_RUN, min(_LONGEST_RUN, len(requests) // (8 * count)))
    runs = [requests[start : start + length] for start in range(0, len(requests), length)]
    shares = [[request for run in runs[n::count] for request in run] for n in range(count)]

    def work(git: subprocess.Popen[bytes], share: list[Request]) -> Iterator[tuple[str, bytes]]:
        for request, patch in _split(git, share):
            yield request.commit, digest(request.commit, patch)
            if count > 1:
                ticks.write(b".")
            else:
                advance(1)

    heard, told = os.pipe()
    with ExitStack() as stack, open(heard, "rb", 0) as listener:
        workers = []
        with open(told, "wb", _SHORTEST_RUN) as ticks, _uninterrupted():
            for share in filter(None, shares):
                git = stack.enter_context(_start(sandbox, share))
                stack.callback(git.wait)
                stack.callback(git.kill)
                workers.append(stack.enter_context(Worker(partial(work, git, share), count > 1)))
        if meanwhile:
            meanwhile()
        while done := listener.read(1 << 16):
            advance(len(done))
        for worker in workers:
            yield from worker.results()


@contextmanager
def _uninterrupted() -> Iterator[None]:
    """Ctrl-C waits until each new process is known to the code that ends it."""
    before = signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGINT])
    try:
        yield
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, before)


def _start(sandbox: Sandbox, share: Sequence[Request]) -> subprocess.Popen[bytes]:
    with tempfile.TemporaryFile(dir=sandbox.path) as asked:
        asked.write(_lines([*share, _END]))
        asked.seek(0)
        git = subprocess.Popen(
            ["git", "-c", f"core.bigFileThreshold={MAX_FILE_BYTES}", *_DIFF_TREE, *_PATCH],
            cwd=sandbox.path,
            env=sandbox.env | _TUNING,
            stdin=asked,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
        )
    if git.stdout and (resize := getattr(fcntl, "F_SETPIPE_SZ", None)):
        with suppress(OSError):
            fcntl.fcntl(git.stdout, resize, _CHUNK)
    return git


def _split(
    git: subprocess.Popen[bytes], share: list[Request]
) -> Iterator[tuple[Request, bytes | None]]:
    assert git.stdout
    buffer = bytearray()
    for request, following in pairwise([*share, _END]):
        boundary = f"\n{following.echo}\n".encode()
        searched, too_large = 0, False
        while (end := buffer.find(boundary, searched)) < 0:
            if len(buffer) > MAX_PATCH_BYTES:
                too_large = True
                del buffer[: -len(boundary)]
            searched = max(0, len(buffer) - len(boundary))
            if not (data := git.stdout.read(_CHUNK // 4)):
                return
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
