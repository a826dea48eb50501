"""Adding lines to notes without losing one or passing a note's limits. On the commit path."""

from __future__ import annotations

from git_kaizen.errors import KaizenError
from git_kaizen.git.notes import edit_notes
from git_kaizen.git.objects import ObjectReader, ObjectWriter
from git_kaizen.store import spool

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence

    from git_kaizen.git.notes import Edit
    from git_kaizen.git.repository import Repository

NOTES_REF = "refs/notes/kaizen"
# Past this size a note takes no more records that could live elsewhere.
FULL_NOTE_BYTES = 256 * 1024
MAX_NOTE_BYTES = 64 << 20
MAX_NOTE_LINES = 500_000
_LINES_PER_NOTE = 1000


def note_lines(data: bytes | None) -> set[bytes] | None:
    """A note's distinct lines, or None if it is past the limits."""
    if data is None or len(data) > MAX_NOTE_BYTES or data.count(b"\n") > MAX_NOTE_LINES:
        return None
    return set(data.split(b"\n")) - {b""}


class Notes:
    """The present state of the notes ref, and the objects for its next commit."""

    def __init__(self, repo: Repository, reader: ObjectReader) -> None:
        self.reader, self._writer = reader, ObjectWriter(repo)
        found = reader.read(NOTES_REF)
        if found and (found.kind != b"commit" or not found.data):
            raise KaizenError(
                f"{NOTES_REF} names a {found.kind.decode()}, not a commit",
                hint="`git kaizen doctor --fix` repairs it",
            )
        self.tip = found.oid if found else None
        self.tree = found.data[5 : 5 + repo.id_length].decode() if found and found.data else None
        # Blobs that get a note of their own. Such a note annotates itself, which keeps the
        # annotated object reachable, so neither `git gc` nor `git notes prune` removes it.
        self._standalone: list[str] = []

    def add(self, additions: Mapping[str, Sequence[bytes]], *, spill: bool) -> str | None:
        """The tree with these lines added. With `spill`, a full note passes some to new notes."""
        self._add_standalone(additions.get(spool.UNATTACHED, ()))
        return self._apply(
            {
                target.encode(): self._append_edit(lines, spill)
                for target, lines in additions.items()
                if target != spool.UNATTACHED and lines
            }
        )

    def adopt(self, blobs: Mapping[str, Collection[str]]) -> str | None:
        """The tree merged with another tree's note blobs, given by annotated object."""
        return self._apply(
            {target.encode(): self._union_edit(ids) for target, ids in blobs.items()}
        )

    def covers(
        self, notes: Iterable[tuple[str, str]], blobs: Mapping[str, Collection[str]]
    ) -> bool:
        """Whether another tree's `blobs` hold every line of these notes, on the same objects."""
        for target, note in notes:
            lines = self._lines(note)
            others = (self._lines(blob) or set() for blob in blobs.get(target, ()))
            if lines is None or not any(lines <= other for other in others):
                return False
        return True

    def commit(self, tree: str | None, parents: Iterable[str | None] | None = None) -> str:
        named = filter(None, [self.tip] if parents is None else parents)
        commit = self._writer.commit(tree or self._writer.tree({}), named, "Add records")
        self._writer.flush()
        return commit

    def _apply(self, edits: dict[bytes, Edit]) -> str | None:
        tree = edit_notes(self.reader, self._writer, self.tree, edits) if edits else self.tree
        while self._standalone:
            if tree != self.tree:
                self._writer.flush()
            edits = {blob.encode(): self._standalone_edit(blob) for blob in self._standalone}
            self._standalone = []
            tree = edit_notes(self.reader, self._writer, tree, edits)
        return tree

    def _standalone_edit(self, blob: str) -> Edit:
        def edit(note: str | None) -> str:
            if note and note != blob:
                self._standalone.append(note)
            return blob

        return edit

    def _append_edit(self, lines: Sequence[bytes], spill: bool) -> Edit:
        def edit(note: str | None) -> str:
            held = self._lines(note) if note else set()
            new = set(lines) - (held or set())
            if spill and _size(held or ()) + _size(new) > FULL_NOTE_BYTES:
                # A claim of authorship means something only on its own commit.
                movable = {line for line in new if b'"commit"' not in line}
                if movable == new and not held:
                    movable.remove(min(new))  # The note must not be empty.
                self._add_standalone(movable)
                new -= movable
            if note and not new:
                return note
            if note and (held is None or not _is_within_limits(held | new)):
                self._standalone.append(note)
                held = None
            return self._writer.blob(_note_text(new | (held or set())))

        return edit

    def _union_edit(self, blobs: Collection[str]) -> Edit:
        def edit(note: str | None) -> str:
            versions = {*blobs, note} if note else {*blobs}
            if len(versions) == 1:
                return versions.pop()
            # Smallest first, so that a huge note pushes no record out and all clones agree.
            read = {blob: self._lines(blob) for blob in versions}
            union: set[bytes] = set()
            for blob in sorted(versions, key=lambda blob: (_size(read[blob] or ()), blob)):
                if (lines := read[blob]) is not None and _is_within_limits(union | lines):
                    union |= lines
                else:
                    self._standalone.append(blob)
            return self._writer.blob(_note_text(union))

        return edit

    def _lines(self, note: str) -> set[bytes] | None:
        found = self.reader.read(note)
        return note_lines(found.data) if found else None

    def _add_standalone(self, lines: Iterable[bytes]) -> None:
        self._standalone += [self._writer.blob(_note_text(batch)) for batch in _batches(lines)]


def _batches(lines: Iterable[bytes]) -> Iterator[list[bytes]]:
    batch: list[bytes] = []
    size = 0
    for line in sorted(lines):
        batch.append(line)
        size += len(line)
        if size > FULL_NOTE_BYTES or len(batch) == _LINES_PER_NOTE:
            yield batch
            batch, size = [], 0
    if batch:
        yield batch


def _size(lines: Collection[bytes]) -> int:
    return sum(map(len, lines)) + len(lines)


def _is_within_limits(lines: Collection[bytes]) -> bool:
    return len(lines) <= MAX_NOTE_LINES and _size(lines) <= MAX_NOTE_BYTES


def _note_text(lines: Iterable[bytes]) -> bytes:
    """Sorted and unique, as `git notes merge -s cat_sort_uniq` would leave them."""
    return b"\n".join(sorted(set(lines) - {b""})) + b"\n"
