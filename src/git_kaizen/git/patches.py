"""Many commits' changes, streamed from one git on each core."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from functools import partial
from itertools import chain, pairwise
from math import ceil
from typing import NamedTuple

from git_kaizen.git.objects import SUBMODULE
from git_kaizen.git.process import Process, Uninterrupted
from git_kaizen.git.repository import Repository
from git_kaizen.git.sandbox import Sandbox
from git_kaizen.workers import Worker, cores, shared

MAX_FILE_BYTES = 8 << 20
MAX_PATCH_BYTES = 64 << 20
_DIFF_TREE = ("diff-tree", "--stdin", "-r", "--root", "--always")
_PATCH = ("-p", "-U0", "-M", "-l1000", "--full-index", "--no-prefix")
# Published digests depend on these options. Git merges no two changes that touch, so one line
# of context is the same before and after any clean rebase.
_PATCH_WITH_CONTEXT = ("-p", "-U1", "-M", "-l1000", "--full-index", "--diff-algorithm=myers")
_THRESHOLD = ("-c", f"core.bigFileThreshold={MAX_FILE_BYTES}")
_COMMITS_WORTH_A_WORKER = 128
# A worker tells its progress after so many.
_COMMITS_A_REPORT = 128
_SHORTEST_RUN, _LONGEST_RUN = 32, 1024
MOST_WORKERS = 8
# On a history this long a git and its reader hold about 200 MB, and a report keeps under 1 GB.
_LONG_HISTORY, _MOST_WORKERS_ON_LONG = 20_000, 3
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
    def of_commit(cls, commit: str, parents: Sequence[str]) -> Request:
        # Asked by its trees instead, git would keep each root tree in memory for good.
        return cls(commit, " ".join([commit, *parents[:1]]), commit)

    @classmethod
    def of_trees(cls, commit: str, before: str, after: str) -> Request:
        return cls(commit, f"{before} {after}", f"{before} {after}")


# Git repeats a line that is no id, and flushes. No line of a patch reads like this or an id.
_END = Request("", "end", "end")


class ChangedPath(NamedTuple):
    """One changed path. The mode and id of a side that does not exist are empty."""

    path: bytes
    old_mode: bytes
    new_mode: bytes
    old_id: str
    new_id: str

    @property
    def blobs(self) -> list[str]:
        sides = (self.old_mode, self.old_id), (self.new_mode, self.new_id)
        return [blob for mode, blob in sides if blob and mode != SUBMODULE]


def map_patches(
    sandbox: Sandbox,
    requests: Sequence[Request],
    digest: Callable[[str, bytes | None], bytes],
    advance: Callable[[int], None],
    meanwhile: Callable[[], object] | None = None,
    most_workers: int = MOST_WORKERS,
) -> Iterator[tuple[str, bytes]]:
    """Each commit with what `digest` makes of its patch, which is None if it is too large.

    `digest` may run in other processes; `meanwhile` runs in this one. `advance` gets how many more
    are done. A missing object ends a git, and what it was asked for is then left out.
    """
    if len(requests) >= _LONG_HISTORY:
        most_workers = min(most_workers, _MOST_WORKERS_ON_LONG)
    count = min(cores(), most_workers, ceil(len(requests) / _COMMITS_WORTH_A_WORKER))
    runs = _runs(requests, count)

    def work(git: Process) -> Iterator[tuple[str, bytes]]:
        for request, patch in _patches(git, map(runs.__getitem__, turns)):
            yield request.commit, digest(request.commit, patch)
            if count > 1:
                ticks.write(b".")
            else:
                advance(1)

    progress_in, progress_out = os.pipe()
    with ExitStack() as stack, open(progress_in, "rb", 0) as listener:
        turns, workers = stack.enter_context(shared(range(len(runs)))), []
        with open(progress_out, "wb", _COMMITS_A_REPORT) as ticks, Uninterrupted():
            for _ in range(count):
                git = sandbox.start(*_THRESHOLD, *_DIFF_TREE, *_PATCH, env=_TUNING)
                stack.enter_context(git)
                if count > 1:
                    git.read_in_batches()
                workers.append(stack.enter_context(Worker(partial(work, git), count > 1)))
        if meanwhile:
            meanwhile()
        while done := listener.read(1 << 16):
            advance(len(done))
        for worker in workers:
            yield from worker.results()


def _runs(requests: Sequence[Request], workers: int) -> list[Sequence[Request]]:
    """Neighbouring commits share delta bases, so a git gets runs of them.

    The runs grow shorter, so that all workers end at about the same time.
    """
    runs, start = [], 0
    while left := len(requests) - start:
        length = min(left, max(_SHORTEST_RUN, left // (4 * workers)), _LONGEST_RUN)
        runs.append(requests[start : (start := start + length)])
    return runs


@contextmanager
def reading_patches(
    repo: Repository, requests: Sequence[Request], *, context: bool = False
) -> Iterator[Iterator[bytes | None]]:
    """A few patches, in order and from one git. A missing object cuts them short."""
    with repo.start(*_THRESHOLD, *_DIFF_TREE, *(_PATCH_WITH_CONTEXT if context else _PATCH)) as git:
        yield (patch for _, patch in _patches(git, iter([requests])))


def _patches(
    git: Process, runs: Iterator[Sequence[Request]]
) -> Iterator[tuple[Request, bytes | None]]:
    """Git is asked for the next run before this one is read, so that it never waits."""
    buffer, asked = bytearray(), list[Request]()
    for run in chain(runs, [()]):
        ahead = [*run, _END] if run else []
        git.send(_lines(ahead), last=not ahead)
        for request, following in pairwise(asked):
            try:
                patch = _take_until(f"\n{following.echo}\n".encode(), buffer, git)
            except EOFError:
                return
            if patch is not None and not patch.startswith(request.echo.encode()):
                return
            yield request, patch
        if asked:
            del buffer[: len(_END.echo) + 1]
        asked = ahead


def _take_until(boundary: bytes, buffer: bytearray, git: Process) -> bytes | None:
    """Git's output before the boundary, or None if that is too much. The rest stays buffered."""
    searched, too_large = 0, False
    while (end := buffer.find(boundary, searched)) < 0:
        if len(buffer) > MAX_PATCH_BYTES:
            too_large = True
            del buffer[: -len(boundary)]
        searched = max(0, len(buffer) - len(boundary))
        if not (data := git.read()):
            raise EOFError
        buffer += data
    taken = None if too_large else bytes(memoryview(buffer)[:end])
    del buffer[: end + 1]
    return taken


