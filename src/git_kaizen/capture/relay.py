"""Pass a command's output on unchanged, and show a copy to a reader."""

from __future__ import annotations

import os
import select
import subprocess
from collections.abc import Callable
from contextlib import suppress

_STDOUT, _STDERR = 1, 2
# As much as a pipe can hold, so that one read empties it.
_CHUNK_BYTES = 1 << 20
_POLL_SECONDS = 0.05


def output_pipes(also_on_terminal: bool) -> tuple[int | None, int | None]:
    """Popen's `stdout` and `stderr`. An interactive program must keep its terminal."""
    try:
        if os.isatty(_STDOUT):
            return subprocess.PIPE if also_on_terminal else None, None
        # Going to one file, both must share the pipe, or their lines would change places.
        return subprocess.PIPE, subprocess.STDOUT if os.path.sameopenfile(
            _STDOUT, _STDERR
        ) else None
    except OSError:
        return None, None


def relay_output(child: subprocess.Popen[bytes], reader: Callable[[bytes], None]) -> None:
    """Returns when the command has ended or closed its output. Raises if ours cannot be written."""
    if not child.stdout:
        return
    # Closing the pipe gives the command the SIGPIPE that it would have had without us.
    with child.stdout as pipe:
        while child.poll() is None:
            if not _copy(pipe.fileno(), reader, _POLL_SECONDS):
                return
        if _copy(pipe.fileno(), reader, 0) and _copy(pipe.fileno(), reader, 0):
            # A process that it left running still has the pipe, and may print after we exit.
            subprocess.Popen(["cat"], stdin=pipe, stderr=subprocess.DEVNULL)


def _copy(source: int, reader: Callable[[bytes], None], wait: float) -> bool:
    """False at the end of the output."""
    if not select.select([source], [], [], wait)[0]:
        return True
    data = os.read(source, _CHUNK_BYTES)
    left = memoryview(data)
    try:
        while left:
            with suppress(BlockingIOError):
                select.select([], [_STDOUT], [])
                left = left[os.write(_STDOUT, left) :]
    finally:
        reader(data)
    return bool(data)
