"""Running a command apart from the machine: under bubblewrap, or with a HOME of its own only."""

from __future__ import annotations

import os
import shutil
import signal
import subprocess
import tempfile
import threading
import time
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from git_kaizen.errors import Refused
from git_kaizen.replay import programs
from git_kaizen.temporary import TemporaryFolder

_INSIDE = Path("/replay")
_POLL_SECONDS = 0.2
_MAX_LOG_BYTES = 1 << 30
_PASSED_ON = """
    PATH LANG LC_ALL LC_CTYPE TZ LD_LIBRARY_PATH PYENV_ROOT PYENV_VERSION GOROOT JAVA_HOME
    RUSTUP_TOOLCHAIN ASDF_DIR SSL_CERT_FILE SSL_CERT_DIR NODE_EXTRA_CA_CERTS REQUESTS_CA_BUNDLE
    CURL_CA_BUNDLE HTTP_PROXY HTTPS_PROXY NO_PROXY http_proxy https_proxy no_proxy
"""
_CERTIFICATES = "SSL_CERT_FILE", "NODE_EXTRA_CA_CERTS", "REQUESTS_CA_BUNDLE", "CURL_CA_BUNDLE"
# Version managers that look in HOME unless a variable names their folder.
_TOOLCHAINS = {"RUSTUP_HOME": ".rustup", "ASDF_DATA_DIR": ".asdf"}
_OR_CONTAINER = "; or, in a throw-away container, add --no-sandbox"


class Cancelled(Exception):
    """The command was ended because git kaizen is stopping."""


class Place(NamedTuple):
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
def new_place() -> Iterator[Place]:
    with TemporaryFolder() as root:
        place = Place(root)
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

    def as_seen(self, place: Place) -> Place:
        """By the command that runs there."""
        return place

    def run(self, job: Job, place: Place) -> Ending:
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

    def _variables(self, job: Job, place: Place) -> dict[str, str]:
        seen = self.as_seen(place)
        wanted = {**dict.fromkeys(_PASSED_ON.split()), **job.env}
        env = {
            name: os.environ.get(name) if held is None else held for name, held in wanted.items()
        }
        own = {"HOME": str(seen.home), "TMPDIR": "/tmp" if self.is_sealed else f"{seen.root}/tmp"}
        own |= {name: str(folder) for name, folder in _toolchains().items()}
        return own | {name: value for name, value in env.items() if value is not None}

    def _command_line(self, job: Job, place: Place) -> list[str]:
        return ["/bin/sh", "-c", job.command]

    def _end_strays(self, place: Place) -> None:
        """One that left the command's process group still has its HOME."""
        for variables in Path("/proc").glob("[0-9]*/environ"):
            with suppress(OSError):
                if os.fsencode(f"HOME={place.home}\0") in variables.read_bytes():
                    os.kill(int(variables.parent.name), signal.SIGKILL)


