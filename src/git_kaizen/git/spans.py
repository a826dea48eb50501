"""The net change between two commits: its paths, its digest, and what it does elsewhere."""

from __future__ import annotations

import hashlib
import re
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from typing import NamedTuple

from git_kaizen.git.sandbox import Sandbox
from git_kaizen.git.three_way import ThreeWay

# Published digests depend on these options. Git merges no two changes that touch, so one line
# of context is the same before and after any clean rebase.
_DIFF = ("-c", "core.bigFileThreshold=8m", "diff-tree", "--stdin", "-r", "--always")
_PATCH = ("-p", "-U1", "-M", "-l1000", "--full-index", "--diff-algorithm=myers")
_POSITIONAL = (b"@@", b"index ", b"similarity ")
_COMMIT = re.compile(b"[0-9a-f]{40,64}")
_SUBMODULE = b"160000"
_SMALL_LINES = 3


class Span(NamedTuple):
    base: str
    tip: str


class Outline(NamedTuple):
    """What is known without reading a blob. `paths` and `exact` are digests."""

    paths: str
    exact: str
    file_names: frozenset[bytes]
    blobs: tuple[str, ...]


class Patch(NamedTuple):
    """Two people may well make the same `small` change on their own."""

    digest: str
    small: bool


class Differ:
    """Answers only for the spans whose objects are there. `fetch` may get missing ones."""

    def __init__(
        self, sandbox: Sandbox, fetch: Callable[[Collection[str]], None] | None = None
    ) -> None:
        self._sandbox, self._fetch = sandbox, fetch
        self._three_way = ThreeWay(sandbox)
        self.outlines: dict[Span, Outline] = {}
        self.patches: dict[Span, Patch] = {}

    def outline(self, spans: Iterable[Span], trees: Mapping[str, str]) -> None:
        """`trees` maps commits to trees that may be missing. An empty change gets no outline."""
        wanted = [span for span in dict.fromkeys(spans) if span not in self.outlines]
        needed = {span: {trees[oid] for oid in span if oid in trees} for span in wanted}
        present = self._present(set().union(*needed.values()))
        wanted = [span for span in wanted if needed[span] <= present]
        if not wanted:
            return
        output = self._sandbox.attempt(*_DIFF, "--raw", "-z", stdin=_requests(wanted)).output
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

    def obtain(self, spans: Iterable[Span]) -> list[Span]:
        """Of spans with outlines, those whose blobs are here or could be fetched."""
        wanted = list(dict.fromkeys(spans))
        present = self._present({blob for span in wanted for blob in self.outlines[span].blobs})
        return [span for span in wanted if present.issuperset(self.outlines[span].blobs)]

    def digest(self, spans: Iterable[Span]) -> None:
        wanted = self.obtain(span for span in spans if span not in self.patches)
        if not wanted:
            return
        with self._sandbox.start(*_DIFF, *_PATCH) as git:
            git.send(_requests(wanted), last=True)
            patches = list(_patches(_lines(git.chunks())))
            whole = patches[:-1] if git.wait() else patches
        self.patches |= zip(wanted, whole, strict=False)

    def reproduces(self, change: Span, result: Span) -> bool:
        """Whether merging `change` into `result.base` gives exactly `result.tip`'s tree."""
        merge = {"base": change.base, "ours": result.base, "theirs": change.tip}
        return bool(self._three_way.gives(result.tip, **merge))

    def _present(self, names: set[str]) -> set[str]:
        present = set(self._sandbox.sizes(names)) if names else set()
        if self._fetch and present != names:
            self._fetch(names - present)
            present = set(self._sandbox.sizes(names))
        return present


def _requests(spans: Iterable[Span]) -> bytes:
    return "".join(f"{span.tip} {span.base}\n" for span in spans).encode()


def _outline(changes: list[tuple[bytes, bytes]]) -> Outline:
    blobs = []
    for _, field in changes:
        old_mode, new_mode, old, new, _ = field[1:].split()
        sides = ((old_mode, old), (new_mode, new))
        blobs += [oid.decode() for mode, oid in sides if mode != _SUBMODULE and oid.strip(b"0")]
    return Outline(
        _digest(path for path, _ in changes),
        _digest(path + field for path, field in changes),
        frozenset(path.rpartition(b"/")[2] for path, _ in changes),
        tuple(blobs),
    )


def _patches(lines: Iterable[bytes]) -> Iterator[Patch]:
    digest, changed, blob_ids = None, 0, b""
    for line in lines:
        if _COMMIT.fullmatch(line):
            if digest:
                yield Patch(digest.hexdigest()[:32], changed <= _SMALL_LINES)
            digest, changed = hashlib.sha256(), 0
        elif line.startswith(_POSITIONAL):
            blob_ids = line
        elif digest:
            if line.startswith(b"Binary files "):
                line += blob_ids
                changed += _SMALL_LINES + 1
            digest.update(line + b"\n")
            changed += line[:1] in (b"+", b"-") and not line.startswith((b"+++ ", b"--- "))
    if digest:
        yield Patch(digest.hexdigest()[:32], changed <= _SMALL_LINES)


def _lines(chunks: Iterable[bytes]) -> Iterator[bytes]:
    rest = b""
    for chunk in chunks:
        *lines, rest = (rest + chunk).split(b"\n")
        yield from lines


def _digest(parts: Iterable[bytes]) -> str:
    return hashlib.sha256(b"\0".join(parts)).hexdigest()[:32]
