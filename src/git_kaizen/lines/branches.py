"""Who wrote the lines that a merge brings, and who replaced lines before it.

A merged branch's commits are replayed by the text of their lines, not by position.
"""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import compress

from git_kaizen.history.changes import GAINED, file_of
from git_kaizen.history.delta import PIECE
from git_kaizen.history.graph import Graph
from git_kaizen.lines.owners import SPLIT_OFF, first_id, position_of


class MergedBranch:
    """Lines are keys of file and hash; 0 is a line that does not count."""

    def __init__(self, graph: Graph) -> None:
        self._graph = graph
        # The ids of the branch's own lines that it still has.
        self._written: defaultdict[int, list[int]] = defaultdict(list)
        # Those that it no longer has, each with the commit that removed it.
        self._replaced: defaultdict[int, list[tuple[int, int]]] = defaultdict(list)
        # The further pieces of lines that it split.
        self._pieces: set[int] = set()
        # The commits that removed older lines.
        self.removers: defaultdict[int, list[int]] = defaultdict(list)
        # What older lines were before the branch moved or reformatted them.
        self.earlier_keys: defaultdict[int, list[int]] = defaultdict(list)

    def replay(
        self, position: int, removed: list[int], added: list[int], moves: Iterable[tuple[int, int]]
    ) -> None:
        """Take the branch's next commit. `moves` pairs the offsets of lines that live on."""
        written, new_keys = self._written, list(added)
        own = [lines.pop() if lines else None for lines in map(written.get, removed)]
        moved = set()
        for old, new in moves:
            added[new] = 0
            if old == PIECE:
                self._pieces.add(new_keys[new])
            if old == PIECE or not new_keys[new]:
                continue
            moved.add(old)
            if line := own[old]:
                written[new_keys[new]].append(line)
            elif removed[old] != new_keys[new]:
                before = self.earlier_keys.get(removed[old])
                self.earlier_keys[new_keys[new]].append(before.pop() if before else removed[old])
        restoring = self._files_restored(added)
        for line, key in compress(enumerate(added, first_id(position)), added):
            is_back = restoring and file_of(key) in restoring and self._replaced.get(key)
            written[key].append(self._replaced[key].pop()[0] if is_back else line)
        for offset, key in compress(enumerate(removed), removed):
            if not (line := own[offset]):
                self.removers[key].append(position)
            elif offset not in moved:
                self._replaced[key].append((line, position))

    def owners(self, added: Sequence[int]) -> list[int | None]:
        """The id of each line that the merge adds, if the branch wrote it."""
        owners = [lines.pop() if lines else None for lines in map(self._written.get, added)]
        unknown = [n for n, key in compress(enumerate(added), added) if not owners[n]]
        # The merge may have put a file elsewhere, as when its folder had moved.
        by_text: defaultdict[int, list[int]] = defaultdict(list)
        for key, lines in self._written.items() if unknown else ():
            by_text[key % GAINED] += lines
        for n in unknown:
            if replaced := self._replaced.get(added[n]):
                # The line is still there, so the commit removed an equal, older one.
                owners[n], remover = replaced.pop()
                self.removers[added[n]].append(remover)
            elif elsewhere := by_text.get(added[n] % GAINED):
                owners[n] = elsewhere.pop()
            elif added[n] in self._pieces:
                owners[n] = SPLIT_OFF
        return owners

    def replaced(self) -> Iterator[tuple[int, int]]:
        """After `owners`: the id of each line that never reached the merge, and its remover."""
        for lines in self._replaced.values():
            for line, remover in lines:
                if self._graph.reaches(remover, position_of(line)):
                    yield line, remover

    def _files_restored(self, added: Sequence[int]) -> set[int]:
        """The files in which most of these lines are ones that the branch had removed."""
        if self._replaced.keys().isdisjoint(added):
            return set()
        balance: Counter[int] = Counter()
        for key in filter(None, added):
            balance[file_of(key)] += 1 if self._replaced.get(key) else -1
        return {file for file, surplus in balance.items() if surplus > 0}
