"""Which of this machine's files are programs, and so may be seen from a sandbox."""

from __future__ import annotations

import os
import re
import shlex
import stat
from collections.abc import Collection, Iterable, Iterator
from contextlib import suppress
from functools import cache
from pathlib import Path

_SYSTEM = "/usr /bin /sbin /lib /lib32 /lib64 /libx32 /etc /opt /nix/store /gnu/store /snap"
SYSTEM = [Path(name) for name in _SYSTEM.split()]
_IN_VIRTUAL_ENVIRONMENT = "bin", "lib", "lib64", "include", "pyvenv.cfg"
# Each set of entries shows that their folder is an installation and nothing else.
_INSTALLATIONS = [
    {"conda-meta"},
    {"shims", "versions"},
    {"shims", "installs"},
    {"bin", "lib", "include"},
    {"bin", "pkg", "src", "VERSION"},
]
# What looks in HOME unless a variable names its folder, and the part of that which holds programs.
_TOOLCHAINS = {
    "RUSTUP_HOME": (".rustup", ""),
    "ASDF_DATA_DIR": (".asdf", ""),
    "PYTHONUSERBASE": (".local", "lib"),
}
_INTERPRETER = re.compile(r"(?:ba|da|z)?sh|python[\d.]*|node|ruby|perl|deno|bun|source|\.")
_WRAPPERS = "env", "exec", "nice", "time", "timeout", "nohup", "command", "then", "do", "else"
_PACKAGE_FOLDERS = "lib/python*/*-packages", "versions/*/lib/python*/*-packages", "lib/node_modules"


def is_within(path: Path, folders: Iterable[Path]) -> bool:
    return any(path.is_relative_to(folder) for folder in folders)


def on_search_path(private: Collection[Path]) -> set[Path]:
    """What the programs on PATH consist of. In `private`, only virtual environments count."""
    found: set[Path] = set()
    for folder in map(Path, os.get_exec_path()):
        if not folder.is_absolute() or not folder.is_dir():
            continue
        if is_within(folder.resolve(), private) and not (folder.parent / "pyvenv.cfg").exists():
            continue
        found.update(_installation(folder))
        if not folder.resolve().is_relative_to("/usr/bin"):
            with suppress(OSError):
                links = [entry for entry in folder.iterdir() if entry.is_symlink()]
                found.update(path for link in links for path in program(link))
    return found


def toolchains() -> dict[str, Path]:
    """The variables with which they are found from another HOME."""
    found = {n: Path(os.environ.get(n) or Path.home() / own) for n, (own, _) in _TOOLCHAINS.items()}
    return {name: folder for name, folder in found.items() if folder.is_dir()}


def in_toolchains() -> list[Path]:
    return [folder / _TOOLCHAINS[name][1] for name, folder in toolchains().items()]


def program(path: Path) -> Iterator[Path]:
    """A program's file, and the installation that it or its link's target belongs to."""
    if not path.is_file():
        return
    yield path
    if path.is_symlink():
        yield from program(Path(os.path.normpath(path.parent.resolve() / path.readlink())))
    if "node_modules" in path.parts:
        yield Path(*path.parts[: path.parts.index("node_modules") + 1])
    elif path.parent.name in ("bin", "shims"):
        yield from _installation(path.parent)


def started_by(command: str) -> tuple[set[Path], set[Path]]:
    """The programs and scripts that a command line starts by path, and the paths that they get."""
    programs, arguments = set[Path](), set[Path]()
    for words in _simple_commands(command):
        paths = [Path(word) for word in words[1:] if word.startswith("/")]
        own = [Path(words[0])] if words[0].startswith("/") else []
        if _INTERPRETER.fullmatch(os.path.basename(words[0])):
            script = next((word for word in words[1:] if not word.startswith("-")), "")
            is_script = script.startswith("/")
            own, paths = own + paths[:is_script], paths[1:] if is_script else []
        programs.update(part for path in own for part in (*program(path), *_interpreter(path)))
        if own and not is_within(own[-1], SYSTEM):
            arguments.update(paths)
    return programs, arguments


def first_program(command: str) -> str:
    return next((words[0] for words in _simple_commands(command)), "")


def installed_packages(shown: Iterable[Path], names: Collection[str]) -> Iterator[Path]:
    """Where the shown installations hold a Python or Node package of one of these names."""
    for prefix in {Path("/usr"), Path("/usr/local"), *(path.parent for path in shown)}:
        for folder in (found for pattern in _PACKAGE_FOLDERS for found in prefix.glob(pattern)):
            yield from (folder / name for name in names if (folder / name).exists())


@cache
def system_secrets() -> list[Path]:
    """What not every user may read in /etc, and git's settings, which may hold a credential."""
    found = [Path("/etc/gitconfig")]
    for folder, inner, files in os.walk("/etc"):
        for name in [*inner, *files]:
            with suppress(OSError):
                if not os.lstat(os.path.join(folder, name)).st_mode & stat.S_IROTH:
                    found.append(Path(folder, name))
        inner[:] = [name for name in inner if Path(folder, name) not in found]
    return found


@cache
def _installation(folder: Path) -> list[Path]:
    """Of a folder of programs. Its parent may be HOME or `~/.local`, which hold more than that."""
    prefix = folder.parent
    if is_within(folder, SYSTEM) and not (prefix / "pyvenv.cfg").exists():
        return []
    try:
        names = set(os.listdir(prefix))
    except OSError:
        return [folder]
    if "pyvenv.cfg" in names:
        python = (prefix / "bin/python").resolve()
        base = [] if python.is_relative_to(prefix.resolve()) else list(program(python))
        return [*(prefix / name for name in _IN_VIRTUAL_ENVIRONMENT), *base]
    is_shared = Path.home().is_relative_to(prefix) or prefix.name == ".local" or ".git" in names
    if any(signs <= names for signs in _INSTALLATIONS) and ("shims" in names or not is_shared):
        return [prefix / name for name in names if not name.startswith(".")]
    return [folder, prefix / "lib"] if folder.name == "bin" and ".git" not in names else [folder]


def _interpreter(script: Path) -> Iterator[Path]:
    if script.is_file():
        with suppress(OSError), script.open("rb") as file:
            if found := re.match(rb"#! ?(/\S+)", file.readline(4096)):
                yield from program(Path(os.fsdecode(found[1])))


def _simple_commands(command: str) -> Iterator[list[str]]:
    """The words of each, from its program on."""
    lexer = shlex.shlex(f"{command}\n", posix=True, punctuation_chars="();<>|&\n")
    lexer.whitespace, lexer.whitespace_split, lexer.commenters = " \t", True, ""
    words: list[str] = []
    with suppress(ValueError):  # The shell will say what is wrong with its quotes.
        for word in lexer:
            if not word.strip("();|&\n"):
                yield from [words] if words else []
                words = []
            elif words or not (word in _WRAPPERS or re.fullmatch(r"\w+=.*|-.*|\d+\w?", word)):
                words.append(word)
