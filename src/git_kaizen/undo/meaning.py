"""Give each pair of one later commit its kind: housekeeping, overwritten, superseded or none."""

from __future__ import annotations

import os
from collections.abc import Mapping, Sequence
from dataclasses import replace

from git_kaizen.git.commits import Commit
from git_kaizen.history.changes import GAINED, Changes, file_of, overlap
from git_kaizen.history.graph import Graph
from git_kaizen.history.path_names import Kind
from git_kaizen.undo import housekeeping, wording
from git_kaizen.undo.file_versions import PutBack
from git_kaizen.undo.overwrites import OwnWork, Wiped, overwritten
from git_kaizen.undo.pairs import Pair
from git_kaizen.undo.silent import Reversal
from git_kaizen.undo.superseded import Removal, why_superseded

_BESIDE_STATE = 1 / 50


def _lost_with_merge(pair: Pair) -> Pair:
    """Whoever reverts a pull of the main branch means the merge, and not the work in it."""
    reason = "it went with the revert of a merge of the main branch"
    return pair if pair.kind or pair.declared else pair.of_kind("overwritten", reason)


class Meanings:
    def __init__(self, graph: Graph, changes: Changes, kinds: Mapping[bytes, Kind]) -> None:
        self._graph, self._changes, self._kinds = graph, changes, kinds

    def of_declared(self, pair: Pair) -> Pair:
        """Only housekeeping, since the commit says that it is a revert."""
        reason = housekeeping.by_paths(pair, self._kinds) or housekeeping.by_messages(pair)
        files = self._changes.files(pair.target.oid)
        reason = reason or housekeeping.by_files(pair, files, self._kinds)
        later_files = self._changes.files(pair.undone_by.oid)
        reason = reason or housekeeping.by_ignoring(pair, later_files, self._kinds)
        return pair.of_kind("housekeeping", reason) if reason and pair.confirmed else pair

    def of_silent(
        self, later: Commit, pairs: Sequence[Pair], reversal: Reversal, declares: bool
    ) -> list[Pair]:
        """The pairs that are undos. Beside more work of another kind, only an overwrite is one.

        If the later commit `declares` a revert, these are part of that rollback.
        """
        pairs = [self.of_declared(pair) for pair in pairs]
        if wording.reverted_sync(later.subject):
            pairs = [_lost_with_merge(pair) for pair in pairs]
        pairs = pairs if declares else [self._by_state(pair, reversal) for pair in pairs]
        undecided = [] if declares else [pair for pair in pairs if not pair.kind]
        wiped = [self._wiped(pair, reversal) for pair in undecided]
        own = self._own_work(later, undecided, reversal)
        overwrites = {pair.key for pair in overwritten(later, wiped, own)}
        new_lines = sum([count for key, count in reversal.rest.items() if not key & GAINED])
        removal = Removal(pairs, reversal.size, new_lines, own.added)
        items = {item.pair.key: item for item in wiped}
        judged = []
        for pair in pairs:
            if pair.key in overwrites:
                judged.append(self._as_overwrite(pair, reversal))
            elif self._graph.position[pair.target.oid] in reversal.undone:
                item = items.get(pair.key)
                judged.append(self._of_undone(item, reversal, removal) if item else pair)
        return judged

    def _of_undone(self, item: Wiped, reversal: Reversal, removal: Removal) -> Pair:
        pair = item.pair
        rollback = wording.rollback(pair.undone_by.subject)
        if reversal.copied_before and item.file_deleted and not rollback:
            return pair.of_kind("housekeeping", "a second copy went; another file has the lines")
        if pair.age < 0 and not rollback:
            return pair.of_kind("overwritten", "the later commit was written before it")
        reason = why_superseded(item, removal)
        return pair.of_kind("superseded", reason) if reason else pair

    def _by_state(self, pair: Pair, reversal: Reversal) -> Pair:
        """A tool's state can outweigh the few written lines that went with it."""
        state = {
            self._changes.file_key(file)
            for file in self._changes.files(pair.target.oid)
            if self._kinds[file.path] == "state"
        }
        subject = pair.undone_by.subject
        if pair.kind or not state or wording.rollback(subject) or wording.removal(subject):
            return pair
        written = {
            k: n for k, n in self._changes.of(pair.target.oid).items() if file_of(k) not in state
        }
        if overlap(written, reversal.inverse) > _BESIDE_STATE * pair.lines_reversed:
            return pair
        return pair.of_kind("housekeeping", "nearly all that went back is in state files")

    def _put_back(self, pair: Pair, reversal: Reversal) -> list[PutBack]:
        files = reversal.put_back.get(self._graph.position[pair.target.oid], {})
        return [file for key, file in files.items() if key not in self._changes.generated]

    def _wiped(self, pair: Pair, reversal: Reversal) -> Wiped:
        files, position = self._put_back(pair, reversal), self._graph.position[pair.target.oid]
        reversed_lines = self._changes.of(pair.target.oid).keys() & reversal.inverse.keys()
        kinds = {self._kinds[os.fsencode(path)] for path in pair.paths}
        return Wiped(
            pair,
            file_put_back=any(file.is_edit for file in files),
            file_deleted=any(not put.file.new_id and put.before == position for put in files),
            lines_return=any(not key & GAINED for key in reversed_lines),
            only_settings=kinds.isdisjoint(("code", "test", "docs")),
        )

    def _own_work(self, later: Commit, pairs: Sequence[Pair], reversal: Reversal) -> OwnWork:
        theirs = {file_of(key) for pair in pairs for key in self._changes.of(pair.target.oid)}
        work = {
            self._changes.file_key(file)
            for file in self._changes.files(later.oid)
            if self._kinds[file.path] != "test" and housekeeping.is_work(file.path, self._kinds)
        }
        # In the inverse of a change, the lines that it added are the lost ones.
        added = [(file_of(key), n) for key, n in reversal.rest.items() if not key & GAINED]
        return OwnWork(
            anywhere=reversal.rest.total(),
            added=sum([count for file, count in added if file in work]),
            in_other_files=sum([n for file, n in added if file in work and file not in theirs]),
        )

    def _as_overwrite(self, pair: Pair, reversal: Reversal) -> Pair:
        reason = "the later message is about something else"
        for put in self._put_back(pair, reversal):
            first = self._graph.commits[put.before]
            # Plain git can compare the two versions only if the file had the same name then.
            same_name = put.file.path in [file.old_path for file in self._changes.files(first.oid)]
            if put.is_edit and same_name:
                path, older = os.fsdecode(put.file.path), first.parents[0]
                pair = replace(pair, older_path=path, older_commit=older)
                return pair.of_kind(
                    "overwritten", f"{reason}, yet puts back a file of {older[:10]}"
                )
        return pair.of_kind("overwritten", reason)