class Bubblewrap(Isolation):
    """`private` is never shown, nor is an installed package with one of the project's names."""

    is_sealed = True

    def __init__(
        self, private: Collection[Path], is_tracked: Callable[[Path], bool], names: Collection[str]
    ) -> None:
        super().__init__()
        self._program = shutil.which("bwrap") or ""
        self._private = {path.resolve() for path in private}
        self._is_tracked, self._names = is_tracked, names
        if not self._program:
            raise Refused(
                "no sandbox can start: bubblewrap is not installed",
                f"install the package `bubblewrap`, which needs Linux{_OR_CONTAINER}",
            )
        self.has_layers = not self._probe({"layer": Path("/usr/bin")})
        if not self.has_layers and (error := self._probe({})):
            raise Refused(
                f"no sandbox can start: {error}",
                "allow unprivileged user namespaces (on Ubuntu: `sysctl "
                f"kernel.apparmor_restrict_unprivileged_userns=0`){_OR_CONTAINER}",
            )

    def as_seen(self, place: Place) -> Place:
        return Place(_INSIDE)

    def _probe(self, layers: Mapping[str, Path]) -> str:
        """Why it cannot start, if it cannot."""
        with new_place() as place:
            place.tree.mkdir()
            job = Job("true", place.root / "log", 60, layers=layers)
            if self.run(job, place).status == 0:
                return ""
            return job.log.read_text(errors="replace").strip().partition("\n")[0] or "no message"

    def _command_line(self, job: Job, place: Place) -> list[str]:
        # Some agents refuse to run unattended as root.
        user = "--unshare-user", "--uid", str(os.getuid() or 1000)
        line = [self._program, "--unshare-all", *user, "--die-with-parent", "--new-session"]
        line += ["--share-net"] * job.network
        line += ["--proc", "/proc", "--dev", "/dev", "--bind", f"{place.root}/tmp", "/tmp"]
        line += self._mounts(job, place)
        for folder in (place.tree, place.home, place.out):
            line += ["--bind", str(folder), str(_INSIDE / folder.name)]
        tree = self.as_seen(place).tree
        for path, source in job.layers.items():
            line += ["--overlay-src", str(source), "--tmp-overlay", str(tree / path)]
        return [*line, "--chdir", str(tree), *super()._command_line(job, place)]

    def _mounts(self, job: Job, place: Place) -> list[str]:
        """From the top down, so that each decides over the folders that hold it."""
        started, arguments = programs.started_by(job.command)
        wanted = {*self._programs, *filter(self._may_show, started | set(job.paths))}
        wanted |= set(filter(self._may_show_unasked, arguments))
        shown = {path: path.resolve() for path in wanted if path.exists()}
        hidden = [*self._private, Path.home(), Path(tempfile.gettempdir()), *self._secrets]
        masks = {
            path / secret.relative_to(source)
            for secret in (hidden_path.resolve() for hidden_path in hidden)
            for path, source in shown.items()
            if secret.is_relative_to(source) and secret != source and secret.exists()
        }
        masks.difference_update(job.paths)
        (empty := place.root / "empty").touch()
        return list(_in_order(shown, masks, empty))

    @cached_property
    def _programs(self) -> set[Path]:
        certificates = (Path(os.environ[name]) for name in _CERTIFICATES if os.environ.get(name))
        # Where systemd resolves names, this is a link into /run.
        resolver = Path("/etc/resolv.conf").resolve()
        found = {*programs.on_search_path(self._private), *_toolchains().values(), *certificates}
        return {*programs.SYSTEM, resolver, *filter(self._may_show, found)}

    @cached_property
    def _secrets(self) -> Sequence[Path]:
        copies = programs.installed_packages(self._programs, self._names)
        return [*programs.system_secrets(), *copies]

    def _may_show(self, path: Path) -> bool:
        """In the real repository that is only what git does not know, such as its `.venv`."""
        real = path.resolve()
        if not path.is_absolute() or real in (Path("/"), Path.home().resolve()):
            return False
        return not (programs.is_within(real, self._private) and self._is_tracked(real))

    def _may_show_unasked(self, path: Path) -> bool:
        real, closed = path.resolve(), [*self._private, Path.home().resolve(), Path("/proc")]
        return not (
            programs.is_within(real, [*closed, Path("/dev")])
            or any(folder.is_relative_to(real) for folder in closed)
            or any((real / sign).exists() for sign in (".git", "HEAD"))
        )

    def _end_strays(self, place: Place) -> None:
        """The kernel ends them with their namespace."""


def _in_order(shown: Mapping[Path, Path], masks: Collection[Path], empty: Path) -> Iterator[str]:
    """The options that show and mask these, without those that a folder above makes needless."""
    is_visible: dict[Path, bool] = {}
    for path in sorted({*shown, *masks}):
        above = next((is_visible[up] for up in path.parents if up in is_visible), False)
        is_visible[path] = path not in masks
        if is_visible[path] == above:
            continue
        if path in masks:
            yield from (
                ("--tmpfs", str(path)) if path.is_dir() else ("--ro-bind", str(empty), str(path))
            )
        elif path.is_symlink() and shown[path] in shown:
            yield from ("--symlink", str(shown[path]), str(path))
        else:
            yield from ("--ro-bind", str(shown[path]), str(path))


def _toolchains() -> dict[str, Path]:
    found = {
        name: Path(os.environ.get(name) or Path.home() / own) for name, own in _TOOLCHAINS.items()
    }
    return {name: folder for name, folder in found.items() if folder.is_dir()}
