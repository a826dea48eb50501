"""Check that a commit reverses the changes that its message says it reverts."""

from __future__ import annotations

import os
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace

from git_kaizen.git.commits import Commit
from git_kaizen.git.three_way import ThreeWay
from git_kaizen.history.changes import GAINED, Change, Changes, file_of, overlap
from git_kaizen.history.delta import TOO_LARGE, stand_in, unpack
from git_kaizen.history.naming import Naming
from git_kaizen.history.reach import Reach
from git_kaizen.store.cache import Cache, CacheEntry
from git_kaizen.undo.pairs import DECLARED_SHARE, SILENT_SHARE, UndoPair


def line_evidence(
    changes: Changes, target: Commit, later: Commit, wanted: Change, earliest: int = 0
) -> UndoPair:
    """The pair as its lines show it. `wanted` is the later commit's inverse."""
    done = changes.of(target.oid, earliest)
    common = overlap(done, wanted)
    keys = {file_of(key) for key in done.keys() & wanted.keys()}
    paths = [file.path for key, file in changes.by_key(target.oid, earliest) if key in keys]
    return UndoPair(
        target,
        later,
        evidence=("lines",) if common else (),
        share=common / done.total() if common else 0.0,
        lines_reversed=common,
        lines_changed=done.total(),
        paths=tuple(map(os.fsdecode, paths)),
    )


class DeclaredUndos:
    def __init__(self, changes: Changes, reach: Reach, merges: ThreeWay, cache: Cache) -> None:
        self._changes, self._reach, self._merges, self._cache = changes, reach, merges, cache

    def _line_evidence(self, target: str, later: Commit, wanted: Change) -> UndoPair:
        graph = self._changes.graph
        earliest = self._reach.earliest(graph.position[later.oid])
        return line_evidence(self._changes, graph.by_id[target], later, wanted, earliest)

    def find(self, later: Commit, namings: Sequence[Naming]) -> list[UndoPair]:
        wanted = self._changes.inverse(later.oid)
        found: dict[str, UndoPair] = {}
        settled: set[str] = set()
        for naming in sorted(namings, key=lambda naming: naming.how != "id"):
            if not settled.isdisjoint(naming.candidates):
                continue
            pairs = [self._line_evidence(c, later, wanted) for c in naming.candidates]
            if naming.how != "mention":
                pairs = [
                    pair if pair.confirmed else self._with_weaker_evidence(pair, wanted)
                    for pair in pairs
                ]
            pair = max(pairs, key=lambda pair: pair.share)
            mostly = 2 * pair.lines_reversed > wanted.total()
            if naming.how == "mention" and not (mostly and pair.share >= SILENT_SHARE):
                continue
            if self._is_revert(pair):
                pair = self._with_evidence(pair, "three_way", 1.0)
            # Words can fit the wrong commit, and another claim has found the right one.
            if naming.how == "words" and not pair.share and found:
                continue
            settled.add(pair.target.oid)
            brought = naming.candidates[pair.target.oid]
            for undo in self._of_merge(pair, brought, wanted) if brought else [pair]:
                found.setdefault(
                    undo.target.oid, replace(undo, evidence=("message", *undo.evidence))
                )
        return list(found.values())

    def _with_weaker_evidence(self, pair: UndoPair, wanted: Change) -> UndoPair:
        """Evidence that would be too weak without a message."""
        target, later, lines = pair.target.oid, pair.undone_by.oid, pair.lines_changed
        if not lines:
            # A commit that only moved or reformatted lines is undone by the opposite patch.
            done = self._with_moved_lines(target, 0)
            common, lines = overlap(done, self._with_moved_lines(later, GAINED)), done.total()
        else:
            # The lines may have moved to other files since.
            common = self._changes.overlap_anywhere(target, later)
            if common < (DECLARED_SHARE if 2 * common > wanted.total() else SILENT_SHARE) * lines:
                return pair
        if not common:
            return pair
        pair = replace(pair, lines_reversed=common, lines_changed=lines)
        return self._with_evidence(pair, "lines", common / lines)

    def _with_moved_lines(self, oid: str, flip: int) -> Change:
        delta, files = self._changes.deltas.get(oid), self._changes.files(oid)
        if not delta or not files:
            return Counter()
        keys = [*unpack(delta.removed), *map(GAINED.__add__, unpack(delta.added))]
        for file in files:
            if file.old_path != file.new_path:
                keys += [stand_in(file.old_path), stand_in(file.new_path) + GAINED]
        return Counter(key ^ flip for key in keys)

    def _with_evidence(self, pair: UndoPair, evidence: str, share: float) -> UndoPair:
        touched = (os.fsdecode(file.path) for file in self._changes.files(pair.target.oid))
        kinds = tuple(dict.fromkeys([*pair.evidence, evidence]))
        return replace(pair, evidence=kinds, share=share, paths=pair.paths or tuple(touched))

    def _is_revert(self, pair: UndoPair) -> bool:
        """Whether `git revert` would give exactly the later commit."""
        target, later = pair.target, pair.undone_by
        done, undone = self._changes.files(target.oid), self._changes.files(later.oid)
        if not (self._merges.available and done and undone and target.parents):
            return False
        mirrored = {(f.new_path, f.old_path, f.new_id, f.old_id) for f in done}
        if pair.share == 1 and mirrored == {file[:4] for file in undone}:
            return True
        if any(file.state == TOO_LARGE for file in done + undone):
            return False
        key = f"{target.oid} {later.oid}"
        if (known := self._cache.get_one("revert", key)) is not None:
            return bool(known)
        sides = {"base": target.oid, "ours": later.parents[0], "theirs": target.parents[0]}
        files = [file for c in (target, later) for file in self._changes.deltas[c.oid].files]
        paths = sorted({path for file in files for path in (file.old_path, file.new_path) if path})
        proof = self._merges.gives(later.oid, **sides, paths=paths)
        if proof is not None:
            self._cache.put("revert", [CacheEntry(key, b"1" if proof else b"", later.oid)])
        return bool(proof)

    def _of_merge(self, pair: UndoPair, brought: list[str], wanted: Change) -> Iterator[UndoPair]:
        """Reverting a merge undoes what it brought in, also the drafts that the branch replaced."""
        if not pair.confirmed:
            yield pair
            return
        for oid in brought:
            own = self._line_evidence(oid, pair.undone_by, wanted)
            if pair.share > 0.99 and self._changes.files(oid):
                own = replace(
                    self._with_evidence(own, pair.evidence[-1], 1.0), evidence=pair.evidence
                )
            if own.share:
                yield replace(own, merge=pair.target.oid)
