"""Comparing spans. A span is the net change from one commit to a later one."""

from __future__ import annotations

import hashlib
import re
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from itertools import groupby
from typing import NamedTuple, TypeVar

from git_kaizen.git.commits import Commit, read_commits
from git_kaizen.git.line_changes import FileLines, parse_line_changes
from git_kaizen.git.objects import SUBMODULE
from git_kaizen.git.sandbox import Sandbox
from git_kaizen.git.three_way import ThreeWay

# Published digests depend on these options. Git merges no two changes that touch, so one line
# of context is the same before and after any clean rebase.
_DIFF = ("-c", "core.bigFileThreshold=8m", "diff-tree", "--stdin", "-r", "--root", "--always")
_PATCH = ("-p", "-U1", "-M", "-l1000", "--full-index", "--diff-algorithm=myers")
# As history/ reads a commit, so that both see the same added lines.
_LINES = ("-p", "-U0", "-M", "-l1000", "--no-prefix")
_POSITIONAL = (b"@@", b"index ", b"similarity ")
_COMMIT = re.compile(b"[0-9a-f]{40,64}")
_Parsed = TypeVar("_Parsed")


class Span(NamedTuple):
    """The `base` of a root commit is empty."""

    base: str
    tip: str

    @classmethod
    def of(cls, commit: Commit) -> Span:
        """Its change against its first parent."""
        return cls(commit.parents[0] if commit.parents else "", commit.oid)


class Outline(NamedTuple):
    """What trees alone tell. `paths` digests the changed paths; `exact` adds their blob ids."""

    paths: str
    exact: str
    file_names: frozenset[bytes]
    blobs: tuple[str, ...]


class Patch(NamedTuple):
    """`edits` has hashes of the added and removed lines, valid in this process only."""

    digest: str
    edits: frozenset[int]
    changed_lines: int


class Differ:
    """Fills `outlines` and `patches`, for spans whose objects are present or `fetch` can get."""

    def __init__(
        self, sandbox: Sandbox, fetch: Callable[[Collection[str]], None] | None = None
    ) -> None:
        self.sandbox, self._fetch = sandbox, fetch
        self._three_way = ThreeWay(sandbox)
        self.outlines: dict[Span, Outline] = {}
        self.patches: dict[Span, Patch] = {}

    def read_outlines(self, spans: Iterable[Span], trees: Mapping[str, str]) -> None:
        """`trees` maps commits to trees that may be missing. An empty change gets no outline."""
        wanted = [span for span in dict.fromkeys(spans) if span not in self.outlines]
        needed = {span: {trees[oid] for oid in span if oid in trees} for span in wanted}
        present = self._present(set().union(*needed.values()))
        wanted = [span for span in wanted if needed[span] <= present]
        if not wanted:
            return
        output = self.sandbox.attempt(*_DIFF, "--raw", "-z", stdin=_requests(wanted)).output
        changes: list[list[tuple[bytes, bytes]]] = []
        fields = iter(output.split(b"\0")[:-1])
        for field in fields:
            if field.startswith(b":"):
                changes[-1].append((next(fields, b""), field))
            elif field.decode() == wanted[len(changes)].tip:
                changes.append([])
            else:
                break  # Git has passed over a commit that it cannot read.
        self.outlines |= {s: _outline(c) for s, c in zip(wanted, changes, strict=False) if c}

    def _with_blobs(self, spans: Iterable[Span]) -> list[Span]:
        """Of spans with outlines, those whose blobs are here or could be fetched."""
        wanted = list(dict.fromkeys(spans))
        present = self._present({blob for span in wanted for blob in self.outlines[span].blobs})
        return [span for span in wanted if present.issuperset(self.outlines[span].blobs)]

    def read_patches(self, spans: Iterable[Span]) -> None:
        wanted = self._with_blobs(span for span in spans if span not in self.patches)
        self.patches |= zip(wanted, self._parse_patches(wanted, _PATCH, _patches), strict=False)

    def read_lines(self, spans: Iterable[Span]) -> dict[Span, list[FileLines]]:
        """The hashes of the changed lines, for spans with outlines."""
        wanted = self._with_blobs(spans)
        return dict(
            zip(wanted, self._parse_patches(wanted, _LINES, parse_line_changes), strict=False)
        )

    def _parse_patches(
        self,
        spans: Sequence[Span],
        options: Sequence[str],
        parse: Callable[[Iterable[bytes]], Iterable[_Parsed]],
    ) -> list[_Parsed]:
        """One result for each span, or fewer if git fails midway."""
        if not spans:
            return []
        with self.sandbox.start(*_DIFF, *options) as git:
            git.send(_requests(spans), last=True)
            parsed = list(parse(_lines(git.chunks())))
            return parsed[:-1] if git.wait() else parsed

    def reproduces(
        self, pairs: Sequence[tuple[Span, Span]], trees: Mapping[str, str]
    ) -> list[bool]:
        """For each change and result, whether merging one into the other's base gives its tip."""
        if self._three_way.available:
            self._with_blobs(span for pair in pairs for span in pair)
            return [
                bool(self._three_way.gives(new.tip, base=old.base, ours=new.base, theirs=old.tip))
                for old, new in pairs
            ]
        whole = set(self._with_blobs(span for pair in pairs for span in pair))
        asked = [pair for pair in pairs if whole.issuperset(pair)]
        merged = self._merge([[trees[c] for c in (*old, new.base)] for old, new in asked])
        results = dict(zip(asked, merged, strict=False))
        return [results.get(pair) == trees[pair[1].tip] for pair in pairs]

    def _merge(self, triples: Sequence[Sequence[str]]) -> list[str | None]:
        """Git's own merges of a base tree and two others; a missing blob cuts the list short."""
        if not triples:
            return []
        from git_kaizen.git.object_builder import ObjectBuilder

        # Git 2.39 takes no merge base, so each merge gets a history of three commits.
        builder, requests = ObjectBuilder(self.sandbox), []
        for base, *sides in triples:
            root = builder.commit(base, [])
            requests.append(" ".join(builder.commit(tree, [root]) for tree in sides) + "\n")
        builder.flush()
        command = ("merge-tree", "--stdin", "--name-only", "--no-messages")
        output = self.sandbox.attempt(*command, stdin="".join(requests).encode()).output
        answers = (answer.split(b"\0") for answer in output.split(b"\0\0")[:-1])
        return [answer[1].decode() if answer[0] == b"1" else None for answer in answers]

    def _present(self, names: set[str]) -> set[str]:
        present = set(self.sandbox.sizes(names)) if names else set()
        if self._fetch and present != names:
            self._fetch(names - present)
            present = set(self.sandbox.sizes(names))
        return present


