"""Running a command in folders of its own, with a time limit and few variables."""

from __future__ import annotations

import os
import shutil
import signal
import subprocess
import threading
import time
from collections.abc import Callable, Collection, Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from git_kaizen.replay import programs
from git_kaizen.temporary import TemporaryFolder

_POLL_SECONDS = 0.2
_MAX_LOG_BYTES = 1 << 30
_PASSED_ON = """
    PATH LANG LC_ALL LC_CTYPE TZ LD_LIBRARY_PATH PYENV_ROOT PYENV_VERSION GOROOT JAVA_HOME
    RUSTUP_TOOLCHAIN ASDF_DIR SSL_CERT_FILE SSL_CERT_DIR NODE_EXTRA_CA_CERTS REQUESTS_CA_BUNDLE
    CURL_CA_BUNDLE HTTP_PROXY HTTPS_PROXY NO_PROXY http_proxy https_proxy no_proxy
"""


class Cancelled(Exception):
    """The command was ended because git kaizen is stopping."""


class Workspace(NamedTuple):
    """The folders that a command may write to. `out` is for what it must leave outside its tree."""

    root: Path

    @property
    def tree(self) -> Path:
        return self.root / "tree"

    @property
    def home(self) -> Path:
        return self.root / "home"

    @property
    def out(self) -> Path:
        return self.root / "out"


@dataclass(frozen=True)
class Job:
    command: str
    log: Path
    seconds: float
    network: bool = False
    # A variable that is None takes the value that it has here.
    env: Mapping[str, str | None] = field(default_factory=dict)
    paths: Collection[Path] = ()
    stdin: Path = Path(os.devnull)
    # Where standard error goes, if not into the log.
    errors: Path | None = None
    # Folders to show inside the tree, by their path there. What is written to them is lost.
    layers: Mapping[str, Path] = field(default_factory=dict)
    must_stop: Callable[[], bool] = lambda: False


class Ending(NamedTuple):
    """`status` is None if we ended the command."""

    status: int | None
    seconds: float


@contextmanager
def new_place() -> Iterator[Workspace]:
    with TemporaryFolder() as root:
        place = Workspace(root)
        for folder in (place.home, place.out, root / "tmp"):
            folder.mkdir()
        try:
            yield place
        finally:
            remove(root)


def remove(folder: Path) -> None:
    """Also what a command has made read-only."""
    shutil.rmtree(folder, ignore_errors=True)
    if folder.exists():
        subprocess.run(["chmod", "-R", "u+rwX", folder], capture_output=True, check=False)
        shutil.rmtree(folder, ignore_errors=True)


class Isolation:
    """Without a sandbox: a command gets few variables and a new HOME, and may touch anything."""

    is_sealed = has_layers = False

    def __init__(self) -> None:
        self.cancelled = threading.Event()

    def as_seen(self, place: Workspace) -> Workspace:
        """By the command that runs there."""
        return place

    def run(self, job: Job, place: Workspace) -> Ending:
        """No process of the command is left when this returns."""
        env = self._variables(job, place)
        with (
            job.stdin.open("rb") as stdin,
            job.log.open("ab") as log,
            (job.errors or job.log).open("ab") as errors,
        ):
            began = time.monotonic()
            process = subprocess.Popen(
                self._command_line(job, place),
                cwd=place.tree,
                env=env,
                stdin=stdin,
                stdout=log,
                stderr=errors,
                start_new_session=True,
            )
        try:
            return Ending(self._wait(process, job, began), time.monotonic() - began)
        finally:
            with suppress(ProcessLookupError, PermissionError):
                os.killpg(process.pid, signal.SIGKILL)
            process.wait()
            self._end_strays(place)

    def _wait(self, process: subprocess.Popen[bytes], job: Job, began: float) -> int | None:
        while not self.cancelled.is_set():
            with suppress(subprocess.TimeoutExpired):
                return process.wait(_POLL_SECONDS)
            logged = sum(path.stat().st_size for path in (job.log, job.errors) if path)
            if time.monotonic() - began > job.seconds or logged > _MAX_LOG_BYTES or job.must_stop():
                return None
        raise Cancelled

    def _variables(self, job: Job, place: Workspace) -> dict[str, str]:
        seen = self.as_seen(place)
        wanted = {**dict.fromkeys(_PASSED_ON.split()), **job.env}
        env = {
            name: os.environ.get(name) if held is None else held for name, held in wanted.items()
        }
        own = {"HOME": str(seen.home), "TMPDIR": "/tmp" if self.is_sealed else f"{seen.root}/tmp"}
        own |= {name: str(folder) for name, folder in programs.toolchains().items()}
        return own | {name: value for name, value in env.items() if value is not None}

    def _command_line(self, job: Job, place: Workspace) -> list[str]:
        """A list of test files can be longer than an argument may be."""
        (place.out / "command").write_bytes(os.fsencode(job.command))
        return ["/bin/sh", str(self.as_seen(place).out / "command")]

    def _end_strays(self, place: Workspace) -> None:
        """One that left the command's process group still has its HOME."""
        for variables in Path("/proc").glob("[0-9]*/environ"):
            with suppress(OSError):
                if os.fsencode(f"HOME={place.home}\0") in variables.read_bytes():
                    os.kill(int(variables.parent.name), signal.SIGKILL)
