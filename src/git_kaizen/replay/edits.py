"""What a change did to the product, to the tests and to the docs, as text."""

from __future__ import annotations

import re
from collections.abc import Collection, Iterable, Sequence
from functools import cached_property

from git_kaizen.git.checkouts import File, TreeEdit, Trees, changed_ranges
from git_kaizen.git.commits import Commit
from git_kaizen.replay.roles import Roles


class TextEdit:
    """A file that is binary or very large has no lines."""

    def __init__(self, edit: TreeEdit, before: bytes | None, after: bytes | None) -> None:
        self.path: str = edit.path
        self.old: File | None = edit.old
        self.new: File | None = edit.new
        self.is_text = before is not None and after is not None
        self.raw = (before or b"", after or b"") if self.is_text else (b"", b"")
        self.before, self.after = (side.decode(errors="replace") for side in self.raw)

    @cached_property
    def hunks(self) -> list[tuple[range, range]]:
        return changed_ranges(*self.raw)

    @cached_property
    def added_numbers(self) -> set[int]:
        return {number for _, added in self.hunks for number in added}

    @cached_property
    def added(self) -> list[str]:
        lines = self.after.split("\n")
        return [lines[number] for _, added in self.hunks for number in added]

    @property
    def size(self) -> int:
        return sum(len(removed) + len(added) for removed, added in self.hunks)


def read_edits(trees: Trees, edits: Sequence[TreeEdit]) -> list[TextEdit]:
    contents = trees.contents(side for edit in edits for side in (edit.old, edit.new))
    return list(map(TextEdit, edits, contents[::2], contents[1::2]))


class Edits:
    """Files are read when they are first asked for."""

    def __init__(
        self, trees: Trees, roles: Roles, base: str, commit: str, files: Sequence[TreeEdit]
    ) -> None:
        self._trees, self._roles, self._files = trees, roles, files
        self.base, self.commit = base, commit
        self.product_paths = roles.product(edit.path for edit in files)
        self.test_paths = roles.tests(edit.path for edit in files if edit.new)

    @cached_property
    def product(self) -> list[TextEdit]:
        return self._read(self.product_paths)

    @cached_property
    def tests(self) -> list[TextEdit]:
        return self._read(self.test_paths)

    @cached_property
    def docs(self) -> list[TextEdit]:
        kinds = self._roles.kinds(edit.path for edit in self._files if edit.new)
        notes = {path for path, kind in kinds.items() if kind == "state" and path.endswith(".md")}
        return self._read({path for path, kind in kinds.items() if kind == "docs"} | notes)

    def touching_the_product(self, commits: Sequence[Commit]) -> list[Commit]:
        """Of the commits that make up the change."""
        if len(commits) < 2:
            return list(commits)
        listed = self._trees.edits(
            [(commit.oid, next(iter(commit.parents), None)) for commit in commits]
        )
        return [c for c in commits if any(e.path in self.product_paths for e in listed[c.oid])]

    def new_among(self, tests: Iterable[str]) -> set[str]:
        """Those whose titles stand on lines that the change added."""
        added = "\n".join(line for edit in self.tests for line in edit.added)
        return {t for t in tests if re.search(rf"\b{re.escape(title_of(t))}(?!\w)", added)}

    def _read(self, paths: Collection[str]) -> list[TextEdit]:
        return read_edits(self._trees, [edit for edit in self._files if edit.path in paths])


def title_of(test: str) -> str:
    """A test's name as its file has it: without its groups and its parameters."""
    name = test.partition("::")[2]
    if plain := re.match(r"(\w+)(?:\[|/|$)", name):
        return plain[1]
    return name.rpartition(" > ")[2].strip()
