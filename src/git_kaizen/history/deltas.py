"""Load deltas: from the cache, else from git's patches, leaving out files that cannot be read."""

from __future__ import annotations

import json
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from operator import attrgetter
from typing import TYPE_CHECKING
from urllib.parse import quote_from_bytes, unquote_to_bytes

from git_kaizen.git.commits import Commit
from git_kaizen.git.objects import ObjectReader
from git_kaizen.git.patches import (
    MAX_FILE_BYTES,
    MOST_WORKERS,
    ChangedPath,
    Request,
    list_entries,
    map_patches,
)
from git_kaizen.git.sandbox import Sandbox
from git_kaizen.history.delta import (
    BINARY,
    MAX_PATCH_LINES,
    MISSING,
    TEXT,
    TOO_LARGE,
    Delta,
    FileChange,
)
from git_kaizen.history.patch import Draft, parse_patch, short_id
from git_kaizen.history.path_names import is_never_text
from git_kaizen.history.progress import Progress
from git_kaizen.store.cache import Cache, CacheEntry
from git_kaizen.workers import Worker

if TYPE_CHECKING:
    from git_kaizen.git.object_builder import ObjectBuilder


class Deltas:
    """Those read so far, in `by_id`. A commit whose trees cannot be read is left out."""

    def __init__(self, sandbox: Sandbox, cache: Cache, shallow: Iterable[str] = ()) -> None:
        self._sandbox, self._cache = sandbox, cache
        self._fresh: list[str] = []
        self._commits: dict[str, Commit] = {}
        # The commits at a shallow clone's edge have changes that nobody can know.
        self._asked = set(shallow)
        self.by_id: dict[str, Delta] = {}

    def load(
        self,
        commits: Sequence[Commit],
        progress: Progress | None = None,
        meanwhile: Callable[[], object] | None = None,
        most_workers: int = MOST_WORKERS,
    ) -> None:
        """`meanwhile` runs while git does."""
        commits = list({c.oid: c for c in commits if c.oid not in self._asked}.values())
        self._asked.update(commit.oid for commit in commits)
        self._commits |= {commit.oid: commit for commit in commits}
        cached = self._cache.get("delta", map(_cache_key, commits))
        self.by_id.update((key.split()[0], Delta.loads(cached.pop(key))) for key in list(cached))
        # A merge that brings one commit onto that commit's own parent makes the same change.
        trees = {commit.oid: commit.tree for commit in commits}
        alike: dict[tuple[str, ...], list[Commit]] = {}
        for commit in commits:
            if commit.oid not in self.by_id:
                before = [trees.get(parent, parent) for parent in commit.parents[:1]]
                alike.setdefault((commit.tree, *before), []).append(commit)
        firsts = [group[0] for group in alike.values()]
        reader = _Reader(self._sandbox, firsts, progress, most_workers)
        reader.read(meanwhile)
        for group in alike.values():
            if delta := reader.deltas.get(group[0].oid):
                oids = [commit.oid for commit in group]
                self.by_id.update(dict.fromkeys(oids, delta))
                self._fresh += oids

    def one_of(self, all_commits: Sequence[Commit], commit: Commit) -> Delta | None:
        """From the cache. If it is not there all are loaded, so that git starts only once."""
        if commit.oid not in self._asked:
            if cached := self._cache.get_one("delta", _cache_key(commit)):
                self._asked.add(commit.oid)
                self.by_id[commit.oid] = Delta.loads(cached)
            else:
                self.load(all_commits)
        return self.by_id.get(commit.oid)

    def save(self, kept_with: Callable[[Commit], str] = attrgetter("tree")) -> None:
        """Cache the new ones, except where a missing blob may yet be fetched.

        Each stays while a ref has the object that it is `kept_with`. No ref has a made-up commit.
        """
        fresh = ((self._commits[oid], self.by_id[oid]) for oid in self._fresh)
        entries = (
            CacheEntry(_cache_key(commit), delta.dumps(), kept_with(commit))
            for commit, delta in fresh
            if all(file.state != MISSING for file in delta.files)
        )
        self._cache.put("delta", entries)
        self._fresh = []

    @contextmanager
    def saving(self, apart: bool) -> Iterator[None]:
        """Cache the new ones with their commits: if `apart`, on another core during the block."""

        def save() -> tuple[()]:
            self.save(attrgetter("oid"))
            return ()

        with Worker(save, apart) as worker:
            if apart:
                self._fresh = []
            yield
            list(worker.results())
        save()


def _cache_key(commit: Commit) -> str:
    """A merge's names the parent that it was compared with."""
    return f"{commit.oid} {commit.parents[0]}" if commit.parents[1:] else commit.oid


