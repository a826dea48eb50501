"""The sandbox: a command sees the machine's programs and its own folders, and nothing else."""

from __future__ import annotations

import os
import shutil
import tempfile
from collections import defaultdict
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from functools import cached_property
from pathlib import Path

from git_kaizen.errors import Refused
from git_kaizen.replay import programs
from git_kaizen.replay.isolation import Isolation, Job, Workspace, new_place

_INSIDE = Path("/replay")
_CERTIFICATES = "SSL_CERT_FILE", "NODE_EXTRA_CA_CERTS", "REQUESTS_CA_BUNDLE", "CURL_CA_BUNDLE"
_OR_CONTAINER = "; or, in a throw-away container, add --no-sandbox"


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

    def as_seen(self, place: Workspace) -> Workspace:
        return Workspace(_INSIDE)

    def _probe(self, layers: Mapping[str, Path]) -> str:
        """Why it cannot start, if it cannot."""
        with new_place() as place:
            place.tree.mkdir()
            job = Job("true", place.root / "log", 60, layers=layers)
            if self.run(job, place).status == 0:
                return ""
            return job.log.read_text(errors="replace").strip().partition("\n")[0] or "no message"

    def _command_line(self, job: Job, place: Workspace) -> list[str]:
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

    def _mounts(self, job: Job, place: Workspace) -> list[str]:
        """From the top down, so that each decides over the folders that hold it."""
        started, arguments = programs.started_by(job.command)
        wanted = {*filter(self._may_show, started | set(job.paths))}
        wanted |= set(filter(self._may_show_unasked, arguments))
        shown = {path: path.resolve() for path in wanted} | self._programs
        shown = {path: source for path, source in shown.items() if path.exists()}
        places = defaultdict(list)
        for path, source in shown.items():
            places[source].append(path)
        masks = {
            path / secret.relative_to(source)
            for secret in self._secrets
            for source in secret.parents
            for path in places.get(source, ())
            if secret.exists()
        }
        masks.difference_update(job.paths)
        (empty := place.root / "empty").touch()
        return list(_in_order(shown, masks, empty))

    @cached_property
    def _programs(self) -> dict[Path, Path]:
        """Each with its real path."""
        certificates = (Path(os.environ[name]) for name in _CERTIFICATES if os.environ.get(name))
        # Where systemd resolves names, this is a link into /run.
        resolver = Path("/etc/resolv.conf").resolve()
        found = {*programs.on_search_path(self._private), *programs.in_toolchains(), *certificates}
        wanted = {*programs.SYSTEM, resolver, *filter(self._may_show, found)}
        return {path: path.resolve() for path in wanted}

    @cached_property
    def _secrets(self) -> Sequence[Path]:
        copies = programs.installed_packages(self._programs, self._names)
        hidden = [*self._private, Path.home(), Path(tempfile.gettempdir())]
        return [path.resolve() for path in (*hidden, *programs.system_secrets(), *copies)]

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

    def _end_strays(self, place: Workspace) -> None:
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
