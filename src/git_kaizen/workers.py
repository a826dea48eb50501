"""Running functions on other cores, in forked copies of this process."""

from __future__ import annotations

import os
import pickle
import signal
import tempfile
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from itertools import islice
from typing import IO, Any, NoReturn

from git_kaizen.errors import KaizenError

_BATCH = 100


def cores() -> int:
    usable = getattr(os, "sched_getaffinity", None)
    return len(usable(0)) if usable else os.cpu_count() or 1


@contextmanager
def shared(numbers: Iterable[int]) -> Iterator[Iterator[int]]:
    """A queue for workers that start in the block: each number goes to whichever asks first."""
    with tempfile.TemporaryFile() as file:
        file.write(b"".join(number.to_bytes(8) for number in numbers))
        file.seek(0)
        # Forked processes share the position in a file.
        yield map(int.from_bytes, iter(lambda: os.read(file.fileno(), 8), b""))


class Worker:
    """Runs a job that gives items. Leaving the `with` block ends it.

    Threads would share one core. A process pool would have to pickle the job's input, and takes
    longer to start than a small report does. Unless `apart`, the job runs here, in `results`.
    """

    def __init__(self, job: Callable[[], Iterable[Any]], apart: bool) -> None:
        self._job, self._pid = job, 0
        self._items = tempfile.TemporaryFile()  # noqa: SIM115
        if apart:
            self._pid = os.fork() or _serve(job, self._items)

    def __enter__(self) -> Worker:
        return self

    def __exit__(self, *_: object) -> None:
        if self._pid:
            os.kill(self._pid, signal.SIGKILL)
            os.waitpid(self._pid, 0)
        self._items.close()

    def results(self) -> Iterator[Any]:
        """Wait for the job, then give its items."""
        if not self._pid:
            yield from self._job()
            return
        status, self._pid = os.waitpid(self._pid, 0)[1], 0
        if status:
            raise KaizenError(
                f"a worker process ended with status {os.waitstatus_to_exitcode(status)}",
                hint="check the free memory and temporary space; KAIZEN_DEBUG=1 shows more",
            )
        self._items.seek(0)
        while self._items.peek(1):
            yield from pickle.load(self._items)


def _serve(job: Callable[[], Iterable[Any]], items: IO[bytes]) -> NoReturn:
    status = 1
    try:
        given = iter(job())
        while batch := list(islice(given, _BATCH)):
            pickle.dump(batch, items)
        items.flush()
        status = 0
    except Exception:
        if os.environ.get("KAIZEN_DEBUG"):
            import traceback

            traceback.print_exc()
    finally:
        # The parent's `with` blocks and exit handlers are not ours to run.
        os._exit(status)