def present_commits(sandbox: Sandbox, ids: Collection[str]) -> dict[str, Commit]:
    """Those of the commits that this clone has."""
    found = read_commits(sandbox, sorted(ids), "--no-walk", "--ignore-missing") if ids else []
    return {commit.oid: commit for commit in found}


def _requests(spans: Iterable[Span]) -> bytes:
    return "".join(f"{span.tip} {span.base}".rstrip() + "\n" for span in spans).encode()


def _outline(changes: list[tuple[bytes, bytes]]) -> Outline:
    blobs = []
    for _, field in changes:
        old_mode, new_mode, old, new, _ = field[1:].split()
        sides = ((old_mode, old), (new_mode, new))
        blobs += [oid.decode() for mode, oid in sides if mode != SUBMODULE and oid.strip(b"0")]
    return Outline(
        _digest(path for path, _ in changes),
        _digest(path + field for path, field in changes),
        frozenset(path.rpartition(b"/")[2] for path, _ in changes),
        tuple(blobs),
    )


def _patches(lines: Iterable[bytes]) -> Iterator[Patch]:
    for is_header, patch in groupby(lines, key=lambda line: bool(_COMMIT.fullmatch(line))):
        if not is_header:
            yield _patch(patch)


def _patch(lines: Iterable[bytes]) -> Patch:
    digest, edits, changed, blob_ids = hashlib.sha256(), set(), 0, b""
    for line in lines:
        if line.startswith(_POSITIONAL):
            blob_ids = line
            continue
        if line.startswith(b"Binary files "):
            line += blob_ids
        elif line[:1] in (b"+", b"-") and not line.startswith((b"+++ ", b"--- ")):
            edits.add(hash(line))
            changed += 1
        digest.update(line + b"\n")
    return Patch(digest.hexdigest()[:32], frozenset(edits), changed)


def _lines(chunks: Iterable[bytes]) -> Iterator[bytes]:
    rest = b""
    for chunk in chunks:
        *lines, rest = (rest + chunk).split(b"\n")
        yield from lines


def _digest(parts: Iterable[bytes]) -> str:
    return hashlib.sha256(b"\0".join(parts)).hexdigest()[:32]
