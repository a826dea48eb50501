"""Tell whether two spans are exactly the same change. A span leads from a commit to a later one.

Fingerprint records hold the digests of paths and patches, so those must never change.
"""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterable, Sequence
from typing import NamedTuple, TypeVar

from git_kaizen.git.commits import Commit, read_commits
from git_kaizen.git.hashes import short_digest
from git_kaizen.git.patches import ChangedPath, Request, entries_in_order, reading_patches
from git_kaizen.git.sandbox import Sandbox
from git_kaizen.git.three_way import ThreeWay
from git_kaizen.git.tree_merges import merge_trees
from git_kaizen.history.delta import Delta
from git_kaizen.history.patch import parse_patch

_POSITIONAL = (b"@@", b"index ", b"similarity ")
_Result = TypeVar("_Result")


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


class SpanReader:
    """Each question takes a fixed number of processes, and its answers are remembered.

    An answer leaves out what needs an object that is missing, and that `fetch` cannot get.
    """

    def __init__(
        self, sandbox: Sandbox, fetch: Callable[[Collection[str]], None] | None = None
    ) -> None:
        self.sandbox, self._fetch = sandbox, fetch
        self._three_way = ThreeWay(sandbox)
        self._commits: dict[str, Commit] = {}
        self._outlines: dict[Span, Outline] = {}
        self._digests: dict[Span, str] = {}
        self._deltas: dict[Span, Delta] = {}

    def commits(self, ids: Collection[str]) -> dict[str, Commit]:
        if new := sorted(set(ids) - self._commits.keys()):
            found = read_commits(self.sandbox, new, "--no-walk", "--ignore-missing")
            self._commits |= {commit.oid: commit for commit in found}
        return {oid: self._commits[oid] for oid in ids if oid in self._commits}

    def outlines(self, spans: Iterable[Span]) -> dict[Span, Outline]:
        spans = list(dict.fromkeys(spans))
        ends = {span: set(filter(None, span)) for span in spans if span not in self._outlines}
        commits = self.commits(set[str]().union(*ends.values()))
        trees = self._present({commit.tree for commit in commits.values()})
        readable = {oid for oid, commit in commits.items() if commit.tree in trees}
        if new := [span for span in ends if ends[span] <= readable]:
            listed = entries_in_order(self.sandbox, _requests(new))
            for span, (tip, entries) in zip(new, listed, strict=False):
                if tip != span.tip:
                    break  # Git has passed over a commit that it cannot read.
                self._outlines[span] = _outline(entries)
        return {span: self._outlines[span] for span in spans if span in self._outlines}

    def digests(self, spans: Iterable[Span]) -> dict[Span, str]:
        """Equal for spans that change the same lines of the same files, between the same lines."""
        return self._from_patches(spans, self._digests, _patch_digest, context=True)

    def deltas(self, spans: Iterable[Span]) -> dict[Span, Delta]:
        return self._from_patches(spans, self._deltas, parse_patch, context=False)

    def reproduces(self, pairs: Sequence[tuple[Span, Span]]) -> list[bool]:
        """For each old and new span, whether merging the old into the new's base gives its tip."""
        whole = set(self._with_blobs(span for pair in pairs for span in pair))
        if self._three_way.available:
            return [
                bool(self._three_way.gives(new.tip, base=old.base, ours=new.base, theirs=old.tip))
                for old, new in pairs
            ]
        asked = [pair for pair in pairs if whole.issuperset(pair)]
        triples = [[self._commits[oid].tree for oid in (*old, new.base)] for old, new in asked]
        merged = dict(zip(asked, merge_trees(self.sandbox, triples), strict=False))
        return [merged.get((old, new)) == self._commits[new.tip].tree for old, new in pairs]

    def _from_patches(
        self,
        spans: Iterable[Span],
        known: dict[Span, _Result],
        read: Callable[[bytes], _Result],
        context: bool,
    ) -> dict[Span, _Result]:
        spans = list(spans)
        if new := self._with_blobs(span for span in spans if span not in known):
            with reading_patches(self.sandbox, _requests(new), context=context) as patches:
                known |= {s: read(patch) for s, patch in zip(new, patches, strict=False) if patch}
        return {span: known[span] for span in spans if span in known}

    def _with_blobs(self, spans: Iterable[Span]) -> list[Span]:
        outlines = self.outlines(spans)
        present = self._present({blob for outline in outlines.values() for blob in outline.blobs})
        return [span for span, outline in outlines.items() if present.issuperset(outline.blobs)]

    def _present(self, names: set[str]) -> set[str]:
        present = set(self.sandbox.sizes(names))
        if self._fetch and present != names:
            self._fetch(names - present)
            present = set(self.sandbox.sizes(names))
        return present


def _requests(spans: Iterable[Span]) -> list[Request]:
    return [Request.of_commit(span.tip, [span.base] if span.base else []) for span in spans]


def _outline(entries: Sequence[ChangedPath]) -> Outline:
    return Outline(
        short_digest(b"\0".join(entry.path for entry in entries)),
        short_digest(repr(entries).encode()),
        frozenset(entry.path.rpartition(b"/")[2] for entry in entries),
        tuple(blob for entry in entries for blob in entry.blobs),
    )


def _patch_digest(patch: bytes) -> str:
    """Of all but the commit's id and what a rebase changes. A binary file counts by its ids."""
    kept, blob_ids = [], b""
    for line in patch.split(b"\n")[1:]:
        if line.startswith(_POSITIONAL):
            blob_ids = line
        else:
            kept.append(line + blob_ids if line.startswith(b"Binary files ") else line)
    return short_digest(b"\n".join([*kept, b""]))
