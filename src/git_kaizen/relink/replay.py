"""Following who wrote each line through the commits that a squash folds into one."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from typing import NamedTuple

from git_kaizen.git.line_changes import FileLines
from git_kaizen.relink.shares import (
    NOBODY,
    Claimants,
    FileShare,
    Shares,
    file_key,
    find_claimants,
)


class _Writer(NamedTuple):
    """`is_new` is false for a line that is older than the branch, and was only moved."""

    claimants: Claimants
    is_new: bool = True


# For the hash of a line, the writers of its copies, oldest first.
_Lines = defaultdict[int, list[_Writer]]
# A file's position in a commit, and a line's position among those that the file lost.
_Place = tuple[int, int]


class Replay:
    """Give it a branch's commits, oldest first. `hands` tells the hand behind each claim.

    Lines are followed by file and hash, not by position, so the commits need not be a chain.
    """

    def __init__(self, hands: Mapping[str, str]) -> None:
        self._hands = hands
        self._lines: defaultdict[str, _Lines] = defaultdict(lambda: defaultdict(list))
        self._replaced: defaultdict[str, _Lines] = defaultdict(lambda: defaultdict(list))
        self._earlier: list[Shares] = []

    def add_commit(
        self, files: Sequence[FileLines], claims: Claimants, shares: Shares | None
    ) -> None:
        """`shares` are the commit's own, if it is a squash itself."""
        added = {file.new_path: file.added for file in files}
        if shares is None:
            writers = {path: [claims] * len(lines) for path, lines in added.items()}
        else:
            writers = find_claimants(shares, claims, added)
            self._earlier.append(shares)
        self._apply(files, {self._hands[claim] for claim in claims}, writers)

    def add_last_edits(self, files: Sequence[FileLines], hand: str | None) -> None:
        """The difference between the branch and the squash, made by `hand` or by the trunk."""
        self._apply(files, {hand} if hand else set(), None)

    def shares_of(self, squash: Sequence[FileLines], otherwise: Claimants | None) -> Shares:
        """Lines that no commit of the branch wrote go to `otherwise`, or else in no share."""
        shares: defaultdict[Claimants, defaultdict[str, FileShare]]
        shares = defaultdict(lambda: defaultdict(FileShare))
        # The trunk may have renamed a file of the branch.
        renamed: _Lines = defaultdict(list)
        for key in sorted(self._lines.keys() - {file_key(file.new_path) for file in squash}):
            for line, writers in self._lines[key].items():
                renamed[line] += writers
        for file in squash:
            key, removed, who = file_key(file.new_path), set(file.removed), otherwise
            for line in file.added:
                if writers := self._lines[key][line] or renamed[line] or self._replaced[key][line]:
                    who = writers.pop().claimants
                elif line not in removed:  # Else it is an old line, and goes with its neighbour.
                    who = otherwise
                if who is not None:
                    shares[who][key].lines += 1
                    shares[who][key].hashes.append(line)
        for key, lines in self._replaced.items():
            for writer in (writer for writers in lines.values() for writer in writers):
                shares[writer.claimants][key].replaced += 1
        for earlier in self._earlier:
            for who, files in earlier.items():
                for key in (key for key in files if files[key].replaced):
                    shares[who][key].replaced += files[key].replaced
        return {who: dict(files) for who, files in shares.items()}

    def _apply(
        self,
        files: Sequence[FileLines],
        hands: Collection[str],
        writers: Mapping[bytes, Sequence[Claimants]] | None,
    ) -> None:
        gone = {
            (f, n): self._remove(file.old_path, line, hands)
            for f, file in enumerate(files)
            for n, line in enumerate(file.removed)
        }
        self._rename(files)
        origins, kept = _moves(files)
        for f, file in enumerate(files):
            lines = self._lines[file_key(file.new_path)]
            for n, line in enumerate(file.added):
                origin = origins.get((f, n))
                if writer := origin and gone[origin]:
                    lines[line].append(writer)
                elif writers is not None:
                    lines[line].append(_Writer(writers[file.new_path][n], origin is None))
        for (f, n), writer in gone.items():
            if writer and writer.is_new and (f, n) not in kept:
                key = file_key(files[f].new_path or files[f].old_path)
                if not self._is_by(writer, hands):
                    self._replaced[key][files[f].removed[n]].append(writer)

    def _remove(self, path: bytes, line: int, hands: Collection[str]) -> _Writer | None:
        """Of equal lines, a hand is taken to remove its own first."""
        writers = self._lines[file_key(path)].get(line)
        if not writers:
            return None
        own = (n for n in reversed(range(len(writers))) if self._is_by(writers[n], hands))
        return writers.pop(next(own, -1))

    def _rename(self, files: Sequence[FileLines]) -> None:
        pairs = [
            (file_key(f.old_path), file_key(f.new_path)) for f in files if f.old_path and f.new_path
        ]
        for by_file in (self._lines, self._replaced):
            by_file.update({new: by_file.pop(old) for old, new in pairs if old in by_file})

    def _is_by(self, writer: _Writer, hands: Collection[str]) -> bool:
        if writer.claimants == NOBODY:
            return not hands
        return any(self._hands[claim] in hands for claim in writer.claimants)


def _moves(files: Sequence[FileLines]) -> tuple[dict[_Place, _Place], set[_Place]]:
    """The removed line that each moved or rewrapped line was, and all removed ones that live on."""
    origins = {
        (f, new): (f, old)
        for f, file in enumerate(files)
        for old, new in sorted(file.rewrapped, reverse=True)
    }
    kept = {(f, old) for f, file in enumerate(files) for old, _ in file.rewrapped}
    anywhere: defaultdict[int, list[_Place]] = defaultdict(list)
    for f, file in enumerate(files):
        here = defaultdict(list)
        for n, line in reversed(list(enumerate(file.removed))):
            if (f, n) not in kept:
                here[line].append((f, n))
        for n, line in enumerate(file.added):
            if (f, n) not in origins and here[line]:
                origins[f, n] = here[line].pop()
        for line, places in here.items():
            if places:
                anywhere[line] += places
    for f, file in enumerate(files):
        for n, line in enumerate(file.added):
            # One equal line in another file is a coincidence; two in a row have moved.
            beside = [*file.added[max(n - 1, 0) : n], *file.added[n + 1 : n + 2]]
            if (
                (f, n) not in origins
                and anywhere.get(line)
                and not anywhere.keys().isdisjoint(beside)
            ):
                origins[f, n] = anywhere[line].pop()
    return origins, kept | set(origins.values())