def list_entries(sandbox: Sandbox, requests: Sequence[Request]) -> dict[str, list[ChangedPath]]:
    """The changed paths of commits, which needs no blob. A missing tree cuts the list short."""
    return dict(entries_in_order(sandbox, requests))


def entries_in_order(
    sandbox: Sandbox, requests: Sequence[Request]
) -> list[tuple[str, list[ChangedPath]]]:
    """As `list_entries`, where a commit may be compared with several others."""
    result = sandbox.attempt(*_DIFF_TREE, "--raw", "-z", "--no-renames", stdin=_lines(requests))
    return parse_entries(result.output)[1:]


def parse_entries(listing: bytes) -> list[tuple[str, list[ChangedPath]]]:
    """Each commit that `diff-tree --raw -z` names, with its paths. First come those under none."""
    entries: list[ChangedPath] = []
    listed = [("", entries)]
    fields = iter(listing.split(b"\0")[:-1])
    for field in fields:
        if field.startswith(b":"):
            old_mode, new_mode, old, new = (
                part if part.strip(b"0") else b"" for part in field[1:].split()[:4]
            )
            entries.append(
                ChangedPath(next(fields, b""), old_mode, new_mode, old.decode(), new.decode())
            )
        else:
            entries = []
            listed.append((field.decode(), entries))
    return listed


def _lines(requests: Sequence[Request]) -> bytes:
    return "".join(f"{request.line}\n" for request in requests).encode()
