"""Composing trees from a history, and writing them to folders that know nothing of it."""

from __future__ import annotations

import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

from git_kaizen.git.objects import ObjectReader
from git_kaizen.git.patches import ChangedPath, parse_entries
from git_kaizen.git.sandbox import Sandbox

_SUBMODULE = "160000"
_ON_EVERY_CORE = ("-c", "checkout.workers=0")
_MAX_TEXT_BYTES = 1 << 20
# A folder that an agent left may hold a named pipe where git expects a file.
_CAPTURE_SECONDS = 300
_SIGNATURE = {
    f"GIT_{role}_{part}": value
    for role in ("AUTHOR", "COMMITTER")
    for part, value in (("NAME", "Developer"), ("EMAIL", "dev@localhost"), ("DATE", "@0 +0000"))
}
_SETTINGS = """\
[core]
repositoryformatversion = 1
[extensions]
objectFormat = {hash_name}
[user]
name = Developer
email = dev@localhost
"""


class File(NamedTuple):
    mode: str
    oid: str


class TreeEdit(NamedTuple):
    """A side is None where the file does not exist."""

    path: str
    old: File | None
    new: File | None


class Trees:
    """New objects go to the sandbox. Any number of threads may use it at once."""

    def __init__(self, sandbox: Sandbox) -> None:
        self._git = sandbox

    def files(self, tree: str) -> dict[str, File]:
        rows = os.fsdecode(self._git.run("ls-tree", "-r", "-z", tree)).split("\0")[:-1]
        entries = ((entry.split(), path) for entry, path in (row.split("\t", 1) for row in rows))
        return {path: File(mode, oid) for (mode, _, oid), path in entries}

    def edits(
        self, pairs: Sequence[tuple[str, str | None]], patterns: Sequence[str] = ()
    ) -> dict[str, list[TreeEdit]]:
        """What each commit changed since an earlier one, or since nothing. Patterns are globs."""
        asked = "".join(f"{new} {old or ''}".strip() + "\n" for new, old in pairs).encode()
        globs = [f":(glob){pattern}" for pattern in patterns]
        options = "--stdin", "--root", "-r", "-z", "--raw", "--no-renames"
        found = dict(parse_entries(self._git.run("diff-tree", *options, "--", *globs, stdin=asked)))
        return {new: list(map(_edit, found.get(new, []))) for new, _ in pairs}

    def edits_between(self, old: str, new: str) -> list[TreeEdit]:
        listing = self._git.run("diff-tree", "-r", "-z", "--raw", "--no-renames", old, new)
        return list(map(_edit, dict(parse_entries(listing))[""]))

    def contents(self, files: Iterable[File | None]) -> list[bytes | None]:
        """Empty for no file. None for one that is large, binary or missing from the clone."""
        wanted = list(files)
        with ObjectReader(self._git, _MAX_TEXT_BYTES) as reader:
            found = iter(list(reader.read_all(file.oid for file in wanted if file)))
        blobs = [getattr(next(found), "data", None) if file else b"" for file in wanted]
        return [None if blob is None or b"\0" in blob else blob for blob in blobs]

    def store(self, content: bytes, mode: str = "100644") -> File:
        oid = self._git.run("hash-object", "-w", "--stdin", stdin=content)
        return File(mode, oid.decode().strip())

    def compose(self, tree: str, files: Mapping[str, File | None]) -> str:
        """The tree with these files put in, and without those that are None."""
        with self._index(tree) as env:
            self._update(files, env)
            return self._write(env)

    def patch(self, old: str, new: str) -> bytes:
        return self._git.run("diff-tree", "-p", "--binary", "--no-renames", old, new)

    def apply(self, tree: str, patch: bytes) -> str:
        with self._index(tree) as env:
            options = "--cached", "--allow-empty", "--whitespace=nowarn"
            self._git.run("apply", *options, stdin=patch, env=env)
            return self._write(env)

    def has_text(self, tree: str, text: str) -> bool:
        return not self._git.attempt("grep", "-qIF", "-e", text, tree).status

    def archive(self, tree: str, target: Path) -> None:
        """A tar file that leaves nothing out, whatever `.gitattributes` says."""
        with (self._git.path / "info/attributes").open("a") as rules:
            rules.write("* -export-ignore -export-subst\n")
        self._git.run("archive", "--format=tar", f"--output={target.absolute()}", tree)

    def check_out(self, tree: str, folder: Path, *, commit: bool = False) -> None:
        """Make the folder a new repository with these files, and perhaps with their one commit."""
        git_dir = folder / ".git"
        for name in ("objects/pack", "refs/heads", "info"):
            (git_dir / name).mkdir(parents=True)
        (git_dir / "HEAD").write_text("ref: refs/heads/main\n")
        (git_dir / "config").write_text(_SETTINGS.format(hash_name=self._git.hash_name))
        env = {"GIT_INDEX_FILE": str(git_dir / "index"), "GIT_WORK_TREE": str(folder)}
        self._git.run(*_ON_EVERY_CORE, "read-tree", "--reset", "-u", tree, env=env)
        if commit:
            made = self._git.run("commit-tree", "-m", "Start", f"{tree}^{{tree}}", env=_SIGNATURE)
            options = "--revs", "-q", "--window=0", "--compression=1"
            self._git.run("pack-objects", *options, str(git_dir / "objects/pack/pack"), stdin=made)
            (git_dir / "refs/heads/main").write_bytes(made)

    def capture(self, tree: str, folder: Path, index: Path) -> str:
        """The tree that a checkout of `tree` has become. `index` is a copy of its first index.

        Whoever worked in the folder may have set traps in a `.git`, so none is read.
        """
        env = {"GIT_INDEX_FILE": str(index), "GIT_WORK_TREE": str(folder)}
        # Git would run itself inside a submodule, with the settings that it finds there.
        submodules = {p: file for p, file in self.files(tree).items() if file.mode == _SUBMODULE}
        self._update(dict.fromkeys(submodules), env)
        self._git.attempt("add", "--all", "--ignore-errors", env=env, timeout=_CAPTURE_SECONDS)
        self._update(submodules, env)
        return self._write(env)

    @contextmanager
    def _index(self, tree: str) -> Iterator[dict[str, str]]:
        path = self._git.path / f"index-{os.urandom(8).hex()}"
        env = {"GIT_INDEX_FILE": str(path)}
        self._git.run("read-tree", tree, env=env)
        try:
            yield env
        finally:
            path.unlink()

    def _update(self, files: Mapping[str, File | None], env: dict[str, str]) -> None:
        absent = File("0", "0" * self._git.id_length)
        rows = "".join(f"{' '.join(file or absent)}\t{path}\0" for path, file in files.items())
        if rows:
            self._git.run("update-index", "-z", "--index-info", stdin=os.fsencode(rows), env=env)

    def _write(self, env: dict[str, str]) -> str:
        return self._git.run("write-tree", env=env).decode().strip()


def changed_ranges(old: bytes, new: bytes) -> list[tuple[range, range]]:
    """Each run of lines that was replaced, and the run that took its place. Lines count from 0."""
    import pygit2

    def lines(start: int, count: int) -> range:
        return range(start - bool(count), start - bool(count) + count)

    flags = pygit2.enums.DiffOption.INDENT_HEURISTIC
    hunks = pygit2.Patch.create_from(old, new, flag=flags, context_lines=0).hunks
    return [(lines(h.old_start, h.old_lines), lines(h.new_start, h.new_lines)) for h in hunks]


def _edit(entry: ChangedPath) -> TreeEdit:
    old = File(entry.old_mode.decode(), entry.old_id) if entry.old_mode else None
    new = File(entry.new_mode.decode(), entry.new_id) if entry.new_mode else None
    return TreeEdit(os.fsdecode(entry.path), old, new)