class _Reader:
    """At most three rounds, whatever the number of commits. Most histories need the first only."""

    def __init__(
        self, sandbox: Sandbox, commits: list[Commit], progress: Progress | None, most_workers: int
    ) -> None:
        self._sandbox, self._progress, self._most_workers = sandbox, progress, most_workers
        self._commits = {commit.oid: commit for commit in commits}
        self._unread: dict[str, list[Draft]] = {}
        self._oversized: set[str] = set()
        self.deltas: dict[str, Delta] = {}

    def read(self, meanwhile: Callable[[], object] | None) -> None:
        self._diff(self._requests(self._commits), meanwhile)
        self._diff_readable_files([oid for oid in self._commits if oid not in self.deltas])
        self._diff_readable_files(
            [o for o in self._commits if o in self._oversized or self._maybe_text(o)]
        )

    def _requests(self, oids: Iterable[str]) -> list[Request]:
        return [Request.of_commit(oid, self._commits[oid].parents) for oid in oids]

    def _diff(self, requests: list[Request], meanwhile: Callable[[], object] | None = None) -> None:
        done = len(self._commits) - len(requests)

        def advance(count: int) -> None:
            nonlocal done
            done += count
            if self._progress:
                self._progress(done, len(self._commits))

        for oid, data in map_patches(
            self._sandbox, requests, self._parse, advance, meanwhile, self._most_workers
        ):
            if data:
                self.deltas[oid] = Delta.loads(data)
                self._oversized.discard(oid)
            else:
                self._oversized.add(oid)

    def _parse(self, oid: str, patch: bytes | None) -> bytes:
        """Empty if the patch is too large."""
        if patch is None or (len(patch) > MAX_PATCH_LINES and patch.count(b"\n") > MAX_PATCH_LINES):
            return b""
        delta = parse_patch(patch, self._unread.get(oid, ()))
        if oid in self._unread:
            delta = delta._replace(files=list(map(_with_real_paths, delta.files)))
        return delta.dumps()

    def _maybe_text(self, oid: str) -> set[bytes]:
        """Paths that git called binary, but that may be UTF-16 or merely large."""
        files = self.deltas[oid].files if oid in self.deltas else []
        binary = {path for file in files if file.state == BINARY for path in file[:2] if path}
        return {path for path in binary if not is_never_text(path)}

    def _diff_readable_files(self, oids: list[str]) -> None:
        """Ask again, with trees that hold only what git can compare line by line."""
        if not oids:
            return
        from git_kaizen.git.object_builder import ObjectBuilder

        listed = list_entries(self._sandbox, self._requests(self._with_trees(oids)))
        blobs = {blob for entries in listed.values() for e in entries for blob in e.blobs}
        sizes = self._sandbox.sizes(blobs)
        writer, requests = ObjectBuilder(self._sandbox.hash_name), []
        with ObjectReader(self._sandbox) as reader:
            for oid, entries in listed.items():
                maybe_text = self._maybe_text(oid)
                with_states = [
                    (_state(entry, sizes, oid in self._oversized), entry) for entry in entries
                ]
                if not maybe_text and all(state == TEXT for state, _ in with_states):
                    requests += self._requests([oid])
                    continue
                with_states = [
                    _as_utf8(e, reader, writer) if s == TEXT and e.path in maybe_text else (s, e)
                    for s, e in with_states
                ]
                if maybe_text and all(s == BINARY for s, e in with_states if e.path in maybe_text):
                    continue  # Git was right.
                self._unread[oid] = [_draft(e).unread(s) for s, e in with_states if s != TEXT]
                kept = [entry for state, entry in with_states if state == TEXT]
                before = {_flat(e.path): (e.old_mode, e.old_id) for e in kept if e.old_id}
                after = {_flat(e.path): (e.new_mode, e.new_id) for e in kept if e.new_id}
                requests.append(Request.of_trees(oid, writer.tree(before), writer.tree(after)))
        writer.flush(self._sandbox)
        self._diff(requests)

    def _with_trees(self, oids: list[str]) -> list[str]:
        names = {o: [f"{c}^{{tree}}" for c in (o, *self._commits[o].parents[:1])] for o in oids}
        present = self._sandbox.sizes({name for pair in names.values() for name in pair})
        return [oid for oid in oids if all(name in present for name in names[oid])]


def _state(entry: ChangedPath, sizes: dict[str, int], oversized: bool) -> int:
    if any(blob not in sizes for blob in entry.blobs):
        return MISSING
    if oversized or any(sizes[blob] > MAX_FILE_BYTES for blob in entry.blobs):
        return TOO_LARGE
    return TEXT


def _as_utf8(
    entry: ChangedPath, reader: ObjectReader, writer: ObjectBuilder
) -> tuple[int, ChangedPath]:
    recoded = {}
    for blob in entry.blobs:
        found = reader.read(blob)
        data = (found and found.data) or b""
        try:
            text = data.decode(json.detect_encoding(data)).encode() if b"\0" in data else data
        except UnicodeError:
            return BINARY, entry
        if b"\0" in text:
            return BINARY, entry
        recoded[blob] = writer.blob(text)
    old, new = (recoded.get(blob, blob) for blob in (entry.old_id, entry.new_id))
    return TEXT, entry._replace(old_id=old, new_id=new)


def _draft(entry: ChangedPath) -> Draft:
    ids = [short_id(blob.encode()) for blob in (entry.old_id, entry.new_id)]
    old_path, new_path = (_flat(entry.path) if blob else b"" for blob in ids)
    return Draft(old_path, new_path, *ids)


def _flat(path: bytes) -> bytes:
    """A path as a single name, so that one tree holds them all."""
    return b"_" + quote_from_bytes(path, safe="").encode()


def _with_real_paths(file: FileChange) -> FileChange:
    """The reverse of `_flat`."""
    old, new = (unquote_to_bytes(name[1:]) for name in (file.old_path, file.new_path))
    return file._replace(old_path=old, new_path=new, path=new or old)
