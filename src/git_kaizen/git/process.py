"""A running git process. On the commit path, where importing `subprocess` costs more than git."""

from __future__ import annotations

import _signal  # type: ignore[import-not-found]
import os
import select
import time

from git_kaizen.errors import GitError

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator, Sequence
    from subprocess import Popen

_CHUNK = 1 << 16
_WIDE_PIPE, _PAUSE = 1 << 20, 0.01
_SIGINT, _SIGKILL, _SIGPIPE, _SIGTERM = 2, 9, 13, 15
_KEPT_ERROR_BYTES = 1 << 16
# Ctrl-C can come after a process has started, and before its `with` block has.
_running: set[Process] = set()


class Uninterrupted:
    """In this `with` block, Ctrl-C waits. `signal` would take too long to import."""

    def __enter__(self) -> None:
        self._before = _signal.pthread_sigmask(_signal.SIG_BLOCK, [_SIGINT])

    def __exit__(self, *_: object) -> None:
        _signal.pthread_sigmask(_signal.SIG_SETMASK, self._before)


def end_all_processes() -> None:
    for process in list(_running):
        process.__exit__()


class Process:
    """Feeds and drains git's pipes together, so that no amount of data can deadlock.

    Use it in a `with` block: leaving the block ends git if it still runs. With a timeout, git
    gets a session of its own, so that it has no terminal to prompt on and its helpers (ssh)
    end with it.
    """

    def __init__(
        self, args: Sequence[str], env: dict[str, str], timeout: float | None = None
    ) -> None:
        self._timeout = timeout
        self._session_leader: Popen[bytes] | None = None
        self._deadline = None if timeout is None else time.monotonic() + timeout
        self._pending = bytearray()
        self._input_ends = False
        self._pause = 0.0
        self._errors = b""
        self._status: int | None = None
        (stdin, self._in), (self._out, stdout), (self._err, stderr) = (os.pipe() for _ in range(3))
        self._open = {self._in, self._out, self._err}
        os.set_blocking(self._in, False)
        theirs = (stdin, stdout, stderr)
        try:
            with Uninterrupted():
                self._pid = self._spawn(["git", *args], env, theirs)
                _running.add(self)
        except OSError as error:
            self._close(*self._open)
            raise GitError(
                f"cannot start git: {error.strerror}", hint="put git 2.39 or later on PATH"
            ) from None
        finally:
            for fd in theirs:
                os.close(fd)

    def _spawn(self, command: list[str], env: dict[str, str], fds: Sequence[int]) -> int:
        if self._timeout is None:
            actions = [(os.POSIX_SPAWN_DUP2, fd, n) for n, fd in enumerate(fds)]
            return os.posix_spawnp(
                "git", command, env, file_actions=actions, setsigdef=[_SIGPIPE], setsigmask=[]
            )
        # Some builds of Python, such as conda-forge's, have a posix_spawn without `setsid`.
        import subprocess

        self._session_leader = subprocess.Popen(
            command, stdin=fds[0], stdout=fds[1], stderr=fds[2], env=env, start_new_session=True
        )
        return self._session_leader.pid

    def __enter__(self) -> Process:
        return self

    def __exit__(self, *_: object) -> None:
        with Uninterrupted():
            self._end()
            _running.discard(self)

    def _end(self) -> None:
        self._close(*self._open)
        if self._status is None:
            # SIGTERM first: it lets git remove its lock files.
            self._signal(_SIGTERM)
            kill_at = time.monotonic() + 1
            while not os.waitpid(self._pid, os.WNOHANG)[0]:
                if time.monotonic() > kill_at:
                    self._signal(_SIGKILL)
                time.sleep(0.0002)
        if self._session_leader:
            # Git has been waited for. Without a status, Popen would wait for its id again.
            self._session_leader.returncode = self._status or 0

    @property
    def errors(self) -> str:
        """The end of what git has written to its standard error."""
        return self._errors.decode(errors="replace")

    def send(self, data: bytes, *, last: bool = False) -> None:
        """Queue input. It is written while the output is being read."""
        self._pending += data
        self._input_ends = last

    def read(self) -> bytes:
        """The next piece of output; empty at its end."""
        while self._out in self._open:
            if data := self._transfer():
                return data
        return b""

    def read_in_batches(self) -> None:
        """For a long output. Git writes 4 kB at a time, and waking for each slows both sides."""
        import fcntl

        try:
            fcntl.fcntl(self._out, fcntl.F_SETPIPE_SZ, _WIDE_PIPE)
        except (AttributeError, OSError):
            return  # In a narrow pipe, git would have to wait during the pause.
        self._pause = _PAUSE

    def chunks(self) -> Iterator[bytes]:
        return iter(self.read, b"")

    def wait(self) -> int:
        """Git's exit status. Output that was not read is dropped."""
        if self._status is None:
            self._input_ends = True
            while self._open:
                self._transfer()
            with Uninterrupted():
                self._status = os.waitstatus_to_exitcode(os.waitpid(self._pid, 0)[1])
        return self._status

    def _transfer(self) -> bytes:
        if self._input_ends and not self._pending:
            self._close(self._in)
        poll = select.poll()
        for fd in self._open:
            if fd != self._in:
                poll.register(fd, select.POLLIN)
            elif self._pending:
                poll.register(fd, select.POLLOUT)
        if self._pause and not poll.poll(0):
            time.sleep(self._pause)
        output = b""
        for fd, _ in poll.poll(self._milliseconds_left()) if self._open else ():
            if fd == self._in:
                self._write_input()
            elif not (data := os.read(fd, _CHUNK)):
                self._close(fd)
            elif fd == self._out:
                output = data
            else:
                self._errors = (self._errors + data)[-_KEPT_ERROR_BYTES:]
        return output

    def _write_input(self) -> None:
        try:
            del self._pending[: os.write(self._in, self._pending[:_CHUNK])]
        except BlockingIOError:
            pass
        except BrokenPipeError:
            self._close(self._in)

    def _milliseconds_left(self) -> float | None:
        if self._deadline is None:
            return None
        left = self._deadline - time.monotonic()
        if left <= 0:
            raise GitError(
                f"git gave no answer within {self._timeout:.0f} seconds", hint="try again later"
            )
        return left * 1000

    def _signal(self, number: int) -> None:
        try:
            (os.kill if self._timeout is None else os.killpg)(self._pid, number)
        except (ProcessLookupError, PermissionError):
            return

    def _close(self, *fds: int) -> None:
        for fd in self._open.intersection(fds):
            self._open.remove(fd)
            os.close(fd)


def failure(command: str, errors: str) -> GitError:
    """The error for a git command that failed, with git's own cause."""
    lines = [line.strip() for line in errors.split("\n") if line.strip()]
    causes = [line for line in lines if line.startswith(("fatal:", "error:"))] or lines
    cause = causes[0].removeprefix("fatal: ").removeprefix("error: ") if causes else "no message"
    return GitError(
        f"git {command} failed: {cause}", hint="`git kaizen doctor` and `git fsck` look for causes"
    )
